package accumulate

import "github.com/reprise-flow/reprise/internal/vec"

const (
	pageBits   = 18
	pageValues = 1 << pageBits
)

// paged holds a value for each group. Past its first page it grows without copying, and so without garbage.
type paged[T any] [][]T

func (p paged[T]) at(id int32) *T { return &p[id>>pageBits][id&(pageValues-1)] }

func (p *paged[T]) grow(n int) {
	if *p == nil {
		*p = paged[T]{nil}
	}
	(*p)[0] = vec.Grow((*p)[0], min(n, pageValues))
	for len(*p)*pageValues < n {
		*p = append(*p, make([]T, pageValues))
	}
}

func (p paged[T]) room() int {
	if p == nil {
		return 0
	}
	return cap(p[0]) + (len(p)-1)*pageValues
}
