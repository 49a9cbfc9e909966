package rowcodec_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/reprise-flow/reprise/internal/exec/rowcodec"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/internal/vec"
)

func TestRowsReadBackEqual(t *testing.T) {
	schema, rows := testkit.AwkwardSchema(), testkit.AwkwardBatch(rand.New(rand.NewPCG(1, 2)), 500)
	var text []byte
	for row := range rows.Rows {
		text = rowcodec.Append(text, rows.Cols, row)
	}
	back := vec.Empty(schema, schema.All())
	for ; len(text) > 0; back.Rows++ {
		text = rowcodec.Read(back.Cols, text)
	}
	if got, want := testkit.Rows(back), testkit.Rows(rows); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
