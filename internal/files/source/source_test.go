//go:build unix

package source

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reprise-flow/reprise/internal/testkit"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// overwrite changes a file in place and restores its mtime. It repeats until even a coarse clock shows a new ctime.
func overwrite(t *testing.T, path, content string) {
	t.Helper()
	before, err := stampOf(path)
	must(t, err)
	for after := before; after == before; {
		must(t, os.WriteFile(path, []byte(content), 0o666))
		must(t, os.Chtimes(path, time.Time{}, time.Unix(0, before.modified)))
		after, err = stampOf(path)
		must(t, err)
	}
}

func skipUnlessRemembered(t *testing.T, path string) {
	t.Helper()
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	if !flush(file) {
		t.Skip("hashes are not remembered on the temporary folder's file system")
	}
}

func TestHashIsRememberedOnlyOnceSettled(t *testing.T) {
	path, memory := filepath.Join(t.TempDir(), "a"), testkit.Memory{}
	content := strings.Repeat("x", 3*blockSize)
	must(t, os.WriteFile(path, []byte(content+"1"), 0o666))
	skipUnlessRemembered(t, path)
	fingerprintAfter := func(wait time.Duration) File {
		t.Helper()
		f, err := fingerprint(t.Context(), path, "a", memory, time.Now().Add(wait))
		must(t, err)
		return f
	}

	first := fingerprintAfter(-time.Second)
	if len(memory) > 0 {
		t.Error("the hash of a file that had just changed was remembered")
	}
	fingerprintAfter(time.Minute)
	for key := range memory {
		memory[key] = append(memory[key], " remembered"...)
	}
	settled := fingerprintAfter(time.Minute)
	if settled.Hash != first.Hash+" remembered" || settled.Verify(t.Context()) != nil {
		t.Errorf("an unchanged file gave %q", settled.Hash)
	}

	overwrite(t, path, content+"2")
	if second := fingerprintAfter(time.Minute); strings.HasPrefix(second.Hash, first.Hash) {
		t.Error("a digit changed in place went unnoticed")
	}
	overwrite(t, path, content+"1")
	if err := settled.Verify(t.Context()); !errors.Is(err, ErrChanged) {
		t.Errorf("a file that was changed and restored gave %v", err)
	}
}

func TestFreshFileIsVerifiedByContent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	must(t, os.WriteFile(path, []byte("1"), 0o666))
	f, err := fingerprint(t.Context(), path, "a", testkit.Memory{}, time.Now().Add(-time.Second))
	must(t, err)
	overwrite(t, path, "2")
	f.stamp, err = stampOf(path) // as if the clock had been too coarse to tell
	if must(t, err); !errors.Is(f.Verify(t.Context()), ErrChanged) {
		t.Error("the change went unnoticed")
	}
}

func TestExpandAndCovers(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd [name]")
	for _, name := range []string{"d/b.csv", "d/a.csv", "d/.hidden.csv", "d/sub/c.csv", "x[1].csv"} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o666))
	}
	must(t, os.Symlink("d", filepath.Join(dir, "link")))
	for pattern, want := range map[string]string{
		"d/*.csv": "d/a.csv d/b.csv", "./d/**/*.csv": "d/a.csv d/b.csv d/sub/c.csv", "x[1].csv": "x[1].csv",
		"d/*.tsv": "no file matches d/*.tsv", "none/*": "no file matches none/*", "d/a.cvs": `did you mean "d/a.csv"?`, "d": "glob such as d/**/*",
	} {
		names, err := Expand(dir, pattern)
		got := strings.Join(names, " ")
		if err != nil {
			got = err.Error()
		}
		if err == nil && got != want || !strings.HasSuffix(got, want) {
			t.Errorf("%s gave %q, want %q", pattern, got, want)
		}
	}
	for name, want := range map[string]bool{"d/new.csv": true, "link/new.csv": true, "d/new.txt": false, "d/sub/new.csv": false, "new.csv": false} {
		if Covering(dir, "d/*.csv")(Locate(filepath.Join(dir, name))) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}
