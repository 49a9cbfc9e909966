create table orders as select o_custkey, o_orderdate, o_totalprice, o_comment from orders;
create table customer as select c_custkey, c_nationkey, c_mktsegment from customer;
