package observe

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/reprise-flow/reprise/internal/files/source"
)

// This file holds how a recorder takes the code's questions about paths, less the system's noise.

// Use records that the code is about to open a path (File), list it (Listing), or ask about it in a way that the kind
// stands for.
func (r *Recorder) Use(kind Kind, path string) { r.ask(kind, path, used) }

// Probe is Use for a question that may only precede a write. It is no input if the code goes on to make the file.
func (r *Recorder) Probe(kind Kind, path string) { r.ask(kind, path, probed) }

// Enter records that the code is about to open a folder. The paths that it then gives from there are reported without
// symbolic links, so those on the way to the folder are noted now.
func (r *Recorder) Enter(path string) {
	r.Probe(Presence, path)
	for rest, followed := r.view.absolute(path), 0; rest != filepath.Dir(rest) && followed < mostLinks; {
		target, err := os.Readlink(rest)
		if err != nil {
			rest = filepath.Dir(rest)
			continue
		}
		r.Probe(Link, r.view.within(rest))
		followed++
		rest = source.Absolute(filepath.Dir(rest), target)
	}
}

func (r *Recorder) ask(kind Kind, path string, why purpose) {
	r.mutex.Lock()
	zone := r.zones.of(r.view.absolute(path))
	if zone != installed && zone != system {
		r.askIn(zone, kind, path, why)
	}
	r.mutex.Unlock()
	if zone == installed && kind == File {
		r.readInstalled(path)
	}
}

func (r *Recorder) askIn(zone zone, kind Kind, path string, why purpose) {
	s, counts := r.subject(zone, kind, path, why)
	if !counts {
		return
	}
	if n := r.note(s, why); n != nil && s.Kind != Others {
		n.absolute = n.absolute || filepath.IsAbs(path)
	}
}

// subject returns what stands for a question about a path, if anything does.
func (r *Recorder) subject(zone zone, kind Kind, path string, why purpose) (_ Subject, counts bool) {
	place := r.view.absolute(path)
	if r.isOnTheWay(place) && kind != Listing {
		return Subject{}, false
	}
	if kind == Listing && r.treeAround(place) != nil || zone == library && (kind != File || sharedPattern().MatchString(place)) {
		return Subject{}, false
	}
	if log, ok := databaseLog(path, place); ok {
		return Subject{Journal, log}, true
	}
	if _, own := r.own[place]; own && kind == Status && why == probed {
		kind = Presence // some libraries ask about every file in a folder to match a glob
	}
	if zone == ordinary || zone == settings {
		return Subject{kind, path}, true
	}
	state := presence(place)
	switch {
	case zone == library:
		return Subject{File, path}, state == isFile
	case zone == cache:
		return Subject{Cached, path}, state == isFile && kind == File
	case kind == Listing, why == probed && kind != Link && kind != Folder && state == absent:
		return othersIn(path, nil), true
	}
	return Subject{kind, path}, why != probed || state == isFile || kind == Link
}

// isOnTheWay reports whether a path is the workflow's folder or lies above it, and so is there wherever the code runs.
func (r *Recorder) isOnTheWay(place string) bool {
	_, aboveReal := below(r.view.real, place)
	_, above := below(r.view.dir, place)
	return aboveReal || above
}

// databaseLog returns the write-ahead log of a SQLite database, if a path is that log or its index. Even a reader writes those.
func databaseLog(path, place string) (log string, ok bool) {
	for _, suffix := range [...]string{"-wal", "-shm"} {
		if database, ok := strings.CutSuffix(place, suffix); ok && presence(database) == isFile {
			return strings.TrimSuffix(path, suffix) + "-wal", true
		}
	}
	return "", false
}
