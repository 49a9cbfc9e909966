package observe

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/reprise-flow/reprise/internal/source"
	pb "github.com/reprise-flow/reprise/proto"
)

// View is this node's files and environment, as code in a workflow's folder sees them. Its calls must not overlap.
type View struct {
	ctx    context.Context
	dir    string
	memory source.Memory
	seen   map[Subject]sight
	// folders holds the entries of each folder in which modules were looked for.
	folders map[string][]os.DirEntry
}

// NewView returns a view that looks at each subject once.
func NewView(ctx context.Context, dir string, memory source.Memory) *View {
	return &View{ctx: ctx, dir: dir, memory: memory, seen: map[Subject]sight{}, folders: map[string][]os.DirEntry{}}
}

func (v *View) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return v.dir + string(filepath.Separator) + name // Join would resolve ".." before links
}

func (v *View) look(s Subject) sight {
	seen, known := v.seen[s]
	if kind, ok := kinds[s.Kind]; ok && !known {
		seen = kind.look(v, s.Name)
		v.seen[s] = seen
	}
	return seen
}

func subjectOf(o *pb.Observation) Subject { return Subject{Kind(o.Kind), string(o.Name)} }

// Changed says in words how the first observation that no longer holds differs, or returns "".
func (v *View) Changed(observations []*pb.Observation) string {
	for _, o := range observations {
		s := subjectOf(o)
		if o.Unsettled {
			return fmt.Sprintf("%s was not the same throughout its last run", s)
		}
		switch now := v.look(s).value; {
		case now == o.Value:
		case o.Value == absent:
			return fmt.Sprintf("%s, which was absent, is there now", s)
		case now == absent:
			return fmt.Sprintf("%s is gone", s)
		case kinds[s.Kind].contrast != nil:
			return fmt.Sprintf("%s %s", s, kinds[s.Kind].contrast(o.Value, now))
		default:
			return fmt.Sprintf("%s changed", s)
		}
	}
	return ""
}

// within makes a path relative if it lies in the workflow's folder.
func (v *View) within(path string) string {
	if inside, err := filepath.Rel(v.dir, path); err == nil && filepath.IsLocal(inside) {
		return inside
	}
	return path
}
