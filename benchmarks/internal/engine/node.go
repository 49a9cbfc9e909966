package engine

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
)

// node is a running `reprise node`.
type node struct {
	cmd     *exec.Cmd
	log     bytes.Buffer
	address string
}

// startNode returns once the node has joined.
func (e *Engines) startNode(ctx context.Context, env []string, flags ...string) (*node, error) {
	n := &node{cmd: command(ctx, env, e.reprise, append([]string{"node", "--listen", "127.0.0.1:0"}, flags...)...)}
	n.cmd.Stderr = &n.log
	stdout, err := n.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := n.cmd.Start(); err != nil {
		return nil, err
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n') // a node that fails prints none
	var ready bool
	if n.address, ready = strings.CutPrefix(strings.TrimSpace(line), "listening on "); !ready {
		_, _ = n.stop()
		return nil, fmt.Errorf("%s did not start\n%s", n.cmd, bytes.TrimSpace(n.log.Bytes()))
	}
	return n, nil
}

// stop ends the node, and returns what it took in its life, less the wall time.
func (n *node) stop() (Cost, error) {
	_ = n.cmd.Cancel() // Wait tells if it had ended before
	if err := n.cmd.Wait(); err != nil {
		return Cost{}, fmt.Errorf("%s: %w\n%s", n.cmd, err, bytes.TrimSpace(n.log.Bytes()))
	}
	return costOf(n.cmd.ProcessState, 0), nil
}
