package aggregate

import (
	"fmt"
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/sql/expr"
	"github.com/reprise-flow/reprise/internal/vec"
)

// spread is a pivot's last step. Each worker sorts its cells by their groups, and makes a row of each run of them.
type spread struct {
	*pivot
	schema vec.Schema
	// numbers has the number of each value of each `on` column. A slot is a combination of those, and has a column for each result.
	numbers []map[string]int
	slots   int
}

// sheet is the rows that a worker is putting together.
type sheet struct {
	*spread
	task *ops.Task
	// blank is one cell that has the calls' results over no rows. It is the first part of cells.
	blank *vec.Batch
	cells vec.Stack
	// groups has some cell of each row, and bySlot the cell of each row in each slot, which is blank unless one has come.
	groups []vec.Ref
	bySlot [][]vec.Ref
}

func (s *spread) run(t *ops.Task) error {
	sorter := rowsort.New(t.Space, t.Pause)
	defer sorter.Close()
	team := rowsort.NewTeam(1, rowsort.Output{BatchRows: t.BatchRows, Marks: []int{1}})
	if err := t.Read(func(cells *vec.Batch) error {
		// One key of bytes stands for any number of columns, or none.
		var keys []rowsort.Key
		for _, values := range cells.Cols[:len(s.groupBy)] {
			keys = append(keys, rowsort.Key{Values: values})
		}
		cells = &vec.Batch{Cols: cells.Cols, Rows: cells.Rows}
		return sorter.Add(cells, []rowsort.Key{{Values: rowsort.Encode(keys, cells)}})
	}); err != nil {
		return err
	}
	if err := team.Finish(0, sorter, rowsort.Alone); err != nil {
		return err
	}
	blank, err := s.blankCell(t)
	if err != nil {
		return err
	}
	h := &sheet{spread: s, task: t, blank: blank, bySlot: make([][]vec.Ref, s.slots)}
	h.cells.Add(blank)
	if err := t.Drain(team.Section(rowsort.Section{To: team.Ranges()}), h.add); err != nil {
		return err
	}
	return h.flush()
}

// blankCell returns what the calls give for no rows, as count gives 0. Its group is null.
func (s *spread) blankCell(t *ops.Task) (*vec.Batch, error) {
	r := s.newRound(t)
	for _, c := range r.collectors {
		defer c.Close()
	}
	if err := r.complete(1); err != nil {
		return nil, err
	}
	blank := &vec.Batch{Rows: 1}
	for _, f := range s.groupBy {
		blank.Cols = append(blank.Cols, vec.AllNull(f.Type, 1))
	}
	for _, c := range r.collectors {
		total, err := c.Result(0, 1)
		if err != nil {
			return nil, err
		}
		blank.Cols = append(blank.Cols, total)
	}
	return blank, nil
}

// add takes sorted cells, whose last column marks the first of each group.
func (h *sheet) add(sorted *vec.Batch) error {
	width := len(h.blank.Cols)
	cells := &vec.Batch{Cols: sorted.Cols[:width], Rows: sorted.Rows}
	places, firsts := sorted.Cols[width], sorted.Cols[width+1].Bools
	most := min(h.task.BatchRows, vec.RowsIn(vec.BatchBytes, 1, len(h.schema)*vec.ValueBytes))
	part := h.cells.Add(cells)
	for row, first := range firsts {
		if first && (len(h.groups) == most || len(h.cells.Parts) > 2 && h.cells.Size > vec.BatchBytes) {
			if err := h.flush(); err != nil {
				return err
			}
			part = h.cells.Add(cells)
		}
		cell := vec.Ref{Part: part, Row: int32(row)}
		if first {
			h.groups = append(h.groups, cell)
			for slot := range h.bySlot {
				h.bySlot[slot] = append(h.bySlot[slot], vec.Ref{})
			}
		}
		if slot, ok := h.slotOf(places, row); ok {
			h.bySlot[slot][len(h.groups)-1] = cell
		}
	}
	return nil
}

// slotOf is not ok for a cell with a null among its `on` values.
func (s *spread) slotOf(places *vec.Vector, row int) (slot int, ok bool) {
	for i, values := range places.Children {
		if values.IsNull(row) || s.slots == 0 {
			return 0, false
		}
		slot = slot*len(s.numbers[i]) + s.numbers[i][string(values.At(row))]
	}
	return slot, true
}

// flush gives the rows so far, and forgets their cells.
func (h *sheet) flush() error {
	if len(h.groups) == 0 {
		return nil
	}
	keys := h.cells.Gather(h.groups).Cols[:len(h.groupBy)]
	out := &vec.Batch{Cols: slices.Clone(keys), Rows: len(h.groups)}
	var totals vec.Stack
	for _, cells := range h.cells.Parts {
		totals.Add(&vec.Batch{Cols: cells.Cols[len(keys):], Rows: cells.Rows})
	}
	for slot, cells := range h.bySlot {
		rows := &vec.Batch{Cols: slices.Concat(keys, totals.Gather(cells).Cols), Rows: out.Rows}
		var memo expr.Memo
		for _, result := range h.results {
			values, err := result.EvalWith(rows, &memo)
			if err != nil {
				return fmt.Errorf("column %s: %w", h.schema[len(out.Cols)].Name, err)
			}
			out.Cols = append(out.Cols, values)
		}
		h.bySlot[slot] = cells[:0]
	}
	h.groups = h.groups[:0]
	h.cells = vec.Stack{}
	h.cells.Add(h.blank)
	return h.task.Send(0, out)
}
