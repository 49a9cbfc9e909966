create table region as select r_regionkey, r_name from region;
create table nation as select n_nationkey, n_name, n_regionkey from nation;
create table customer as select c_custkey, c_nationkey from customer;
create table supplier as select s_suppkey, s_nationkey from supplier;
create table part as select p_partkey, p_type from part;
create table partsupp as select ps_partkey, ps_suppkey, ps_supplycost from partsupp;
create table orders as select o_orderkey, o_custkey, o_orderdate from orders;
create table lineitem as select l_orderkey, l_partkey, l_suppkey, l_quantity, l_extendedprice, l_discount from lineitem;
