package source

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/internal/files/errand"
	"github.com/reprise-flow/reprise/internal/testkit"
)

// randomFiles makes a folder with files of some sizes, on a file system whose files have identities.
func randomFiles(t *testing.T, sizes ...int) Found {
	dir := t.TempDir()
	if !isLocal(dir) {
		t.Skip("the temporary folder's file system is not known to be local")
	}
	for i, size := range sizes {
		content := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(content)
		must(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".bin")), content, 0o666))
	}
	found, err := Find(t.Context(), dir, "*.bin")
	must(t, err)
	return found
}

func TestSharedHashesAreThoseOfOneNode(t *testing.T) {
	table := randomFiles(t, 5, 40*blockSize+7, 0, 3*blockSize, blockSize-1, 17*blockSize)
	want, err := table.Fingerprint(t.Context(), testkit.Memory{})
	must(t, err)
	var answered atomic.Int32
	table.Others = []errand.Node{func(ctx context.Context, kind string, task []byte) ([]byte, error) {
		result, _, err := Hashing.Serve(ctx, kind, task)
		if err == nil {
			answered.Add(1)
		}
		return result, err
	}}
	got, err := table.Fingerprint(t.Context(), testkit.Memory{})
	must(t, err)
	if !slices.EqualFunc(got, want, func(a, b File) bool { return a.Hash == b.Hash }) || answered.Load() == 0 {
		t.Errorf("with %d answers, got %v, want %v", answered.Load(), got, want)
	}

	// An errand may outlive the call that sent it, and must then do nothing to the test's files.
	var change sync.Once
	defer change.Do(func() {})
	table.Others = []errand.Node{func(ctx context.Context, kind string, task []byte) ([]byte, error) {
		change.Do(func() { overwrite(t, want[1].Path, string(make([]byte, want[1].Size))) })
		result, _, err := Hashing.Serve(ctx, kind, task)
		return result, err
	}}
	if _, err := table.Fingerprint(t.Context(), testkit.Memory{}); !errors.Is(err, ErrChanged) {
		t.Errorf("a file that changed while it was hashed gave %v", err)
	}
}

func TestAdoptHashesOnlyAnotherFile(t *testing.T) {
	table := randomFiles(t, 3*blockSize)
	skipUnlessRemembered(t, filepath.Join(table.dir, "0.bin"))
	files, err := table.fingerprint(t.Context(), testkit.Memory{}, time.Now().Add(time.Hour))
	must(t, err)
	shipped := files[0].ship(&volumes{})
	adopt := func() (_ File, hashed int64, err error) {
		here, before := []File{shipped.File()}, HashedBytes.Load()
		if err = Adopt(t.Context(), here, testkit.Memory{}); err == nil {
			err = here[0].VerifyRead(t.Context())
		}
		return here[0], HashedBytes.Load() - before, err
	}
	same, hashed, err := adopt()
	if hashed != 0 || err != nil {
		t.Errorf("the same file cost %d bytes, and gave %v", hashed, err)
	}
	overwrite(t, shipped.Path, contentOf(t, same))
	if _, hashed, err := adopt(); hashed < shipped.Size || err != nil || !errors.Is(same.VerifyRead(t.Context()), ErrChanged) {
		t.Errorf("a copy cost %d bytes, and gave %v", hashed, err)
	}
	overwrite(t, shipped.Path, string(make([]byte, shipped.Size)))
	if _, _, err := adopt(); !errors.Is(err, ErrChanged) {
		t.Errorf("other content gave %v", err)
	}
}

func TestAYoungFileIsCheckedWhereItWasRead(t *testing.T) {
	files, err := randomFiles(t, 3*blockSize).fingerprint(t.Context(), testkit.Memory{}, time.Time{})
	must(t, err)
	shipped := files[0].ship(&volumes{})
	shipped.Sums[sumSize]++ // as if the second block had changed within one tick of the clock
	read := shipped.File()
	adopted := []File{read}
	must(t, Adopt(t.Context(), adopted, testkit.Memory{}))
	handle, err := read.Open(t.Context())
	must(t, err)
	defer handle.Close()
	for block, want := range []error{nil, ErrChanged} {
		_, err := handle.Stretch(0, 0).ReadAt(make([]byte, 1), int64(block)*blockSize)
		must(t, err)
		if err := adopted[0].VerifyRead(t.Context()); !errors.Is(err, want) {
			t.Errorf("after block %d, got %v", block, err)
		}
	}
}
