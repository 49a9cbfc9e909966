package engine

import (
	"context"
	"fmt"
	"path/filepath"
)

// Engines is Reprise and DuckDB, built and set to the same files and threads.
type Engines struct {
	reprise, duckdb string
	data            string
	threads         int
}

// Build compiles both programs into the folder bin. They will read the tables in the folder data.
func Build(ctx context.Context, bin, data string, threads int) (*Engines, error) {
	e := &Engines{threads: threads}
	var err error
	if e.data, err = filepath.Abs(data); err != nil {
		return nil, err
	}
	if e.reprise, err = BuildReprise(ctx, bin, ".."); err != nil {
		return nil, err
	}
	e.duckdb, err = build(ctx, bin, ".", "duckdb", "CGO_ENABLED=1")
	return e, err
}

// On returns the engines set to the tables in another folder, whose path is absolute.
func (e *Engines) On(data string) *Engines {
	other := *e
	other.data = data
	return &other
}

// Data returns the folder of tables.
func (e *Engines) Data() string { return e.data }

// WithThreads returns the engines set to another number of threads.
func (e *Engines) WithThreads(threads int) *Engines {
	other := *e
	other.threads = threads
	return &other
}

// Reprise returns the path of the program.
func (e *Engines) Reprise() string { return e.reprise }

// WithReprise returns the engines set to another build of the program.
func (e *Engines) WithReprise(program string) *Engines {
	other := *e
	other.reprise = program
	return &other
}

// BuildReprise compiles the program of the clone in a folder into the folder bin, and returns its path.
func BuildReprise(ctx context.Context, bin, clone string) (string, error) {
	return build(ctx, bin, clone, "reprise", "CGO_ENABLED=0")
}

// Generate writes TPC-H into the new folder data, with a program that it compiles into the folder bin.
func Generate(ctx context.Context, bin, data string, scale int) error {
	program, err := build(ctx, bin, ".", "generate", "CGO_ENABLED=1")
	if err == nil {
		_, _, err = Execute(ctx, "", nil, program, "-scale", fmt.Sprint(scale), data)
	}
	return err
}

// FillCatalog pads a warehouse's catalog to a number of rows, with a program that it compiles into the folder bin.
func FillCatalog(ctx context.Context, bin, warehouse string, rows int) error {
	program, err := build(ctx, bin, ".", "fillcatalog", "CGO_ENABLED=0")
	if err == nil {
		_, _, err = Execute(ctx, "", nil, program, filepath.Join(warehouse, "catalog.db"), fmt.Sprint(rows))
	}
	return err
}

// build compiles cmd/NAME of the module in a folder. That may be a module of its own.
func build(ctx context.Context, bin, module, name, cgo string) (string, error) {
	program, err := filepath.Abs(filepath.Join(bin, name))
	if err == nil {
		_, _, err = Execute(ctx, filepath.Join(module, "cmd", name), []string{cgo}, "go", "build", "-trimpath", "-o", program, ".")
	}
	return program, err
}

func (e *Engines) run(ctx context.Context, program string, args ...string) ([]byte, Cost, error) {
	return Execute(ctx, "", e.env(), program, args...)
}

func (e *Engines) env() []string { return []string{fmt.Sprint("GOMAXPROCS=", e.threads)} }
