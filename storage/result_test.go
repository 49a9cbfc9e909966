package storage

import (
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow/ipc"

	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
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
func stored(t *testing.T, count int) (*Warehouse, []*vec.Batch) {
	t.Helper()
	w, err := OpenWarehouse(t.TempDir())
	must(t, err)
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
	_, err = w.Commit(someLocation, schema, parts, true)
	must(t, err)
	return w, batches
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
	for _, count := range []int{1, 5} {
		w, want := stored(t, count)
		got, err := readAll(w)
		if must(t, err); !slices.Equal(testkit.Rows(got...), testkit.Rows(want...)) {
			t.Errorf("got %q", testkit.Rows(got...))
		}
		var at vec.Position
		for _, b := range got {
			if b.Span.From.Compare(at) != 0 {
				t.Errorf("%v does not follow %v", b.Span, at)
			}
			at = b.Span.To
		}

		file, err := os.Open(w.Path(someLocation, "part-001.arrow"))
		must(t, err)
		plain, err := ipc.NewFileReader(file)
		if must(t, err); plain.NumRecords() != count/2 || at.Compare(vec.End) != 0 {
			t.Errorf("a plain reader finds %d batches, and the last ends at %v", plain.NumRecords(), at)
		}
		must(t, file.Close())
	}
}

func TestAnyDamageIsNoticed(t *testing.T) {
	w, _ := stored(t, 2)
	for _, name := range []string{"part-000.arrow", manifestName} {
		file := w.Path(someLocation, name)
		whole, err := os.ReadFile(file)
		must(t, err)
		for i := range whole {
			flipped := slices.Clone(whole)
			flipped[i] ^= 1 << (i % 5) // not the bit that changes a letter's case, which JSON's keys ignore
			for _, content := range [][]byte{flipped, whole[:i]} {
				must(t, os.WriteFile(file, content, 0o666))
				if _, err := readAll(w); !errors.Is(err, ErrDamaged) {
					t.Fatalf("%s, damaged at byte %d of %d, gave %v", name, i, len(content), err)
				}
			}
		}
		must(t, os.WriteFile(file, whole, 0o666))
	}
	other := Home("flow", someKey) + "/other"
	must(t, os.Rename(w.Path(someLocation), w.Path(other)))
	for _, location := range []string{someLocation, other, "../x/y"} {
		if _, err := w.Open(location); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s gave %v", location, err)
		}
	}
}

func TestRemoveStaysInTheLayout(t *testing.T) {
	w, _ := stored(t, 1)
	must(t, os.MkdirAll(w.Path("flow/notes/keep"), 0o777))
	for _, location := range []string{"", ".", "flow", "flow/notes/keep", Home("flow", someKey) + "/..", "../" + someKey + "/run"} {
		if w.Remove(location) == nil {
			t.Errorf("%q was accepted", location)
		}
	}
	live, err := w.CreatePart(Home("flow", someKey)+"/live", 0, testkit.AwkwardSchema())
	must(t, err)
	defer live.Abandon()
	must(t, w.RemoveComplete(Home("flow", someKey)))
	if left, _ := os.ReadDir(w.Path(Home("flow", someKey))); len(left) != 1 || left[0].Name() != "live" {
		t.Errorf("%v is left, want only what is being written", left)
	}
}

func TestEveryWorkflowHasItsOwnFolder(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range []string{"a", "A", "a_", "a/", "..", "catalog.db", "日本", "中国", strings.Repeat("x", 500)} {
		home := Home(name, "")
		if seen[strings.ToLower(home)] || !validLocation.MatchString(home+"/run") || len(home) > 100 {
			t.Errorf("%q has the folder %q", name, home)
		}
		seen[strings.ToLower(home)] = true
	}
}
