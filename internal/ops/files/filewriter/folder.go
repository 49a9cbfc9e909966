package filewriter

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/reprise-flow/reprise/internal/files/durable"
	"github.com/reprise-flow/reprise/internal/files/s3"
)

// folder is where partitions go, on a disk or on S3. Files are named by their paths from it, with slashes.
type folder interface {
	// path returns a file's whole path or address.
	path(file string) string
	// read and stat return an error that wraps fs.ErrNotExist if there is nothing of that name.
	read(ctx context.Context, file string) ([]byte, error)
	stat(ctx context.Context, file string) error
	// remove removes a file, if it is there, for good.
	remove(ctx context.Context, file string) error
	takeTurn(ctx context.Context) (turn, error)
}

func folderAt(path string) (folder, error) {
	if !s3.IsURL(path) {
		return localFolder(path), nil
	}
	prefix, err := s3.At(strings.TrimSuffix(path, "/") + "/")
	return s3Folder{prefix}, err
}

type localFolder string

func (f localFolder) path(file string) string {
	return filepath.Join(string(f), filepath.FromSlash(file))
}

func (f localFolder) read(_ context.Context, file string) ([]byte, error) {
	return os.ReadFile(f.path(file))
}

func (f localFolder) stat(_ context.Context, file string) error {
	_, err := os.Lstat(f.path(file))
	return err
}

// remove also removes the folders that this leaves empty.
func (f localFolder) remove(_ context.Context, file string) error {
	// The writer makes only regular files and folders. A link in the place of either is someone else's.
	if info, err := os.Lstat(f.path(file)); err == nil && info.Mode().IsRegular() {
		if err := os.Remove(f.path(file)); err != nil {
			return err
		}
	}
	above := path.Dir(file)
	for ; above != "."; above = path.Dir(above) {
		info, err := os.Lstat(f.path(above))
		if err == nil && (!info.IsDir() || os.Remove(f.path(above)) != nil) {
			break
		}
	}
	return durable.SyncFolder(f.path(above))
}

// s3Folder has a prefix that is empty or ends in a slash.
type s3Folder struct{ prefix s3.Object }

func (f s3Folder) object(file string) s3.Object { return f.prefix.WithKey(f.prefix.Key + file) }

func (f s3Folder) path(file string) string { return f.object(file).String() }

func (f s3Folder) read(ctx context.Context, file string) ([]byte, error) {
	return f.object(file).ReadAll(ctx)
}

func (f s3Folder) stat(ctx context.Context, file string) error {
	_, err := f.object(file).Stat(ctx)
	return err
}

func (f s3Folder) remove(ctx context.Context, file string) error { return f.object(file).Delete(ctx) }
