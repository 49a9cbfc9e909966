package expr

import (
	"runtime/debug"
	"testing"

	"github.com/reprise-flow/reprise/internal/vec"
)

func TestBatchesThatShareADictionaryShareItsResults(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	s, _ := table("t text a")
	words, others := vector(vec.Text, "1", "x", "b3", "40", ""), vector(vec.Text, "5", "6", "7", "8", "9")
	for _, b := range bindAll(s, "upper(t || 'é'); length(t); try_cast(t as int); t::int; string_split(t, 'b'); regexp_extract(t, '[0-9]')") {
		var dictionaries []vec.Dictionary
		for _, coded := range []*vec.Vector{words.Refer([]int32{0, 3}), words.Refer([]int32{3, 2, 1, 4}), others.Refer([]int32{0, 3}), words.Refer([]int32{3, 1})} {
			coded.Nulls = make([]bool, coded.Len)
			coded.Nulls[1] = coded.Codes[1] == 1
			got, err := b.Eval(&vec.Batch{Cols: []*vec.Vector{coded}, Rows: coded.Len})
			want, wantErr := b.Eval(&vec.Batch{Cols: []*vec.Vector{coded.Plain()}, Rows: coded.Len})
			if (err == nil) != (wantErr == nil) || err == nil && cells(got) != cells(want) {
				t.Fatalf("%s gives %v, %v; want %v, %v", cells(coded), got, err, want, wantErr)
			}
			if b.Type() == vec.Text {
				dictionaries = append(dictionaries, got.Dictionary())
			}
		}
		if d := dictionaries; d != nil && (d[0] != d[1] || d[0] != d[3] || d[0] == d[2]) {
			t.Errorf("the results have the dictionaries %v", d)
		}
	}
}
