-- Revenue in the markets and brands whose deliveries run late.
with sales as (
    select o_custkey, l_partkey, l_quantity,
        l_extendedprice * (1 - l_discount) as amount,
        l_receiptdate - l_commitdate as days_late
    from orders
    join lineitem on l_orderkey = o_orderkey
    where o_orderdate >= date '1995-01-01' and l_returnflag <> 'R'
), buyers as (
    select c_custkey, c_mktsegment as segment, n_name as nation
    from customer
    join nation on n_nationkey = c_nationkey
), totals as (
    select nation, segment, p_brand as brand,
        count(*) as lines,
        sum(l_quantity) as units,
        sum(amount) as revenue
    from sales
    join buyers on c_custkey = o_custkey
    join part on p_partkey = l_partkey
    group by nation, segment, p_brand
    having avg(days_late) > 15
)
select nation, segment, brand, lines, units, revenue
from totals
order by revenue desc, nation, segment, brand
limit 20;
