package machine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/controller/blueprint"
	pb "github.com/reprise-flow/reprise/proto"
)

// slicedFlow plans some operators below a folder of nine files, with all slices to compute.
func slicedFlow(t *testing.T, operators string) *blueprint.Blueprint {
	dir := t.TempDir()
	for i := range 9 {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".csv")), fmt.Appendf(nil, "i\n%d\n", i), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	b := blueprintOf(t, fmt.Sprintf("name: flow\noperators:\n  rows: {type: read_csv, path: %q}\n%s", dir, operators))
	b.Slices = map[int]*blueprint.Slices{}
	for i, step := range b.Plan.Steps {
		if step.Sliced != nil {
			b.Slices[i] = &blueprint.Slices{Computed: slices.Repeat([]bool{true}, len(step.Sliced.Keys))}
		}
	}
	return b
}

// describe says of each sliced step how many slices it computes and replays, and whether it is to report checkpoints.
func describe(b *blueprint.Blueprint, order *pb.StartRegion) string {
	var steps []string
	for _, task := range order.Steps {
		if len(task.Slices) == 0 {
			continue
		}
		text := fmt.Sprint(b.Plan.Steps[task.Step].ID, " ", strings.Count(fmt.Sprint(task.Slices), "true"))
		if replay := task.Outputs[0].Replay; replay != nil {
			text += fmt.Sprint("+", slices.Max(replay.Numbers)+1)
		}
		if task.Outputs[0].Checkpoints {
			text += "!"
		}
		steps = append(steps, text)
	}
	return strings.Join(steps, ", ")
}

func TestALostRegionKeepsFinishedSlices(t *testing.T) {
	const even, odd = "  even: {type: filter, input: rows, where: i % 2 = 0}\n", "  odd: {type: filter, input: rows, where: i % 2 = 1}\n"
	for name, c := range map[string]struct {
		operators string
		// reached has each worker's checkpoint, by step. crossing is a batch of several slices in the step even.
		reached       map[string][]int32
		crossing      *pb.Block
		first, second string
	}{
		"the slowest worker counts":   {even, map[string][]int32{"even": {7, 5, 9}}, nil, "rows 9!, even 9!", "rows 4, even 4+5"},
		"one worker has said nothing": {even, map[string][]int32{"even": {7, 5}}, nil, "rows 9!, even 9!", "rows 9!, even 9!"},
		"a batch is kept whole or not": {
			even, map[string][]int32{"even": {7, 5, 9}}, &pb.Block{FirstSlice: 3, LastSlice: 6}, "rows 9!, even 9!", "rows 6, even 6+3",
		},
		"a source serves the reader that is behind": {
			even + odd, map[string][]int32{"even": {6, 6, 6}, "odd": {2, 3, 4}}, nil, "rows 9!, even 9!, odd 9!", "rows 7, even 3+6, odd 7+2",
		},
		"a stored source replays for all": {
			even + odd, map[string][]int32{"rows": {8, 8, 8}, "even": {6, 6, 6}}, nil, "rows 9!, even 9!, odd 9!", "rows 1+8, even 3+6, odd 9",
		},
		"a sort needs all rows": {
			even + "  sorted: {type: sort, input: rows, by: i}", map[string][]int32{"even": {6, 6, 6}}, nil, "rows 9!, even 9!", "rows 9!, even 3+6",
		},
		"rows change workers": {strings.Replace(even, "}", ", workers: 2}", 1), nil, nil, "rows 9!, even 9", "rows 9!, even 9"},
	} {
		t.Run(name, func(t *testing.T) {
			b := slicedFlow(t, c.operators)
			s := newScript(b)
			s.send(MembersChanged{Members: []*pb.Member{here, there}}, Planned{Blueprint: b})
			if got := describe(b, s.orders[0]); got != c.first {
				t.Errorf("the first start has %s, want %s", got, c.first)
			}
			for step, planned := range b.Plan.Steps {
				for worker, slice := range c.reached[planned.ID] {
					part := &pb.Part{}
					if c.crossing != nil && worker == 0 {
						part.Blocks = []*pb.Block{c.crossing}
					}
					s.send(PortWritten{&pb.PortWritten{Ref: s.ref(0), Step: int32(step), Worker: int32(worker), SlicesFinished: slice, Part: part}})
				}
			}
			s.send(s.broken(0))
			s.send(s.ended(0)...)
			if got := describe(b, s.orders[0]); got != c.second {
				t.Errorf("the second start has %s, want %s", got, c.second)
			}
			s.send(Cancel{})
			s.send(s.ended(0)...)
			if log := strings.Join(s.log, ", "); strings.Count(log, "discard even") != 2 {
				t.Errorf("the files of both starts must be discarded once: %s", log)
			}
		})
	}
}
