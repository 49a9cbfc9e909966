package observe

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	pb "github.com/reprise-flow/reprise/proto"
)

// Disagreement is a subject that two nodes saw differently.
type Disagreement struct {
	Text string
	// Local says that it lies in the workflow's folder, which all nodes must have alike.
	Local bool
}

// Merge joins what the nodes that ran one step observed. A subject on which they disagree is unsettled. A Named
// path is left out if any node saw what the code does with it.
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
				a = &account{Observation: &pb.Observation{Kind: o.Kind, Name: o.Name, Value: o.Value}, node: report.Node}
				accounts[s], order = a, append(order, a)
			}
			if a.Unsettled = a.Unsettled || o.Unsettled; o.Value != a.Value {
				a.differs = difference(s, a.node, a.Value, report.Node, o.Value)
			}
		}
	}
	explained := usesIn(reports)
	for _, a := range order {
		if a.Kind == string(written) || a.Kind == string(Named) && explained.covers(string(a.Name)) {
			continue
		}
		// What changed during the run, as a file does that the code itself writes, says nothing about the nodes.
		if s := subjectOf(a.Observation); a.differs != "" && !a.Unsettled {
			disagreements = append(disagreements, Disagreement{a.differs, kinds[s.Kind].onDisk && filepath.IsLocal(s.Name)})
			a.Unsettled = true
		}
		merged = append(merged, a.Observation)
	}
	return merged, disagreements
}

// Overtaken returns the files that changed after a step's code had opened them, other than those that it was seen to write.
func Overtaken(reports []*pb.Observed) (paths []string) {
	own := usesIn(reports).written
	for _, report := range reports {
		for _, o := range report.Observations {
			if s := subjectOf(o); s.Kind == File && o.Unsettled && !own[s.Name] && !slices.Contains(paths, s.Name) {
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

// uses holds the paths that code was seen to write, and the folders in which it read or wrote a file.
type uses struct{ written, folders map[string]bool }

func usesIn(reports []*pb.Observed) uses {
	u := uses{map[string]bool{}, map[string]bool{}}
	for _, report := range reports {
		for _, o := range report.Observations {
			s := subjectOf(o)
			if s.Kind == written {
				u.written[s.Name] = true
			} else if s.Kind != File {
				continue
			}
			for folder := filepath.Dir(s.Name); !u.folders[folder]; folder = filepath.Dir(folder) {
				u.folders[folder] = true
			}
		}
	}
	return u
}

func (u uses) covers(name string) bool {
	if strings.Contains(name, "*") {
		for path := range u.written {
			if matched, _ := doublestar.PathMatch(name, path); matched {
				return true
			}
		}
	}
	return u.written[name] || u.folders[name]
}
