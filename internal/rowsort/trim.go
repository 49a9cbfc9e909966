package rowsort

import "slices"

// maxTrimmed is the most rows that Trim will pick out. For more it would not be a small piece of work.
const maxTrimmed = 64 << 10

// Trim frees memory when only the first n rows of the result will be read. It is for a sorter that one goroutine adds
// to, between calls to Add.
func (s *Sorter) Trim(n int64) {
	if n > maxTrimmed || s.rows < 2*int(n)+s.rangeRows {
		return
	}
	// Keep the best so far, and sort again only when as many more have beaten the last of them.
	var best []entry
	full := false
	settle := func() {
		slices.SortFunc(best, s.compare)
		best, full = best[:n], true
	}
	for i, p := range s.parts {
		for row := 0; row < p.batch.Rows && n > 0; row++ {
			if e := s.entry(i, row); !full || s.compare(e, best[n-1]) < 0 {
				if best = append(best, e); len(best) == 2*int(n) {
					settle()
				}
			}
		}
	}
	settle()

	kept := make([][]int32, len(s.parts))
	for _, e := range best {
		kept[e.Part] = append(kept[e.Part], e.Row)
	}
	var parts []part
	for i, rows := range kept {
		if slices.Sort(rows); len(rows) > 0 {
			parts = append(parts, part{s.parts[i].batch.Gather(rows), s.parts[i].keys.Gather(rows)})
		}
	}
	s.parts, s.rows = parts, len(best)
}
