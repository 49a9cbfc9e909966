package lookup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/controller/blueprint"
	"github.com/reprise-flow/reprise/internal/observe"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/storage/catalog"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

// This file holds how the files that a skipped step's code wrote come back. They are stored in that step's own result,
// and the planner restores them, so a run that skips everything still starts no worker.

// restoresAtOnce is how many files are restored at a time, to overlap the waits for the disk or a server.
const restoresAtOnce = 16

// finalFiles returns the files as the executions of some steps, in ascending order, leave them.
func (c *executionChecker) finalFiles(all blueprint.Executions, steps []int) []*pb.WrittenFile {
	var lists [][]*pb.WrittenFile
	for _, step := range steps {
		lists = append(lists, c.filesOf(step, all[step]))
	}
	return observe.Final(lists...)
}

// ownResult returns the result of an execution's own step, if that is saved and is of this execution.
func (c *executionChecker) ownResult(x *pb.Execution) (_ catalog.Entry, ok bool) {
	for _, own := range c.saved[x.Key] {
		if slices.ContainsFunc(own.Executions, func(other *pb.Execution) bool { return other.Id == x.Id }) {
			return own, true
		}
	}
	return catalog.Entry{}, false
}

// unrestorable says which of an execution's files is neither as the code left it nor can be made so, or returns "". The view is
// the one that the code would have, and final is what the execution and those above it leave.
func (c *executionChecker) unrestorable(step int, x *pb.Execution, view *observe.View, final []*pb.WrittenFile) string {
	own := map[*pb.WrittenFile]bool{}
	for _, f := range c.filesOf(step, x) {
		own[f] = true
	}
	_, saved := c.ownResult(x)
	for _, f := range c.view.Differing(slices.DeleteFunc(final, func(f *pb.WrittenFile) bool { return !own[f] })) {
		if f.Hash != "" && (f.Pack == "" || !saved) {
			return fmt.Sprintf("%s, which it wrote, is not as it was left, and no copy is saved", f.Path)
		}
		if !view.Replaceable(f, func(hash string) bool { return c.wasReplacement(f, hash) }) {
			return fmt.Sprintf("something else is now at %s, which it made", f.Path)
		}
	}
	return ""
}

// wasReplacement reports whether some saved execution wrote a content to a file's path without regard to what was there.
// Such a content is the code's own, and not the user's, so it may be replaced.
func (c *executionChecker) wasReplacement(f *pb.WrittenFile, hash string) bool {
	if c.replacements == nil {
		c.replacements = map[[2]string]bool{}
		for _, e := range c.all() {
			for _, x := range e.Executions {
				for _, other := range x.Files {
					if !other.Guarded {
						c.replacements[[2]string{c.viewOfExecution(x).Place(other), other.Hash}] = true
					}
				}
			}
		}
	}
	return c.replacements[[2]string{c.view.Place(f), hash}]
}

// restore brings back the files of the executions that a run reuses. A plan alone only notes which. If a result turns out to
// be damaged, all that comes from its execution is left out, and the caller computes the skeleton again.
func (m *matcher) restore(ctx context.Context, b *blueprint.Blueprint) error {
	m.evidence.restored = map[int][]string{}
	if len(b.Reused) == 0 || m.checker == nil {
		return nil
	}
	steps := slices.Sorted(maps.Keys(b.Reused))
	due := map[*pb.WrittenFile]bool{}
	for _, f := range m.checker.view.Differing(m.checker.finalFiles(b.Reused, steps)) {
		due[f] = f.Hash == "" || f.Pack != "" // else a step that is not below the file's maker appended to it
	}
	for _, step := range steps {
		x := b.Reused[step]
		own, saved := m.checker.ownResult(x)
		if !saved && m.isOwn(x) {
			continue // it was handed over, and its files are as it left them
		}
		files := slices.DeleteFunc(slices.Clone(m.checker.filesOf(step, x)), func(f *pb.WrittenFile) bool { return !due[f] })
		for _, f := range files {
			m.evidence.restored[step] = append(m.evidence.restored[step], string(f.Path))
		}
		if len(files) == 0 || m.request.Run == "" {
			continue
		}
		err := m.checker.restoreFiles(ctx, own.Location, files)
		if errors.Is(err, warehouse.ErrDamaged) {
			b.Warnf("the saved result of %s is %v; it is computed again", b.PlanPort(region.Port{Step: step}).Name, err)
			m.evidence.stale[step] = "its saved result was missing or damaged"
			m.leaveOut(func(r region.Result) bool { return m.carried[r.Port][step].GetId() == x.Id })
			return m.drop(ctx, own.Key, own.Location, err)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", m.plan.Steps[step].Where, err)
		}
	}
	return nil
}

// restoreFiles takes the contents from the result at a location. Folders and links need none.
func (c *executionChecker) restoreFiles(ctx context.Context, location string, files []*pb.WrittenFile) (err error) {
	var manifest *warehouse.Manifest
	store := c.Warehouse.RetryUntil(ctx)
	relief := c.Keeper().Relief(nil)
	if slices.ContainsFunc(files, func(f *pb.WrittenFile) bool { return f.Hash != "" }) {
		if manifest, err = store.Manifest(location); err != nil {
			return err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(restoresAtOnce)
	for _, f := range files {
		group.Go(func() error {
			err := c.view.Restore(f, relief, func(to io.Writer) error { return store.CopyWritten(ctx, to, manifest, f) })
			if err != nil && !errors.Is(err, warehouse.ErrDamaged) {
				return fmt.Errorf("restoring %s, which its code wrote: %w", f.Path, err)
			}
			return err
		})
	}
	return group.Wait()
}

// restoration is what a skipped step's reason says of its restored files.
func restoration(paths []string) string {
	switch len(paths) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("; %s is restored", paths[0])
	}
	return fmt.Sprintf("; %s and %d more of its files are restored", paths[0], len(paths)-1)
}
