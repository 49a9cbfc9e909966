package source

import (
	"context"
	"fmt"
	"iter"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/reprise-flow/reprise/internal/files/s3"
)

// This file holds how a node comes to trust a fingerprint that another has made. If both see the very same file, with the same
// stamp, it hashes nothing, and goes on as the other would. Otherwise it hashes its own copy.

// volumes caches volumeOf by device, for one pass over some files. Devices' numbers are given out again after an unmount.
type volumes struct{ byDevice sync.Map }

// identity returns a number that two nodes share only if they see one file in one state, or 0 if that cannot be told.
func (v *volumes) identity(path string, s stamp) uint64 {
	if s.changed == 0 {
		return 0
	}
	volume, known := v.byDevice.Load(s.device)
	if !known {
		volume = volumeOf(path, s.device)
		v.byDevice.Store(s.device, volume)
	}
	if volume == "" {
		return 0
	}
	return xxh3.Hash(s.appendMark(append(append(make([]byte, 0, 160), volume.(string)...), ' ')))
}

// Shipped is a File as it travels to another node.
type Shipped struct {
	Path, Name string
	Size       int64
	Hash       string
	// Identity is that of the file which was fingerprinted, or 0.
	Identity uint64
	// Settled says that the file cannot change and keep its identity. If not, Sums may have those of its blocks.
	Settled bool
	Sums    []byte
}

// Ship returns some files as another node needs them.
func Ship(files []File) iter.Seq[Shipped] {
	return func(yield func(Shipped) bool) {
		var known volumes
		for _, f := range files {
			if !yield(f.ship(&known)) {
				return
			}
		}
	}
}

func (f File) ship(known *volumes) Shipped {
	if f.origin != nil {
		return *f.origin
	}
	s := Shipped{Path: f.Path, Name: f.Name, Size: f.Size, Hash: f.Hash, Identity: known.identity(f.Path, f.stamp), Settled: f.settled}
	if s.Identity != 0 && !f.settled && f.hashed != nil {
		s.Sums = f.hashed.sums
	}
	return s
}

// File returns the file, which has not been looked at here. Adopt does that.
func (s Shipped) File() File {
	f := File{Path: s.Path, Name: s.Name, Size: s.Size, Hash: s.Hash, origin: &s}
	if len(s.Sums) > 0 {
		f.hashed = newHashed(s.Sums)
	}
	return f
}

// sighting finds files that another node has seen.
type sighting struct {
	devices devices
	volumes volumes
}

// find returns the stamp of a file, if it is the very one with an identity.
func (s *sighting) find(path string, identity uint64) (_ stamp, same bool) {
	if identity == 0 {
		return stamp{}, false
	}
	found, err := s.devices.stampOf(path)
	return found, err == nil && s.volumes.identity(path, found) == identity
}

// recognize returns a shipped file as it is here, if no hashing is needed to know that it has the same content.
func (s *sighting) recognize(f File) (_ File, ok bool) {
	if s3.IsURL(f.Path) {
		return f, f.readInRanges() // Each request names the version.
	}
	if f.origin == nil {
		return f, false
	}
	f.settled = f.origin.Settled
	f.stamp, ok = s.find(f.Path, f.origin.Identity)
	return f, ok
}

// Adopt checks that shipped files have the same content here, and replaces each by one with which to verify that it keeps it.
// That includes VerifyRead, for what is read through the File that was passed.
func Adopt(ctx context.Context, files []File, memory Memory) error {
	var seen sighting
	for i, f := range files {
		here, same := seen.recognize(f)
		if !same {
			var err error
			if here, err = Fingerprint(ctx, f.Path, f.Path, memory); err != nil {
				return err
			}
			if here.Hash != f.Hash {
				return fmt.Errorf("source %s is another file here than on the controller's node, or it %w", f.Path, ErrChanged)
			}
			here.hashed = nil // It would not learn what is read.
		}
		files[i] = here
	}
	return nil
}
