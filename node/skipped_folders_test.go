package node_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/ops/files/textreader/texttest"
)

// unreadable is content that every reader refuses, so a run that succeeds has not opened it.
const unreadable = "\x1f\x8b damaged"

func TestEveryReaderSkipsFoldersUnopened(t *testing.T) {
	for format, ending := range map[string]string{"csv": "csv", "json": "jsonl", "parquet": "parquet", "arrow": "arrow", "excel": "xlsx"} {
		p := newProject(t, fmt.Sprintf("r: {type: range, count: 2}\nout: {type: write_%s, input: r, path: in/day=2/a.%s}", format, ending))
		p.run()
		p.write("in/day=1/a."+ending, unreadable)
		p.edit("in: {type: read_" + format + ", path: in}\nsome: {type: filter, input: in, where: day > 1 and i > 0}")
		p.run()
		p.wantRows("some", "i,day 1,2")

		p.write("in/day=0/a."+ending, unreadable)
		p.wantRan(p.run(), "")
		p.change("day > 1", "day > 0")
		_, err := p.try(client.Options{})
		texttest.WantError(t, err, "day=1")
	}
}

func TestWhichFoldersAFilterRulesOut(t *testing.T) {
	p := newProject(t, "")
	p.write("in/month=01/city=Oslo/a.csv", unreadable)
	p.write("in/month=10/city=Oslo/a.csv", "n\n1\n2\n")
	p.write("in/month=10/city=__HIVE_DEFAULT_PARTITION__/a.csv", "n\n3\n")
	for _, c := range []struct{ settings, where, want string }{
		{"", "month = '10' and city = 'Oslo'", "n,month,city 1,10,Oslo 2,10,Oslo"},
		{"", "starts_with(month, '1') and city is null", "n,month,city 3,10,"}, // 01 makes it text, although that folder is skipped
		{"", "month = '10' and n = 2 or city is null", "n,month,city 2,10,Oslo 3,10,"},
		{", types: {month: int}", "month > $least and n > 2", "n,month,city 3,10,"},
		{", types: {month: int}", "month > 1 and month < year(current_date) and n = 1", "n,month,city 1,10,Oslo"},
	} {
		p.edit(fmt.Sprintf("in: {type: read_csv, path: in%s}\nsome: {type: filter, input: in, where: %q}\nparams: {least: 5}", c.settings, c.where))
		p.run()
		p.wantRows("some", c.want)
	}
	for _, needsAll := range []string{
		"in: {type: read_csv, path: in, view: true}\na: {type: filter, input: in, where: month = '10'}",
		"in: {type: read_csv, path: in}\na: {type: filter, input: in, where: month = '10' or n = 1}",
		"in: {type: read_csv, path: in}\na: {type: filter, input: in, where: month = '10' or random() < 0.5}",
		"in: {type: read_csv, path: in}\na: {type: filter, input: in, where: month = '10'}\nb: {type: filter, input: in, where: city = 'Oslo'}",
		"in: {type: read_csv, path: in}\na: {type: filter, input: in, where: month = '10'}\nb: {type: limit, input: in, count: 1}",
		"src: {type: read_csv, path: in}\na: {type: filter, input: src, where: month = '10'}\nb: {type: sql, query: from src}",
	} {
		p.edit(needsAll)
		_, err := p.try(client.Options{})
		texttest.WantError(t, err, "month=01")
	}
}

func TestSkippingFoldersYieldsToWhatTheFilesHold(t *testing.T) {
	p := newProject(t, "in: {type: read_csv, path: in}\nsome: {type: filter, input: in, where: day = 2}")
	p.write("in/day=1/a.csv", "n,day\n1,2\n")
	p.write("in/day=2/a.csv", "n,day\n2,2\n")
	p.run()
	p.wantRows("some", "n,day 1,2 2,2")

	p.write("in/day=1/a.csv", "n,old\n1,x\n")
	p.write("in/day=2/a.csv", "n\n2\n")
	p.change("day = 2", "day = 2 and old is null")
	p.run()
	p.wantRows("some", "n,old,day 2,,2")

	p.change("day = 2 and old is null", "day = 9")
	p.run()
	p.wantRows("some", "n,old,day")
}

func TestAReaderThatSkippedFoldersIsNotShownAsWhole(t *testing.T) {
	p := newProject(t, "in: {type: read_csv, path: in}\nsome: {type: filter, input: in, where: day = 2}")
	p.write("in/day=1/a.csv", "n\n1\n")
	p.write("in/day=2/a.csv", "n\n2\n")
	p.wantIn(p.step(p.run(), "in").Reason, "only the folders that its filters can use")
	p.runWith(client.Options{Until: []string{"in"}})
	p.wantRows("in", "n,day 1,1 2,2")
}

func TestWhereSkipsFolders(t *testing.T) {
	p := newProject(t, "")
	p.write("in/day=2/a.csv", "n\n2\n")
	p.write("in/day=3/a.csv", "n\n3\n")
	const join = "select count(*) as n from range(2, 4) r(i) left join 'in/*/*.csv' s on s.n = r.i where s.day is null or day = 9"
	for _, c := range []struct{ query, want string }{
		{join, "n 0"},
		{"select a.n, b.n as m from 'in/*/*.csv' a, 'in/*/*.csv' b where a.day = 2 and b.day = 3", "n,m 2,3"},
		{"select n from 'in/*/*.csv' t(day, n) where n = 3 and day = 3", "n 3"},
	} {
		p.edit(fmt.Sprintf("q: {type: sql, query: %q}", c.query))
		p.run()
		p.wantRows("q", c.want)
	}
	p.write("in/day=1/a.csv", unreadable)
	for _, query := range []string{
		"select n from 'in/*/*.csv' where day = 2",
		"select n from read_csv('in') where day in (2, 5) and n in (select 2)",
		"select s.n from range(9) r(i) join read_csv('in') s on s.n = r.i where s.day between 2 and 2",
		"with s as (from read_csv('in') where day > 1) select min(n) as n from s",
	} {
		p.edit(fmt.Sprintf("q: {type: sql, query: %q}", query))
		p.run()
		p.wantRows("q", "n 2")
	}
}

// Below a derive the files are fingerprinted, but a step does not open those whose folders the filter rules out.
func TestAFilterFurtherDownSkipsParquetFiles(t *testing.T) {
	p := newProject(t, `r: {type: range, count: 6}
in: {type: derive, input: r, columns: {day: i % 3}}
out: {type: write_parquet, input: in, path: in, partition_by: day}`)
	p.run()
	p.edit(`in: {type: read_parquet, path: in}
more: {type: derive, input: in, columns: {next: day * 1.5}}
some: {type: filter, input: more, where: day = 1}`)
	if read := *p.step(p.run(), "in").Outputs[0].Rows; read != 2 {
		t.Errorf("%d rows were read", read)
	}
	p.wantRows("some", "i,day,next 1,1,1.5 4,1,1.5")
}

func TestAnUpdateCannotReachSkippedFolders(t *testing.T) {
	p := newProject(t, `in: {type: read_csv, path: in}
some: {type: filter, input: in, where: day = 2 and n > 0}
held: {type: hook, input: some}`)
	p.write("in/day=1/a.csv", "n\n1\n")
	p.write("in/day=2/a.csv", "n\n"+strings.Repeat("2\n", 5000))
	run, release := p.midway(client.Options{})
	defer release()
	p.update(run, "n > 0", "n > 1")
	p.change("day = 2", "day = 1")
	_, _, err := run.Update(p.Context(), p.flow, nil)
	texttest.WantError(t, err, "a source cannot change during a run")
	release()
	p.wait(run)
}
