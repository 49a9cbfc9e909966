package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

// newSiteShell is newShell with a site, whose address takes the place of SITE in the workflow.
func newSiteShell(t *testing.T, workflow string) (shell, *testkit.Site) {
	site := testkit.NewSite(t)
	site.Put("/a.csv", "n\n1\n")
	t.Setenv("REPRISE_DOWNLOADS", t.TempDir())
	return newShell(t, strings.ReplaceAll(workflow, "SITE", site.URL)), site
}

// wantTraffic checks what a site has been asked for since the last check.
func (s shell) wantTraffic(site *testkit.Site, requests, downloads int) {
	s.Helper()
	if gotRequests, gotDownloads := site.Take(); gotRequests != requests || gotDownloads != downloads {
		s.Errorf("%d requests and %d downloads, want %d and %d", gotRequests, gotDownloads, requests, downloads)
	}
}

func TestAURLIsAskedForOnEveryRunUnlessRefreshSparesThat(t *testing.T) {
	s, site := newSiteShell(t, "params: {age: always}\noperators:\n  a: {type: read_csv, path: SITE/a.csv, refresh: $age}")
	s.run("plan f.yaml", 0)
	s.wantTraffic(site, 1, 1)
	s.run("run f.yaml", 0, "Ran 1 of 1")
	s.run("run f.yaml", 0, "Ran 0 of 1")
	s.wantTraffic(site, 2, 0)

	site.Put("/a.csv", "n\n2\n")
	s.run("run f.yaml --set age=never", 0, "Ran 0 of 1")
	s.run("run f.yaml --set age=6h", 0, "Ran 0 of 1")
	s.wantTraffic(site, 0, 0)
	s.run("run f.yaml --set age=never --no-cache", 0)
	s.prints("show f.yaml a --format csv", "n\n2\n")
	s.run("run f.yaml --set age=never", 0, "Ran 0 of 1")
	s.run("run f.yaml --set age=1ns", 0, "the content of "+site.URL+"/a.csv changed")
	s.wantTraffic(site, 2, 2)

	site.Put("/a.csv", "n\n3\n")
	s.run("run f.yaml --set age=never --force a", 0)
	s.prints("show f.yaml a --format csv", "n\n3\n")
	s.run("run f.yaml --set age=soon", 2, "f.yaml:3: operator a: refresh is always, never or an age")

	s.write("local.csv", "n\n3\n")
	s.write("f.yaml", "operators:\n  a: {type: read_csv, path: local.csv}")
	s.run("run f.yaml", 0, "Ran 0 of 1")
}

func TestEveryFormatIsReadFromAURL(t *testing.T) {
	s, site := newSiteShell(t, "")
	for _, name := range []string{"b.csv", "b.csv.gz", "b.jsonl.zst", "b.parquet", "b.arrow", "b.xlsx"} {
		s.sql(0, "copy (select '"+name+"' as name) to '"+name+"'")
		content, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		site.Put("/year=2026/*"+name, string(content))
		got, _ := s.sql(0, "from '"+site.URL+"/year=2026/*"+name+"?x=a.txt&y=*'", "--format", "csv")
		if want := "name,year\n" + name + ",2026\n"; got != want {
			t.Errorf("%s gives %q", name, got)
		}
		s.wantTraffic(site, 1, 1)
	}
}

func TestADownloadThatIsLostOrDamagedIsFetchedAgain(t *testing.T) {
	s, site := newSiteShell(t, "operators:\n  a: {type: read_csv, path: SITE/a.csv, refresh: never, save: false, volatile: true}")
	s.run("run f.yaml", 0)
	kept, _ := filepath.Glob(filepath.Join(os.Getenv("REPRISE_DOWNLOADS"), "*"))
	if len(kept) != 1 {
		t.Fatalf("kept %v", kept)
	}
	s.write(kept[0], "n\n7\n")
	s.run("run f.yaml", 1, "the download of "+site.URL+"/a.csv was damaged")
	s.run("run f.yaml", 0)
	s.prints("show f.yaml a --format csv", "n\n1\n")
	s.wantTraffic(site, 2, 2)
}

func TestTheSecretsOfAURLAreNeitherShownNorSaved(t *testing.T) {
	s, site := newSiteShell(t, "")
	secret := strings.Replace(site.URL, "://", "://me:hunter2@", 1)
	s.write("f.yaml", `params: {url: "", token: ""}
operators:
  a: {type: read_csv, path: [$url, "`+secret+`/a.csv?token=${token}"], filename: file}
  q: {type: sql, query: "select a.file from a, '`+secret+`/a.csv?sig=hunter2' limit 1"}`)
	all := s.run("run f.yaml --json --set token=hunter2 --set url="+secret+"/a.csv?sig=hunter2", 0)
	s.prints("show f.yaml q --format csv", "file\n"+site.URL+"/a.csv\n")
	s.run("run f.yaml --set token=other --set url="+site.URL+"/a.csv?sig=other", 0, "Ran 0 of")
	for query, want := range map[string]string{
		"from '" + secret + "/none.csv?sig=hunter2'":              "cannot read " + site.URL + "/none.csv: the server answered 404 Not Found",
		"select m from '" + secret + "/a.csv?sig=hunter2'":        `unknown column "m"`,
		"from '" + secret + "/a?sig=hunter2'":                     "does not tell its format",
		"copy (select 1) to '" + secret + "/out.csv?sig=hunter2'": site.URL + "/out.csv cannot be written",
	} {
		_, complaint := s.sql(2, query)
		if all += complaint; !strings.Contains(complaint, want) {
			t.Errorf("no %q in %s", want, complaint)
		}
	}
	err := fs.WalkDir(os.DirFS("."), ".reprise", func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), "hunter2") {
			t.Errorf("%s holds the secret", path)
		}
		return err
	})
	if err != nil || strings.Contains(all, "hunter2") {
		t.Errorf("%v, after\n%s", err, all)
	}
}
