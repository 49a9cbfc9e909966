package warehouse

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow/ipc"
	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var (
	someKey      = strings.Repeat("ab", 32)
	someLocation = Home("flow", someKey) + "/run"
)

// stored writes batches of an ordered port, last first, to two files.
func stored(t *testing.T, root string, count int) (*Warehouse, []*vec.Batch) {
	t.Helper()
	w := openWarehouse(t, root)
	return w, storeIn(t, w, count)
}

func storeIn(t *testing.T, w *Warehouse, count int) []*vec.Batch {
	t.Helper()
	random, schema := rand.New(rand.NewPCG(1, 2)), testkit.AwkwardSchema()
	batches := make([]*vec.Batch, count)
	var parts []*pb.Part
	for index := range 2 {
		writer, err := w.CreatePart(someLocation, index, schema)
		must(t, err)
		for i := count - 1 - index; i >= 0; i -= 2 {
			batches[i] = testkit.AwkwardBatch(random, 9).Slice(2, 5)
			batches[i].Span = vec.Whole().Part(3*i, false)
			must(t, writer.Write(batches[i]))
		}
		part, err := writer.Close(true)
		must(t, err)
		parts = append(parts, part)
	}
	_, err := w.Commit(someLocation, schema, "", parts, true)
	must(t, err)
	return batches
}

func readAll(w *Warehouse) ([]*vec.Batch, error) {
	r, err := w.Open(someLocation)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	batches := make([]*vec.Batch, len(r.Batches))
	for i := range batches {
		if batches[i], err = r.Batch(i, r.Schema.All()); err != nil {
			return nil, err
		}
	}
	return batches, nil
}

func TestResultComesBackInOrder(t *testing.T) {
	testkit.EachWarehouse(t, func(t *testing.T, root string) {
		for count, name := range map[int]string{1: "/one", 5: "/five"} {
			w, want := stored(t, root+name, count)
			got, err := readAll(openWarehouse(t, root+name))
			must(t, err)
			if !slices.Equal(testkit.Rows(got...), testkit.Rows(want...)) {
				t.Errorf("got %q", testkit.Rows(got...))
			}
			var at vec.Position
			for _, b := range got {
				if b.Span.From.Compare(at) != 0 {
					t.Errorf("%v does not follow %v", b.Span, at)
				}
				at = b.Span.To
			}

			file, err := w.store.read(someLocation + "/part-001.arrow")
			must(t, err)
			plain, err := ipc.NewFileReader(bytes.NewReader(file))
			must(t, err)
			if plain.NumRecords() != count/2 || at.Compare(vec.End) != 0 {
				t.Errorf("a plain reader finds %d batches, and the last ends at %v", plain.NumRecords(), at)
			}
		}
	})
}

func TestSeveralWriteOneLargeResult(t *testing.T) {
	const writers, rows = 3, 1 << 18 // A batch takes 2 MiB, so the last file outgrows a part of an upload.
	testkit.EachWarehouse(t, func(t *testing.T, root string) {
		schema, parts := vec.Schema{{Name: "n", Type: vec.Int}}, make([]*pb.Part, writers)
		column := testkit.Vector(vec.Int, slices.Repeat([]string{"1", "2", "3", "4"}, rows/4)...)
		var group errgroup.Group
		for i := range parts {
			w := openWarehouse(t, root)
			group.Go(func() error {
				writer, err := w.CreatePart(someLocation, i, schema)
				for n := 0; n < 3*i && err == nil; n++ {
					err = writer.Write(&vec.Batch{Rows: rows, Cols: []*vec.Vector{column}})
				}
				if err == nil {
					parts[i], err = writer.Close(false)
				}
				return err
			})
		}
		must(t, group.Wait())
		w := openWarehouse(t, root)
		if _, err := readAll(w); !errors.Is(err, ErrDamaged) {
			t.Errorf("a result without a manifest gave %v", err)
		}
		_, err := w.Commit(someLocation, schema, "", parts, false)
		must(t, err)
		got, err := readAll(w)
		must(t, err)
		if len(got) != 9 || got[8].Cols[0].String(rows-1) != "4" {
			t.Errorf("got %d batches", len(got))
		}
	})
}

func TestAnyDamageIsNoticed(t *testing.T) {
	testkit.EachWarehouse(t, func(t *testing.T, root string) {
		w, _ := stored(t, root, 2)
		stride := 1
		if IsS3(root) {
			stride = 97 // Each try takes several requests.
		}
		wantDamage := func(what string) {
			t.Helper()
			// A flip may also raise the format's digit.
			if _, err := readAll(w); !errors.Is(err, ErrDamaged) && !errors.Is(err, storage.ErrNewer) {
				t.Fatalf("%s gave %v", what, err)
			}
		}
		for _, name := range []string{"part-000.arrow", manifestName} {
			file := path.Join(someLocation, name)
			whole, err := w.store.read(file)
			must(t, err)
			for i := 0; i < len(whole); i += testkit.Stride(stride) {
				flipped := slices.Clone(whole)
				flipped[i] ^= 1 << (i % 5) // not the bit that changes a letter's case, which JSON's keys ignore
				for _, content := range [][]byte{flipped, whole[:i]} {
					must(t, w.store.write(file, content, false))
					wantDamage(fmt.Sprintf("%s, damaged at byte %d of %d,", name, i, len(content)))
				}
			}
			must(t, w.store.write(file, append(whole, '!'), false))
			wantDamage("a longer " + name)
			must(t, w.store.remove(file))
			wantDamage("a missing " + name)
			must(t, w.store.write(file, whole, false))
		}
		_, err := readAll(w)
		must(t, err)

		other := Home("flow", someKey) + "/other"
		for _, name := range []string{"/part-000.arrow", "/part-001.arrow", "/" + manifestName} {
			content, err := w.store.read(someLocation + name)
			must(t, err)
			put(t, w, other+name, content)
		}
		for _, location := range []string{other, "../x/y"} {
			if _, err := w.Open(location); !errors.Is(err, ErrDamaged) {
				t.Errorf("%s gave %v", location, err)
			}
		}
	})
}

func TestRemoveStaysInTheLayout(t *testing.T) {
	testkit.EachWarehouse(t, func(t *testing.T, root string) {
		w, _ := stored(t, root, 1)
		put(t, w, "flow/notes/keep/file", nil)
		for _, location := range []string{"", ".", "flow", "flow/notes/keep", Home("flow", someKey) + "/..", "../" + someKey + "/run"} {
			if w.Remove(location) == nil {
				t.Errorf("%q was accepted", location)
			}
		}
		// The name of the complete result is a prefix of this one's.
		live := someLocation + ".2/part-000.arrow"
		put(t, w, live, []byte("rows"))
		put(t, w, someLocation+"/notes.txt", nil)
		must(t, w.Remove(Home("unknown", "")+"/run"))
		must(t, w.Remove(someLocation))
		for name, want := range map[string]bool{
			live: true, someLocation + "/notes.txt": true, "flow/notes/keep/file": true, someLocation + "/part-000.arrow": false, someLocation + "/" + manifestName: false,
		} {
			if got, err := w.store.exists(name); got != want || err != nil {
				t.Errorf("%s exists: %t, %v", name, got, err)
			}
		}
	})
}

func TestAbandonedPartIsGone(t *testing.T) {
	testkit.EachWarehouse(t, func(t *testing.T, root string) {
		w := openWarehouse(t, root)
		for _, closed := range []bool{false, true} {
			writer, err := w.CreatePart(someLocation, 0, testkit.AwkwardSchema())
			must(t, err)
			if closed {
				_, err = writer.Close(false)
				must(t, err)
			}
			writer.Abandon()
			if exists, err := w.store.exists(someLocation + "/part-000.arrow"); exists || err != nil {
				t.Errorf("closed %t: it exists: %t, %v", closed, exists, err)
			}
		}
	})
}

func TestEveryWorkflowHasItsOwnFolder(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range []string{"a", "A", "a_", "a/", "..", "catalog.db", "日本", "中国", strings.Repeat("x", 500)} {
		home := Home(name, "")
		if seen[strings.ToLower(home)] || !validLocation().MatchString(home+"/run") || len(home) > 100 {
			t.Errorf("%q has the folder %q", name, home)
		}
		seen[strings.ToLower(home)] = true
	}
}

func TestRemoveLeavesAResultOfANewerFormat(t *testing.T) {
	testkit.EachWarehouse(t, func(t *testing.T, root string) {
		w, _ := stored(t, root, 2)
		must(t, w.store.write(path.Join(someLocation, manifestName), []byte(`{"format": 2}`), false))
		must(t, w.Remove(someLocation))
		if kept, err := w.store.exists(path.Join(someLocation, "part-000.arrow")); !kept {
			t.Errorf("its file is gone (%v)", err)
		}
	})
}
