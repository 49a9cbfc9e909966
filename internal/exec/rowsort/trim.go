package rowsort

import "slices"

// maxTrimmed is the most rows that trim will pick out. For more it would not be a small piece of work.
const maxTrimmed = 64 << 10

// trim drops all but the first n rows in sort order, once enough others are held to make that worthwhile.
func (h *held) trim(n int64, pause func() error) error {
	if n > maxTrimmed || h.rows < 2*int(n)+rangeRows {
		return nil
	}
	s := newSampleSort(newTable(h), noGroups)
	if err := s.scatter(pause); err != nil {
		return err
	}
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	kept := make([][]int32, len(s.parts))
	for r, left := 0, int(n); left > 0; r++ {
		s.sortRange(r, w)
		for _, ref := range w.refs[:min(left, len(w.refs))] {
			kept[ref.Part] = append(kept[ref.Part], ref.Row)
		}
		left -= len(w.refs)
	}
	*h = held{}
	for i, rows := range kept {
		if len(rows) > 0 {
			slices.Sort(rows)
			h.add(Gather(s.parts[i].Batch, s.keysOf(s.parts[i].keys), rows))
		}
	}
	return nil
}
