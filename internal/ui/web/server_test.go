package web_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

func TestOnlyThePageItselfIsAnswered(t *testing.T) {
	s := newSite(t, "operators: {n: {type: range, count: 3}}")
	s.awaitRun()
	address, err := url.Parse(s.address)
	must(t, err)
	root, token := "http://"+address.Host, strings.Trim(address.Path, "/")
	if !strings.HasPrefix(address.Host, "127.0.0.1:") || len(token) < 26 {
		t.Errorf("the address is %s", s.address)
	}
	for _, request := range []string{"GET ", "GET main.js", "GET api/events", "GET api/download?port=n&format=csv", "POST api/evict", "POST api/run"} {
		method, path, _ := strings.Cut(request, " ")
		for _, c := range []struct {
			base    string
			headers []string
		}{
			{root + "/", nil},
			{root + "//", nil},
			{root + "/" + token[1:] + "/", nil},
			{root + "/" + token + "x/", nil},
			{s.address, []string{"Host", "rebound.example:" + address.Port()}},
			{s.address, []string{"Host", "127.0.0.1.rebound.example"}},
			{s.address, []string{"Origin", "http://other.example"}},
			{s.address, []string{"Origin", "http://127.0.0.1:1"}},
			{s.address, []string{"Origin", "null"}},
		} {
			if response := s.request(method, c.base+path, c.headers...); response.StatusCode != http.StatusForbidden {
				t.Errorf("%s %s%s with %v gave %s", method, c.base, path, c.headers, response.Status)
			}
		}
		if response := s.request(method, s.address+path, "Sec-Fetch-Site", "same-site"); (response.StatusCode == http.StatusOK) != (path == "") {
			t.Errorf("%s from another port gave %s", request, response.Status)
		}
	}
	if saved := s.get("api/saved"); !strings.Contains(saved, "n.out") || strings.Count(s.get("api/runs"), `"run"`) != 1 {
		t.Errorf("a refused request took effect: %s", saved)
	}
	response := s.request(http.MethodGet, s.address, "Origin", root)
	if policy := response.Header.Get("Content-Security-Policy"); response.StatusCode != http.StatusOK || !strings.Contains(policy, "default-src 'none'") {
		t.Errorf("the page gave %s, with the policy %q", response.Status, policy)
	}
}

func TestPagingReadsOnlyTheBatchesShown(t *testing.T) {
	const batch = 8192
	const readsPerBatch = 2                  // its head, and its one column
	rows := testkit.Fewer(1220)*batch + 5760 // a small last batch would be read in one piece
	s := newSite(t, fmt.Sprintf("operators: {n: {type: range, count: %d}}", rows))
	s.awaitRun()
	page := func(offset int) (reads int64) {
		var got struct {
			Rows  [][]string
			Total int
		}
		before := s.reads.Load()
		must(t, json.Unmarshal([]byte(s.get(fmt.Sprint("api/rows?port=n&offset=", offset))), &got))
		if len(got.Rows) != min(50, rows-offset) || got.Total != rows {
			t.Fatalf("from %d there are %d of %d rows", offset, len(got.Rows), got.Total)
		}
		for i, row := range got.Rows {
			if row[0] != fmt.Sprint(offset+i) {
				t.Fatalf("row %d is %s", offset+i, row)
			}
		}
		return s.reads.Load() - before
	}
	opening := page(rows) // each file's head and tail
	for offset, batches := range map[int]int64{0: 1, batch - 50: 1, batch - 49: 2, 100*batch + 7: 1, rows - 3: 1} {
		if reads := page(offset) - opening; reads != readsPerBatch*batches {
			t.Errorf("the page from %d took %d reads, want those of %d batches", offset, reads, batches)
		}
	}
}

func TestDownloadedCSVKeepsTextAsText(t *testing.T) {
	s := newSite(t, `
operators:
  "a\"; b=é":
    type: values
    columns: {"=head": text, n: int}
    rows: [["=1+1", -1], ["@x", 2], ["+3", 3], [é, 4]]`)
	s.awaitRun()
	path := "api/download?format=csv&port=" + url.QueryEscape(`a"; b=é`)
	if got := s.get(path); got != "\ufeff'=head,n\n'=1+1,-1\n'@x,2\n'+3,3\né,4\n" {
		t.Errorf("the file is %q", got)
	}
	if name := s.request(http.MethodGet, s.address+path).Header.Get("Content-Disposition"); name != "attachment; filename*=utf-8''a%22%3B%20b%3D%C3%A9.csv" {
		t.Errorf("its name is %s", name)
	}
}
