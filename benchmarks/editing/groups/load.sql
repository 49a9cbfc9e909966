create table orders as select o_orderkey, o_orderdate from orders;
create table lineitem as select l_orderkey, l_partkey, l_suppkey, l_quantity, l_extendedprice, l_discount, l_tax, l_shipdate, l_receiptdate from lineitem;
