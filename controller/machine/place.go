package machine

import (
	"slices"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/workflow"
)

// placer puts a region's workers on members.
//
// Worker i of every step goes to the same member, so one-to-one links stay inside a node. The controller's own comes
// first, and so has the steps with one worker.
type placer struct {
	// slots has an element for each core, taken from the members in turn.
	slots   []*pb.Member
	members int
	largest *pb.Member
	// used holds the members that have been given a worker, and index has the place of each in it.
	used  []*pb.Member
	index map[*pb.Member]int32
}

func newPlacer(self *pb.Member, others []*pb.Member) *placer {
	p := &placer{largest: self, members: 1 + len(others), index: map[*pb.Member]int32{}}
	members := append([]*pb.Member{self}, others...)
	for _, m := range members {
		if m.Cores > p.largest.Cores {
			p.largest = m
		}
	}
	for core := range max(p.largest.Cores, 1) {
		for _, m := range members {
			if core < max(m.Cores, 1) {
				p.slots = append(p.slots, m)
			}
		}
	}
	return p
}

// Cores returns how many cores a cluster has for workers. The members may include self.
func Cores(self *pb.Member, members []*pb.Member) int {
	others := without(members, func(id string) bool { return id == self.Id })
	return len(newPlacer(self, others).slots)
}

// defaultWorkers is one for each core.
func (p *placer) defaultWorkers() int { return min(len(p.slots), workflow.MaxWorkers) }

// nodesFor returns the members that so many workers of an ordinary step go to.
func (p *placer) nodesFor(workers int) []*pb.Member { return p.slots[:min(workers, p.members)] }

// place returns, for each worker of a step, its index in used.
func (p *placer) place(step *plan.Step, workers int, shuffled bool) []int32 {
	places := make([]int32, workers)
	downloads := slices.ContainsFunc(step.Sources, source.File.IsDownload)
	for i := range places {
		member := p.slots[i%len(p.slots)]
		if step.Writes() && !step.OnEachNode || step.OnController {
			// Writers stay on the controller's node. Another node that was given up may wake and finish its work,
			// and must not then be able to replace a file.
			member = p.slots[0]
		} else if downloads {
			// Only the controller's node has the bytes that the key stands for. The server might give another node others.
			member = p.slots[0]
		} else if step.Together && !shuffled {
			member = p.largest
		}
		if _, known := p.index[member]; !known {
			p.index[member] = int32(len(p.used))
			p.used = append(p.used, member)
		}
		places[i] = p.index[member]
	}
	return places
}

func without(members []*pb.Member, drop func(id string) bool) []*pb.Member {
	return slices.DeleteFunc(slices.Clone(members), func(m *pb.Member) bool { return drop(m.Id) })
}
