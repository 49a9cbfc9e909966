//go:build unix

package clustertest

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// output collects what a process writes, and can be read meanwhile.
type output struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.text.String()
}

// user is where the program runs and what it finds there.
type user struct {
	t *testing.T
	// dir is the current folder, and temporary is TMPDIR.
	dir, temporary string
	env            []string
	// wrapper, if there is one, is a command that gets the program and its arguments as further words.
	wrapper []string
	// hidden holds what no process may print.
	hidden []string
}

// newUser has an empty home and no secret.
func newUser(t *testing.T) user {
	home, temporary := t.TempDir(), t.TempDir()
	return user{t: t, dir: home, temporary: temporary, env: []string{
		asProgram + "=1", "HOME=" + home, "XDG_CONFIG_HOME=" + home, "TMPDIR=" + temporary, "GOMAXPROCS=1",
		"GORACE=atexit_sleep_ms=0",
	}}
}

// with adds or replaces variables.
func (u user) with(env ...string) user {
	u.env = append(append([]string{}, u.env...), env...)
	return u
}

// process is one start of the program.
type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr output
	ended          chan struct{}
}

// spawn starts the program. When the test ends it is killed, and what it printed is checked.
func (u user) spawn(args ...string) *process {
	u.t.Helper()
	binary, err := os.Executable()
	must(u.t, err)
	words := slices.Concat(u.wrapper, []string{binary}, args)
	p := &process{t: u.t, cmd: exec.Command(words[0], words[1:]...), ended: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = u.dir, u.env, &p.stdout, &p.stderr
	_, err = p.cmd.StdinPipe()
	must(u.t, err)
	must(u.t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // exit gives the outcome
		close(p.ended)
	}()
	u.t.Cleanup(func() {
		p.kill()
		printed := p.stdout.String() + p.stderr.String()
		for _, sign := range append([]string{"DATA RACE", "panic", "fatal error:"}, u.hidden...) {
			if strings.Contains(printed, sign) {
				u.t.Errorf("%s printed %q", p, sign)
			}
		}
		if u.t.Failed() && p.stderr.String() != "" {
			u.t.Logf("standard error of %s:\n%.20000s", p, &p.stderr)
		}
	})
	return p
}

func (p *process) String() string { return "reprise " + strings.Join(p.cmd.Args[1:], " ") }

func (p *process) signal(s os.Signal) {
	p.t.Helper()
	must(p.t, p.cmd.Process.Signal(s))
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended
	<-p.ended
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// exit waits for the end, and returns the exit code.
func (p *process) exit() int {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(patience):
		p.t.Fatalf("%s does not end", p)
	}
	return p.cmd.ProcessState.ExitCode()
}

// wantExit waits for the end, and returns the standard output.
func (p *process) wantExit(want int) string {
	p.t.Helper()
	if got := p.exit(); got != want {
		p.t.Fatalf("%s exited with %d, want %d\n%.2000s", p, got, want, &p.stdout)
	}
	return p.stdout.String()
}

// wantComplaint waits for a failure whose message holds all of some words.
func (p *process) wantComplaint(words ...string) {
	p.t.Helper()
	if code := p.exit(); code != 1 && code != 2 {
		p.t.Fatalf("%s exited with %d, want a failure\n%.2000s", p, code, &p.stdout)
	}
	for _, word := range words {
		if !strings.Contains(p.stderr.String(), word) {
			p.t.Errorf("%s does not mention %q", p, word)
		}
	}
}

// decode waits for an exit code, and reads the standard output as JSON.
func decode[T any](p *process, code int) (document T) {
	p.t.Helper()
	if err := json.Unmarshal([]byte(p.wantExit(code)), &document); err != nil {
		p.t.Fatalf("%s: %v in\n%.2000s", p, err, &p.stdout)
	}
	return document
}
