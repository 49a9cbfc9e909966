package main

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// build links the programs once for all tests.
var build func() (*engine.Engines, error)

func TestMain(m *testing.M) {
	bin, err := os.MkdirTemp("", "reprise-benchmarks-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(bin)
	build = sync.OnceValues(func() (*engine.Engines, error) { return engine.Build(context.Background(), bin, "", 2) })
	m.Run()
}

// enginesOn returns the engines, set to the tables in a folder.
func enginesOn(t *testing.T, data string) *engine.Engines {
	t.Helper()
	engines, err := build()
	must(t, err)
	data, err = filepath.Abs(data)
	must(t, err)
	return engines.On(data)
}

// needPython skips the test unless there is a Python with pyarrow, except in CI.
func needPython(t *testing.T) {
	t.Helper()
	if _, _, err := engine.Execute(t.Context(), "", nil, engine.Interpreter(), "-c", "import pyarrow"); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal("CI lacks Python with pyarrow: ", err)
		}
		t.Skip("needs Python with pyarrow: ", err)
	}
}
