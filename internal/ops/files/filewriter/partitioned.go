package filewriter

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/rowsort"
	"github.com/reprise-flow/reprise/internal/files/s3"
	"github.com/reprise-flow/reprise/internal/format/filetype"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/partition"
	"github.com/reprise-flow/reprise/internal/vec"
)

// maxPartitions bounds the memory for the partitions' names, and stops a column of unique values from filling a disk with folders.
const maxPartitions = 100_000

// fileStem begins the name of each partition's file. It is DuckDB's, so that globs written for that find it.
const fileStem = "data_0"

// Partitioning is a writer's setting `partition_by`, and what else it needs to write a folder.
type Partitioning struct {
	// By is nil if the writer makes a single file.
	By []ops.Column
	// Extension ends the name of each partition's file, before any for compression.
	Extension string
	// Format begins a file that has some of the input's columns.
	Format func(w io.Writer, schema vec.Schema) (vec.Writer, error)
}

// Steps is the function Steps, but with columns to partition by, the target is a folder with a file for each of their values.
func (p Partitioning) Steps(b *ops.Binder, target ops.Target, written *filetype.Type) []ops.Step {
	schema := b.Inputs[0].Schema
	if p.By == nil {
		return Steps(b, target, written, func(w io.Writer) (vec.Writer, error) { return p.Format(w, schema) })
	}
	b.Check(target.Line, cannotWrite(target, checkName(target.Path, written)))
	b.Check(target.Line, cannotWrite(target, checkFolder(target.Path, b.Remote)))
	by, ok := b.ColumnsOrAll(schema, p.By, "partition_by")
	if !ok {
		return nil
	}
	uncompressed, _ := filetype.CutCompression(target.Path)
	w := &partitioned{dir: target.Path, file: fileStem + p.Extension + target.Path[len(uncompressed):], by: by, names: schema.Pick(by).Names()}
	for i, field := range schema {
		if !slices.Contains(by, i) {
			w.stored = append(w.stored, i)
		} else if field.Type.Nested() {
			b.Errorf(b.Lines["partition_by"], "column %q is %s, which cannot name a folder; cast it to text", field.Name, field.Type)
		}
	}
	if w.stored == nil {
		b.Errorf(b.Lines["partition_by"], "partition_by names every column, which leaves none for the files")
	}
	w.format = func(out io.Writer) (vec.Writer, error) { return p.Format(out, schema.Pick(w.stored)) }
	return []ops.Step{{
		Inputs: []ops.Input{{Port: "in", Keys: by}}, MaxWorkers: 1, OnEachNode: true,
		Start: ops.Sequential(func(t *ops.Task) error { return cannotWrite(target, w.run(t)) }),
	}}
}

// checkFolder reports why a path cannot be a folder of partitions. A remote node does not look at the disk.
func checkFolder(path string, remote bool) error {
	if s3.IsURL(path) {
		_, err := s3.Parse(path)
		return err
	} else if remote {
		return nil
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return errors.New("it is a file, and partition_by writes a folder")
	}
	return nil
}

// partitioned is a bound writer of a folder. It sorts the rows by their folders, within the memory budget, and then writes one
// file at a time. So nothing in the folder changes until the whole input has come.
type partitioned struct {
	// dir is the folder, and file the name that each partition's file has.
	dir, file string
	// by and stored are the input's columns that name folders and that go into the files. Names are those of by.
	by, stored []int
	names      []string
	format     Format
}

func (w *partitioned) run(t *ops.Task) error {
	sorter := rowsort.New(t.Space, t.Pause)
	defer sorter.Close()
	files, err := w.gather(t, sorter)
	if err != nil {
		return err
	}
	next, err := sorter.Sorted(t.BatchRows)
	if err != nil {
		return err
	}
	folder := &publisher{task: t, dir: w.dir}
	defer folder.close()
	var to destination = folder
	if t.Peers != nil {
		relay := newRelay(t, folder)
		defer relay.close()
		to = relay
	}
	if err := to.begin(files); err != nil {
		return err
	}
	rows := &sortedRows{next: next}
	for _, file := range files {
		err := to.put(file, w.format, func(take func(*vec.Batch) error) error {
			return t.Drain(func() (*vec.Batch, error) { return rows.of([]byte(file)) }, take)
		})
		if err != nil {
			return inFile(file, err)
		}
	}
	return to.end()
}

func checkCount(partitions int) error {
	if partitions > maxPartitions {
		return fmt.Errorf("the rows have more than the limit of %d partitions; partition by fewer or coarser columns", maxPartitions)
	}
	return nil
}

// gather passes the input to the sorter, with each row's file as its key and last column. It returns the files in that order.
func (w *partitioned) gather(t *ops.Task, sorter *rowsort.Sorter) ([]string, error) {
	speller := partition.NewSpeller(w.names)
	seen := map[string]bool{}
	var file []byte
	err := t.Read(func(b *vec.Batch) (err error) {
		files, by := vec.New(vec.Text, 0), b.Pick(w.by)
		for row := range b.Rows {
			if file, err = speller.Append(file[:0], by, row); err != nil {
				return err
			}
			file = append(append(file, '/'), w.file...)
			files.AppendBytes(file)
			if !seen[string(file)] {
				seen[string(file)] = true
			}
		}
		if err := checkCount(len(seen)); err != nil {
			return err
		}
		return sorter.Add(&vec.Batch{Cols: append(b.Pick(w.stored), files), Rows: b.Rows, Span: b.Span}, []rowsort.Key{{Values: files}})
	})
	return slices.Sorted(maps.Keys(seen)), err
}

// sortedRows cuts the sorter's result where its last column, the file, changes.
type sortedRows struct {
	next rowsort.Stream
	// batch is being passed on, and from is its first row that has not been.
	batch *vec.Batch
	from  int
}

// of returns more rows of a file, or nil after its last. Files must be asked for in order.
func (s *sortedRows) of(file []byte) (_ *vec.Batch, err error) {
	if s.batch == nil || s.from == s.batch.Rows {
		s.from = 0
		if s.batch, err = s.next(); s.batch == nil || err != nil {
			return nil, err
		}
	}
	last, from := len(s.batch.Cols)-1, s.from
	for s.from < s.batch.Rows && bytes.Equal(s.batch.Cols[last].At(s.from), file) {
		s.from++
	}
	if s.from == from {
		return nil, nil
	}
	stored := vec.Batch{Cols: s.batch.Cols[:last], Rows: s.batch.Rows}
	return stored.Slice(from, s.from), nil
}
