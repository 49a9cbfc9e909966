with priced as (
    select n.n_name, l_quantity,
        year(o_orderdate) as period,
        l_extendedprice * (1 - l_discount) as amount,
        ps_supplycost * l_quantity as cost
    from lineitem
    join orders on l_orderkey = o_orderkey
    join customer on o_custkey = c_custkey
    join nation market on c_nationkey = market.n_nationkey
    join region on market.n_regionkey = r_regionkey
    join part on l_partkey = p_partkey
    join partsupp on l_partkey = ps_partkey and l_suppkey = ps_suppkey
    join supplier on l_suppkey = s_suppkey
    join nation n on s_nationkey = n.n_nationkey
    where r_name = 'EUROPE' and p_type like '%BRASS' and o_orderdate >= date '1995-01-01'
), totals as (
    select n_name, period,
        sum(amount) as revenue,
        sum(amount - cost) as profit
    from priced
    group by all
)
select *, profit / revenue as margin
from totals
order by n_name, period
limit 60;
