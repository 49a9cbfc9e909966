package engine

import (
	"context"
	"errors"
	"os"
	"slices"
)

// Reader is a program that prints a workflow's stored result.
type Reader struct {
	program string
	args    []string
}

// Show returns `reprise show`.
func (e *Engines) Show() Reader { return Reader{program: e.reprise, args: []string{"show"}} }

// BuildLibraryReader compiles cmd/readresult into the folder bin.
func BuildLibraryReader(ctx context.Context, bin string) (Reader, error) {
	program, err := build(ctx, bin, ".", "readresult", "CGO_ENABLED=0")
	return Reader{program: program}, err
}

// Read has a reader print the operator result into a new file: from the warehouse or, unless that is nil, through a cluster.
// The cost is the reader's alone.
func (w Workflow) Read(ctx context.Context, r Reader, through *Cluster, file string, flags ...string) (Cost, error) {
	env, from := w.engines.env(), []string{"--warehouse", w.warehouse}
	if through != nil {
		env, from = append(env, through.secret), []string{"--cluster", through.nodes[0].address}
	}
	if err := os.RemoveAll(file); err != nil {
		return Cost{}, err
	}
	out, err := os.Create(file)
	if err != nil {
		return Cost{}, err
	}
	cmd := command(ctx, env, r.program, slices.Concat(r.args, []string{w.path, "result"}, from, flags)...)
	cmd.Stdout = out
	cost, err := timed(cmd)
	return cost, errors.Join(err, out.Close())
}
