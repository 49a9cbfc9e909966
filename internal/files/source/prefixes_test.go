//go:build unix

package source

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/internal/testkit"
)

func noise(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	return content
}

func saved(t *testing.T, content []byte) File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a")
	must(t, os.WriteFile(path, content, 0o600))
	f, err := fingerprint(t.Context(), path, "a", testkit.Memory{}, time.Now().Add(-time.Second))
	must(t, err)
	return f
}

func TestPrefixHasTheHashOfAFileOfItsBytes(t *testing.T) {
	content := noise(3*blockSize + 5)
	hashed := saved(t, content)
	bucket := testkit.NewBucket(t)
	bucket.Put("a", string(content))
	for name, f := range map[string]File{"hashed": hashed, "recalled": received(t, hashed.Path), "object": received(t, "s3://bucket/a")} {
		p := f.Prefixes(t.Context(), open(t, f))
		for _, size := range []int{blockSize + 1, 0, 1, 2 * blockSize, len(content) - 1, len(content), blockSize - 1} {
			if got, err := p.Hash(int64(size)); err != nil || got != saved(t, content[:size]).Hash {
				t.Errorf("%d bytes of the %s file gave %q, %v", size, name, got, err)
			}
		}
		p.Close()
	}
}

func TestObjectThatWasReadIsNotFetchedForItsHash(t *testing.T) {
	content, bucket := noise(2*blockSize+5), testkit.NewBucket(t)
	bucket.Put("a", string(content))
	f := received(t, "s3://bucket/a")
	p := f.Prefixes(t.Context(), open(t, f))
	defer p.Close()
	bucket.TakeRequests()
	got, err := io.ReadAll(io.NewSectionReader(p, 0, f.Size))
	must(t, err)
	hash, err := p.Hash(f.Size)
	if requests := bucket.TakeRequests(); err != nil || !bytes.Equal(got, content) || hash != saved(t, content).Hash || len(requests) != 1 {
		t.Errorf("got %q and %v by %q", hash, err, requests)
	}
}

func TestFreshFileIsVerifiedWhereItWasRead(t *testing.T) {
	content := noise(3 * blockSize)
	f := saved(t, content)
	content[2*blockSize]++
	overwrite(t, f.Path, string(content))
	var err error
	f.stamp, err = stampOf(f.Path) // as if the clock had been too coarse to tell
	must(t, err)
	reader := open(t, f).Stretch(0, f.Size)
	for _, c := range []struct {
		offset int64
		want   error
	}{{2*blockSize - 2, nil}, {2*blockSize - 1, ErrChanged}} {
		_, err := reader.ReadAt(make([]byte, 2), c.offset)
		if must(t, err); !errors.Is(f.VerifyRead(t.Context()), c.want) {
			t.Errorf("after a read at %d, got %v", c.offset, f.VerifyRead(t.Context()))
		}
	}
	p := f.Prefixes(t.Context(), open(t, f))
	defer p.Close()
	if _, err := p.Hash(2*blockSize + 1); !errors.Is(err, ErrChanged) {
		t.Errorf("a prefix that ends in the changed block gave %v", err)
	}
}
