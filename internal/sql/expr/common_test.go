package expr

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

func bindAll(s Scope, texts string) (all []*Bound) {
	for text := range strings.SplitSeq(texts, "; ") {
		all = append(all, must(Bind(must(Parse(text)), s)))
	}
	return all
}

// countRows has each call of abs in an expression add the rows that it is computed for.
func countRows(b *Bound, rows *int) {
	for todo := []*term{b.root}; len(todo) > 0; todo = append(todo[1:], todo[0].args...) {
		if t := todo[0]; t.source != nil && t.source.text == "abs" {
			counted := *t.op.(*kernel)
			loop := counted.loop
			counted.loop = func(out *vec.Vector, args []*vec.Vector, from int) int {
				*rows += out.Len
				return loop(out, args, from)
			}
			t.op = &counted
		}
	}
}

func TestCommonPartsAreComputedOnceAndForNoOtherRows(t *testing.T) {
	s, batch := table("i int 1|2|3|4|5|6", "f double 1|2|3|4|5|6")
	eachCase(`
		abs(i) * abs(i) => 6
		abs(i) + 1; 2 * (abs(i) + 1); abs(i) => 6
		abs(i); abs(-i); abs(f) => 18
		case when i > 4 then abs(i) end; abs(i) => 6
		case when i > 4 then abs(i) end; case when i > 5 then abs(i) end => 2
		case when i > 4 then abs(i) end; case when i < 2 then abs(i) end => 3
		i > 2 and abs(i) < 6 and abs(i) <> 4 => 4
		i > 2 or abs(i) = 1 or abs(i) = 2; coalesce(nullif(i, 1), abs(i)) => 2
		abs(f + random()); abs(f + random()) => 12`,
		func(texts, want string) {
			all := bindAll(s, texts)
			rows := 0
			for _, b := range all {
				countRows(b, &rows)
			}
			var memo Memo
			for _, b := range Together(all, nil) {
				must(b.EvalWith(batch, &memo))
			}
			if fmt.Sprint(rows) != want {
				t.Errorf("%s: abs was computed for %d rows, want %s", texts, rows, want)
			}
		})
}

func TestOneConditionSharesItsParts(t *testing.T) {
	s, batch := table("i int 1|2|3|4|5|6")
	b := bindAll(s, "abs(i) > 2 and abs(i) < 5")[0]
	rows := 0
	countRows(b, &rows)
	if got := fmt.Sprint(must(b.Select(batch, nil))); got != "[2 3]" || rows != 6 {
		t.Errorf("it picked %s, and computed abs for %d rows", got, rows)
	}
}

func TestAReplacedColumnIsAnotherPart(t *testing.T) {
	s, batch := table("i int 1|2", "j int 0|0")
	assigned := []int{0, 1}
	var memo Memo
	for k, b := range Together(bindAll(s, "abs(i * 10); abs(i * 10)"), assigned) {
		batch.Cols[assigned[k]] = must(b.EvalWith(batch, &memo))
	}
	if got := cells(batch.Cols[1]); got != "100|200" {
		t.Errorf("it gave %s", got)
	}
}

func TestSharingChangesNoValueAndNoFailure(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	s, values := table(awkwardColumns...)
	uses := strings.Split("@;@ + @;(@ - 1) * 2;case when ? then @ end;coalesce(N, @, -@);? and @ > 0 and @ < 9;? or @ between 1 and @", ";")
	compared := 0
	for round := range 1500 {
		common := generate(r, "N", 1+r.IntN(2))
		var all []*Bound
		for range 3 {
			text := strings.NewReplacer("@", common, "?", generate(r, "B", 1), "N", generate(r, "N", 0)).Replace(oneOf(r, uses))
			if b, err := Bind(must(Parse(text)), s); err == nil {
				all = append(all, b)
			}
		}
		// Only the buffers of large batches are recycled.
		batch := randomBatch(r, values, []int{3, 3, 3, 12, 12, pooledRows}[round%6])
		var memo Memo
		for k, b := range Together(all, nil) {
			got, err := b.EvalWith(batch, &memo)
			want, wantErr := all[k].root.eval(frame{batch: batch})
			if fmt.Sprint(err) != fmt.Sprint(wantErr) {
				t.Fatalf("%s: the error is %v, want %v", b.root.source, err, wantErr)
			}
			for row := 0; err == nil && row < batch.Rows; row++ {
				if vec.Compare(got, row, want, row) != 0 {
					t.Fatalf("%s: row %d is %s, want %s", b.root.source, row, got.String(row), want.String(row))
				}
			}
			compared += vec.Bit(err == nil)
		}
	}
	if compared < 2000 {
		t.Errorf("only %d results were compared", compared)
	}
}
