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
