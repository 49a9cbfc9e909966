package expr

import "github.com/reprise-flow/reprise/internal/vec"

// Could reports whether a condition could be true for a row whose columns lie within the extents. When in doubt, it
// says that it could.
func (b *Bound) Could(extents []vec.Extent) bool {
	return b.root.value == nil || b.root.isValue() && b.root.value.Bools[0]
}
