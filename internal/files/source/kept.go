package source

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Downloads from URLs are kept in a folder of the user's, each named by the hash of its content. A file's time is that of its last use.

const (
	downloadsVariable = "REPRISE_DOWNLOADS"
	keptSuffix        = ".download"
	// Downloads go once they have not been used for keptFor, and the least recently used while all take more than keptBytes.
	keptFor   = 30 * 24 * time.Hour
	keptBytes = 10 << 30
	// inUseFor is how long after its last use a download is spared all the same, since a run may still need it.
	inUseFor = 6 * time.Hour
	// draftPrefix begins the name of a download that is under way.
	draftPrefix = "draft-"
)

// downloadsFolder returns the folder. If shared, it lies where other users could have made it.
func downloadsFolder() (folder string, shared bool) {
	if folder := os.Getenv(downloadsVariable); folder != "" {
		return folder, false
	}
	if cache, err := os.UserCacheDir(); err == nil {
		if folder := filepath.Join(cache, "reprise", "downloads"); os.MkdirAll(folder, 0o700) == nil {
			return folder, false
		}
	}
	return filepath.Join(os.TempDir(), fmt.Sprint("reprise-downloads-", os.Getuid())), runtime.GOOS != "windows"
}

func keptPath(hash string) string {
	folder, _ := downloadsFolder()
	return filepath.Join(folder, hash+keptSuffix)
}

// touchKept notes a use of the download with some content, and reports whether that is still there.
func touchKept(hash string, size int64) bool {
	path := keptPath(hash)
	info, err := os.Stat(path)
	return err == nil && info.Size() == size && os.Chtimes(path, time.Time{}, time.Now()) == nil
}

func cannotKeep(err error) error {
	folder, _ := downloadsFolder()
	return fmt.Errorf("cannot keep it in %s: %w; set %s to another folder", folder, withoutPath(err), downloadsVariable)
}

// draft is a download that is under way.
type draft struct{ *os.File }

func newDraft() (draft, error) {
	folder, shared := downloadsFolder()
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return draft{}, cannotKeep(err)
	}
	if info, err := os.Lstat(folder); shared && (err != nil || info.Mode() != fs.ModeDir|0o700) {
		return draft{}, cannotKeep(fmt.Errorf("others may write there: %w", fs.ErrPermission))
	}
	file, err := os.CreateTemp(folder, draftPrefix+"*"+keptSuffix)
	if err != nil {
		return draft{}, cannotKeep(err)
	}
	return draft{file}, nil
}

// keep gives the draft its name. It is not synced, since a reader checks what it reads against the hash.
func (d draft) keep(hash string) error {
	if err := d.Close(); err != nil {
		return cannotKeep(err)
	}
	if err := os.Rename(d.Name(), keptPath(hash)); err != nil {
		if _, absent := os.Stat(keptPath(hash)); absent != nil { // Windows cannot replace a copy that is open.
			return cannotKeep(err)
		}
	}
	trimKept(filepath.Dir(d.Name()), keptBytes)
	return nil
}

// discard does nothing to a draft that has been kept.
func (d draft) discard() {
	_ = d.Close()
	_ = os.Remove(d.Name())
}

// trimKept removes the downloads that are too old or too many, and the drafts that killed processes have left.
func trimKept(folder string, limit int64) {
	entries, _ := os.ReadDir(folder) // What fails here is left to the next download.
	var kept []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), keptSuffix) {
			kept = append(kept, info)
		}
	}
	slices.SortFunc(kept, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, info := range kept {
		unused := time.Since(info.ModTime())
		if unused > inUseFor && (unused > keptFor || total+info.Size() > limit || strings.HasPrefix(info.Name(), draftPrefix)) {
			_ = os.Remove(filepath.Join(folder, info.Name()))
		} else {
			total += info.Size()
		}
	}
}
