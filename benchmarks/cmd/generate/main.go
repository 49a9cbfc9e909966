package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	scale := flag.Int64("scale", 1, "scale factor, a whole number")
	flag.Parse()
	if err := generate(flag.Arg(0), *scale); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func generate(folder string, scale int64) error {
	if folder == "" || scale < 1 {
		return errors.New("needs a folder and a scale of at least 1")
	}
	parent := filepath.Dir(filepath.Clean(folder))
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(parent, "unfinished-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	if err := writeText(scratch, scale); err != nil {
		return err
	}
	staged := filepath.Join(scratch, "parquet")
	if err := writeParquet(scratch, staged); err != nil {
		return err
	}
	return os.Rename(staged, folder)
}
