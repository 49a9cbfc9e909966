// Package graph finds the strongly connected and the biconnected components of a graph whose nodes are numbers. It
// cannot fail.
package graph

// Components numbers the strongly connected components of the graph in which node v has edges to next[v]. An edge
// never leads to a component with a higher number. The numbers depend on the input alone, and nodes are visited in
// order, so without edges node v is component v.
func Components(next [][]int) (component []int, count int) {
	const unseen = -1
	component = make([]int, len(next))
	index, low := make([]int, len(next)), make([]int, len(next))
	for v := range next {
		component[v], index[v] = unseen, unseen
	}
	var stack []int
	seen := 0

	var visit func(v int)
	visit = func(v int) {
		index[v], low[v] = seen, seen
		seen++
		stack = append(stack, v)
		for _, w := range next[v] {
			if index[w] == unseen {
				visit(w)
				low[v] = min(low[v], low[w])
			} else if component[w] == unseen {
				low[v] = min(low[v], index[w])
			}
		}
		if low[v] != index[v] {
			return
		}
		for component[v] == unseen {
			last := len(stack) - 1
			component[stack[last]], stack = count, stack[:last]
		}
		count++
	}
	for v := range next {
		if index[v] == unseen {
			visit(v)
		}
	}
	return component, count
}
