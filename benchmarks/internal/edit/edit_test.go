package edit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func read(t *testing.T, edits string) ([]Version, error) {
	t.Helper()
	folder := t.TempDir()
	if err := (Version{files: map[string]string{"a": "one\ntwo\ntwo more\n", editsFile: edits}}).Write(folder); err != nil {
		t.Fatal(err)
	}
	return Read(folder)
}

func TestEditsBuildOnEachOtherAndUndoTakesOneBack(t *testing.T) {
	versions, err := read(t, "end: x\nin a\n- one\n- two\n+ 1\n+ 2\n\nmiddle: y\nin a\n- two\n+ no\n\nundo: z\n")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	folder := t.TempDir()
	for _, v := range versions {
		if err := v.Write(folder); err != nil {
			t.Fatal(err)
		}
		text, _ := os.ReadFile(filepath.Join(folder, "a"))
		got = append(got, string(text))
	}
	if want := []string{"one\ntwo\ntwo more\n", "1\n2\ntwo more\n", "1\n2\nno more\n", "1\n2\ntwo more\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUnclearEditsAreRefused(t *testing.T) {
	for edits, want := range map[string]string{
		"end: x\nin a\n- two\n+ 2":   "2 times",
		"end: x\nin b\n- one\n+ 1":   "0 times",
		"end: x\nin a\n- one":        "+ lines",
		"later: x\nin a\n- one\n+ 1": "must be a change",
		"undo: x":                    "must be a change",
	} {
		if _, err := read(t, edits); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", edits, err, want)
		}
	}
}
