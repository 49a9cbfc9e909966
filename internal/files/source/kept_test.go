package source

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestTrimKept(t *testing.T) {
	const day = 24 * time.Hour
	ages := map[string]time.Duration{
		"now.download": 0, "draft-1.download": time.Minute, "draft-2.download": day, "recent.download": 2 * day,
		"older.download": 3 * day, "expired.download": 40 * day, "notes.txt": 40 * day,
	}
	for limit, want := range map[int64][]string{
		0:   {"draft-1.download", "notes.txt", "now.download"},
		3:   {"draft-1.download", "notes.txt", "now.download", "recent.download"},
		100: {"draft-1.download", "notes.txt", "now.download", "older.download", "recent.download"},
	} {
		folder := t.TempDir()
		for name, age := range ages {
			path := filepath.Join(folder, name)
			if err := errors.Join(os.WriteFile(path, []byte("x"), 0o600), os.Chtimes(path, time.Time{}, time.Now().Add(-age))); err != nil {
				t.Fatal(err)
			}
		}
		trimKept(folder, limit)
		if left, _ := Expand(folder, "*"); !slices.Equal(left, want) {
			t.Errorf("a limit of %d leaves %v", limit, left)
		}
	}
}
