package python

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/observe/trace"
	"github.com/reprise-flow/reprise/internal/ops"
)

// drainTime is how long a failed process gets to exit by itself. It also bounds the wait for its output, since a child
// that has left the process group may keep the pipe open.
const drainTime = time.Second

// launch starts a process, which goes on to load the code. It must be closed.
func (c *call) launch(env ops.Env, how manner) (*process, error) {
	code := c.unkeyed()
	env.Recorder.NoteCode(code)
	interpreter, err := env.Recorder.NotePython(code.Python)
	if err != nil {
		return nil, err
	}
	env.Recorder.NoteStart()
	_, err = os.Stat(c.dir)
	w := watcher{env.Recorder, c.dir, c.program, err != nil}
	for _, path := range c.Reads {
		if err := w.reach(path.Name); err != nil {
			return nil, err
		}
		w.NoteMatches(path.Name)
	}
	d := duty{call: c, env: env, tables: how.tables, watcher: w}
	p := takeSpare(interpreter, d)
	if p != nil {
		p.instruct(c.setup(env.BatchRows, how))
		return p, nil
	}
	p = newProcess(interpreter, d)
	if err := p.start(c.setup(env.BatchRows, how)); err != nil {
		return nil, fmt.Errorf("cannot start the Python interpreter %s: %w", interpreter, err)
	}
	return p, nil
}

func newProcess(interpreter string, d duty) *process {
	return &process{
		duty: d, cmd: exec.Command(interpreter, "-u", "-c", bridge()["boot"]),
		loaded:  make(chan reply),
		started: make(chan struct{}), closing: make(chan struct{}), ended: make(chan struct{}),
	}
}

// try checks that the code loads, in a process that makes no call.
func (c *call) try(env ops.Env) error {
	p, err := c.launch(env, manner{})
	if err != nil {
		return err
	}
	defer p.close()
	return p.load(env.Context)
}

func (p *process) start(s setup) (err error) {
	dir := p.call.dir
	var open []*os.File
	pipe := func() (r, w *os.File) {
		r, w, failure := os.Pipe()
		open = append(open, r, w)
		err = errors.Join(err, failure)
		return r, w
	}
	stdin, orders := pipe()
	frames, stdout := pipe()
	prints, stderr := pipe()
	p.cmd.Dir = dir
	p.cmd.Stdin = stdin
	p.cmd.Stdout = stdout
	p.cmd.Stderr = stderr
	if p.watcher.homeless && err == nil {
		p.cmd.Dir, err = os.MkdirTemp("", "reprise-python-")
	}
	stopTracer := func() {}
	if s.Filter != nil && err == nil {
		stopTracer, err = p.startTracer()
		open = append(open, p.cmd.ExtraFiles...)
	}
	release := func() {
		stopTracer()
		for _, file := range open {
			file.Close()
		}
		if p.cmd.Dir != dir {
			os.RemoveAll(p.cmd.Dir)
		}
	}
	var all *group
	if err == nil {
		all, err = startInGroup(p.cmd)
	}
	if err != nil {
		release()
		return err
	}
	close(p.started)
	for _, theirs := range append([]*os.File{stdin, stdout, stderr}, p.cmd.ExtraFiles...) {
		theirs.Close()
	}
	widen(orders)
	widen(frames)
	p.sender.pipe = orders

	p.running.Go(func() {
		_ = p.cmd.Wait() // its state says how it ended
		p.exited.Store(true)
		all.end()
		orders.Close()
		_ = prints.SetReadDeadline(time.Now().Add(drainTime))
	})
	p.running.Go(func() { p.lastLines = relay(prints, p.redact, p.log) })
	p.running.Go(func() {
		_ = json.NewEncoder(orders).Encode(bridge()) // if the process has ended, reading tells why
		p.listen(&receiver{pipe: bufio.NewReader(frames)}, s)
	})
	go func() {
		p.running.Wait()
		p.killer.Stop()
		release()
		close(p.ended)
	}()
	return nil
}

// startTracer starts a system call tracer, and arranges for the process, which has not started yet, to inherit its
// socket. Call stop once the process group has been killed.
func (p *process) startTracer() (stop func(), err error) {
	w := &callWatcher{watcher: &p.watcher, start: source.Resolve(p.cmd.Dir), refuse: p.refuse, paused: map[int]bool{}, bridged: map[int]bool{}}
	tracer, socket, err := trace.Start(func(call trace.Call) {
		p.reassigning.RLock()
		defer p.reassigning.RUnlock()
		w.handle(call)
	})
	if err != nil {
		return func() {}, err
	}
	p.cmd.ExtraFiles = []*os.File{socket}
	return func() {
		if listener := tracer.Stop(); listener != nil {
			if err := answerSurvivors(p.cmd.Path, p.cmd.Dir, listener); err != nil {
				p.log(err.Error())
			}
		}
	}, nil
}
