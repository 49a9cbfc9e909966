package web_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise-flow/reprise/internal/testkit"
)

func card(name string) string { return fmt.Sprintf("[data-name=%q]", name) }

// shows waits until each operator has a state, given in pairs.
func (b *browser) shows(states ...string) {
	b.Helper()
	var all []string
	for i := 0; i < len(states); i += 2 {
		all = append(all, fmt.Sprintf("$(%s)?.textContent === %s", quote(card(states[i])+" .state"), quote(states[i+1])))
	}
	b.await(strings.Join(all, " && "), nil)
}

func (b *browser) visit(s *site) {
	b.Helper()
	b.open(s.address)
	b.await(fmt.Sprintf("location.href === %s && $('.operator')", quote(s.address))+" && true", nil)
}

// One browser serves all, since starting it takes longer than any of them.
func TestInABrowser(t *testing.T) {
	b := newBrowser(t)
	for name, test := range map[string]func(*browser){
		"editing": editing, "steering": steering, "failing": failing, "markup": markup, "another origin": anotherOrigin, "large": large, "late rows": lateRows,
		"rewritten": rewritten, "script": script, "sql operator": sqlOperator,
	} {
		t.Run(name, func(sub *testing.T) {
			b.T = sub
			defer func() { b.T = t }()
			test(b)
		})
	}
}

func editing(b *browser) {
	example, err := os.ReadFile(filepath.Join(testkit.Root(b), "examples", "sales.yaml"))
	must(b.T, err)
	size := "50_000"
	if os.Getenv("REPRISE_TEST_PICTURES") != "" {
		size = "50_000_000"
	}
	s := newSite(b.T, strings.Replace(string(example), "50_000_000", size, 1))
	b.visit(s)
	b.shows("ids", "done", "daily", "done", "result", "done")
	b.see("#totals", "Ran 12 of 12 steps")

	s.change("day >= $since", "day > $since")
	b.shows("ids", "skipped", "daily", "reused", "recent", "done")
	b.await("document.querySelectorAll('#graph .cache_read').length === 1 && !!$('"+card("daily")+" .port.stored')", nil)
	b.click(card("recent"))
	b.see("#reason", "where of recent changed")
	b.see("#content", "decimal(38,2)")
	b.picture("overview")

	b.click("#tab-rows")
	b.see("#content", "did not store recent.out")
	b.click("#until")
	b.shows("recent", "done", "result", "not run")
	b.see("#range", "1–50 of 1,098 rows")
	first := b.text(".data tbody tr")
	b.click("#next")
	if b.see("#range", "51–100"); b.text(".data tbody tr")[2:] == first[1:] {
		b.Error("the second page is the first")
	}
	b.click("#last")
	b.see("#range", "1,051–1,098")
	b.click("#run")
	b.shows("result", "reused")
	b.click(card("daily"))
	b.see("#range", "of 2,190 rows")
	b.picture("rows")
	b.click("#tab-columns")
	b.see("#content", "2026-12-31")
	b.await("document.querySelectorAll('.histogram').length === 4", nil)
	b.picture("columns")

	b.fill("[name=top]", "2")
	b.shows("ranked", "reused", "result", "will run")
	b.see("#earlier", "from the latest run")
	b.await("!$('#unused').hidden", nil)
	b.picture("preview")
	b.enter()
	b.await("$('#unused').hidden && !$('#earlier')", nil)
	b.see(card("result")+" .rows", "2 rows")
	b.click("#tab-saved")
	b.middle("[data-evict='result.out']")
	b.picture("saved")
	b.await("($(\"[data-evict='result.out']\").scrollIntoView(), true)", nil)
	b.click("[data-evict='result.out']")
	b.shows("result", "will run")
	b.await("!$(\"[data-evict='result.out']\") && !!$(\"[data-evict='ranked.out']\")", nil)

	b.click(card("daily"))
	b.click("#force")
	b.shows("ids", "done", "daily", "done", "result", "done")
	b.click("#tab-runs")
	b.see("#content", "the latest 6 runs")
	b.picture("runs")
	b.click("#tab-schedule")
	b.see("#content", "located/probe")
	b.click("#tab-nodes")
	b.see("#content", "in this process")
}

func script(b *browser) {
	s := newSiteOf(b.T, "report.sql", `
CREATE VIEW numbers AS SELECT range AS n FROM range(100);
CREATE VIEW unused AS SELECT 1 AS one;
WITH odd AS (SELECT n AS "odd one", ')' AS mark FROM numbers WHERE n % 2 = 1),
  pairs AS (SELECT n % 3 AS rest, mark FROM odd JOIN numbers ON n = "odd one")
SELECT rest, count(*) AS times FROM pairs GROUP BY rest HAVING count(*) > 1`)
	b.visit(s)
	b.shows("numbers", "done", "unused", "skipped", "odd", "done", "pairs", "done", "result", "done")
	b.await("document.querySelectorAll('#graph .operator').length === 5 && document.querySelectorAll('#graph .link').length === 4", nil)
	b.click(card("odd"))
	b.see("#content", `odd AS (SELECT n AS "odd one", ')' AS mark FROM numbers WHERE n % 2 = 1)`)
	b.picture("script")

	s.change("> 1", "> 16")
	b.shows("pairs", "skipped", "result", "done")
	b.click(card("result"))
	b.see("#reason", "reused its grouping, and ran the rest")

	b.click(card("odd"))
	b.click("#tab-rows")
	b.see("#until", "Compute its rows")
	b.click("#until")
	b.see("#range", "1–50 of 50 rows")
	b.see(".data thead", "odd one")
	b.picture("script-rows")
}

func sqlOperator(b *browser) {
	b.visit(newSite(b.T, `
operators:
  numbers: {type: range, count: 10}
  counted: {type: aggregate, input: numbers, group_by: [i], columns: {n: count(*)}}
  few: {type: sql, query: "WITH low AS (SELECT i FROM counted WHERE i < 4) SELECT sum(i) AS total FROM low"}
  first: {type: limit, input: few, count: 1}`))
	b.shows("counted", "done", "low", "done", "few", "done", "first", "done")
	b.await("document.querySelectorAll('#graph .operator').length === 5 && document.querySelectorAll('#graph .link').length === 4", nil)
	b.click(card("few"))
	b.see("#content", "SELECT sum(i) AS total FROM low")
}

func steering(b *browser) {
	s := newSite(b.T, `
operators:
  numbers: {type: range, count: 1000000000}
  slow: {type: throttle, input: numbers, rows_per_second: 2000}
  sorted: {type: sort, input: slow, by: i}
  first: {type: limit, input: sorted, count: 1}`)
	b.visit(s)
	b.shows("slow", "running", "first", "will run")
	moves := func() {
		rows := card("slow") + " .rows"
		b.await(fmt.Sprintf("$(%s).textContent !== %s", quote(rows), quote(b.text(rows))), nil)
	}
	moves()
	b.click("#pause")
	b.shows("slow", "paused")
	b.see("#state", "paused")
	b.picture("paused")
	b.click("#resume")
	b.shows("slow", "running")
	moves()
	b.click("#cancel")
	b.shows("slow", "stopped", "first", "not run")
	b.see("#state", "cancelled")
}

func failing(b *browser) {
	s := newSite(b.T, `
operators:
  numbers: {type: range, count: 10}
  checked: {type: assert, input: numbers, where: i < 7}
  total: {type: aggregate, input: checked, columns: {total: sum(i)}}`)
	b.visit(s)
	b.shows("checked", "failed")
	b.see("#problem", "the assertion failed")
	b.see("#content .error", "i = 7")
	b.picture("failed")
	s.change("i < 7", "j < 70")
	b.see("#problem", `flow.yaml:4: operator checked: unknown column "j"`)
	s.change("j < 70", "i < 70")
	b.shows("checked", "done")
	b.await("$('#problem').hidden", nil)

	s.change("{type: range, count: 10}", "{type: values, columns: {renamed: int}, rows: [[1]]}")
	b.see("#problem", `unknown column "i"`)
	b.click(card("numbers"))
	b.click("#until")
	b.see("#content", "1 columnrenamed")
	b.see("#problem", `unknown column "i"`)
}

func lateRows(b *browser) {
	s := newSite(b.T, `
operators:
  numbers: {type: range, count: 3}
  sorted: {type: sort, input: numbers, by: i}
  slow: {type: throttle, input: sorted, rows_per_second: 0.001}`)
	b.visit(s)
	b.shows("sorted", "done", "slow", "running")
	b.click(card("numbers"))
	b.click("#tab-rows")
	b.see("#content", "when the run has ended")
	s.unreadable.Store(true)
	b.click(card("sorted"))
	b.see("#content", "the disk is unplugged")
	b.click(card("numbers"))
	b.click("#cancel")
	b.middle("#until")
}

func markup(b *browser) {
	const image, tag = `<img src=x onerror=alert(1)>`, `<b>bold`
	s := newSite(b.T, strings.NewReplacer("IMAGE", quote(image), "TAG", quote(tag)).Replace(`
name: TAG
params: {p: IMAGE}
operators:
  TAG: {type: values, columns: {IMAGE: text}, rows: [[IMAGE]], description: IMAGE}`))
	b.visit(s)
	noMarkup := func() {
		b.Helper()
		var elements []int
		if b.await("[document.querySelectorAll('img, b').length]", &elements); elements[0] != 1 {
			b.Errorf("the page has %d such elements, and only its icon should be one", elements[0])
		}
	}
	b.shows(tag, "done")
	b.see("#name", tag)
	for _, tab := range [][2]string{{"overview", "dd pre"}, {"rows", ".data td"}, {"columns", "td:nth-child(4)"}, {"saved", "td:nth-child(7)"}} {
		b.click("#tab-" + tab[0])
		b.see("#content "+tab[1], image)
		noMarkup()
	}
	s.change("rows:", quote(image)+": 1, rows:")
	b.see("#problem", image)
	noMarkup()
}

// The other page even knows the token.
func anotherOrigin(b *browser) {
	s := newSite(b.T, "operators: {n: {type: range, count: 3}}")
	s.awaitRun()
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><body><script>
			fetch(`+quote(s.address+"api/evict")+`, {method: 'POST', mode: 'no-cors', body: '{}'}).finally(() => document.body.append('sent')).catch(() => {})
			</script>`)
	}))
	defer other.Close()
	b.open(other.URL)
	b.await("document.body?.innerText === 'sent'", nil)
	if saved := s.get("api/saved"); !strings.Contains(saved, "n.out") {
		b.Errorf("the other page evicted the result: %s", saved)
	}
	b.open(s.address[:strings.LastIndex(s.address[:len(s.address)-1], "/")+1])
	b.see("body", "Open the whole address")
}

// large has a hundred operators: twelve branches that are joined with a shared table, and then put together.
func large(b *browser) {
	text, ends := "operators:\n  stores: {type: values, columns: {store: int, city: text}, rows: [[0, Oslo], [1, Cork]]}\n", []string{}
	for _, market := range strings.Fields("north south east west coast hills lakes plains islands capital border online") {
		text += strings.ReplaceAll(`  M_orders: {type: range, count: 100}
  M_priced: {type: derive, input: M_orders, columns: {store: i % 2, market: "'M'"}}
  M_checked: {type: split, input: M_priced, where: i < 90}
  M_mended: {type: derive, input: M_checked.rest, columns: {i: 90}}
  M_all: {type: union, inputs: [M_checked.match, M_mended]}
  M_located: {type: join, left: M_all, right: stores, keys: store}
  M_daily: {type: aggregate, input: M_located, group_by: [market, city], columns: {total: sum(i)}}
  M_best: {type: sort, input: M_daily, by: total desc}
`, "M", market)
		ends = append(ends, market+"_best")
	}
	s := newSite(b.T, text+"  markets: {type: union, inputs: ["+strings.Join(ends, ", ")+"]}\n"+
		"  ranked: {type: sort, input: markets, by: total desc}\n  result: {type: limit, input: ranked, count: 5}\n")
	b.visit(s)
	b.shows("result", "done")
	s.change("input: hills_priced, where: i < 90", "input: hills_priced, where: i < 80")
	b.shows("north_best", "reused", "hills_best", "done", "result", "done")
	b.picture("large")
	var faults []string
	b.await(`(boxes => [String(boxes.length)].concat(boxes.flatMap((a, i) => boxes.slice(0, i).filter(b =>
		a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom).map(() => 'overlap'))))
		([...document.querySelectorAll('.box')].map(e => e.getBoundingClientRect()))`, &faults)
	if len(faults) != 1 || faults[0] != "100" {
		b.Errorf("the boxes are %v", faults)
	}

	b.fill("#find", "hills_loc")
	b.enter()
	b.see("#chosen", "hills_located")
	at := b.middle(card("hills_located"))
	if before := b.middle(card("hills_all")); before.X >= at.X || at.X < 600 || at.X > 760 {
		b.Errorf("it is at %v, and its input at %v", at, before)
	}
	b.picture("large-near")
	b.mouse("mousePressed", at, 1)
	b.mouse("mouseMoved", point{at.X - 200, at.Y}, 1)
	b.mouse("mouseReleased", point{at.X - 200, at.Y}, 0)
	b.call("Input.dispatchMouseEvent", object{"type": "mouseWheel", "x": at.X - 200, "y": at.Y, "deltaX": 0, "deltaY": 400}, nil)
	b.await("!!$('#graph.far')", nil)
	if moved := b.middle(card("hills_located")); moved.X < at.X-203 || moved.X > at.X-197 {
		b.Errorf("a drag and a zoom took it from %v to %v", at, moved)
	}

	// A context menu keeps the button's release from the page.
	at = b.middle(card("hills_located"))
	b.mouse("mousePressed", at, 1)
	b.call("Input.dispatchMouseEvent", object{"type": "mouseMoved", "x": at.X + 100, "y": at.Y, "button": "none", "buttons": 0}, nil)
	if moved := b.middle(card("hills_located")); moved != at {
		b.Errorf("a move with no button down took it from %v to %v", at, moved)
	}
	b.mouse("mouseReleased", at, 0)
}

func rewritten(b *browser) {
	s := newSite(b.T, `
operators:
  ids: {type: range, count: 200000}
  few: {type: range, count: 100}
  joined: {type: join, left: ids, right: few, keys: i}
  kept: {type: filter, input: joined, where: i < 7}`)
	b.visit(s)
	b.shows("ids", "done", "joined", "done", "kept", "done")
	b.see(card("kept")+" .rows", "7 rows")
	b.await("document.querySelectorAll('#graph .operator').length === 4 && document.querySelectorAll('#graph .link').length === 3", nil)
	b.click("#tab-schedule")
	b.see("#content", "kept/on_ids")
}
