package property

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/reprise-flow/reprise/workflow"
)

func randomRows(r *rand.Rand, columns []column) []row {
	rows := make([]row, pick(r, 0, 1, 3, 8, 8, 15, 15, 30, 70, 150))
	for i := range rows {
		if i > 0 && oneIn(r, 6) {
			rows[i] = rows[r.IntN(i)]
			continue
		}
		for _, c := range columns {
			rows[i] = append(rows[i], randomValue(r, c))
		}
	}
	return rows
}

func declarations(columns []column) workflow.Mapping {
	var types workflow.Mapping
	for _, c := range columns {
		types = append(types, workflow.Pair{Name: c.name, Value: c.declared()})
	}
	return types
}

func values(d *draft) []table {
	var columns []column
	for r := d.dice("columns"); len(columns) == 0 || len(columns) < 5 && !oneIn(r, 4); {
		c := pick(r, column{kind: integer}, column{kind: double}, column{kind: text}, column{kind: decimal, scale: 2 + r.IntN(2)})
		c.name = freshName(columns, c.kind)
		columns = append(columns, c)
	}
	rows := randomRows(d.dice("rows"), columns)
	if r := d.dice("one cell"); len(rows) > 0 {
		i, c := r.IntN(len(rows)), r.IntN(len(columns))
		rows[i] = append(row{}, rows[i]...)
		rows[i][c] = randomValue(r, columns[c])
	}
	cells := make([][]any, len(rows))
	for i, r := range rows {
		for _, v := range r {
			if v != nil {
				v = spell(v)
			}
			cells[i] = append(cells[i], v)
		}
	}
	d.settings["columns"], d.settings["rows"] = declarations(columns), cells
	return []table{ordered(columns, rows)}
}

func numbers(d *draft) []table {
	count := pick[int64](d.dice("count"), 0, 1, 5, 20, 65, 300)
	d.settings["count"] = count
	var rows []row
	for i := range count {
		rows = append(rows, row{i})
	}
	return []table{ordered([]column{{name: "i"}}, rows)}
}

func readFiles(d *draft) []table {
	extension := strings.TrimPrefix(d.kind, "read_")
	a, b := "a."+extension, "b."+extension
	files := pick(d.dice("path"), []string{a}, []string{b}, []string{a, b}, []string{b, a}, nil)
	if d.settings["path"] = files; files == nil {
		d.settings["path"], files = "*."+extension, []string{a, b}
	}
	var rows []row
	for _, name := range files {
		rows = append(rows, d.files[name].rows()...)
		d.contents = append(d.contents, fmt.Sprint(d.files[name].rows(), d.resaved[name]))
	}
	if extension == "csv" {
		d.settings["types"], d.settings["keep_empty_rows"] = declarations(fileColumns), true
	}
	columns := fileColumns
	if r := d.dice("columns"); oneIn(r, 2) {
		columns = shuffled(r, columns, 1, 4)
		d.settings["columns"] = names(columns)
	}
	return []table{ordered(fileColumns, rows).project(columns)}
}

func writeCSV(d *draft) []table { //nolint:unparam // all oracles have one signature
	d.settings["path"] = fmt.Sprintf("%s/%d.csv", outputFolder, d.id)
	d.settings["delimiter"] = pick(d.dice("delimiter"), ",", ";")
	return nil
}
