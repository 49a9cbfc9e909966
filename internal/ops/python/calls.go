package python

import (
	_ "embed" // for the script that answers for survivors
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/internal/lazy"
	"github.com/reprise-flow/reprise/internal/observe"
	"github.com/reprise-flow/reprise/internal/observe/trace"
)

// This file turns a traced process's system calls into observations for the step's Recorder.

// traceVariable turns tracing off if it is "off". A traced process cannot gain privileges, as it would by sudo.
const traceVariable = "REPRISE_TRACE"

var systemFilter = sync.OnceValue(trace.NewFilter)

// filter returns what a new process is to be traced with, or nil.
func filter() *trace.Filter {
	if os.Getenv(traceVariable) == "off" {
		return nil
	}
	return systemFilter()
}

// helperCommand matches the command line of a process that multiprocessing or joblib starts.
var helperCommand = lazy.Regexp(` -c (import sys; ?)?from (multiprocessing|joblib\.externals\.loky)\.| -m joblib\.externals\.loky\.`)

// callWatcher passes on the system calls of one process and its children.
type callWatcher struct {
	*watcher
	// start is the folder in which the process started, without symbolic links.
	start string
	// refuse ends the process with a failure.
	refuse func(error)

	mutex sync.Mutex
	// paused holds the threads whose system calls are ignored for now, because the bridge reports what they do itself.
	// bridged holds the processes in which a bridge has started.
	paused, bridged map[int]bool
}

func (w *callWatcher) handle(call trace.Call) {
	if !w.counts(call) {
		return
	}
	if call.Op == trace.Connect {
		w.Connect(call.Address)
		return
	}
	path, to := w.spell(call.Path), w.spell(call.To)
	switch call.Op {
	case trace.Open:
		w.Open(path, call.Flags)
		if path == "/bin/date" || path == "/usr/bin/date" {
			w.NoteClock()
			year, month, day := time.Now().Date()
			w.NoteDate(time.Date(year, month, day+1, 0, 0, 0, 0, time.Local))
		}
	case trace.Stat:
		w.Probe(observe.Status, path)
	case trace.Enter:
		w.Enter(path)
	case trace.List:
		w.Use(observe.Listing, path)
	case trace.ReadLink:
		w.Probe(observe.Link, path)
	case trace.MakeFolder:
		w.MakeFolder(path)
	case trace.MakeSymlink:
		w.MakeSymlink(path)
	case trace.Remove:
		w.Remove(path)
	case trace.Rename:
		w.Rename(path, to, call.Flags&os.O_EXCL != 0)
	case trace.HardLink:
		w.Use(observe.File, path)
		w.Create(to)
	case trace.Unseen:
		w.Unseen()
	}
	for _, name := range [...]string{path, to} {
		if err := w.reach(name); err != nil {
			w.refuse(err)
		}
	}
}

// counts reports whether a system call was made by the user's code, and so should be recorded. It also handles the
// signals that the bridge sends to the tracer.
func (w *callWatcher) counts(call trace.Call) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	switch {
	case call.Op == trace.Signal && call.Path.Name == "hello":
		process, _ := trace.Process(call.Thread)
		w.bridged[process] = true
	case call.Op == trace.Signal && call.Path.Name == "pause":
		w.paused[call.Thread] = true
	case call.Op == trace.Signal:
		delete(w.paused, call.Thread)
	case len(w.bridged) == 0 || w.paused[call.Thread]:
		// Nothing counts before the first hello. If the tracer cannot hear even that, the bridge works without tracing.
	case call.Op == trace.List && call.Path.Name == w.start:
		// A helper process lists its current folder to look for modules. Until its bridge has started it has run none
		// of the user's code, so that listing does not count.
		process, command := trace.Process(call.Thread)
		return w.bridged[process] || !helperCommand().MatchString(command)
	default:
		return true
	}
	return false
}

// spell returns a path in the form that the recorder takes. A path that the code gave relative to its folder stays
// relative, even if it leads out of that folder, so that it still holds when the project is moved.
func (w *callWatcher) spell(path trace.Path) string {
	if !path.Relative && !w.homeless {
		return path.Name
	}
	way, err := filepath.Rel(w.start, path.Name)
	if err != nil || !filepath.IsLocal(way) && (w.homeless || !path.Climbs) {
		return path.Name
	}
	return way
}

//go:embed answer.py
var answerScript string

// answerSurvivors starts a detached process that takes over the listener of the system call filter. A daemon that the
// code left running still has the filter, and needs its calls answered for as long as it lives.
func answerSurvivors(interpreter, dir string, listener *os.File) error {
	defer listener.Close()
	cmd := exec.Command(interpreter, "-I", "-S", "-c", answerScript)
	cmd.Stdin = listener
	cmd.Dir = dir
	if err := startDetached(cmd); err != nil {
		return fmt.Errorf("a process that the code left running can no longer open files: %w", err)
	}
	return nil
}
