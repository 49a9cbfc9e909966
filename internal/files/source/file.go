package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/reprise-flow/reprise/internal/files/s3"
)

const (
	// settleTime is how long ago a file must have changed for its stamp to stand for its content. Within it, a
	// second write could leave the same times on a file system with a coarse clock.
	settleTime = 2 * time.Second
	// fingerprintKey starts the key of a remembered hash. Its number rises when older ones can no longer be trusted.
	fingerprintKey = "fingerprint 2 "
)

// ErrChanged says that a file is no longer what was fingerprinted.
var ErrChanged = errors.New("changed while the run was reading it; run again")

// File is one fingerprinted input file.
type File struct {
	// Path is absolute, an s3:// URL, or an http(s):// URL without its password and query. Name is the path as messages show it.
	Path, Name string
	Size       int64
	// Hash stands for the content. Two files with equal content may have different ones only if they are S3 objects.
	Hash string

	// These are zero for an object, and for a File that was fingerprinted elsewhere and built from the fields above.
	stamp   stamp
	settled bool
	// version is zero unless the file is an object that is downloaded whole, and was fingerprinted here.
	version string
	// hashed is nil unless the file is local or a download, and its hash was not recalled.
	hashed *hashed
	// origin is nil unless the file was shipped.
	origin *Shipped
}

// JustHashed reports whether the file was read for its fingerprint, as one is that has been written, touched or renamed.
func (f File) JustHashed() bool { return f.hashed != nil && f.origin == nil }

// stamp is what the file system says of a file without reading it.
type stamp struct {
	size, modified, changed int64
	inode                   uint64
	// device is no part of a mark, since it may differ between machines and between their starts.
	device uint64
}

// appendMark spells the stamp.
func (s stamp) appendMark(mark []byte) []byte {
	for _, n := range [...]int64{s.size, s.modified, s.changed} {
		mark = append(strconv.AppendInt(mark, n, 10), ' ')
	}
	return append(strconv.AppendUint(mark, s.inode, 10), ' ')
}

// stampOf returns the stamp of a single file.
func stampOf(path string) (stamp, error) { return (*devices)(nil).stampOf(path) }

// Fingerprint hashes a file's content, unless memory has the hash for a file with the same stamp. An S3 object is
// not read unless it is served without a length: its URL, ETag and size stand for its content.
func Fingerprint(ctx context.Context, path, name string, memory Memory) (File, error) {
	return fingerprint(ctx, path, name, memory, time.Now())
}

func fingerprint(ctx context.Context, path, name string, memory Memory, began time.Time) (File, error) {
	var l look
	if s3.IsURL(path) {
		l = lookAtObject(path, name, objectFacts{})
	} else {
		l = lookAtFile(path, name, began, nil)
	}
	if err := l.complete(ctx, memory); err != nil {
		return File{}, err
	}
	return l.File, nil
}

func lookAtFile(path, name string, began time.Time, known *devices) look {
	s, err := known.stampOf(path)
	if err != nil {
		return look{err: fmt.Errorf("cannot read %s: %w", name, err)}
	}
	f := File{Path: path, Name: name, Size: s.size, stamp: s}
	f.settled = s.changed != 0 && began.Sub(time.Unix(0, s.changed)) > settleTime &&
		began.Sub(time.Unix(0, s.modified)).Abs() > settleTime
	return look{File: f, mark: string(s.appendMark(make([]byte, 0, 96)))}
}

// hashContent reads a local file for its hash, unless the cluster has done so.
func (l *look) hashContent(ctx context.Context) (err error) {
	sums := l.shared
	if sums == nil {
		var file *os.File
		if file, err = openFile(l.Path); err != nil {
			return cannotRead(l.Name, err)
		}
		defer file.Close()
		l.settled = l.settled && flush(file)
		sums, err = l.sumBlocks(ctx, file, nil)
	}
	l.lasts = l.settled
	if changed := l.checkStamp(); changed != nil {
		return changed
	}
	l.Hash = sums.hash()
	l.hashed = newHashed(sums)
	return err
}

// Verify returns an error that wraps ErrChanged unless all that was read of the file so far is what was fingerprinted.
func (f File) Verify(ctx context.Context) error { return f.verify(ctx, false) }

// VerifyRead is Verify for a file that was read only through the handles of this File and its copies. Where the stamp
// is too young to be trusted, it hashes again just what they read.
func (f File) VerifyRead(ctx context.Context) error {
	if s3.IsURL(f.Path) && f.readInRanges() && s3.IsDigest(f.etag()) {
		return nil // each read has demanded that ETag
	}
	return f.verify(ctx, f.hashed != nil)
}

// VerifySoFar is VerifyRead, but lets an object be replaced after it has been read, since each read has checked its version.
func (f File) VerifySoFar(ctx context.Context) error {
	if s3.IsURL(f.Path) {
		return nil
	}
	return f.VerifyRead(ctx)
}

func (f File) verify(ctx context.Context, onlyRead bool) error {
	if s3.IsURL(f.Path) {
		return f.verifyObject(ctx)
	}
	if f.IsDownload() {
		return f.verifyDownload(ctx, onlyRead)
	}
	if err := f.checkStamp(); err != nil || f.settled {
		return err
	}
	file, err := openFile(f.Path)
	if err != nil {
		return cannotRead(f.Name, err)
	}
	defer file.Close()
	var same bool
	if onlyRead {
		same, err = f.sameWhereRead(ctx, file)
	} else {
		var hash string
		hash, err = f.hash(ctx, file)
		same = hash == f.Hash
	}
	if err == nil && !same {
		return f.changed()
	}
	return err
}

// checkStamp compares only the size if the file has no stamp.
func (f File) checkStamp() error {
	s, err := stampOf(f.Path)
	s.device = f.stamp.device // A network file system that is mounted again gets another.
	if err != nil || s.size != f.Size || f.stamp != (stamp{}) && s != f.stamp {
		return f.changed()
	}
	return nil
}

func (f File) changed() error { return fmt.Errorf("source %s %w", f.Name, ErrChanged) }
