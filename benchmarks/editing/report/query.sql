with priced as (
    select *,
        year(l_shipdate) as period,
        l_extendedprice * (1 - l_discount) as amount,
        l_receiptdate - l_commitdate as days_late
    from lineitem
    where l_shipdate >= date '1995-01-01'
), totals as (
    select period, l_shipmode,
        count(*) as lines,
        sum(l_quantity) as units,
        sum(amount) as revenue,
        sum(case when days_late > 0 then 1 else 0 end) as late
    from priced
    where l_returnflag <> 'R'
    group by all
)
select *, late / lines as late_share
from totals
order by period, l_shipmode
limit 20;
