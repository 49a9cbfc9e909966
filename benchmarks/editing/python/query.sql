copy (
    select o_custkey, o_totalprice, o_comment
    from orders
    where o_orderdate between date '1997-03-01' and date '1997-03-21'
) to 'placed.csv';

.python apply.py placed.csv scored.csv;

with totals as (
    select c_nationkey, c_mktsegment,
        count(*) as complaints,
        sum(o_totalprice) as at_stake
    from read_csv('scored.csv', auto_detect = false, header = true,
        columns = {o_custkey: 'bigint', o_totalprice: 'decimal(15,2)', score: 'integer'})
    join customer on o_custkey = c_custkey
    where score >= 40
    group by all
)
select *, at_stake / complaints as per_order
from totals
order by c_nationkey, c_mktsegment
limit 5;
