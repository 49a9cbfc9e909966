//go:build unix

package clustertest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// cluster is a secret and storage, on which nodes can be started. Each has one core unless its user says otherwise.
type cluster struct {
	user
	secret, warehouse, catalog string
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{secret: rand.Text(), warehouse: filepath.Join(t.TempDir(), "warehouse")}
	c.user = newUser(t).with("REPRISE_SECRET=" + c.secret)
	c.hidden = []string{c.secret}
	return c
}

func (c *cluster) storageFlags() []string {
	if c.catalog == "" {
		return []string{"--warehouse", c.warehouse}
	}
	return []string{"--warehouse", c.warehouse, "--catalog", c.catalog}
}

// launch starts a node on a free port. Later flags replace earlier ones.
func (c *cluster) launch(name string, flags ...string) *process {
	c.t.Helper()
	return c.spawn(slices.Concat([]string{"node", "--name", name, "--listen", "127.0.0.1:0"}, c.storageFlags(), flags)...)
}

// node is a process that has joined.
type node struct {
	*process
	user          user
	name, address string
	observing     *observer
}

// start launches a node, and waits until it has joined.
func (c *cluster) start(name string, flags ...string) *node {
	c.t.Helper()
	n := &node{process: c.launch(name, flags...), user: c.user, name: name}
	eventually(c.t, func() error {
		if n.hasEnded() {
			c.t.Fatalf("node %s exited with %d", name, n.exit())
		}
		line, _, whole := strings.Cut(n.stdout.String(), "\n")
		address, ready := strings.CutPrefix(line, "listening on ")
		if n.address = address; !whole || !ready {
			return fmt.Errorf("node %s has printed %q", name, line)
		}
		return nil
	})
	return n
}

// startThree starts the nodes a, b and c, of which a is the first.
func (c *cluster) startThree() (first, second, third *node) {
	c.t.Helper()
	first = c.start("a")
	second = c.start("b", "--join", first.address)
	third = c.start("c", "--join", second.address)
	first.awaitMembers("a", "b", "c")
	return first, second, third
}

// file writes a file in the user's folder, and returns its path.
func (u user) file(name, text string) string {
	u.t.Helper()
	path := filepath.Join(u.dir, name)
	must(u.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(u.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// command starts a client of the node.
func (n *node) command(args ...string) *process {
	n.t.Helper()
	return n.user.spawn(append(args, "--cluster", n.address)...)
}

// run runs a workflow to its end.
func (n *node) run(file string, flags ...string) report {
	n.t.Helper()
	return completed(n.command(append([]string{"run", file, "--json"}, flags...)...))
}

// detach submits a workflow, and returns the run's id.
func (n *node) detach(file string, flags ...string) string {
	n.t.Helper()
	return strings.TrimSuffix(n.command(append([]string{"run", file, "--detach"}, flags...)...).wantExit(0), "\n")
}

// result returns the rows of the operator named result, as CSV.
func (n *node) result(file string, flags ...string) string {
	n.t.Helper()
	return n.command(append([]string{"show", file, "result", "--format", "csv"}, flags...)...).wantExit(0)
}

// event is a line of a node's log.
type event struct {
	Msg, Run string
	Region   int
}

// events returns the lines with a message. Every line must be JSON.
func (n *node) events(message string) (events []event) {
	n.t.Helper()
	for line := range strings.Lines(n.stderr.String()) {
		if !strings.HasSuffix(line, "\n") {
			break
		}
		var e event
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			n.t.Fatalf("node %s logged %q: %v", n.name, line, err)
		}
		if e.Msg == message {
			events = append(events, e)
		}
	}
	return events
}
