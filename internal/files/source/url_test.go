package source_test

import (
	"io"
	"testing"

	"github.com/reprise-flow/reprise/internal/files/source"
	"github.com/reprise-flow/reprise/internal/testkit"
)

func TestAChangeOfAURLIsSignedButDoesNotReachItsReader(t *testing.T) {
	t.Setenv("REPRISE_DOWNLOADS", t.TempDir())
	site := testkit.NewSite(t)
	site.Put("/a.csv", "old")
	url, memory := site.URL+"/a.csv", testkit.Memory{}
	fetch := func() source.File {
		fetched := source.FetchAll(t.Context(), memory, []source.Fetch{{URL: url}})[0]
		if fetched.Err != nil {
			t.Fatal(fetched.Err)
		}
		return fetched.File
	}
	old, before := fetch(), source.SignTable(t.Context(), "", url)
	if source.SignTable(t.Context(), "", url) != before {
		t.Error("the signature of an unchanged file differs")
	}
	site.Put("/a.csv", "new")
	if fetch().Hash == old.Hash || source.SignTable(t.Context(), "", url) == before {
		t.Error("the change is not seen")
	}
	content, err := source.Inspect(t.Context(), old, source.CannotRead, func(h source.Handle) ([]byte, error) {
		return io.ReadAll(io.NewSectionReader(h.Stretch(0, old.Size), 0, old.Size))
	})
	if err != nil || string(content) != "old" {
		t.Errorf("the earlier run reads %q, %v", content, err)
	}
}
