package graph

// Blocks numbers the biconnected components of an undirected graph, in which edge e joins the two different nodes
// ends[e]. Two edges have one number if some cycle takes both.
func Blocks(nodes int, ends [][2]int) (block []int, count int) {
	edgesAt := make([][]int, nodes)
	for e, pair := range ends {
		edgesAt[pair[0]], edgesAt[pair[1]] = append(edgesAt[pair[0]], e), append(edgesAt[pair[1]], e)
	}
	block = make([]int, len(ends))
	depth := make([]int, nodes)
	var stack []int

	// visit returns the least depth that an edge from v or below it leads to.
	var visit func(v, cameBy int) int
	visit = func(v, cameBy int) int {
		low := depth[v]
		for _, e := range edgesAt[v] {
			switch w := ends[e][0] + ends[e][1] - v; {
			case depth[w] == 0:
				first := len(stack)
				stack, depth[w] = append(stack, e), depth[v]+1
				below := visit(w, e)
				if low = min(low, below); below >= depth[v] {
					for _, member := range stack[first:] {
						block[member] = count
					}
					stack, count = stack[:first], count+1
				}
			case depth[w] < depth[v] && e != cameBy:
				stack, low = append(stack, e), min(low, depth[w])
			}
		}
		return low
	}
	for v := range nodes {
		if depth[v] == 0 {
			depth[v] = 1
			visit(v, -1)
		}
	}
	return block, count
}
