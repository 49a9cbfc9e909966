package filewriter

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise-flow/reprise/internal/files/atomicfile"
	"github.com/reprise-flow/reprise/internal/files/disk"
)

// manifestName is the hidden file that lists, one to a line, the files that a writer has made in a folder.
const manifestName = ".reprise-partitions"

// ownedFolder keeps track of which files in a folder are the writer's, since it may replace or remove no others. A file is
// listed before it is made and until it is gone, so the next run clears up after one that was killed.
//
// Every list of files is sorted.
type ownedFolder struct {
	folder
	relief disk.Relief
	// owned is what the manifest lists, and changed says that this run has written that.
	owned   []string
	changed bool
}

func has(files []string, file string) bool {
	_, found := slices.BinarySearch(files, file)
	return found
}

// claim adds files that are about to be written to the manifest. It fails if something else is in the place of one.
func (f *ownedFolder) claim(ctx context.Context, files []string) error {
	if err := f.load(ctx); err != nil {
		return inFile(manifestName, err)
	}
	for _, file := range files {
		if err := ctx.Err(); err != nil {
			return err
		} else if has(f.owned, file) {
			continue
		}
		if err := f.stat(ctx, file); err == nil {
			return fmt.Errorf("%s is there already, and %s does not list it as written by Reprise; remove it, or write to another folder", file, manifestName)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return inFile(file, err)
		}
	}
	all := slices.Concat(f.owned, files)
	slices.Sort(all)
	all = slices.Compact(all)
	if one, other := caseTwins(all); one != "" && f.ignoresCase(ctx) {
		return fmt.Errorf("this file system takes %s and %s for one folder; partition by the values in lower case, in a new folder", one, other)
	}
	return f.save(ctx, all)
}

// caseTwins returns two folders above some files whose paths differ only in case, or else empty strings.
func caseTwins(files []string) (one, other string) {
	spelled := map[string]string{}
	for _, file := range files {
		for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
			lower := strings.ToLower(folder)
			if first := spelled[lower]; first != "" && first != folder {
				return first, folder
			}
			spelled[lower] = folder
		}
	}
	return "", ""
}

// ignoresCase reports whether the file system finds the manifest under its name in capitals.
func (f *ownedFolder) ignoresCase(ctx context.Context) bool {
	_ = f.save(ctx, f.owned) // it may not exist yet; if it cannot be made, the next save says why
	return f.stat(ctx, strings.ToUpper(manifestName)) == nil
}

// keepOnly removes the writer's other files, and the folders that this leaves empty.
func (f *ownedFolder) keepOnly(ctx context.Context, files []string) error {
	for _, file := range f.owned {
		if err := ctx.Err(); err != nil {
			return err
		} else if has(files, file) {
			continue
		}
		if err := f.remove(ctx, file); err != nil {
			return inFile(file, err)
		}
	}
	return f.save(ctx, files)
}

func (f *ownedFolder) load(ctx context.Context) error {
	text, err := f.read(ctx, manifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	f.owned = strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	slices.Sort(f.owned)
	for _, file := range f.owned {
		if !fs.ValidPath(file) || !filepath.IsLocal(file) || !strings.Contains(path.Dir(file), "=") || !strings.HasPrefix(path.Base(file), fileStem+".") {
			return fmt.Errorf("it lists %q, which is no partition's file; remove that line", file)
		}
	}
	return nil
}

// save makes the manifest list some files, and leaves it untouched if it does.
func (f *ownedFolder) save(ctx context.Context, files []string) error {
	draft, err := atomicfile.New(ctx, f.path(manifestName), f.relief)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if _, err := draft.Write([]byte(strings.Join(files, "\n") + "\n")); err != nil {
		return err
	}
	f.owned = files
	if draft.Unchanged(ctx) {
		return nil
	}
	f.changed = true
	return draft.Commit()
}

// fileError is an error about one of a folder's files.
type fileError struct {
	file string
	err  error
}

func (e fileError) Error() string { return e.file + ": " + e.err.Error() }

func (e fileError) Unwrap() error { return e.err }

// inFile says which file an error is about, unless it does. While a worker encodes one file, it may write those of other nodes.
func inFile(file string, err error) error {
	if _, named := errors.AsType[fileError](err); named {
		return err
	}
	return fileError{file, withoutPath(err)}
}
