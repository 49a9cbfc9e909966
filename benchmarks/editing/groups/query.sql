with priced as (
    select l_partkey, l_suppkey, l_quantity,
        l_extendedprice * (1 - l_discount) as amount,
        l_shipdate - o_orderdate as waited
    from lineitem
    join orders on l_orderkey = o_orderkey
    where o_orderdate >= date '1996-01-01'
), totals as (
    select l_partkey, l_suppkey,
        count(*) as sales,
        sum(amount) as revenue,
        max(waited) as longest_wait
    from priced
    group by all
)
select *, revenue / sales as mean_sale
from totals
where sales >= 2
order by revenue desc, l_partkey, l_suppkey
limit 30;
