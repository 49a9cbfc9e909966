package property

import (
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
)

// Settings are decoded into a flat struct, so a wrapper cannot embed them. These repeat the ones that the test uses.
type (
	countedValues struct {
		wrapper `setting:"-"`
		Columns []ops.Entry[vec.Type] `setting:"columns"`
		Rows    [][]ops.Cell          `setting:"rows"`
	}
	countedRange struct {
		wrapper `setting:"-"`
		Count   int64 `setting:"count"`
	}
	countedReadCSV struct {
		wrapper       `setting:"-"`
		Path          ops.Files             `setting:"path"`
		Columns       []ops.Column          `setting:"columns"`
		Types         []ops.Entry[vec.Type] `setting:"types"`
		KeepEmptyRows *bool                 `setting:"keep_empty_rows"`
	}
	countedReadParquet struct {
		wrapper `setting:"-"`
		Path    ops.Files    `setting:"path"`
		Columns []ops.Column `setting:"columns"`
	}
	countedFilter struct {
		wrapper `setting:"-"`
		Where   ops.Expr `setting:"where"`
	}
	countedDerive struct {
		wrapper `setting:"-"`
		Columns []ops.Entry[ops.Expr] `setting:"columns"`
	}
	countedSelect struct {
		wrapper `setting:"-"`
		Columns []ops.Column        `setting:"columns"`
		Drop    []ops.Column        `setting:"drop"`
		Rename  []ops.Entry[string] `setting:"rename"`
	}
	countedSplit struct {
		wrapper  `setting:"-"`
		Where    *ops.Expr `setting:"where"`
		Fraction *float64  `setting:"fraction"`
		Seed     int64     `setting:"seed"`
	}
	countedThrottle struct {
		wrapper       `setting:"-"`
		RowsPerSecond float64 `setting:"rows_per_second"`
	}
	countedUnion struct {
		wrapper `setting:"-"`
	}
	countedJoin struct {
		wrapper `setting:"-"`
		Keys    ops.ColumnPairs `setting:"keys"`
		Kind    string          `setting:"kind"`
		Where   *ops.Expr       `setting:"where"`
		Suffix  string          `setting:"suffix"`
	}
	countedAggregate struct {
		wrapper `setting:"-"`
		GroupBy []ops.GroupKey        `setting:"group_by"`
		Columns []ops.Entry[ops.Expr] `setting:"columns"`
	}
	countedSort struct {
		wrapper `setting:"-"`
		By      []ops.SortKey `setting:"by"`
	}
	countedLimit struct {
		wrapper `setting:"-"`
		Count   *int64 `setting:"count"`
		Offset  int64  `setting:"offset"`
	}
	countedWriteCSV struct {
		wrapper   `setting:"-"`
		Path      ops.Target `setting:"path"`
		Delimiter *string    `setting:"delimiter"`
	}
)

var countedSettings = map[string]func() wrapping{
	"values":       func() wrapping { return &countedValues{} },
	"range":        func() wrapping { return &countedRange{} },
	"read_csv":     func() wrapping { return &countedReadCSV{} },
	"read_parquet": func() wrapping { return &countedReadParquet{} },
	"filter":       func() wrapping { return &countedFilter{} },
	"derive":       func() wrapping { return &countedDerive{} },
	"select":       func() wrapping { return &countedSelect{} },
	"split":        func() wrapping { return &countedSplit{} },
	"throttle":     func() wrapping { return &countedThrottle{} },
	"union":        func() wrapping { return &countedUnion{} },
	"join":         func() wrapping { return &countedJoin{} },
	"aggregate":    func() wrapping { return &countedAggregate{} },
	"sort":         func() wrapping { return &countedSort{} },
	"limit":        func() wrapping { return &countedLimit{} },
	"write_csv":    func() wrapping { return &countedWriteCSV{} },
}
