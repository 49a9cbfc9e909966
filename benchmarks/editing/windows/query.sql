with history as (
    select l_shipdate, l_shipmode, l_quantity,
        l_shipdate - lag(l_shipdate) over part as gap,
        sum(l_quantity) over (part rows between 3 preceding and current row) as recent_units
    from lineitem
    where l_shipdate >= date '1995-01-01'
    window part as (partition by l_partkey order by l_shipdate, l_orderkey, l_linenumber)
), judged as (
    select *, year(l_shipdate) as period, l_quantity * 2 > recent_units as surge
    from history
), totals as (
    select period, l_shipmode,
        count(*) as lines,
        count_if(surge) as surges,
        avg(gap) as mean_gap
    from judged
    where gap <= 60
    group by all
)
select *, surges / lines as surge_share
from totals
order by period, l_shipmode
limit 20;
