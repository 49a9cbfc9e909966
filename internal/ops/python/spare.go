package python

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/reprise-flow/reprise/internal/ops"
)

// This file holds how a node that expects edits has a process ready for an operator's next run.
//
// A spare is a new process that has none of the user's code, and has only run the imports with which that began (see
// pycode.Program.Prelude). It is observed like any other. It serves once, and only if the code still begins so and all that it has
// read is unchanged. So it is in the state that a process started now would reach.

// stampSlack is how far a file's time may lag behind the clock.
const stampSlack = 20 * time.Millisecond

// spare is a process that awaits its code.
type spare struct {
	*process
	// setting stands for all that it was started with, other than its prelude.
	setting string
	prelude []string
	folder  os.FileInfo
	began   time.Time
	// release ends its recorder.
	release context.CancelFunc

	// warm is closed once it has run the prelude. modules then has the files of all that it has imported.
	warm    chan reply
	modules []string

	printing sync.Mutex
	printed  []string
}

// Close implements ops.Spare.
func (s *spare) Close() {
	s.close()
	s.release()
}

func (c *call) prelude() []string { return c.program.Prelude(cmp.Or(c.Code, &ops.Code{}).Text) }

// setting returns what the bridge has acted on by the time it runs the prelude.
func (c *call) setting(interpreter string) string {
	text, _ := json.Marshal([]any{interpreter, c.unkeyed().Python, c.blankSetup(), os.Environ()}) // cannot fail for these types
	return string(text)
}

// orderSpare has a spare started, now that one of a step's processes has ended.
func (c *call) orderSpare(env ops.Env) {
	if env.Spares == nil {
		return
	}
	// The order outlives the run, and must not hold on to that.
	ctx, release := context.WithCancel(context.Background())
	own := ops.Env{Recorder: env.Recorder.Fresh(ctx)}
	env.Spares.Order(env.Workers, func() ops.Spare {
		s := &spare{prelude: c.prelude(), began: time.Now(), release: release, warm: make(chan reply)}
		if err := s.start(c, own); err != nil { // the next run meets the error itself, and reports it
			release()
			return nil
		}
		return s
	})
}

func (s *spare) start(c *call, env ops.Env) (err error) {
	if s.folder, err = os.Stat(c.dir); err != nil {
		return err
	}
	env.Recorder.NoteCode(c.unkeyed())
	interpreter, err := env.Recorder.NotePython(c.unkeyed().Python)
	if err != nil {
		return err
	}
	s.setting = c.setting(interpreter)
	env.Log = func(lines ...string) {
		s.printing.Lock()
		defer s.printing.Unlock()
		s.printed = append(s.printed, lines...)
	}
	blank := c.blankSetup()
	blank.Spare, blank.Prelude = true, s.prelude
	s.process = newProcess(interpreter, duty{call: c, env: env, watcher: watcher{env.Recorder, c.dir, c.program, false}})
	s.spare = s
	return s.process.start(blank)
}

// takeSpare returns a spare that has taken on a duty, or nil. It ends those that cannot.
func takeSpare(interpreter string, d duty) *process {
	for d.env.Spares != nil {
		s, found := d.env.Spares.Take().(*spare)
		if !found {
			break
		}
		if s.suits(interpreter, d.call) && s.isCurrent(d.env.Context) && s.assume(d) {
			s.release()
			return s.process
		}
		s.Close()
	}
	return nil
}

func (s *spare) suits(interpreter string, c *call) bool {
	prelude := c.prelude()
	folder, err := os.Stat(c.dir)
	return err == nil && os.SameFile(folder, s.folder) && s.setting == c.setting(interpreter) &&
		slices.Equal(s.prelude, prelude[:min(len(prelude), len(s.prelude))])
}

// isCurrent waits for the prelude. It then checks the modules' files, since an edit by hand inside a package is not observed.
func (s *spare) isCurrent(ctx context.Context) bool {
	if _, err := s.receive(ctx, s.warm); err != nil || s.exited.Load() {
		return false
	}
	return !slices.ContainsFunc(s.modules, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || info.ModTime().After(s.began.Add(-stampSlack))
	})
}

// assume hands the process to a step, unless something that it has read has changed.
func (s *spare) assume(d duty) bool {
	s.reassigning.Lock()
	defer s.reassigning.Unlock()
	if !d.env.Recorder.Absorb(s.env.Recorder) {
		return false
	}
	s.duty = d
	s.printing.Lock()
	defer s.printing.Unlock()
	for _, line := range s.printed {
		d.env.Log(d.call.unkeyed().Redact(line))
	}
	return true
}
