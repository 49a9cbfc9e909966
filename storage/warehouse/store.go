package warehouse

import (
	"io"

	"github.com/reprise-flow/reprise/internal/files/disk"
)

// store is where a warehouse keeps its files. Names have slashes and are relative to its root. An error wraps
// fs.ErrNotExist only if the file is surely absent.
type store interface {
	// path returns a file's absolute path or URL.
	path(name string) string
	// tempDir returns a local folder for spill files.
	tempDir() string

	// establish makes the root and writes the marker, unless another process does so first.
	establish(marker []byte) error
	read(name string) ([]byte, error)
	// write makes a small file appear whole. With sync, it and its folders are durable on return.
	write(name string, content []byte, sync bool) error
	// writeIfAbsent makes a small file in the root appear whole and durable, unless another process does so first.
	writeIfAbsent(name string, content []byte) error
	// makeFolder lets write use a location in which nothing has been created.
	makeFolder(dir string) error
	create(name string) (sink, error)
	// open returns a file to read at offsets. If it has another size, either this or each read fails with ErrDamaged.
	open(name string, size int64) (blob, error)

	// list returns the names directly in a folder, which need not exist.
	list(dir string) (listing, error)
	exists(name string) (bool, error)
	// remove deletes a file, which need not exist.
	remove(name string) error
	// removeResult deletes the files in a location that match resultFile, and then the location if it is empty. It need
	// not exist. A result of a newer format is left alone.
	removeResult(location string) error
}

// listing is what a folder holds. A symbolic link counts as a file.
type listing struct{ folders, files []string }

// sink is a file being written. It must be finished or abandoned.
type sink interface {
	io.Writer
	finish(sync bool) error
	// abandon frees the file's space, even after finish.
	abandon()
}

// blob is a file open for reading by any number of goroutines.
type blob interface {
	// fill reads all of into.
	fill(into []byte, offset int64) error
	close()
}

func unlessAbsent(err error) error {
	if disk.IsAbsent(err) {
		return nil
	}
	return err
}
