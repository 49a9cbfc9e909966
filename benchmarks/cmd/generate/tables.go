package main

import (
	"fmt"
	"io"

	"github.com/pingcap/go-tpc/tpch/dbgen"
)

// table says how one of dbgen's items becomes lines of text, and what their cells are.
type table struct {
	id      dbgen.Table
	name    string
	columns string
	print   func(w io.Writer, item any)
}

var tables = []table{
	{dbgen.TRegion, "region", `r_regionkey: 'integer', r_name: 'text', r_comment: 'text'`,
		func(w io.Writer, item any) {
			r := item.(*dbgen.Region)
			fmt.Fprintf(w, "%d|%s|%s\n", r.Code, r.Text, r.Comment)
		}},
	{dbgen.TNation, "nation", `n_nationkey: 'integer', n_name: 'text', n_regionkey: 'integer', n_comment: 'text'`,
		func(w io.Writer, item any) {
			n := item.(*dbgen.Nation)
			fmt.Fprintf(w, "%d|%s|%d|%s\n", n.Code, n.Text, n.Join, n.Comment)
		}},
	{dbgen.TCust, "customer", `c_custkey: 'bigint', c_name: 'text', c_address: 'text', c_nationkey: 'integer',
		c_phone: 'text', c_acctbal: 'decimal(15,2)', c_mktsegment: 'text', c_comment: 'text'`,
		func(w io.Writer, item any) {
			c := item.(*dbgen.Cust)
			fmt.Fprintf(w, "%d|%s|%s|%d|%s|%s|%s|%s\n",
				c.CustKey, c.Name, c.Address, c.NationCode, c.Phone, dbgen.FmtMoney(c.Acctbal), c.MktSegment, c.Comment)
		}},
	{dbgen.TSupp, "supplier", `s_suppkey: 'bigint', s_name: 'text', s_address: 'text', s_nationkey: 'integer',
		s_phone: 'text', s_acctbal: 'decimal(15,2)', s_comment: 'text'`,
		func(w io.Writer, item any) {
			s := item.(*dbgen.Supp)
			fmt.Fprintf(w, "%d|%s|%s|%d|%s|%s|%s\n",
				s.SuppKey, s.Name, s.Address, s.NationCode, s.Phone, dbgen.FmtMoney(s.Acctbal), s.Comment)
		}},
	{dbgen.TPart, "part", `p_partkey: 'bigint', p_name: 'text', p_mfgr: 'text', p_brand: 'text', p_type: 'text',
		p_size: 'integer', p_container: 'text', p_retailprice: 'decimal(15,2)', p_comment: 'text'`,
		func(w io.Writer, item any) {
			p := item.(*dbgen.Part)
			fmt.Fprintf(w, "%d|%s|%s|%s|%s|%d|%s|%s|%s\n",
				p.PartKey, p.Name, p.Mfgr, p.Brand, p.Type, p.Size, p.Container, dbgen.FmtMoney(p.RetailPrice), p.Comment)
		}},
	{dbgen.TPsupp, "partsupp", `ps_partkey: 'bigint', ps_suppkey: 'bigint', ps_availqty: 'integer',
		ps_supplycost: 'decimal(15,2)', ps_comment: 'text'`,
		func(w io.Writer, item any) {
			for _, s := range item.(*dbgen.Part).S {
				fmt.Fprintf(w, "%d|%d|%d|%s|%s\n", s.PartKey, s.SuppKey, s.Qty, dbgen.FmtMoney(s.SCost), s.Comment)
			}
		}},
	{dbgen.TOrder, "orders", `o_orderkey: 'bigint', o_custkey: 'bigint', o_orderstatus: 'text',
		o_totalprice: 'decimal(15,2)', o_orderdate: 'date', o_orderpriority: 'text', o_clerk: 'text',
		o_shippriority: 'integer', o_comment: 'text'`,
		func(w io.Writer, item any) {
			o := item.(*dbgen.Order)
			fmt.Fprintf(w, "%d|%d|%c|%s|%s|%s|%s|%d|%s\n", o.OKey, o.CustKey, o.Status, dbgen.FmtMoney(o.TotalPrice),
				o.Date, o.OrderPriority, o.Clerk, o.ShipPriority, o.Comment)
		}},
	{dbgen.TLine, "lineitem", `l_orderkey: 'bigint', l_partkey: 'bigint', l_suppkey: 'bigint', l_linenumber: 'integer',
		l_quantity: 'decimal(15,2)', l_extendedprice: 'decimal(15,2)', l_discount: 'decimal(15,2)',
		l_tax: 'decimal(15,2)', l_returnflag: 'text', l_linestatus: 'text', l_shipdate: 'date', l_commitdate: 'date',
		l_receiptdate: 'date', l_shipinstruct: 'text', l_shipmode: 'text', l_comment: 'text'`,
		func(w io.Writer, item any) {
			for _, l := range item.(*dbgen.Order).Lines {
				fmt.Fprintf(w, "%d|%d|%d|%d|%d|%s|%s|%s|%c|%c|%s|%s|%s|%s|%s|%s\n", l.OKey, l.PartKey, l.SuppKey, l.LCnt,
					l.Quantity, dbgen.FmtMoney(l.EPrice), dbgen.FmtMoney(l.Discount), dbgen.FmtMoney(l.Tax),
					l.RFlag, l.LStatus, l.SDate, l.CDate, l.RDate, l.ShipInstruct, l.ShipMode, l.Comment)
			}
		}},
}
