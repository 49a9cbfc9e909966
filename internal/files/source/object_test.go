//go:build unix

package source

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// received fingerprints a file, and keeps only what a message to another node holds.
func received(t *testing.T, path string) File {
	t.Helper()
	f, err := Fingerprint(t.Context(), path, "a", testkit.Memory{})
	must(t, err)
	return File{Path: f.Path, Name: f.Name, Size: f.Size, Hash: f.Hash}
}

func open(t *testing.T, f File) Handle {
	t.Helper()
	handle, err := f.Open(t.Context())
	must(t, err)
	t.Cleanup(handle.Close)
	return handle
}

func TestFileFromAMessage(t *testing.T) {
	test := func(t *testing.T, path string, write func(content string)) {
		write("one")
		f := received(t, path)
		for content, want := range map[string]error{"one": nil, "two": ErrChanged, "one more": ErrChanged, "": ErrChanged} {
			if write(content); !errors.Is(f.Verify(t.Context()), want) || (received(t, path) == f) != (want == nil) {
				t.Errorf("%q gave %v and %+v", content, f.Verify(t.Context()), received(t, path))
			}
		}
		write("one")
		if got, err := io.ReadAll(io.NewSectionReader(open(t, f).Stretch(0, f.Size), 0, 100)); string(got) != "one" || err != nil {
			t.Errorf("read %q: %v", got, err)
		}
		if f.Path += "-gone"; !errors.Is(f.Verify(t.Context()), ErrChanged) {
			t.Errorf("a missing file gave %v", f.Verify(t.Context()))
		}
	}
	t.Run("local", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "a")
		test(t, path, func(content string) { must(t, os.WriteFile(path, []byte(content), 0o666)) })
	})
	t.Run("s3", func(t *testing.T) {
		url := testkit.S3(t) + "/a"
		test(t, url, func(content string) { testkit.PutS3(t, url, []byte(content)) })
	})
}

func TestStretchFetchesWindows(t *testing.T) {
	url, content := testkit.S3(t)+"/a", make([]byte, windowSize+1000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	testkit.PutS3(t, url, content)
	gets := testkit.CountS3(t, http.MethodGet)
	f := received(t, url)
	handle := open(t, f)
	got, err := io.ReadAll(io.NewSectionReader(handle.Stretch(10, f.Size), 10, f.Size))
	if must(t, err); !bytes.Equal(got, content[10:]) || gets.Load() != 2 {
		t.Errorf("read %d bytes in %d requests", len(got), gets.Load())
	}
	narrow, into := handle.Stretch(100, 50), make([]byte, 30)
	for _, offset := range []int{110, 0, 90, 140, 100, len(content) - 30} {
		if n, err := narrow.ReadAt(into, int64(offset)); err != nil || !bytes.Equal(into[:n], content[offset:offset+30]) {
			t.Errorf("read %d bytes at %d: %v", n, offset, err)
		}
	}
	content[0]++
	testkit.PutS3(t, url, content)
	if _, err := narrow.ReadAt(into, 500); !errors.Is(err, ErrChanged) {
		t.Errorf("a replaced object gave %v", err)
	}
}

func TestExpandObjects(t *testing.T) {
	root := testkit.S3(t) + "/"
	for _, name := range []string{"d/b.csv", "d/a.csv", "d/.hidden.csv", "d/.old/e.csv", "d/sub/c.csv", "x[1].csv"} {
		testkit.PutS3(t, root+name, nil)
	}
	for pattern, want := range map[string]string{
		"d/*": "d/a.csv d/b.csv", "d/**/*.csv": "d/a.csv d/b.csv d/sub/c.csv", "x[1].csv": "x[1].csv", "d/.*.csv": "d/.hidden.csv",
		"d/{b,sub/c}.csv": "d/b.csv d/sub/c.csv", "?/a.csv": "d/a.csv", "d/[": "syntax error in pattern",
		"d/*.tsv": "no file matches d/*.tsv", "none/*": "no file matches none/*", "d/a.cvs": `did you mean "d/a.csv"?`,
		"d": "glob such as d/*", "d/": "glob such as d/*", "none/a": "no such file: none/a",
	} {
		names, err := Expand("/ignored", root+pattern)
		got := strings.Join(names, " ")
		if err != nil {
			got = err.Error()
		}
		if got = strings.ReplaceAll(got, root, ""); err == nil && got != want || !strings.HasSuffix(got, want) {
			t.Errorf("%s gave %q, want %q", pattern, got, want)
		}
	}
	if _, err := Expand("", "s3://no-such-bucket/a.csv"); err == nil || !strings.Contains(err.Error(), "there is no bucket") {
		t.Errorf("a missing bucket gave %v", err)
	}
}

func TestCoversObjects(t *testing.T) {
	for _, c := range []struct {
		pattern, path string
		want          bool
	}{
		{"s3://one/d/*.csv", "s3://one/d/new.csv", true},
		{"s3://one/x[1].csv", "s3://one/x[1].csv", true},
		{"s3://one/d/*.csv", "s3://one/d/sub/new.csv", false},
		{"s3://one/d/*.csv", "s3://two/d/new.csv", false},
		{"s3://one/**", "/one/new.csv", false},
		{"**", "s3://one/new.csv", false},
	} {
		if Covering("/", c.pattern)(Locate(Absolute("/", c.path))) != c.want {
			t.Errorf("%+v", c)
		}
	}
}
