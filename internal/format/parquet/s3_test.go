package parquet

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/testkit"
)

func TestObjectIsReadAChunkAtATime(t *testing.T) {
	const rows, groups = 40_000, 2
	var numbers, words []any
	for i := range rows {
		numbers, words = append(numbers, int64(i)), append(words, fmt.Sprint("word ", i%5000))
	}
	content := encode(t, []cells{
		optional("n", parquet.Int(64), numbers...), optional("unread", parquet.Int(64), numbers...),
		optional("word", parquet.Encoded(parquet.String(), &parquet.RLEDictionary), words...),
	}, parquet.MaxRowsPerRowGroup(rows/groups), parquet.PageBufferSize(4096))
	url := testkit.S3(t) + "/a.parquet"
	testkit.PutS3(t, url, content)
	gets := testkit.CountS3(t, http.MethodGet)

	got, want := mustRead(t, []string{url}, "n", "word"), mustRead(t, []string{save(t, "a.parquet", content)}, "n", "word")
	if got.Rows != rows || !slices.Equal(got.Column(0), want.Column(0)) || !slices.Equal(got.Column(1), want.Column(1)) {
		t.Errorf("the object's %d rows are not the file's", got.Rows)
	}
	if gets.Load() != 2+2*groups {
		t.Errorf("%d requests, want one for each end of the file and one for each chunk", gets.Load())
	}

	s, known := settingsFor(t, []string{url}), memory{}
	planned, err := bind(s, known)
	if err != nil {
		t.Fatal(err)
	}
	content[100]++
	testkit.PutS3(t, url, content)
	gets.Store(0)
	recalled, err := bind(s, known)
	if err != nil || gets.Load() > 0 {
		t.Fatalf("binding a known object took %d requests: %v", gets.Load(), err)
	}
	for _, step := range []ops.Step{planned, recalled} {
		if _, err := run(step, ops.Env{BatchRows: 100}); !errors.Is(err, source.ErrChanged) {
			t.Errorf("a replaced object gave %v", err)
		}
	}
}

// The server answers for no chunk until it has been asked for both of the first two row groups'.
func TestChunksOfSeveralRowGroupsAreFetchedTogether(t *testing.T) {
	const rows, groups, together = 64_000, 16, 4
	var numbers []any
	for i := range rows {
		numbers = append(numbers, int64(i))
	}
	content := encode(t, []cells{optional("a", parquet.Int(64), numbers...), optional("b", parquet.Int(64), numbers...)}, parquet.MaxRowsPerRowGroup(rows/groups))
	url := testkit.S3(t) + "/a.parquet"
	testkit.PutS3(t, url, content)
	step := mustBind(t, settingsFor(t, []string{url}))
	asked := testkit.GatherS3(t, together)
	budget := spill.NewBudget(1 << 30)
	got, err := run(step, ops.Env{BatchRows: 1000, Space: spill.NewSpace(budget, t.TempDir(), 1)})
	if err != nil {
		t.Fatal(err)
	}
	if want := mustRead(t, []string{save(t, "a.parquet", content)}, "a", "b"); !slices.Equal(got.Column(1), want.Column(1)) {
		t.Error("the object's rows are not the file's")
	}
	if asked.Load() != 2*groups || budget.Held() != 0 {
		t.Errorf("it took %d requests, and still holds %d bytes", asked.Load(), budget.Held())
	}
}
