package node_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/testkit"
	"github.com/reprise-flow/reprise/node"
	"github.com/reprise-flow/reprise/storage"
)

var errInjected = errors.New("injected fault")

// fault fails one call to storage.
type fault struct {
	// With late the call takes effect all the same. With crash no later call does.
	late, crash bool
	at          int

	mutex sync.Mutex
	calls int
	fired string
}

func (f *fault) gate(call string, do func() error) error {
	f.mutex.Lock()
	f.calls++
	hit, dead := f.calls == f.at, f.crash && f.calls > f.at
	if hit {
		f.fired = call
	}
	f.mutex.Unlock()
	if !hit && !dead {
		return do()
	}
	if hit && f.late {
		_ = do()
	}
	return errInjected
}

const swept = `
	in: {type: read_csv, path: in.csv}
	sorted: {type: sort, input: in, by: n desc}
	top: {type: limit, input: sorted, count: $n, view: true}
	w: {type: write_csv, input: top, path: out.csv}
	params: {n: 1}`

// session opens a warehouse, fills it, and runs an edit that reads one result and evicts others. Whatever fails, what
// succeeds must be right.
func (p *project) session(gate storage.Gate) error {
	config := p.config
	config.Gate = gate
	n, err := node.Start(p.Context(), config)
	if err != nil {
		return err
	}
	defer n.Close()
	c := n.Client()
	for i, want := range []string{"n\n3\n", "n\n3\n2\n"} {
		report, err := c.Run(p.Context(), p.flow, client.Options{Workers: 1, Set: map[string]string{"n": fmt.Sprint(i + 1)}})
		if err != nil {
			return err
		}
		if got := p.read("out.csv"); got != want {
			p.Errorf("a run succeeded, and wrote %q", got)
		}
		if got, err := readCSV(p.Context(), c, p.flow, report.Run, "top"); err == nil && got != want {
			p.Errorf("a run succeeded, and shows %q", got)
		}
		if i == 0 {
			if _, err := c.Trim(p.Context(), client.TrimOptions{MaxBytes: new(int64(2000))}); err != nil {
				return err
			}
		}
	}
	return nil
}

// recover checks what a session left: every row has a whole result, a run is right, and the rest is swept.
func (p *project) recover() {
	p.start()
	db := p.catalog()
	defer db.Close()
	_, err := db.Exec("UPDATE leases SET expires_at = 0") // a minute passes
	p.must(err)
	checked, err := p.client.Verify(p.Context(), p.flow)
	p.must(err)
	for _, r := range checked {
		if !r.Usable {
			p.Errorf("%s is in the catalog, but %s", r.Port, r.Reason)
		}
	}
	report := p.runWith(client.Options{Workers: 1, Set: map[string]string{"n": "2"}})
	if p.wantRows("top", "n 3 2"); p.read("out.csv") != "n\n3\n2\n" || len(report.Warnings) > 0 {
		p.Errorf("the next run wrote %q, with the warnings %q", p.read("out.csv"), report.Warnings)
	}
	p.must(p.client.Release(p.Context(), report.Run))
	if got, want := p.locations(), p.saved(); len(got) != len(want) {
		p.Errorf("the warehouse holds %q for %d saved results", got, len(want))
	}
	p.must(p.node.Close())
}

// On the servers only every seventh call is failed, unless REPRISE_TEST_FULL is set.
func TestEveryStorageCallMayFail(t *testing.T) {
	for _, servers := range []bool{false, true} {
		for name, f := range map[string]*fault{"error": {}, "error after the effect": {late: true}, "crash": {crash: true}} {
			t.Run(fmt.Sprint(name, ", servers ", servers), func(t *testing.T) {
				p := newProject(t, swept)
				p.write("in.csv", "n\n1\n3\n2\n")
				root, stride, kinds := t.TempDir(), testkit.Stride(1), map[string]bool{}
				if servers {
					root, p.config.Catalog = testkit.S3(t), testkit.Postgres(t)
				}
				if servers && os.Getenv("REPRISE_TEST_FULL") == "" {
					stride = testkit.Stride(7)
				}
				for f.at = 1; ; f.at += stride {
					p.config.Warehouse, f.calls, f.fired = fmt.Sprint(root, "/", f.at), 0, ""
					err := p.session(f.gate)
					if f.fired == "" {
						if p.must(err); f.calls >= f.at {
							t.Fatalf("call %d of %d was not failed", f.at, f.calls)
						}
						break
					}
					if err != nil && !strings.Contains(err.Error(), errInjected.Error()) {
						t.Errorf("the error hides its cause: %v", err)
					}
					kinds[strings.Fields(f.fired)[0]] = true
					if p.recover(); t.Failed() {
						t.Fatalf("after call %d, %s, was failed", f.at, f.fired)
					}
				}
				t.Logf("a session has %d calls", f.calls)
				for kind := range strings.FieldsSeq("establish migrate query statement transaction read write create append finish open fill list remove") {
					if stride == 1 && !kinds[kind] {
						t.Errorf("no call of the kind %s was failed", kind)
					}
				}
			})
		}
	}
}
