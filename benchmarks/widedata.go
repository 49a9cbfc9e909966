package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// size is how many rows the main table of the wide benchmark has. The other tables are in proportion.
type size struct {
	name, title string
	rows        int
}

var sizes = []size{{"small", "100,000 rows", 100_000}, {"large", "5 million rows", 5_000_000}}

// onWideData returns the bench set to a suite's tables. It generates them if they are absent, and has them in the page cache.
func (b bench) onWideData(ctx context.Context, s suite, z size) (bench, error) {
	data, err := filepath.Abs(filepath.Join("data", s.measure+"-"+z.name))
	if err != nil {
		return b, err
	}
	if _, err = os.Stat(data); errors.Is(err, fs.ErrNotExist) {
		log.Print("generating ", data)
		if err = b.generateWide(ctx, data, s.seed, z.rows); err == nil {
			time.Sleep(settleTime)
		}
	}
	if err != nil {
		return b, err
	}
	b.Engines = b.On(data)
	return b, readAll(data)
}

// generateWide writes the tables into a new folder, which appears whole or not at all.
func (b bench) generateWide(ctx context.Context, data string, seed, rows int) error {
	script, err := os.ReadFile(filepath.Join("wide", "tables.sql"))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(data), 0o750); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(data), "unfinished-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	filled := strings.NewReplacer("${seed}", fmt.Sprint(seed), "${rows}", fmt.Sprint(rows)).Replace(string(script))
	if _, _, err := b.SQL(ctx, draft, filled, 0); err != nil {
		return err
	}
	if _, _, err := b.runOnce(ctx, filepath.Join("wide", "tables.yaml"), "--set", "data="+draft); err != nil {
		return err
	}
	return os.Rename(draft, data)
}

// readAll reads every file in a folder, so that no engine waits for the disk.
func readAll(folder string) error {
	return filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(io.Discard, file)
		return err
	})
}
