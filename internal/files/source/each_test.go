package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEachRecallsAndRemembers(t *testing.T) {
	ctx, behind := t.Context(), &Recent{}
	behind.Remember(ctx, "3", []byte("old"))
	behind.Remember(ctx, "other", []byte("unlisted"))
	keys := strings.Split("0123456789", "")
	gather(ctx, behind, keys).each(ctx, len(keys), filesAtOnce, func(file int, memory Memory) bool {
		if _, ok := memory.Recall(ctx, keys[file]); !ok {
			other, _ := memory.Recall(ctx, "other")
			memory.Remember(ctx, keys[file], other)
		}
		return true
	})
	for key, value := range RecallAll(ctx, behind, keys) {
		if (key == "3") != (string(value) == "old") || key != "3" && string(value) != "unlisted" {
			t.Errorf("%s is %q", key, value)
		}
	}
	if got := len(RecallAll(ctx, behind, keys)); got != len(keys) {
		t.Errorf("%d facts are known", got)
	}
}

func TestTableKeepsOrderAndNamesTheFirstFailure(t *testing.T) {
	dir := t.TempDir()
	var names []string
	for i := range 40 {
		names = append(names, fmt.Sprint("file", i))
		if err := os.WriteFile(filepath.Join(dir, names[i]), make([]byte, i), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	files, err := (Found{dir: dir, Names: names}).Fingerprint(t.Context(), &Recent{})
	for i, f := range files {
		if err != nil || f.Name != names[i] || f.Size != int64(i) {
			t.Fatalf("file %d is %+v, %v", i, f, err)
		}
	}
	names[20], names[21], names[22] = "first", "second", "third"
	if _, err := (Found{dir: dir, Names: names}).Fingerprint(t.Context(), &Recent{}); err == nil || !strings.Contains(err.Error(), "cannot read first") {
		t.Errorf("got %v", err)
	}
}
