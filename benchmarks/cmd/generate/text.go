package main

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"

	"github.com/pingcap/go-tpc/tpch/dbgen"
)

// writeText runs dbgen and leaves one text file per table in a folder.
func writeText(folder string, scale int64) error {
	loaders := map[dbgen.Table]dbgen.Loader{}
	for _, t := range tables {
		file, err := os.Create(t.textPath(folder))
		if err != nil {
			return err
		}
		defer file.Close()
		loaders[t.id] = loader{Writer: bufio.NewWriterSize(file, 1<<20), table: t}
	}
	dbgen.InitDbGen(scale)
	err := dbgen.DbGen(loaders,
		[]dbgen.Table{dbgen.TNation, dbgen.TRegion, dbgen.TCust, dbgen.TSupp, dbgen.TPartPsupp, dbgen.TOrderLine})
	// dbgen drops the errors of its own flushes. A bufio.Writer keeps its first one.
	for _, l := range loaders {
		err = errors.Join(err, l.Flush())
	}
	return err
}

func (t table) textPath(folder string) string { return filepath.Join(folder, t.name+".tbl") }

type loader struct {
	*bufio.Writer
	table table
}

func (l loader) Load(item any) error {
	l.table.print(l, item)
	return nil
}
