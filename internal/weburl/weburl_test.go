package weburl

import (
	"strings"
	"testing"
)

func TestNameAndMask(t *testing.T) {
	for _, c := range []struct{ path, name, masked string }{
		{"data/a?.csv", "data/a?.csv", "data/a?.csv"},
		{"HTTPS://h/a *.csv.gz#x", "HTTPS://h/a *.csv.gz", "HTTPS://h/a *.csv.gz#*"},
		{"http://u:p@ß@h:1/@x/a.csv?to=a@b/c", "http://h:1/@x/a.csv", "http://*****@h:1/@x/a.csv?********"},
		{"http://u:p/w?d@h/a.csv", "http://h/a.csv", "http://*******@h/a.csv"},
	} {
		if name, masked := Name(c.path), Mask("from '"+c.path+"' t"); name != c.name || masked != "from '"+c.masked+"' t" {
			t.Errorf("%s has the name %s, and is masked as %s", c.path, name, masked)
		}
	}
}

func TestParseQuotesNoSecret(t *testing.T) {
	for _, text := range []string{"http://u:hunter/2@h/a.csv", "http://u:hunter%zz@h/", "http://u:hunter@/a.csv", Conceal("http://h/a?sig=hunter", nil)} {
		if _, err := Parse(text); err == nil || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

func TestConceal(t *testing.T) {
	paths := []string{"a.csv", "https://me:pw1@h/a.csv?year=2026&api_key=k123", "https://tok3n@h/b.csv"}
	for value, want := range map[string]string{
		"2026": "2026", "me": "me", "https://h/a.csv?year=1": "https://h/a.csv?year=1",
		"pw1": Hidden, "k123": Hidden, "tok3n": Hidden, "year=2026&api_key=k123": Hidden, "b.csv,https://h/c.csv?sig=s": Hidden,
		"https://h/c.csv?X-Amz-Signature=abc": "https://h/c.csv?" + Hidden,
	} {
		if got := Conceal(value, paths); got != want {
			t.Errorf("%s is kept as %s", value, got)
		}
	}
}
