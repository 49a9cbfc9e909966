package node_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/client"
)

const (
	sales = "i,shop,amount\n1,a,10\n2,b,20\n3,a,30\n"
	// resavedSales has the same rows in other bytes.
	resavedSales = "\"i\",\"shop\",\"amount\"\r\n1,\"a\",10\r\n2,\"b\",20\r\n3,\"a\",30\r\n"

	salesFlow = `
		in: {type: read_csv, path: sales.csv}
		kept: {type: filter, input: in, where: amount > 5}
		sums: {type: aggregate, input: kept, group_by: shop, columns: {total: sum(amount)}}
		result: {type: sort, input: sums, by: shop}`
	// paidFlow's answer is another one each time that ask runs.
	paidFlow = `
		in: {type: read_csv, path: sales.csv}
		kept: {type: filter, input: in, where: amount > 5}
		ids: {type: select, input: kept, columns: i}
		ask: {type: paid, input: ids, service: first}
		result: {type: sort, input: ask, by: i}`
	allOfSales = "in kept sums/partial sums/final result"
)

// firstRun runs a project on the sales, and returns its answer.
func (p *project) firstRun() string {
	p.Helper()
	p.withServices()
	p.write("sales.csv", sales)
	p.runAndRelease(client.Options{Workers: 2, BatchRows: 1})
	return p.csv("result")
}

// wantSpared runs the workflow, and checks which steps run and that the answer is the one from before.
func (p *project) wantSpared(ran, answer string) *client.Report {
	p.Helper()
	report := p.runAndRelease(client.Options{Workers: 3})
	p.wantRan(report, ran)
	if got := p.csv("result"); got != answer || len(report.Warnings) > 0 {
		p.Errorf("the answer is %q, want %q; the run warns %q", got, answer, report.Warnings)
	}
	return report
}

// wantNothingToDo checks that the results are found directly, so that even a plan knows.
func (p *project) wantNothingToDo(answer string) {
	p.Helper()
	p.wantRan(p.plan(client.Options{}), "")
	if report := p.wantSpared("", answer); report.CutOff != "" {
		p.Errorf("an unchanged run says %q", report.CutOff)
	}
}

func sparable(report *client.Report) string {
	var ids []string
	for _, step := range report.Steps {
		if step.MayBeSpared {
			ids = append(ids, step.ID)
		}
	}
	return strings.Join(ids, " ")
}

func TestAFileInOtherBytesSparesWhatIsBelow(t *testing.T) {
	eachStorage(t, salesFlow, func(p *project) {
		answer := p.firstRun()
		p.write("sales.csv", resavedSales)
		plan := p.plan(client.Options{})
		if p.wantRan(plan, allOfSales); sparable(plan) != "kept sums/partial sums/final result" {
			p.Errorf("the plan may spare %q", sparable(plan))
		}
		report := p.wantSpared("in", answer)
		p.wantIn(report.CutOff, "in gave the same rows as before, so 4 steps were reused")
		if !p.step(report, "in").Outputs[0].SameRows || !p.step(report, "result").Spared || sparable(report) != "" {
			p.Errorf("the steps are %+v", report.Steps)
		}
		p.wantNothingToDo(answer)

		p.write("sales.csv", sales)
		p.wantNothingToDo(answer)
		p.write("sales.csv", strings.ReplaceAll(sales, "\n", "\r\n"))
		p.wantSpared("in", answer)
		p.change("sums, by: shop", "sums, by: shop desc")
		p.wantRan(p.run(), "result")
	})
}

func TestOtherRowsSpareNothing(t *testing.T) {
	const flow = "in: {type: read_csv, path: in.csv, types: {t: text}}\nresult: {type: limit, input: in, count: 9, offset: 0}\nall: {type: sort, input: in, by: t}"
	for name, after := range map[string]string{
		"a value": "x,t\n0.0,a\n2.5,\n", "a bit": "x,t\n-0.0,a\n1.5,\n", "the order": "x,t\n1.5,\n0.0,a\n",
		"a null": "x,t\n0.0,a\n1.5,\"\"\n", "a name": "y,t\n0.0,a\n1.5,\n", "a type": "x,t\n0.00,a\nx,\n", "a row": "x,t\n0.0,a\n",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, strings.Replace(flow, "{t: text}", map[bool]string{true: "{t: text}", false: "{t: text, x: double}"}[name == "a name" || name == "a type"], 1))
			p.write("in.csv", "x,t\n0.0,a\n1.5,\n")
			p.run()
			p.write("in.csv", after)
			p.wantRan(p.run(), "in result all")
			answer := p.csv("result")
			if p.runWith(client.Options{NoCache: true}); p.csv("result") != answer {
				t.Errorf("the answer is %q, and from scratch %q", answer, p.csv("result"))
			}
		})
	}
}

func TestAFilterThatKeepsTheSameRowsSparesWhatIsBelow(t *testing.T) {
	p := newProject(t, paidFlow)
	answer := p.firstRun()
	p.change("amount > 5", "amount > 7")
	p.wantSpared("kept ids", answer)
	p.wantNothingToDo(answer)
	p.change("amount > 7", "amount > 15")
	p.wantRan(p.run(), "kept ids ask result")
	p.change("amount > 15", "amount > 9") // the rows of an earlier run
	p.wantSpared("kept ids", answer)

	p.edit(salesFlow)
	p.run()
	p.change("amount > 5", "amount > 7")
	p.wantSpared("kept sums/partial sums/final", "shop,total\na,40\nb,20\n")
}

func TestOnlyTheColumnsThatAreReadCount(t *testing.T) {
	p := newProject(t, `
		in: {type: read_csv, path: sales.csv}
		more: {type: derive, input: in, columns: {twice: amount * 2, label: upper(shop)}}
		result: {type: aggregate, input: more, columns: {total: sum(twice)}}
		labels: {type: aggregate, input: more, columns: {last: max(label)}}`)
	answer := p.firstRun()
	p.write("sales.csv", "note,i,shop,amount\nx,1,a,10\ny,2,b,20\nz,3,a,30\n")
	p.wantSpared("in", answer)
	p.write("sales.csv", "note,i,shop,amount\nx,1,a,10\ny,2,c,20\nz,3,a,30\n")
	report := p.wantSpared("in more labels/partial labels/final", answer)
	p.wantIn(report.CutOff, "2 steps were reused, since no column that they read has changed")
	if p.step(report, "in").Outputs[0].SameRows {
		t.Error("in is said to give the same rows, although labels runs for a column that has changed")
	}
	p.wantRows("labels", "last C")

	p.change("upper(shop)", "shop || note")
	p.wantSpared("more labels/partial labels/final", answer)
	p.wantRows("labels", "last cy")
	p.change("columns: {twice", "columns: {unread: i + 1, twice")
	p.wantIn(p.wantSpared("", answer).CutOff, "5 steps were reused, since no column")
	p.change("  result: {type: aggregate, input: more", "  again: {type: derive, input: more, columns: {also: i}}\n  result: {type: aggregate, input: again")
	p.wantSpared("", answer)
	p.wantNothingToDo(answer)

	// A column counts if one that is read is computed from it.
	p.change("unread: i + 1", "amount: i")
	p.wantSpared("more again result/partial result/final", "total\n12\n")
}

func TestColumnsThatChangePlacesAreNotTakenForEachOther(t *testing.T) {
	p := newProject(t, `
		in: {type: read_csv, path: in.csv}
		named: {type: select, input: in, rename: {a: x, b: y}}
		result: {type: aggregate, input: named, columns: {d: sum(x - y)}}`)
	p.write("in.csv", "a,b\n5,1\n")
	p.run()
	p.write("in.csv", "b,a\n5,1\n")
	p.run()
	p.wantRows("result", "d -4")
	p.change("{a: x, b: y}", "{a: y, b: x}")
	p.run()
	p.wantRows("result", "d 4")
}

func TestTheSameRowsInNoOrderAreTheSame(t *testing.T) {
	p := newProject(t, `
		in: {type: range, count: 3000}
		keyed: {type: derive, input: in, columns: {k: i % 500}}
		groups: {type: aggregate, input: keyed, group_by: k, columns: {n: count(*)}}
		result: {type: sort, input: groups, by: k}`)
	p.runWith(client.Options{Workers: 5, BatchRows: 7})
	answer := p.csv("result")
	p.change("i % 500", "i * 7 % 500")
	p.wantSpared("in keyed groups/partial groups/final", answer)
}

func TestAVolatileSourceThatGivesTheSameRowsSparesWhatIsBelow(t *testing.T) {
	eachStorage(t, strings.Replace(paidFlow, "sales.csv", "sales.csv, volatile: true", 1), func(p *project) {
		answer := p.firstRun()
		p.wantSpared("in", answer)
		p.wantSpared("in", answer)
		p.write("sales.csv", sales+"4,c,40\n")
		p.wantRan(p.runAndRelease(client.Options{}), "in kept ids ask result")
		answer = p.csv("result")
		// Each result has replaced the last, and the paid one outlasts the loss of all else.
		p.wantSaved("ask.out ids.out in.out result.out")
		p.trim(0)
		p.wantSpared("in kept ids", answer)
	})
}

func TestAVolatileColumnCountsOnlyWhereItIsRead(t *testing.T) {
	p := newProject(t, `
		in: {type: read_csv, path: sales.csv}
		drawn: {type: derive, input: in, columns: {r: random()}}
		result: {type: aggregate, input: drawn, columns: {total: sum(amount)}}
		luck: {type: aggregate, input: drawn, columns: {r: sum(r)}}`)
	answer := p.firstRun()
	luck := p.csv("luck")
	if p.wantSpared("drawn luck/partial luck/final", answer); p.csv("luck") == luck {
		t.Errorf("two runs drew %s", luck)
	}
}

func TestANewExecutionThatGivesTheSameRowsSparesWhatIsBelow(t *testing.T) {
	p := newProject(t, `
		draw: {type: serial, notes: words.txt}
		one: {type: derive, input: draw, columns: {i: n - n}}
		ids: {type: select, input: one, columns: i}
		ask: {type: paid, input: ids, service: first}
		result: {type: sort, input: ask, by: i}
		both: {type: join, kind: cross, left: draw, right: ask}`)
	answer := p.firstRun()
	p.write("words.txt", "other")
	p.wantSpared("draw one ids both/probe", answer)
	p.wantNothingToDo(answer)

	// The paid result now belongs with the new execution, also for a step that is added.
	p.change("kind: cross", "where: n > 0")
	if report := p.run(); p.step(report, "draw").Status != client.Skipped || p.step(report, "ask").Status != client.Skipped {
		t.Errorf("the steps are %+v", report.Steps)
	}
	p.write("words.txt", "a third")
	p.wantIn(p.step(p.plan(client.Options{}), "result").Reason, "draw")
}

func TestReasonsDoNotBlameAnExecutionThatGivesTheSameRows(t *testing.T) {
	p := newProject(t, `
		draw: {type: serial, notes: words.txt}
		one: {type: derive, input: draw, columns: {zero: n - n}}
		zero: {type: select, input: one, columns: zero, save: true}
		in: {type: read_csv, path: sales.csv}
		both: {type: join, kind: cross, left: in, right: zero}
		result: {type: sort, input: both, by: i}`)
	answer := p.firstRun()
	p.write("words.txt", "other")
	planned := p.plan(client.Options{})
	p.wantIn(p.step(planned, "result").Reason, "it is below draw, which runs again")
	p.wantIn(p.step(planned, "in").Reason, "saved result is reused")
	p.wantIn(p.step(p.wantSpared("draw one zero", answer), "in").Reason, "nothing that runs needs it")

	p.write("words.txt", "a third")
	p.write("sales.csv", sales+"4,c,40\n")
	p.wantIn(p.step(p.run(), "result").Reason, "it is below in, which changed")
}

func TestTwinsKeepTheirOwnExecutionsWhenTheyAreSpared(t *testing.T) {
	p := newProject(t, `
		in: {type: read_csv, path: sales.csv}
		a: {type: paid, input: in, service: first}
		b: {type: paid, input: in, service: first}
		both: {type: union, inputs: [a, b]}
		result: {type: aggregate, input: both, columns: {draws: count(distinct i)}}`)
	p.withServices()
	p.write("sales.csv", "i\n1\n")
	p.run()
	p.write("sales.csv", "i\r\n1\r\n")
	p.wantSpared("in", "draws\n2\n")
	p.evict("result")
	p.wantSpared("both result/partial result/final", "draws\n2\n")
}

func TestForceAndVerifySeeThroughCutOff(t *testing.T) {
	eachStorage(t, paidFlow, func(p *project) {
		answer := p.firstRun()
		p.write("sales.csv", resavedSales)
		p.wantSpared("in", answer)
		_, err := p.try(client.Options{Verify: true})
		p.wantError(err, client.RunFailed, "ask.out differs")

		p.wantRan(p.runAndRelease(force("in")), "in kept ids ask result")
		forced := p.csv("result")
		if forced == answer {
			p.Errorf("--force left the answer %q", answer)
		}
		p.wantNothingToDo(forced)
		p.write("sales.csv", sales) // the old result has gone under this key too
		p.runAndRelease(client.Options{})
		if p.csv("result") != forced {
			p.Errorf("the answer is %q, want %q", p.csv("result"), forced)
		}
	})
}

func TestASparedResultIsKeptAndEvictedLikeAnyOther(t *testing.T) {
	p := newProject(t, paidFlow)
	answer := p.firstRun()
	p.write("sales.csv", resavedSales)
	p.wantSpared("in", answer)
	p.wantNothingToDo(answer)
	p.trim(0)
	p.wantSaved("ask.out result.out")
	p.wantNothingToDo(answer)
	p.evict("ask", "result")
	p.wantRan(p.run(), "in kept ids ask result")
}

func TestARunThatStoppedEarlyLosesNoCutOff(t *testing.T) {
	p := newProject(t, salesFlow)
	answer := p.firstRun()
	p.write("sales.csv", resavedSales)
	p.runAndRelease(client.Options{Until: []string{"in"}})
	p.wantSpared("", answer)
}

func TestADamagedResultIsNotSpared(t *testing.T) {
	for port, ran := range map[string]string{"in.out": "in kept sums/partial sums/final", "result.out": "in result"} {
		t.Run(port, func(t *testing.T) {
			p := newProject(t, salesFlow)
			answer := p.firstRun()
			saved := p.saved()
			p.must(os.Truncate(saved[slices.IndexFunc(saved, func(r client.SavedResult) bool { return r.Port == port })].Files[0], 10))
			p.write("sales.csv", resavedSales)
			if p.wantRan(p.run(), ran); p.csv("result") != answer {
				t.Errorf("the answer is %q", p.csv("result"))
			}
			p.wantNothingToDo(answer)
		})
	}
}

func TestNoRunWaitsAboveSavedSlicesOrALimit(t *testing.T) {
	p := newProject(t, strings.Replace(salesFlow, "sales.csv", "'*.csv'", 1))
	p.write("more.csv", sales)
	answer := p.firstRun()
	p.write("sales.csv", resavedSales)
	report := p.wantSpared("in kept sums/partial sums/final", answer)
	if got := links(report, "materialized"); got != "" || p.step(report, "in").SlicesReused != 1 {
		t.Errorf("materialized %q in %+v", got, report.Steps)
	}

	p.edit("in: {type: read_csv, path: sales.csv}\nresult: {type: limit, input: in, count: 1}")
	p.runWith(client.Options{Until: []string{"in"}})
	p.run()
	p.write("sales.csv", sales)
	if got := links(p.run(), "materialized"); got != "" {
		t.Errorf("materialized %q", got)
	}
}

func TestAnUpdateWhileARunWaitsEndsCutOff(t *testing.T) {
	p := newProject(t, `
		in: {type: read_csv, path: sales.csv}
		slow: {type: hook, input: in, volatile: true}
		result: {type: filter, input: slow, where: amount > $least}
		params: {least: 0}`)
	p.firstRun()
	for least, want := range []string{"i,shop,amount 1,a,10 2,b,20 3,a,30", "i,shop,amount 3,a,30"} {
		begun := make(chan struct{})
		p.hooks.gate, p.hooks.onBatch = make(chan struct{}), once(func() { close(begun) })
		run, err := p.client.Submit(t.Context(), p.flow, client.Options{})
		p.must(err)
		<-begun
		_, err = run.Pause(t.Context())
		p.must(err)
		_, _, err = run.Update(t.Context(), p.flow, map[string]string{"least": fmt.Sprint(25 * least)})
		p.must(err)
		close(p.hooks.gate)
		_, err = run.Resume(t.Context())
		p.must(err)
		report, err := run.Wait(t.Context())
		if p.must(err); p.step(report, "result").Spared != (least == 0) {
			t.Errorf("the steps are %+v", report.Steps)
		}
		p.wantRows("result", want)
	}
}

func TestResultsWithoutABasisAreSparedByTheirKeys(t *testing.T) {
	for name, c := range map[string]struct{ flow, file, edit, ran string }{
		"other bytes":     {salesFlow, resavedSales, "amount > 5", "in"},
		"paid":            {paidFlow, resavedSales, "amount > 5", "in"},
		"an edit as well": {salesFlow, resavedSales, "amount > 25", allOfSales},
		"other rows":      {salesFlow, strings.Replace(sales, "30", "31", 1), "amount > 5", allOfSales},
		"a column less":   {"in: {type: read_csv, path: sales.csv}\nall: {type: distinct, input: in}\nresult: {type: aggregate, input: all, columns: {n: count(*)}}", "shop\na\nb\na\n", "", "in all/partial all/final result/partial result/final"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, c.flow)
			answer := p.firstRun()
			_, err := p.catalog().Exec("DELETE FROM result_bases")
			p.must(err)
			p.write("sales.csv", c.file)
			p.edit(strings.Replace(c.flow, "amount > 5", c.edit, 1))
			if c.ran != "in" {
				p.wantRan(p.run(), c.ran)
				return
			}
			p.wantSpared(c.ran, answer)
			p.wantNothingToDo(answer)
		})
	}
}
