package parquet

import (
	"os"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/columnarreader/columnartest"
	"github.com/reprise-flow/reprise/internal/vec"
)

func TestSliceKeyHoldsHowItsOwnFileIsRead(t *testing.T) {
	content := encode(t, []cells{optional("v", parquet.Int(64), 1), optional("w", parquet.Int(64), 2)})
	own, renamed := save(t, "a.parquet", content), save(t, "z.parquet", content)
	other := write(t, "b.parquet", optional("u", parquet.Int(64), 3), optional("w", parquet.Int(32), int32(4)))
	key := func(file int, columns []string, paths ...string) ops.SliceKey {
		return mustBind(t, settingsFor(t, paths, columns...)).Slices[file].Key
	}
	w := []string{"w"}
	if alone := key(0, w, own); key(1, w, other, own) != alone || key(0, w, renamed, other) != alone || key(0, w, other) == alone {
		t.Error("the key does not follow the file's content alone")
	}

	inFolder := func(name string) ops.SliceKey {
		s := settingsFor(t, []string{own})
		s.Path.List[0].Name = name
		return mustBind(t, s).Slices[0].Key
	}
	if first := inFolder("k=1/a"); inFolder("k=1/b") != first || inFolder("k=2/a") == first {
		t.Error("the key does not follow the folder's value")
	}
}

func TestIndexThatAnotherFileAsksForIsInTheSliceKey(t *testing.T) {
	unnamed := marked(t, encode(t, []cells{optional("v", parquet.Int(64), 1)}), "any", rangeIndex("null", 0, 1, 1))
	// Both make an int column of that name, but only with the first does the range index fill it.
	stored := write(t, "b.parquet", optional("__index_level_0__", parquet.Int(64), 80))
	double := write(t, "c.parquet", optional("__index_level_0__", parquet.Leaf(parquet.DoubleType), 80.0))
	filled, empty := settingsFor(t, []string{unnamed, stored}, "__index_level_0__: int"), settingsFor(t, []string{unnamed, double}, "__index_level_0__: int")
	if mustBind(t, filled).Slices[0].Key == mustBind(t, empty).Slices[0].Key {
		t.Error("an index and nulls have one key")
	}
}

func TestOnlyTheFilesOfChosenSlicesAreOpened(t *testing.T) {
	var paths []string
	for i := range 12 {
		paths = append(paths, write(t, "a.parquet", optional("v", parquet.Decimal(2, 9, parquet.Int64Type), 100*i)))
	}
	s, known := settingsFor(t, paths), memory{}
	first := must(bind(s, known))
	for _, path := range paths[1:] {
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
	}
	step := must(bind(s, known))
	if !slices.Equal(step.Slices, first.Slices) {
		t.Error("the recalled outlines give other keys")
	}
	got := columnartest.Result{Schema: step.Outputs[0].Schema}
	env := ops.Env{BatchRows: 10, Slices: make([]bool, len(paths))}
	env.Slices[0] = true
	if err := columnartest.Drive(step, env, func(b *vec.Batch) { got.Batches = append(got.Batches, b) }); err != nil {
		t.Fatal(err)
	}
	got.Expect(t, "v decimal(9,2): 0.00")
}
