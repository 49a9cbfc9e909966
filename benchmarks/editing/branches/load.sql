create table lineitem as
select l_orderkey, l_partkey, l_extendedprice, l_discount, l_shipdate, l_commitdate, l_receiptdate, l_shipmode from lineitem;
create table orders as select o_orderkey, o_custkey, o_orderdate from orders;
create table customer as select c_custkey, c_name from customer;
create table part as select p_partkey, p_brand from part;
