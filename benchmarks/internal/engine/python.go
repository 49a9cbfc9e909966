package engine

import (
	"cmp"
	"context"
	"os"
)

// Interpreter is the Python that both sides of a comparison use.
func Interpreter() string { return cmp.Or(os.Getenv("REPRISE_PYTHON"), "python3") }

// Python runs a script, and returns what it printed.
func (e *Engines) Python(ctx context.Context, script string, args ...string) ([]byte, Cost, error) {
	return e.run(ctx, Interpreter(), append([]string{script}, args...)...)
}

// WithPackage is Python for a script that imports the clone's Python package, which then drives the built program.
func (e *Engines) WithPackage(ctx context.Context, script string, args ...string) ([]byte, Cost, error) {
	env := append(e.env(), "PYTHONPATH=../python", "REPRISE_PROGRAM="+e.reprise)
	return Execute(ctx, "", env, Interpreter(), append([]string{script}, args...)...)
}
