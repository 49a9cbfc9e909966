create table lineitem as
select l_quantity, l_extendedprice, l_discount, l_returnflag, l_shipdate, l_commitdate, l_receiptdate, l_shipmode
from lineitem;
