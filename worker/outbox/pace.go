package outbox

import pb "github.com/reprise-flow/reprise/proto"

// workersAtFullPace is how many workers a region may have, in all of its steps, before they report their progress less often.
const workersAtFullPace = 128

// Slowdown returns the factor by which a region's workers stretch the time between their reports of progress. So its
// controller gets no more of them in a second from a large cluster than from a small one.
func Slowdown(order *pb.StartRegion) int {
	workers := 0
	for _, task := range order.Steps {
		workers += len(task.Places)
	}
	return 1 + workers/workersAtFullPace
}
