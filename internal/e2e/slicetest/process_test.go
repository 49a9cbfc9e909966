package slicetest

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/node"
	"github.com/reprise-flow/reprise/plan"
	"github.com/reprise-flow/reprise/plan/rewrite"
	"github.com/reprise-flow/reprise/workflow"
)

// roleVariable makes the test binary a node. It holds a role as JSON.
const roleVariable = "SLICETEST_ROLE"

// role is what a node does. With File, it runs that workflow and ends. Otherwise it serves as a member of a cluster.
type role struct {
	Seed                          uint64
	Warehouse, File, Join, Secret string
}

// rewritesOf gives half of the histories all rewrites. The others get only top-k, so that sizes do not change their plans.
func rewritesOf(seed uint64) []plan.Rewrite {
	if isSliceable(seed) || seed%4 == 1 {
		return []plan.Rewrite{rewrite.TopK(0), rewrite.Projection(0)}
	}
	return rewrite.All(0)
}

func (r role) start(ctx context.Context) (*node.Node, error) {
	config := node.Config{Warehouse: r.Warehouse, Rewrites: rewritesOf(r.Seed)}
	if r.Secret != "" {
		config.Listen, config.Join, config.Secret = "127.0.0.1:0", r.Join, r.Secret
	}
	return node.Start(ctx, config)
}

// act prints a line once the node has started. It returns after the role's run, or when the test closes the standard input.
func act(text string) error {
	var r role
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		return err
	}
	n, err := r.start(context.Background())
	if err != nil {
		return err
	}
	defer n.Close()
	fmt.Println(n.Address())
	if r.File == "" {
		_, err = io.Copy(io.Discard, os.Stdin)
		return err
	}
	w, err := workflow.Load(r.File)
	if err == nil {
		_, err = n.Client().Run(context.Background(), w, client.Options{BatchRows: 5})
	}
	return err
}

// process is a node in a process of its own.
type process struct {
	*exec.Cmd
	address string
}

// spawn returns once the node has started.
func spawn(t *testing.T, r role) process {
	text, _ := json.Marshal(r)
	p := process{Cmd: exec.CommandContext(t.Context(), os.Args[0])}
	p.Env = append(os.Environ(), roleVariable+"="+string(text))
	_, inErr := p.StdinPipe()
	out, outErr := p.StdoutPipe()
	if inErr != nil || outErr != nil || p.Start() != nil {
		t.Fatal("the node did not start")
	}
	t.Cleanup(p.kill)
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	p.address = strings.TrimSpace(line)
	return p
}

func (p process) kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}
