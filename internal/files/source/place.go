package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/reprise-flow/reprise/internal/files/s3"
	"github.com/reprise-flow/reprise/internal/weburl"
)

// Place is where an absolute path leads, whether or not a file is there yet. Places compare without asking the system again.
type Place struct {
	// resolved is the path with its links followed, or an s3:// URL.
	resolved string
	// info is nil unless something is there.
	info fs.FileInfo
}

// Locate returns the place of an absolute path or an s3:// URL.
func Locate(path string) Place {
	if s3.IsURL(path) {
		return Place{resolved: path}
	}
	info, _ := os.Stat(path) // any error counts as nothing there
	return Place{resolved: Resolve(path), info: info}
}

// Is reports whether two places are one file.
func (p Place) Is(other Place) bool {
	if p.info != nil && other.info != nil {
		return os.SameFile(p.info, other.info)
	}
	return p.resolved == other.resolved
}

// FolderToward returns the name of the folder, right inside this place, that holds a file at any depth. It is "" if there is none.
func (p Place) FolderToward(path string) string {
	if s3.IsURL(p.resolved) {
		rest, inside := strings.CutPrefix(path, strings.TrimSuffix(p.resolved, "/")+"/")
		if folder, _, nested := strings.Cut(rest, "/"); inside && nested {
			return folder
		}
	}
	if p.info == nil || !p.info.IsDir() || s3.IsURL(path) {
		return ""
	}
	rest, err := filepath.Rel(p.resolved, Resolve(path))
	folder, _, nested := strings.Cut(filepath.ToSlash(rest), "/")
	if err != nil || !nested || !filepath.IsLocal(rest) {
		return ""
	}
	return folder
}

// Covering returns a test of whether a path, folder or glob in a workflow in dir names the file at a place, or would once that
// file existed.
func Covering(dir, pattern string) func(Place) bool {
	if weburl.Is(pattern) {
		return func(Place) bool { return false } // no writer takes one
	}
	named := Locate(Absolute(dir, pattern))
	if s3.IsURL(pattern) {
		return func(p Place) bool { return named.Is(p) || coversObject(pattern, p.resolved) }
	}
	base, glob := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
	if named.info != nil && named.info.IsDir() {
		base, glob = pattern, "**"
	} else if !strings.ContainsAny(pattern, wildcards) {
		return named.Is
	}
	base = Resolve(Absolute(dir, base))
	return func(p Place) bool {
		if named.Is(p) {
			return true
		}
		rest, err := filepath.Rel(base, p.resolved)
		if err != nil || !filepath.IsLocal(rest) {
			return false
		}
		matched, err := doublestar.Match(glob, filepath.ToSlash(rest))
		return err == nil && matched
	}
}

// Resolve follows the symbolic links in the part of an absolute path that exists.
func Resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}
