package observe

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/reprise-flow/reprise/internal/files/source"
	pb "github.com/reprise-flow/reprise/proto"
)

// Keep stores the content of a written file, and says in it where.
type Keep func(f *pb.WrittenFile, content io.Reader) error

// conclusion works out, once the code has ended, which paths were its inputs and which are its outputs.
type conclusion struct {
	*Recorder
	// now shows the files as the code left them.
	now      *View
	observed *pb.Observed
	// asked holds the paths that the code read or asked about before it wrote them, with the surest purpose.
	asked map[string]purpose
}

// Finish looks at each subject again, once the step has given its last row. It returns the observations and the written
// files, for Merge and MergeFiles. If those could ever be reused, it passes each file to keep, unless that is nil.
func (r *Recorder) Finish(keep Keep) *pb.Observed {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	c := r.conclude(NewView(r.view.ctx, r.view.dir, r.view.memory))
	c.concludeInherited()
	if keep != nil && !slices.ContainsFunc(c.observed.Observations, (*pb.Observation).GetUnsettled) {
		c.store(keep)
	}
	contested := writers.release(r)
	for _, place := range slices.Sorted(maps.Keys(contested)) {
		if contested[place] {
			c.observed.Observations = append(c.observed.Observations, unsettledFile(r.trails[place].name))
		}
	}
	return c.observed
}

// conclude works out what the code itself has read and written, given a view of the files as they are. The caller holds the lock.
func (r *Recorder) conclude(now *View) *conclusion {
	c := &conclusion{Recorder: r, now: now, observed: &pb.Observed{}, asked: map[string]purpose{}}
	if _, database := r.live.values[Database]; !database && len(r.noted) == 0 && len(r.trails) == 0 {
		return c
	}
	home := c.add(Subject{Home, r.view.real}, "")
	for _, s := range r.noted {
		c.concludeInput(s)
	}
	c.concludeSurvey()
	c.concludeLive()
	for _, place := range slices.Sorted(maps.Keys(r.trails)) {
		c.concludeOutput(place, r.trails[place])
	}
	home.Absolute = slices.ContainsFunc(c.observed.Files, func(f *pb.WrittenFile) bool { return filepath.IsAbs(string(f.Path)) && !isAppend(f) })
	return c
}

func (c *conclusion) add(s Subject, value string) *pb.Observation {
	o := c.view.code.conceal(&pb.Observation{Kind: string(s.Kind), Name: []byte(s.Name), Value: value})
	c.observed.Observations = append(c.observed.Observations, o)
	return o
}

// unsettledFile is an observation that never holds, for a written file whose content is not known.
func unsettledFile(name string) *pb.Observation {
	return &pb.Observation{Kind: string(File), Name: []byte(name), Unsettled: true, Written: true}
}

func (c *conclusion) concludeInput(s Subject) {
	n, first := c.notes[s], c.view.look(s)
	var t *trail
	if kinds[s.Kind].onDisk || s.Kind == Others {
		place := c.view.absolute(s.Name)
		t = c.trails[place]
		if t != nil && s.Kind != Listing && s.Kind != Link && (s.Kind != Folder || t.folder) {
			c.asked[place] = max(c.asked[place], n.purpose)
		}
		if c.isOwnBusiness(s, place, t) {
			return
		}
	}
	o := c.add(s, first.value)
	o.Absolute = n.absolute
	o.Written = t != nil || n.purpose == guessed
	switch {
	case t != nil && t.appended && !t.made && s.Kind == File && first.value != absent:
		o.Unsettled = true // code that adds to a file and then reads it would read more the next time
	case t != nil && t.made && first.value == absent && n.purpose == used:
		// It holds again once the file has been deleted.
	case first.still == nil, o.Written:
		// A file that is rewritten with the bytes that it had would be read the same the next time.
		o.Unsettled = c.now.look(s).value != first.value
	default:
		o.Unsettled = !first.still(c.now.ctx)
	}
}

// isOwnBusiness reports whether a question only served the code's own writing, so that its answer is no input.
func (c *conclusion) isOwnBusiness(s Subject, place string, t *trail) bool {
	why := c.notes[s].purpose
	switch {
	case c.inScratch(filepath.Dir(place)):
		return true
	case t == nil:
		return false
	case t.zone == cache || t.zone == settings:
		return true
	case c.inScratch(place):
		return why != used || s.Kind == Listing || s.Kind == Others
	case c.onlyAppended(place):
		return why != used || s.Kind == Presence
	case t.folder && t.made && !t.existed:
		return s.Kind != Listing && (s.Kind != Others || why == probed) // see concludeFolder
	case t.folder && why == probed && s.Kind != Link && presence(place) == isFolder:
		return true
	case s.Kind == Named:
		return t.made
	}
	return why == probed && t.made && exists(place)
}

// inScratch reports whether a path is, or lies in, something that the code made and that is gone again.
func (c *conclusion) inScratch(place string) bool {
	for ; len(c.trails) > 0 && place != filepath.Dir(place); place = filepath.Dir(place) {
		if t := c.trails[place]; t != nil && t.made && !t.existed && !exists(place) {
			return true
		}
	}
	return false
}

func (c *conclusion) onlyAppended(place string) bool {
	t := c.trails[place]
	read := c.notes[Subject{File, t.name}]
	return t.appended && !t.made && (read == nil || read.purpose != used)
}

func (c *conclusion) concludeOutput(place string, t *trail) {
	info, err := os.Lstat(place)
	if err != nil && t.cleared && t.existed {
		c.add(Subject{Presence, t.name}, absent).Written = true // else there is something to remove again
	}
	if err != nil || !t.made && !t.folder && (!t.appended || t.zone == cache || t.zone == settings) {
		return
	}
	why, asked := c.asked[place]
	guarded := asked && !t.existed
	s := Subject{File, t.name}
	switch {
	case info.IsDir():
		c.concludeFolder(place, t, guarded)
	case !t.made:
		if f := c.addFile(t.name, false); f != nil {
			f.Mode |= uint32(fs.ModeAppend)
		}
	case t.existed && c.notes[s] != nil && c.notes[s].purpose == used:
		// It is an input, which holds only while the file is as it was left.
	case t.zone == cache || t.zone == settings:
		// It is not restored, but a step below may read it, so it must not be another execution's.
		if t.zone == cache || asked {
			s.Kind = Cached
		}
		if info.Mode().IsRegular() && c.notes[s] == nil {
			c.add(s, c.now.look(s).value).Written = true
		}
	case guarded && why == probed && t.readBack:
		// A library looked for it, fetched it and then read it. It is an input like any file that had been there.
		c.add(s, c.now.look(s).value).Written = true
	default:
		c.addFile(t.name, guarded)
	}
}

// concludeFolder takes a folder that the code made, or made sure of.
func (c *conclusion) concludeFolder(place string, t *trail, guarded bool) {
	if t.zone == cache || t.zone == settings {
		return
	}
	if t.tree {
		_ = filepath.WalkDir(place, func(path string, _ fs.DirEntry, _ error) error {
			if rest, _ := below(path, place); rest != "." && c.trails[path] == nil {
				c.addFile(filepath.Join(t.name, rest), guarded)
			}
			return nil
		})
	}
	if t.zone != temporary {
		c.addFile(t.name, false)
	}
	if guarded || t.cleared {
		// The code emptied the folder, or might have if it had found it. So no other files may be in it.
		c.wantNoOthers(place, t.name)
	}
}

func (c *conclusion) wantNoOthers(place, name string) {
	entries, _ := entriesOf(place)
	var own []string
	for _, e := range entries {
		path := filepath.Join(place, e.Name())
		if c.trails[path] == nil && c.maker(path) == nil {
			continue
		}
		own = append(own, e.Name())
		if e.IsDir() {
			c.wantNoOthers(path, filepath.Join(name, e.Name()))
		}
	}
	c.add(othersIn(name, own), absent).Written = true
}

// addFile adds an output, unless it is a pipe or the like.
func (c *conclusion) addFile(name string, guarded bool) *pb.WrittenFile {
	path := c.view.path(name)
	info, err := os.Lstat(path)
	f := &pb.WrittenFile{Path: []byte(name), Guarded: guarded}
	// A file that was written by way of a link is restored by way of it.
	if t := c.trails[c.view.absolute(name)]; err == nil && info.Mode().Type() == fs.ModeSymlink && (t == nil || t.link) {
		target, _ := os.Readlink(path)
		f.Target = []byte(target)
	} else if info, err = os.Stat(path); err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return nil
	}
	if info.Mode().IsRegular() {
		f.Hash = c.now.look(Subject{File, name}).value
		f.Size = info.Size()
	}
	f.Mode = uint32(info.Mode() & (fs.ModeType | fs.ModePerm))
	c.observed.Files = append(c.observed.Files, f)
	return f
}

// store passes the files to keep. An error ends that, and becomes the warning.
func (c *conclusion) store(keep Keep) {
	for _, f := range c.observed.Files {
		if f.Hash == "" || isAppend(f) {
			continue
		}
		err := c.storeFile(f, keep)
		if errors.Is(err, source.ErrChanged) {
			c.observed.Observations = append(c.observed.Observations, unsettledFile(string(f.Path)))
		} else if err != nil {
			c.observed.Warning = pb.Clean(err.Error())
			return
		}
	}
}

func (c *conclusion) storeFile(f *pb.WrittenFile, keep Keep) error {
	file, err := os.Open(c.view.path(string(f.Path)))
	if err != nil {
		return err
	}
	defer file.Close()
	if err := keep(f, file); err != nil {
		return err
	}
	if hashed := c.now.look(Subject{File, string(f.Path)}); hashed.still == nil || !hashed.still(c.now.ctx) {
		return source.ErrChanged
	}
	return nil
}
