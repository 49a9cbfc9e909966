create or replace temp table sales as
select l_partkey, l_discount, l_shipdate, l_commitdate, l_receiptdate, l_shipmode, o_custkey,
    year(o_orderdate) * 100 + month(o_orderdate) as period,
    l_extendedprice * (1 - l_discount) as amount
from lineitem join orders on l_orderkey = o_orderkey
where o_orderdate >= date '1997-01-01';

select *, sum(revenue) over (order by period) as so_far
from (select period, sum(amount) as revenue from sales group by all)
order by period;

select o_custkey, spent, c_custkey, c_name
from (select o_custkey, sum(amount) as spent from sales group by all) join customer on o_custkey = c_custkey
order by spent desc, o_custkey
limit 10;

select l_shipmode, count(*) as late_lines, avg(l_receiptdate - l_shipdate) as transit
from sales
where l_receiptdate > l_commitdate
group by all
order by l_shipmode;

select p_brand, sum(amount) as sold
from sales join part on l_partkey = p_partkey
group by all
order by p_brand;
