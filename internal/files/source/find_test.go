//go:build unix

package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

func writeEmpty(t *testing.T, path string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, nil, 0o666))
}

func TestFind(t *testing.T) {
	test := func(t *testing.T, dir, root string, put func(name string)) {
		for _, name := range []string{
			"t/_SUCCESS", "t/_started_7", "t/k=1_$folder$", "t/k=1/a.csv", "t/k=1/a.csv.crc", "t/.old/a.csv", "t/_temporary/0/b.csv",
			"t/c.csv._COPYING_", "t/_2031.csv.gz", "t/_metadata/d.csv", "my_temporary/_temporary/a.csv", "my_temporary/b.csv",
			"mixed/README.md", "mixed/a.csv", "mixed/b.csv", "delta/_delta_log/0.json", "delta/a.parquet", "done/_SUCCESS", "none/.keep",
		} {
			put(name)
		}
		const table = "t/_2031.csv.gz t/_metadata/d.csv t/k=1/a.csv (passed over what a job has not finished writing: t/_temporary/0/b.csv (2 in all))"
		for pattern, want := range map[string]string{
			"t": table, "t/": table, "t/**": table,
			"t/_SUCCESS": "t/_SUCCESS", "t/_temporary": "t/_temporary/0/b.csv", "t/**/*.crc": "t/k=1/a.csv.crc", "t/.old": "t/.old/a.csv",
			"my_temporary":    "my_temporary/b.csv (passed over what a job has not finished writing: my_temporary/_temporary/a.csv (1 in all))",
			"mixed":           "error: such as mixed/b.csv and mixed/README.md; name those to read with a glob such as mixed/**/*.csv",
			"delta":           "error: Delta Lake",
			"delta/*.parquet": "delta/a.parquet",
			"done":            "error: only markers",
			"none":            "error: has no files",
			"absent":          "error: no such file",
		} {
			found, err := Find(t.Context(), dir, root+pattern)
			got := strings.Join(found.Names, " ")
			if found.Warning != "" {
				got += " (" + found.Warning + ")"
			}
			if err != nil {
				got = err.Error()
			}
			if root != "" {
				got = strings.ReplaceAll(got, root, "")
			}
			if cause, fails := strings.CutPrefix(want, "error: "); fails != (err != nil) || !fails && got != want || !strings.Contains(got, cause) {
				t.Errorf("%s gave %q, want %q", pattern, got, want)
			}
		}

		before := SignTable(t.Context(), dir, root+"t")
		if put("t/k=1/_SUCCESS"); SignTable(t.Context(), dir, root+"t") != before {
			t.Error("a marker changed the table")
		}
		if put("t/k=1/new.csv"); SignTable(t.Context(), dir, root+"t") == before {
			t.Error("a new file did not change the table")
		}
		if covers := Covering(dir, root+"t"); !covers(Locate(Absolute(dir, root+"t/k=2/a.csv"))) || covers(Locate(Absolute(dir, root+"t2/a.csv"))) {
			t.Error("a folder covers what is in it, and nothing else")
		}
	}
	t.Run("local", func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "_temporary", "odd [name]")
		test(t, dir, "", func(name string) { writeEmpty(t, filepath.Join(dir, name)) })
	})
	t.Run("s3", func(t *testing.T) {
		root := testkit.S3(t) + "/"
		test(t, "", root, func(name string) { testkit.PutS3(t, root+name, nil) })
	})
}
