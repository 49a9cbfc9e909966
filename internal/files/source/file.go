package source

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/internal/files/s3"
)

const (
	// settleTime is how long ago a file must have changed for its stamp to stand for its content. Within it, a
	// second write could leave the same times on a file system with a coarse clock.
	settleTime = 2 * time.Second
	// blockSize is the unit that is hashed in parallel. It is part of the key format.
	blockSize = 256 << 10
	// fingerprintKey starts the key of a remembered hash. Its number rises when older ones can no longer be trusted.
	fingerprintKey = "fingerprint 2 "
)

// ErrChanged says that a file is no longer what was fingerprinted.
var ErrChanged = errors.New("changed while the run was reading it; run again")

// File is one fingerprinted input file.
type File struct {
	// Path is absolute, or an s3:// URL. Name is the path as messages show it.
	Path, Name string
	Size       int64
	// Hash stands for the content. Two files with equal content may have different ones only if they are S3 objects.
	Hash string

	// These are zero for an object, and for a File that was fingerprinted elsewhere and built from the fields above.
	stamp   stamp
	settled bool
	// version is zero unless the file is an object that is downloaded whole, and was fingerprinted here.
	version string
}

// stamp is what the file system says of a file without reading it.
type stamp struct {
	size, modified, changed int64
	inode                   uint64
}

// Fingerprint hashes a file's content, unless memory has the hash for a file with the same stamp. An S3 object is
// not read unless it is served without a length: its URL, ETag and size stand for its content.
func Fingerprint(ctx context.Context, path, name string, memory Memory) (File, error) {
	if s3.IsURL(path) {
		return fingerprintObject(ctx, path, name, memory)
	}
	return fingerprint(ctx, path, name, memory, time.Now())
}

// FingerprintAll fingerprints the files that a workflow in dir names. Its error is that of the first that fails.
func FingerprintAll(ctx context.Context, dir string, names []string, memory Memory) ([]File, error) {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = fingerprintKey + Absolute(dir, name)
	}
	files := make([]File, len(names))
	failures := make([]error, len(names))
	Each(ctx, memory, keys, func(i int, memory Memory) bool {
		files[i], failures[i] = Fingerprint(ctx, Absolute(dir, names[i]), names[i], memory)
		return failures[i] == nil
	})
	return files, cmp.Or(cmp.Or(failures...), ctx.Err())
}

func fingerprint(ctx context.Context, path, name string, memory Memory, began time.Time) (File, error) {
	s, err := stampOf(path)
	if err != nil {
		return File{}, fmt.Errorf("cannot read %s: %w", name, err)
	}
	f := File{Path: path, Name: name, Size: s.size, stamp: s}
	f.settled = s.changed != 0 && began.Sub(time.Unix(0, s.changed)) > settleTime &&
		began.Sub(time.Unix(0, s.modified)).Abs() > settleTime

	key := fingerprintKey + path
	prefix := fmt.Sprintf("%d %d %d %d ", s.size, s.modified, s.changed, s.inode)
	if known, ok := memory.Recall(ctx, key); ok {
		if f.Hash, ok = strings.CutPrefix(string(known), prefix); ok {
			return f, nil
		}
	}
	file, err := openFile(path)
	if err != nil {
		return File{}, cannotRead(name, err)
	}
	defer file.Close()
	f.settled = f.settled && flush(file)
	f.Hash, err = f.hash(ctx, file)
	if changed := f.checkStamp(); changed != nil {
		return File{}, changed
	}
	if err == nil && f.settled {
		memory.Remember(ctx, key, []byte(prefix+f.Hash))
	}
	return f, err
}

// Verify returns an error that wraps ErrChanged unless all that was read of the file so far is what was fingerprinted.
func (f File) Verify(ctx context.Context) error {
	if s3.IsURL(f.Path) {
		return f.verifyObject(ctx)
	}
	if err := f.checkStamp(); err != nil || f.settled {
		return err
	}
	file, err := openFile(f.Path)
	if err != nil {
		return cannotRead(f.Name, err)
	}
	defer file.Close()
	hash, err := f.hash(ctx, file)
	if err == nil && hash != f.Hash {
		return f.changed()
	}
	return err
}

// checkStamp compares only the size if the file has no stamp.
func (f File) checkStamp() error {
	if s, err := stampOf(f.Path); err != nil || s.size != f.Size || f.stamp != (stamp{}) && s != f.stamp {
		return f.changed()
	}
	return nil
}

func (f File) changed() error { return fmt.Errorf("source %s %w", f.Name, ErrChanged) }

var spareBlocks = sync.Pool{New: func() any { return new([blockSize]byte) }}

// hash returns the XXH3-128 of the blocks' XXH3-128 sums.
func (f File) hash(ctx context.Context, file io.ReaderAt) (string, error) {
	const sumSize = 16
	blocks := (f.Size + blockSize - 1) / blockSize
	sums := make([]byte, sumSize*blocks)
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	hashBlocks := func() error {
		block := spareBlocks.Get().(*[blockSize]byte)
		defer spareBlocks.Put(block)
		buffer := block[:min(blockSize, f.Size)]
		for i := next.Add(1) - 1; i < blocks && ctx.Err() == nil; i = next.Add(1) - 1 {
			n, err := file.ReadAt(buffer, i*blockSize)
			if err != nil && !errors.Is(err, io.EOF) {
				return fmt.Errorf("cannot read %s: %w", f.Name, err)
			}
			sum := xxh3.Hash128(buffer[:n]).Bytes()
			copy(sums[sumSize*i:], sum[:])
		}
		return ctx.Err()
	}
	for range min(blocks, int64(runtime.GOMAXPROCS(0))) - 1 {
		group.Go(hashBlocks)
	}
	err := hashBlocks()
	if err = cmp.Or(group.Wait(), err); err != nil {
		return "", err
	}
	sum := xxh3.Hash128(sums).Bytes()
	return hex.EncodeToString(sum[:]), nil
}
