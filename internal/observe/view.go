package observe

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/reprise-flow/reprise/internal/files/source"
	pb "github.com/reprise-flow/reprise/proto"
)

// View is this node's files and environment, as code in a workflow's folder sees them. Its calls must not overlap.
type View struct {
	ctx context.Context
	// dir is the workflow's folder, and real is that without symbolic links.
	dir, real string
	memory    source.Memory
	seen      map[Subject]sight
	// folders holds the entries of each folder in which modules were looked for.
	folders map[string][]os.DirEntry
	// restored holds the files that the view shows in place of those on disk, and restoredIn what they add to each
	// folder. Both are by absolute path.
	restored   map[string]*pb.WrittenFile
	restoredIn map[string]names
	// installations holds the answers of installationOf.
	installations map[string]installation
	code          Code
}

// NewView returns a view that looks at each subject once.
func NewView(ctx context.Context, dir string, memory source.Memory) *View {
	return &View{
		ctx: ctx, dir: dir, real: source.Resolve(dir), memory: memory,
		seen: map[Subject]sight{}, folders: map[string][]os.DirEntry{}, installations: map[string]installation{},
	}
}

// path returns what to ask the system for.
func (v *View) path(name string) string {
	name = v.follow(name)
	if filepath.IsAbs(name) {
		return name
	}
	return v.dir + string(filepath.Separator) + name // Join would resolve ".." before links
}

// absolute returns one spelling for all names of a path, as far as that takes no look at the disk.
func (v *View) absolute(name string) string {
	name = v.within(name)
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(v.real, name)
}

// within makes a clean path relative if it lies in the workflow's folder.
func (v *View) within(path string) string {
	for _, dir := range [...]string{v.dir, v.real} {
		if inside, ok := below(path, dir); ok {
			return inside
		}
	}
	return path
}

// below returns a clean path from a folder on, if it is that folder or lies in it.
func below(path, folder string) (inside string, ok bool) {
	const separator = string(filepath.Separator)
	if path == folder {
		return ".", true
	}
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(folder, separator))
	if !ok {
		return "", false
	}
	return strings.CutPrefix(rest, separator)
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

// Changed says in words how the first observation that no longer holds differs, or returns "". How long those of the
// network and the clock hold depends on the step, so it leaves them to Refresh.Expired.
func (v *View) Changed(observations []*pb.Observation) string {
	_, change := v.firstChange(observations)
	return change
}

// firstChange is Changed, and also returns that observation's index.
func (v *View) firstChange(observations []*pb.Observation) (int, string) {
	home := v.real
	for i, o := range v.translated(observations) {
		var change string
		switch s := subjectOf(o); {
		case s.Kind == Home && o.Absolute && s.Name != v.real:
			change = "the workflow's folder has moved, and the code wrote outside it by a full path"
		case s.Kind == Home:
			home = s.Name
		case s.Kind.isLive():
		case s.Kind == Secret && !v.code.isSecret(s.Name):
			change = fmt.Sprintf("environment variable %s is no longer among its secrets", s.Name)
		case s.Kind == Text && s.Name != v.code.TextHash:
			change = "the comments or layout of its code, which reads its own text, changed"
		case s.Kind == Unknown:
			change = s.Name
		case o.Unsettled && o.Written && s.Kind == File:
			change = fmt.Sprintf("%s, which it may both read and write, was not the same throughout its last run", s)
		case o.Unsettled:
			change = fmt.Sprintf("%s was not the same throughout its last run", s)
		default:
			change = v.contrast(s, o.Value)
			if change == "" && o.Absolute && home != v.real {
				change = v.contrastMoved(s, o.Value, home)
			}
		}
		if change != "" {
			return i, change
		}
	}
	return 0, ""
}

func (v *View) contrast(s Subject, before string) string {
	now := v.look(s).value
	if s.Kind == Environment {
		now = v.code.withoutSecrets(now)
	}
	switch {
	case now == before, now == absent && s.Kind == Cached:
		return ""
	case s.Kind == Others:
		return fmt.Sprintf("%s changed", s)
	case before == absent:
		return fmt.Sprintf("%s, which was absent, is there now", s)
	case now == absent:
		return fmt.Sprintf("%s is gone", s)
	case kinds[s.Kind].contrast != nil:
		return fmt.Sprintf("%s %s", s, kinds[s.Kind].contrast(before, now))
	}
	return fmt.Sprintf("%s changed", s)
}

// contrastMoved checks a path that the code gave in full before the workflow's folder was moved or copied. The code may
// spell it out, or build it from its own place. Its name stands for one of those, and this looks at the other.
func (v *View) contrastMoved(s Subject, before, home string) string {
	other := Subject{s.Kind, filepath.Join(home, s.Name)}
	if filepath.IsAbs(s.Name) {
		way, _ := filepath.Rel(home, s.Name) // both are absolute
		other.Name = filepath.Join(v.real, way)
	}
	if v.look(other).value == absent {
		return ""
	}
	return v.contrast(other, before)
}
