package workflow

import (
	"crypto/sha256"
	"fmt"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds how the decisions of rewrites reach another node, which makes the same steps from them.

// addDecisions tells a job how its plan was rewritten, and the digest of what that led to.
func addDecisions(job *pb.Job, p *plan.Plan) {
	digest := sha256.New()
	for _, step := range p.Steps {
		for _, port := range step.Ports {
			key := port.Key
			if key == "" { // a volatile port has none
				key = port.Recipe.Key()
			}
			fmt.Fprintln(digest, port.Name, key)
		}
		for i := range step.Slices {
			digest.Write(step.Slices[i].Key[:])
		}
	}
	job.Digest = digest.Sum(nil)
	job.Moves = movesOf(p.Logical)
	job.Hints = hintsOf(p.Logical)
}

func movesOf(logical plan.Logical) (all []*pb.Move) {
	for _, m := range logical.Moves {
		sent := &pb.Move{Rule: m.Rule}
		for _, choice := range m.Choices {
			sent.Choices = append(sent.Choices, &pb.Move_Choice{Numbers: converted[int64](choice)})
		}
		all = append(all, sent)
	}
	return all
}

func movesFrom(sent []*pb.Move) (all []plan.Move) {
	for _, m := range sent {
		move := plan.Move{Rule: m.Rule}
		for _, choice := range m.Choices {
			move.Choices = append(move.Choices, converted[int](choice.Numbers))
		}
		all = append(all, move)
	}
	return all
}

func converted[To, From int | int64](numbers []From) (all []To) {
	for _, n := range numbers {
		all = append(all, To(n))
	}
	return all
}

func hintsOf(logical plan.Logical) (all []*pb.Hints) {
	for i, n := range logical.Nodes {
		if h := n.Hints; h != (ops.Hints{}) {
			all = append(all, &pb.Hints{
				Node: int32(i), KeepFirst: h.KeepFirst, KeepRanks: h.KeepRanks, SkipOrder: h.SkipOrder, Mirror: h.Mirror, UseRanges: h.UseRanges,
				TableIsStored: h.TableIsStored, TableByInput: h.TableByInput,
			})
		}
	}
	return all
}

// following returns the rewrite that sets another node's hints.
func following(all []*pb.Hints) plan.Rewrite {
	return func(before plan.Logical) plan.Logical {
		after := before.Clone()
		for _, h := range all {
			if int(h.Node) < len(after.Nodes) { // else the plans' digests differ
				after.Nodes[h.Node].Hints = ops.Hints{
					KeepFirst: h.KeepFirst, KeepRanks: h.KeepRanks, SkipOrder: h.SkipOrder, Mirror: h.Mirror, UseRanges: h.UseRanges,
					TableIsStored: h.TableIsStored, TableByInput: h.TableByInput,
				}
			}
		}
		return after
	}
}
