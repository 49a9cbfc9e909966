package warehouse

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"net/http"
	"os"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// readPinned reads all batches of someLocation as a worker does.
func readPinned(t *testing.T, w *Warehouse) (rows int) {
	t.Helper()
	r, err := w.OpenPinned(someLocation)
	must(t, err)
	defer r.Close()
	r.ReadRangeAhead(0, len(r.Batches), nil)
	for i := range r.Batches {
		batch, err := r.Batch(i, r.Schema.All())
		must(t, err)
		rows += batch.Rows
	}
	return rows
}

func TestLocalCopySparesRequestsAndItsDamageIsAMiss(t *testing.T) {
	const batches = 6
	root := testkit.S3(t)
	gets := testkit.CountS3(t, http.MethodGet)
	writer, reader := openWarehouse(t, root), openWarehouse(t, root)
	defer writer.KeepLocalCopy(1 << 20)()
	defer reader.KeepLocalCopy(1 << 20)()
	storeIn(t, writer, batches)
	wantRequests := func(what string, w *Warehouse, want int64) {
		t.Helper()
		gets.Store(0)
		if rows := readPinned(t, w); rows != 3*batches || gets.Load() != want {
			t.Errorf("%s: %d rows took %d requests, want %d", what, rows, gets.Load(), want)
		}
	}
	wantRequests("the writer", writer, 0)
	wantRequests("another node", reader, 1+batches)
	wantRequests("that node again", reader, 0)

	file, err := reader.localCopy.file()
	must(t, err)
	_, err = file.WriteAt(bytes.Repeat([]byte{7}, 1<<20), 0)
	must(t, err)
	wantRequests("after damage", reader, 1+batches)
	wantRequests("once mended", reader, 0)
	must(t, file.Truncate(0))
	wantRequests("after truncation", reader, 1+batches)
}

func TestLocalCopyDoesNotHideALossFromPlanning(t *testing.T) {
	w := openWarehouse(t, testkit.S3(t))
	defer w.KeepLocalCopy(1 << 20)()
	storeIn(t, w, 4)
	for _, name := range []string{"part-001.arrow", manifestName} {
		must(t, w.store.remove(someLocation+"/"+name))
		if _, err := w.Open(someLocation); !errors.Is(err, ErrDamaged) {
			t.Errorf("without %s: %v", name, err)
		}
	}
}

func TestLocalCopyKeepsTheLatestWithinItsLimitAndLeavesNoFile(t *testing.T) {
	const limit = 1 << 20
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	w := &Warehouse{store: bucket{}}
	defer w.KeepLocalCopy(limit)()
	c := w.localCopy
	random := rand.New(rand.NewPCG(1, 2))
	contents := map[pieceKey][]byte{}
	for turn := range 500 {
		key := pieceKey(random.IntN(40))
		contents[key] = bytes.Repeat([]byte{byte(turn)}, 1+random.IntN(limit/8))
		c.put(key, contents[key])
		if c.read(key) == nil {
			t.Fatalf("piece %d is not kept", turn)
		}
		for key, want := range contents {
			if got := c.read(key); got != nil && !bytes.Equal(got, want) {
				t.Fatalf("after %d pieces, one that was overwritten is still listed", turn)
			}
		}
	}
	c.put(99, make([]byte, limit+1))
	file, err := c.file()
	must(t, err)
	info, err := file.Stat()
	must(t, err)
	if info.Size() > limit || len(c.pieces) < 6 || len(c.byAge) > limit/leastPiece {
		t.Errorf("the file has %d bytes, for %d pieces of %d listed", info.Size(), len(c.pieces), len(c.byAge))
	}
	if left, err := os.ReadDir(dir); len(left) > 0 || err != nil {
		t.Errorf("a killed process would leave %v (%v)", left, err)
	}
}
