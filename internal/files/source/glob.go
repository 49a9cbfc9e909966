package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/reprise-flow/reprise/internal/files/s3"
	"github.com/reprise-flow/reprise/internal/suggest"
	"github.com/reprise-flow/reprise/internal/weburl"
)

// wildcards are the characters that make a path a glob.
const wildcards = "*?[{"

// CheckPath refuses a malformed s3:// or http(s):// URL, and a URL of any other scheme.
func CheckPath(path string) error {
	if weburl.Is(path) {
		_, err := weburl.Parse(path)
		return err
	}
	if s3.IsURL(path) {
		_, err := s3.Parse(path)
		return err
	}
	if scheme, _, isURL := strings.Cut(path, "://"); isURL {
		return fmt.Errorf("%s:// is not supported; a path is a local file, or an s3://, http:// or https:// URL", scheme)
	}
	return nil
}

// IsRemote reports whether a path is an s3:// or http(s):// URL.
func IsRemote(path string) bool { return s3.IsURL(path) || weburl.Is(path) }

// Absolute resolves a path that a workflow in dir names. A URL stays as it is.
func Absolute(dir, path string) string {
	if IsRemote(path) {
		return path
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Expand returns the files that a path or glob names, in name order and spelled as the pattern is, so relative to
// dir if the pattern is. A file whose name looks like a glob is taken as it is. Wildcards skip hidden files.
func Expand(dir, pattern string) ([]string, error) {
	return expand(context.Background(), dir, pattern, listing{})
}

// errFolder says that a path names a folder. Its text goes after the path in a message.
var errFolder = errors.New("is a folder")

// expand is Expand, and adds to listed what it learns of objects.
func expand(ctx context.Context, dir, pattern string, listed listing) ([]string, error) {
	if s3.IsURL(pattern) {
		return expandObjects(ctx, pattern, listed)
	}
	path := Absolute(dir, pattern)
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return nil, fmt.Errorf("%s %w; name its files with a glob such as %s", pattern, errFolder, filepath.Join(pattern, "**", "*"))
	case err == nil && !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file, so it cannot be fingerprinted", pattern)
	case err == nil:
		return []string{pattern}, nil
	case !strings.ContainsAny(pattern, wildcards):
		return nil, missing(pattern, path, err)
	}

	base, glob := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
	names, err := globFiles(dir, base, glob)
	if err != nil {
		return nil, fmt.Errorf("glob %s: %w", pattern, err)
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("no file matches %s", pattern)
	}
	return names, nil
}

// globFiles returns the files below base that a glob matches, in name order and with base in front.
func globFiles(dir, base, glob string) ([]string, error) {
	names, err := doublestar.Glob(os.DirFS(Absolute(dir, base)), glob,
		doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors(), doublestar.WithNoHidden())
	for i, name := range names {
		names[i] = filepath.Join(base, name)
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

func missing(name, path string, cause error) error {
	if !errors.Is(cause, fs.ErrNotExist) {
		return fmt.Errorf("cannot read %s: %w", name, errors.Unwrap(cause))
	}
	entries, _ := os.ReadDir(filepath.Dir(path))
	var siblings []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			siblings = append(siblings, filepath.Join(filepath.Dir(name), entry.Name()))
		}
	}
	if len(siblings) == 0 {
		return fmt.Errorf("no such file: %s", name)
	}
	return fmt.Errorf("no such file: %w", suggest.Unknown("path", name, siblings))
}
