create table lineitem as
select l_orderkey, l_partkey, l_quantity, l_extendedprice, l_discount, l_returnflag, l_commitdate, l_receiptdate from lineitem;
create table orders as select o_orderkey, o_custkey, o_orderdate from orders;
create table customer as select c_custkey, c_nationkey, c_mktsegment from customer;
create table nation as select n_nationkey, n_name from nation;
create table part as select p_partkey, p_brand from part;
