package csvfile

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader/texttest"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

func history(t *testing.T, partSize int, change setting) *texttest.History {
	return texttest.NewHistory(t, func(b *ops.Binder, path ops.Files) []ops.Step {
		s := with(Read.New().(*readSettings), change)
		s.Path = path
		o, _ := s.options(b)
		o.PartSize = partSize
		return s.bindWith(b, o)
	})
}

func TestGrownFileKeepsItsSlices(t *testing.T) {
	for _, partSize := range []int{0, 4, 7} {
		h := history(t, partSize, nil)
		h.Put("a", "\uFEFFn,s\r\n1,x\r\n").Want(`1 "x"`)
		h.Append("a", "2,\"y\ny\"\r\n3,z\r\n").Want(`2 "y\ny" / 3 "z"`)
		h.Append("a", "4,w\n5,v").Want(`4 "w" | 5 "v"`)
		h.Append("a", "v\r").Want(`5 "vv"`)
		if got := h.Append("a", "\n6,\"u\n").Run(); !strings.Contains(got, "a, line 8: ") {
			t.Errorf("an open quote gave %s", got)
		}
		h.Append("a", "u\"\n").Want(`5 "vv" / 6 "u\nu"`)
		h.Rename("a", "b").Want("")
		h.Append("b", "7,\uFEFF\n").Want(`7 "\ufeff"`)
		h.Put("b", "\uFEFFn,s\r\n1,x\r\n2,\"y\ny\"\r\n3,z\r\n4,w\n8,t\n").Want(`8 "t"`)
		h.Put("b", "\uFEFFn,s\r\n1,x\r\n2,\"y\ny\"\r\n3,z\r\n4,w\n").Want("")
		h.Put("b", "\uFEFFn,s\r\n1,x\r\n2,\"y\ny\"\r\n3,Z\r\n4,w\n9,s\n").Want(`2 "y\ny" / 3 "Z" / 4 "w" / 9 "s"`)
		h.Append("b", "0.5,r\n").Want(`1.0 "x" | 2.0 "y\ny" / 3.0 "Z" / 4.0 "w" / 9.0 "s" | 0.5 "r"`)
	}
}

func TestGrowthThatChangesHowEarlierRowsAreRead(t *testing.T) {
	h := history(t, 0, nil)
	h.Put("a", "a;b\n").Want("")
	h.Append("a", "1;2;\n").Want("1 2")
	h.Append("a", "3;4\n").Run() // Not all rows have the trailing delimiter now.

	h = history(t, 0, typed("d", vec.Date))
	h.Put("a", "d,n\n01/02/2026,1\n").Put("b", "d,n\n13/02/2026,2\n").Want("2026-02-01 1 | 2026-02-13 2")
	h.Put("b", "d,n\n02/13/2026,2\n").Want("2026-01-02 1 | 2026-02-13 2")
}

func TestDecodedFileKeepsItsSlices(t *testing.T) {
	h := history(t, 2, nil)
	h.Put("a", packed("n\n1\n")).Want("1")
	h.Append("a", packed("2\n3\n")).Want("2 / 3")
	h.Append("a", packed("")).Want("")
	h.Append("a", packed("4")).Want("4")
	h.Append("a", packed("5\n")).Want("45")
	if got := h.Append("a", packed("6\n")[:15]).Run(); !strings.Contains(got, "cut short") {
		t.Errorf("half a member gave %s", got)
	}
	h.Append("a", packed("6\n")[15:]).Want("6")
	h.Put("a", packed("n\n1\n2\n3\n45\n6\n7\n")).Want("1 / 2 / 3 / 45 / 6 / 7")

	h.Put("a", "\xff\xfen\x00\n\x003\x00\n\x00").Want("3")
	h.Append("a", "4").Run()
	h.Append("a", "\x00\n\x00").Want("4")

	h = history(t, 0, encoded("latin1"))
	h.Put("a", "s\n\x80\n").Want(`"\u0080"`)
	h.Append("a", "\xe8\n").Want(`"è"`)
}

func TestMisfitInALaterStretchHasItsLine(t *testing.T) {
	h := history(t, 0, typed("n", vec.Int))
	h.Put("a", "n,s\n1,\"a\nb\"\n").Run()
	h.Append("a", "2,c\n").Run()
	h.Append("a", "3,d\nx,e\n")
	if got := h.Run(); !strings.Contains(got, "a, line 6") {
		t.Errorf("got %s", got)
	}
}

func TestLogKeepsFewStretches(t *testing.T) {
	const appends = 600
	path, m := texttest.Save(t, ".csv", "n\n")[0], memory{}
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	defer log.Close()
	seen, read := map[ops.SliceKey]bool{}, 0
	var step ops.Step
	for i := range appends {
		fmt.Fprintln(log, 10000+i)
		step, err = usual.bind(t.Context(), reading(t, path), m)
		if must(t, err); len(step.Slices) > 33 {
			t.Fatalf("%d slices", len(step.Slices))
		}
		for i, slice := range step.Slices {
			if !seen[slice.Key] {
				read += texttest.ReadSlice(t, step, i).Rows
			}
			seen[slice.Key] = true
		}
	}
	got, err := texttest.Read(t, step, 2, 100)
	want, _ := usual.read(t, reading(t, path))
	if err != nil || got.String() != want.String() || read > 5*appends {
		t.Errorf("the runs read %d rows, and end with %s, %v", read, got, err)
	}
}

func TestOtherFilesChangeNoKey(t *testing.T) {
	h := history(t, 0, nil)
	h.Put("m", "d;x\n2026-01-01;1\n").Put("n", "d;x\n2026-01-02;2.5\n").Want("2026-01-01 1.0 | 2026-01-02 2.5")
	h.Put("z", "X;d\n3;13/01/2026\n").Want("2026-01-13 3.0")
	h.Put("n", "d;x\n2026-01-02;2,5\n").Want("2026-01-02 2.5")
	h.Rename("m", "o").Want("")
	h.Put("a", "d;x\n").Want("")
	h.Remove("z").Want("")
}

func TestFoldersAreInTheKey(t *testing.T) {
	h := history(t, 0, nil)
	h.Put("k=1/a", "n\n7\n").Put("k=2/a", "n\n7\n").Want("7 1 | 7 2")
	h.Rename("k=1/a", "k=3/a").Want("7 3")
	h.Rename("k=2/a", "k=2/b").Want("")
	h.Put("k=0/a", "n,k\n8,9\n").Want("8 9")
}

// The results below a reader stay in use while the columns that they use keep their types. So a key must outlast a change
// of the other columns, and tell the same value in two columns apart.
func TestKeyDoesNotDependOnThePlacesAndTypesOfColumns(t *testing.T) {
	h := history(t, 0, nil)
	key := func() ops.SliceKey {
		h.Run()
		return h.Step.Slices[0].Key
	}
	h.Put("j=1/a", "n\n0.5\n").Put("k=2/b", "n\n8\n")
	first := key()
	if h.Put("k=2/c", "n,more\nx,y\n"); key() != first {
		t.Error("another file's columns changed the key")
	}
	if h.Remove("k=2/c").Rename("j=1/a", "k=1/a").Rename("k=2/b", "l=2/b"); key() == first {
		t.Error("a folder that gives another column left the key")
	}
}

func TestOnlyTheFilesOfChosenSlicesAreOpened(t *testing.T) {
	s := holding(t, "n\n1\n", "n\n2\n")
	step, err := usual.bind(t.Context(), s, memory{})
	must(t, err)
	must(t, os.Remove(s.Path.List[0].Path))
	if got := texttest.ReadSlice(t, step, 1).String(); got != "n int / 2" {
		t.Errorf("got %s", got)
	}
}

func TestRandomHistories(t *testing.T) {
	usualCells := []string{"1", "-21", "1", "", "NA"}
	oddCells := []string{"1.5", "1,5", "1.234", "x", `"a,b;c"`, "\"a\nb\"", `""`, "2026-01-02", "01/02/2026", "13/01/2026", "01/13/2026", "true", "total", "é", `a"b`}
	settings := []setting{nil, nil, noHeader, func(s *readSettings) { s.NullPadding = true }, typed("a", vec.Double), skip(0), encoded("latin1")}
	seeds, stretched := testkit.Fewer[uint64](24), 0
	for seed := range seeds {
		random := rand.New(rand.NewPCG(seed, 1))
		delimiter, end := []string{",", ";"}[random.IntN(2)], []string{"\n", "\n", "\r\n"}[random.IntN(3)]
		names := []string{"a", "b", "c"}[:1+random.IntN(3)]
		row := func() string {
			cells := make([]string, len(names))
			for i := range cells {
				if cells[i] = usualCells[random.IntN(len(usualCells))]; random.IntN(12) == 0 {
					cells[i] = oddCells[random.IntN(len(oddCells))]
				}
			}
			return strings.Join(cells, delimiter) + end
		}
		h := history(t, []int{0, 5, 16}[random.IntN(3)], settings[random.IntN(len(settings))])
		stretched += h.Wander(random, 40, strings.Join(names, delimiter)+end, row)
	}
	if stretched < 5*int(seeds) {
		t.Errorf("only %d runs had a file of several stretches", stretched)
	}
}

func TestObjectKeepsItsSlicesWhenItGrowsOrMoves(t *testing.T) {
	bucket, m := testkit.NewBucket(t), memory{}
	bind := func(key, content string) ops.Step {
		bucket.Put(key, content)
		step, err := usual.bind(t.Context(), reading(t, "s3://bucket/"+key), m)
		must(t, err)
		return step
	}
	first := bind("a", "n\n1\n").Slices[0]
	grown := bind("a", "n\n1\n2\n")
	if len(grown.Slices) != 2 || grown.Slices[0] != first || texttest.ReadSlice(t, grown, 1).String() != "n int / 2" {
		t.Errorf("%v became %v", first, grown.Slices)
	}
	if moved := bind("b", "n\n1\n").Slices; moved[0] != first {
		t.Errorf("%v moved, and became %v", first, moved)
	}
	if changed := bind("a", "n\n3\n2\n4\n").Slices; len(changed) != 1 || changed[0] == first {
		t.Errorf("%v changed, and became %v", first, changed)
	}
}
