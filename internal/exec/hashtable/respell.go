package hashtable

import "github.com/reprise-flow/reprise/internal/vec"

// respell keeps a group's key from depending on which row came first. Equal intervals, such as 1 day and 24 hours, can be told
// apart, and rewriting them in a standard form would turn 45 days into a month and 15, which moves a date differently. So each
// interval in the key becomes the least of its group's, in the order of vec.Compare.
//
// The row must equal the key, which gives both the same shape.
func respell(keys *vec.Vector, id int, col *vec.Vector, row int) {
	switch {
	case col.IsNull(row):
	case col.Type.Kind == vec.KindInterval:
		if col.Wides[row] != keys.Wides[id] && vec.Compare(col, row, keys, id) < 0 {
			keys.Wides[id] = col.Wides[row]
		}
	case col.Type.Kind == vec.KindList:
		for e := range col.Length(row) {
			respell(keys.Children[0], keys.Offsets[id]+e, col.Children[0], col.Offsets[row]+e)
		}
	default:
		for f, field := range col.Children {
			respell(keys.Children[f], id, field, row)
		}
	}
}
