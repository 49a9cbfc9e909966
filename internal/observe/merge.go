package observe

import (
	"fmt"
	"path/filepath"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/reprise-flow/reprise/proto"
)

// Disagreement is a subject that two nodes saw differently.
type Disagreement struct {
	Text string
	// Local says that it lies in the workflow's folder, which all nodes must have alike.
	Local bool
}

// Merge joins what the nodes that ran one step observed. A subject on which they disagree is unsettled.
func Merge(reports []*pb.Observed) (merged []*pb.Observation, disagreements []Disagreement) {
	type account struct {
		*pb.Observation
		node, differs string
	}
	var order []*account
	accounts := map[Subject]*account{}
	for _, report := range reports {
		for _, o := range report.Observations {
			s := subjectOf(o)
			a := accounts[s]
			if a == nil {
				a = &account{Observation: proto.CloneOf(o), node: report.Node}
				accounts[s] = a
				order = append(order, a)
			}
			a.Unsettled = a.Unsettled || o.Unsettled
			a.Absolute = a.Absolute || o.Absolute
			a.Written = a.Written || o.Written
			if s.Kind.isLive() {
				a.Value = min(a.Value, o.Value) // the earliest instant, or any peer
			} else if o.Value != a.Value {
				a.differs = difference(s, a.node, a.Value, report.Node, o.Value)
			}
		}
	}
	for _, a := range order {
		// What changed during the run, as a file does that the code itself writes, says nothing about the nodes.
		if s := subjectOf(a.Observation); a.differs != "" && !a.Unsettled && !a.Written {
			disagreements = append(disagreements, Disagreement{a.differs, kinds[s.Kind].onDisk && filepath.IsLocal(s.Name)})
		}
		a.Unsettled = a.Unsettled || a.differs != ""
		merged = append(merged, a.Observation)
	}
	return merged, disagreements
}

// MergeFiles joins the files that the nodes wrote. For each that they left with different contents, it returns an
// observation that never holds.
func MergeFiles(reports []*pb.Observed) (files []*pb.WrittenFile, unsettled []*pb.Observation) {
	byPath := map[string]*pb.WrittenFile{}
	for _, report := range reports {
		for _, f := range report.Files {
			if other := byPath[string(f.Path)]; other == nil {
				byPath[string(f.Path)] = f
				files = append(files, f)
			} else if other.Hash != f.Hash && (!isAppend(f) || !isAppend(other)) {
				unsettled = append(unsettled, unsettledFile(string(f.Path)))
			}
		}
	}
	return files, unsettled
}

// Overtaken returns the files that changed after a step's code had opened them, other than those that it was seen to write.
func Overtaken(reports []*pb.Observed) (paths []string) {
	merged, _ := Merge(reports)
	for _, report := range reports {
		for _, o := range report.Observations {
			s := subjectOf(o)
			if s.Kind != File || !o.Unsettled || o.Written || slices.Contains(paths, s.Name) {
				continue
			}
			if !slices.ContainsFunc(merged, func(m *pb.Observation) bool { return m.Written && string(m.Name) == s.Name }) {
				paths = append(paths, s.Name)
			}
		}
	}
	return paths
}

func difference(s Subject, node, value, otherNode, otherValue string) string {
	switch {
	case value == absent:
		return fmt.Sprintf("node %s lacks %s, which node %s has", node, s, otherNode)
	case otherValue == absent:
		return difference(s, otherNode, otherValue, node, value)
	}
	return fmt.Sprintf("%s differs between the nodes %s and %s", s, node, otherNode)
}
