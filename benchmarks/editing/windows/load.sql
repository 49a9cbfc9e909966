create table lineitem as select l_orderkey, l_linenumber, l_partkey, l_quantity, l_shipdate, l_shipmode from lineitem;
