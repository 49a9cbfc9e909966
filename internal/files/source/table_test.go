//go:build unix

package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// counting is a Memory that counts the facts which pass.
type counting struct {
	Recent
	recalled, remembered int
}

func (c *counting) Recall(ctx context.Context, key string) ([]byte, bool) {
	c.recalled++
	return c.Recent.Recall(ctx, key)
}

func (c *counting) Remember(ctx context.Context, key string, value []byte) {
	c.remembered++
	c.Recent.Remember(ctx, key, value)
}

func TestGrowingTableNeedsFewFacts(t *testing.T) {
	const first, days = 100, 40
	dir, memory := t.TempDir(), &counting{}
	for day := range first + days {
		name := filepath.Join(dir, fmt.Sprintf("%03d", day))
		must(t, os.WriteFile(name, fmt.Append(nil, day), 0o600))
		if day < first {
			skipUnlessRemembered(t, name)
			continue
		}
		overwrite(t, filepath.Join(dir, "000"), fmt.Sprint(day%2))
		found, err := Find(t.Context(), dir, "*")
		must(t, err)
		memory.recalled, memory.remembered = 0, 0
		files, err := found.fingerprint(t.Context(), memory, time.Now().Add(time.Minute))
		must(t, err)
		var finds atomic.Int64
		study := Study[string]{Kind: "content ", Find: func(file int, _ Memory) (string, error) {
			finds.Add(1)
			content, err := os.ReadFile(files[file].Path)
			return string(content), err
		}}
		facts, err := study.Learn(t.Context(), memory, files)
		must(t, err)
		for i, f := range files {
			if content, _ := os.ReadFile(f.Path); f.Hash != received(t, f.Path).Hash || facts[i] != string(content) {
				t.Fatalf("on day %d, %s has %s and %q", day, f.Name, f.Hash, facts[i])
			}
		}
		if day > first && (finds.Load() != 1 || memory.recalled > 2*(fewFacts+2) || memory.remembered > 5) {
			t.Errorf("day %d found %d facts, recalled %d and remembered %d", day, finds.Load(), memory.recalled, memory.remembered)
		}
	}
}

func TestEachOfEqualFilesHasItsOwnError(t *testing.T) {
	files := []File{{Name: "a", Hash: "1"}, {Name: "b", Hash: "1"}}
	study := Study[int]{Find: func(file int, _ Memory) (int, error) { return 0, errors.New(files[file].Name) }}
	if _, err := study.Learn(t.Context(), &Recent{}, files); fmt.Sprint(err) != "a\nb" {
		t.Errorf("got %v", err)
	}
}

func TestUnchangedObjectsNeedOnlyTheListing(t *testing.T) {
	bucket, memory := testkit.NewBucket(t), &Recent{}
	for i := range 20 {
		bucket.Put(fmt.Sprint("d/", i), fmt.Sprint(i))
	}
	asked := func() (heads []string) {
		found, err := Find(t.Context(), "", "s3://bucket/d/*")
		must(t, err)
		bucket.TakeRequests()
		files, err := found.Fingerprint(t.Context(), memory)
		must(t, err)
		heads = bucket.TakeRequests()
		for _, f := range files {
			if alone := received(t, f.Path); f.Hash != alone.Hash || f.Size != alone.Size {
				t.Errorf("got %+v, want %+v", f, alone)
			}
		}
		slices.Sort(heads)
		return heads
	}
	if got := asked(); len(got) != 20 {
		t.Errorf("the first run asked %q", got)
	}
	bucket.Put("d/3", "4")
	bucket.Put("d/new", "")
	for _, want := range []string{"HEAD d/3, HEAD d/new", ""} {
		if got := strings.Join(asked(), ", "); got != want {
			t.Errorf("asked %q, want %q", got, want)
		}
	}
}
