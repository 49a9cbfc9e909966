package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/reprise-flow/reprise/benchmarks/internal/engine"
)

// settleTime is how old a file must be before Reprise remembers its hash.
const settleTime = 3 * time.Second

func tablesAt(scale int) string { return filepath.Join("data", fmt.Sprint("tpch-sf", scale)) }

// ensureTables returns the folder of TPC-H at a scale, which it generates if that is absent.
func (b bench) ensureTables(ctx context.Context, scale int) (string, error) {
	data, err := filepath.Abs(tablesAt(scale))
	if err != nil {
		return "", err
	}
	if _, err = os.Stat(data); errors.Is(err, fs.ErrNotExist) {
		log.Print("generating ", data)
		if err = engine.Generate(ctx, b.scratch, data, scale); err == nil {
			time.Sleep(settleTime)
		}
	}
	return data, err
}

func (b bench) ensureCSV(ctx context.Context) error {
	wrote, err := b.WriteCSV(ctx)
	if wrote {
		time.Sleep(settleTime)
	}
	return err
}
