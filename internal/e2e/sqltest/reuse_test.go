package sqltest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

// ran returns the steps of a run that were computed, and whose ids hold a word.
func ran(report *client.Report, words ...string) (ids []string) {
	for _, step := range report.Steps {
		if step.Status == client.Retained && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(step.ID, word) }) {
			ids = append(ids, step.ID)
		}
	}
	return ids
}

func TestSpellingDoesNotCount(t *testing.T) {
	p := newProject(t)
	first := p.want(views+`
		with known as (select a, c * 2 as twice from u where c is not null), small as (select * from t where b < 5)
		select small.a, sum(twice) as total, count(*) as n from small join known on small.a = known.a group by small.a having total > 0`,
		client.Options{}, "a | total | n", "1 | 42 | 2")
	if len(ran(first, "join")) == 0 || len(ran(first, "aggregate")) == 0 {
		t.Fatalf("the first run has the steps %q", ran(first, ""))
	}
	again := p.want(strings.ReplaceAll(views, "view t", "view renamed")+`
		WITH s AS (SELECT * FROM renamed WHERE (b<5)), -- the other way round
		     k(id, double) AS (SELECT x.a, x.c*2 FROM u x WHERE x.c IS NOT NULL)
		SELECT count(*) many, y.a id, SUM(k.double) FROM s y JOIN k ON k.id = y.a GROUP BY 2 HAVING many > 1`,
		client.Options{}, "many | id | sum(k.double)", "2 | 1 | 42")
	if steps := ran(again, "join", "aggregate"); steps != nil {
		t.Errorf("%q ran again", steps)
	}
}

func TestAnEditedConstantCounts(t *testing.T) {
	p := newProject(t)
	for limit, want := range map[int]string{3: "2", 5: "10", 6: "15"} {
		p.want(fmt.Sprintf("%swith small as (from t where b < %d) select sum(b) as total from small", views, limit), client.Options{}, "total", want)
	}
}

func TestOneMoreFileCostsItsSlice(t *testing.T) {
	p := newProject(t)
	day := func(n int) {
		p.write(fmt.Sprintf("day%03d.csv", n), "k,n\n"+strings.Repeat(fmt.Sprintf("a,%d\n", n), 50))
	}
	for n := range 100 {
		day(n)
	}
	const script = "with kept as (select k, n * 2 as twice from 'day*.csv' where n > 0) select k, sum(twice) as total from kept group by k"
	p.want(script, client.Options{}, "k | total", "a | 495000")
	day(100)
	report := p.want(script, client.Options{}, "k | total", "a | 505000")
	if !slices.ContainsFunc(report.Steps, func(s client.Step) bool { return strings.Contains(s.ID, "aggregate") && s.SlicesReused > 0 }) {
		t.Errorf("no slice of the aggregate was reused: %+v", report.Steps)
	}
}

func TestAnEditThatKeepsAViewsRowsSparesWhatIsBelow(t *testing.T) {
	p := newProject(t)
	const script = `create view sums as select a, sum(b) as b from t where b < %d group by a;
		select sum(c * b) as total from sums join u using (a)`
	p.want(views+fmt.Sprintf(script, 6), client.Options{}, "total", "42")
	again := p.want(views+fmt.Sprintf(script, 7), client.Options{}, "total", "42")
	if len(ran(again, "filter")) == 0 || ran(again, "probe") != nil {
		t.Errorf("%q ran", ran(again, ""))
	}
}
