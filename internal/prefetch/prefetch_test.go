package prefetch

import "testing"

func TestStretchesCoverEachIDOnce(t *testing.T) {
	for _, table := range [][]int64{nil, make([]int64, 10), make([]int64, cachedBytes)} {
		for rows := range 3 * Stretch {
			next := 0
			for from, to := range Stretches(table, make([]int32, rows)) {
				if from != next {
					t.Fatalf("of %d rows, [%d, %d) follows %d", rows, from, to, next)
				}
				next = to
			}
			if next != rows {
				t.Errorf("%d of %d rows were given", next, rows)
			}
		}
	}
}
