package catalog

import (
	"errors"
	"math/rand/v2"
	"net/url"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	"golang.org/x/sync/errgroup"

	"github.com/reprise-flow/reprise/internal/testkit"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

func noteRun(t *testing.T, id string, started int64, state pb.RunState) Change {
	t.Helper()
	change, err := NoteRun(Run{Started: time.Unix(started, 0), Digest: "d", Report: &pb.Report{Run: id, State: state}})
	must(t, err)
	return change
}

func TestManyCreateOneCatalog(t *testing.T) {
	eachCatalog(t, func(t *testing.T, address string) {
		var group errgroup.Group
		for i := range 8 {
			group.Go(func() error {
				c, err := openByID(t.Context(), address, "w")
				if err != nil {
					return err
				}
				return errors.Join(c.Ledger("flow").Apply(t.Context(), Save(Entry{Key: strconv.Itoa(i)})), c.Close())
			})
		}
		must(t, group.Wait())
		if entries, err := openCatalog(t, address, "w").Ledger("flow").Entries(t.Context()); len(entries) != 8 {
			t.Errorf("found %d entries: %v", len(entries), err)
		}
	})
}

func TestNewerCatalogIsRefused(t *testing.T) {
	eachCatalog(t, func(t *testing.T, address string) {
		raise := "PRAGMA user_version = 99"
		if IsPostgres(address) {
			raise = "UPDATE catalog_version SET version = 99"
		}
		_, err := openCatalog(t, address, "x").db.Exec(raise)
		must(t, err)
		_, err = openByID(t.Context(), address, "x")
		wantError(t, err, "newer version")
	})
}

func TestFiftyApplyAtOnce(t *testing.T) {
	eachCatalog(t, func(t *testing.T, address string) {
		catalogs := []*Catalog{openCatalog(t, address, "w"), openCatalog(t, address, "w"), openCatalog(t, address, "w")}
		var group errgroup.Group
		for run := range 50 {
			changes := []Change{noteRun(t, strconv.Itoa(run), 1, pb.RunState_RUN_STATE_RUNNING)}
			for _, i := range rand.Perm(10) { // Rows locked in different orders would deadlock.
				key := strconv.Itoa(i)
				changes = append(changes, Save(Entry{Key: key, Run: strconv.Itoa(run)}), NoteRecipe(key, "r"), NoteLineage("in", key, time.Now()))
			}
			group.Go(func() error { return catalogs[run%len(catalogs)].Ledger("flow").Apply(t.Context(), changes...) })
		}
		must(t, group.Wait())
		runs, err := catalogs[0].Unfinished(t.Context())
		must(t, err)
		entries, err := catalogs[0].Ledger("flow").Entries(t.Context())
		must(t, err)
		if len(runs) != 50 || len(entries) != 10 || slices.ContainsFunc(entries, func(e Entry) bool { return e.Run != entries[0].Run }) {
			t.Errorf("found %d runs, and %+v", len(runs), entries)
		}
	})
}

func TestFailedApplyChangesNothing(t *testing.T) {
	eachCatalog(t, func(t *testing.T, address string) {
		l := openCatalog(t, address, "w").Ledger("flow")
		wantError(t, l.Apply(t.Context(), Save(Entry{Key: "a"}), statement("DELETE FROM nowhere")), "writing the catalog")
		if entries, err := l.Entries(t.Context()); entries != nil || err != nil {
			t.Errorf("found %v: %v", entries, err)
		}
	})
}

func TestOddTextSurvives(t *testing.T) {
	const odd = "a\x00b\xff\\x41'\"é"
	eachCatalog(t, func(t *testing.T, address string) {
		ctx, c := t.Context(), openCatalog(t, address, "w")
		l, later := c.Ledger(odd), time.Unix(9, 0)
		e := Entry{Key: "k", Port: odd + "2", Canonical: odd, Location: odd, Rows: 1 << 40, Run: odd, Written: time.Unix(4, 0), Used: later}
		e.Executions = []*pb.Execution{{Key: "p", Id: "d", Observations: []*pb.Observation{{Kind: "file", Name: []byte(odd)}}}}
		must(t, l.Apply(ctx, Save(e), Touch("k", e.Port, later), NoteRecipe(odd, "old"), NoteSize(odd, 7), NoteRecipe(odd, odd),
			NoteTiming(Timing{"k", 1}), NoteTiming(Timing{"k", time.Hour}), NoteTiming(Timing{"other", 2})))
		if found, err := l.Entries(ctx); !cmp.Equal(found, []Entry{e}, protocmp.Transform()) {
			t.Errorf("found %+v: %v", found, err)
		}
		if found, err := l.Pasts(ctx, []string{odd}); !slices.Equal(found, []Past{{odd, odd, 7}}) {
			t.Errorf("found %+v: %v", found, err)
		}
		if found, err := l.Timings(ctx, []string{"k"}); !slices.Equal(found, []Timing{{"k", time.Hour}}) {
			t.Errorf("found %+v: %v", found, err)
		}
		if found, err := l.Lookup(ctx, nil); found != nil || err != nil {
			t.Errorf("no keys found %+v: %v", found, err)
		}
		if found, err := c.Ledger("a").Entries(ctx); found != nil || err != nil {
			t.Errorf("the name up to its NUL found %+v: %v", found, err)
		}

		long := strings.Repeat(odd, 10_000)
		c.Remember(ctx, long, []byte("old"))
		c.Remember(ctx, long, []byte(odd))
		_, stray := c.Recall(ctx, odd)
		if value, ok := c.Recall(ctx, long); !ok || stray || string(value) != odd {
			t.Errorf("recalled %q, and another key: %t", value, stray)
		}
	})
}

func TestManyFactsAtOnce(t *testing.T) {
	eachCatalog(t, func(t *testing.T, address string) {
		ctx, c := t.Context(), openCatalog(t, address, "here")
		c.Remember(ctx, "k", []byte("old"))
		want := map[string][]byte{}
		keys := []string{"unknown", "k"}
		for i := range 2*factsAtOnce + 1 {
			key := strings.Repeat("k", i+1)
			want[key] = []byte{byte(i)}
			keys = append(keys, key)
		}
		c.RememberAll(ctx, want)
		if got := c.RecallAll(ctx, keys); !reflect.DeepEqual(got, want) {
			t.Errorf("recalled %v", got)
		}
	})
}

func TestRuns(t *testing.T) {
	const running, failed = pb.RunState_RUN_STATE_RUNNING, pb.RunState_RUN_STATE_FAILED
	eachCatalog(t, func(t *testing.T, address string) {
		ctx, c := t.Context(), openCatalog(t, address, "here")
		l := c.Ledger("mine")
		must(t, l.Apply(ctx, noteRun(t, "b", 1, running), noteRun(t, "a", 3, running), noteRun(t, "c", 2, running), noteRun(t, "c", 2, failed)))
		must(t, c.Ledger("other").Apply(ctx, noteRun(t, "d", 4, running)))
		must(t, openCatalog(t, address, "there").Ledger("mine").Apply(ctx, noteRun(t, "e", 5, running)))
		all := func(runs []Run, err error) (ids string) {
			must(t, err)
			for _, r := range runs {
				ids += r.Report.Run
			}
			return ids
		}
		one := func(r *Run, err error) string {
			must(t, err)
			if r == nil {
				return ""
			}
			return r.Report.Run
		}
		got := []string{
			all(l.Runs(ctx, 0)), all(l.Runs(ctx, 2)), all(c.Unfinished(ctx)),
			one(l.Run(ctx, "")), one(l.Run(ctx, "b")), one(l.Run(ctx, "d")),
			one(c.Run(ctx, "d")), one(c.Run(ctx, "e")), one(c.Run(ctx, "")),
		}
		if want := []string{"acb", "ac", "dab", "a", "b", "", "d", "", ""}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestPasswordIsInNoError(t *testing.T) {
	refused := func(t *testing.T, address, want string) {
		t.Helper()
		_, err := openByID(t.Context(), address, "w")
		wantError(t, err, want)
		if strings.Contains(err.Error(), "sesame") {
			t.Errorf("the password is in %q", err)
		}
	}
	for _, password := range []string{"sesame%zz", "1/sesame", "1?sesame", "1#sesame", "open@sesame"} {
		refused(t, "postgres://u:"+password+"@127.0.0.1/db", "malformed")
	}
	refused(t, "postgresql://127.0.0.1/db?password=sesame&sslmode=sometimes", "invalid option")
	refused(t, "mysql://u:sesame@127.0.0.1/db", "not mysql://")
	t.Run("wrong", func(t *testing.T) {
		address, err := url.Parse(testkit.Postgres(t))
		must(t, err)
		address.User = url.UserPassword(address.User.Username(), "open@sesame")
		refused(t, address.String(), "authentication failed")
	})
}

func TestLedgersAreSeparate(t *testing.T) { eachCatalog(t, ledgersAreSeparate) }

func ledgersAreSeparate(t *testing.T, address string) {
	ctx := t.Context()
	c := openCatalog(t, address, "here")
	mine, others := c.Ledger("mine"), []Ledger{c.Ledger("other"), openCatalog(t, address, "there").Ledger("mine")}
	first := Entry{Key: "a", Port: "p", Canonical: "c", Location: "old", Rows: 1, Bytes: 2, Compute: 3, Run: "r", Written: time.Unix(4, 0), Used: time.Unix(4, 0)}
	run, err := NoteRun(Run{Digest: "d", Report: &pb.Report{Run: "r"}})
	must(t, err)
	must(t, mine.Apply(ctx, Save(first), Save(Entry{Key: "c"}), Save(Entry{Key: "d"}), NoteLineage("a", "b", time.Now()), NoteLineage("b", "c", time.Now()), run))
	for _, other := range others {
		must(t, other.Apply(ctx, NoteLineage("a", "d", time.Now()), Forget(first)))
		entries, err := other.Entries(ctx)
		must(t, err)
		if latest, err := other.Run(ctx, ""); entries != nil || latest != nil || err != nil {
			t.Errorf("another ledger has %v and %v: %v", entries, latest, err)
		}
	}

	must(t, mine.Apply(ctx, Forget(Entry{Key: "a", Location: "an older copy"})))
	if found, err := mine.Lookup(ctx, []string{"a", "z"}); err != nil || len(found) != 1 || !cmp.Equal(found[0], first) {
		t.Errorf("found %+v: %v", found, err)
	}
	if below, err := mine.AtOrBelow(ctx, []string{"a"}); err != nil || len(below) != 2 || below[0].Key+below[1].Key != "ac" {
		t.Errorf("at or below a are %+v: %v", below, err)
	}
}

func TestAnEndedRunStaysAsItEnded(t *testing.T) {
	eachCatalog(t, func(t *testing.T, address string) {
		c := openCatalog(t, address, "w")
		for _, state := range []pb.RunState{pb.RunState_RUN_STATE_RUNNING, pb.RunState_RUN_STATE_FAILED, pb.RunState_RUN_STATE_COMPLETED} {
			must(t, c.Ledger("flow").Apply(t.Context(), noteRun(t, "r", 1, state)))
		}
		if run, err := c.Run(t.Context(), "r"); err != nil || run.Report.State != pb.RunState_RUN_STATE_FAILED {
			t.Errorf("got %v: %v", run, err)
		}
	})
}

func TestEachCatalogHasOneID(t *testing.T) {
	eachCatalog(t, func(t *testing.T, address string) {
		var ids []string
		for _, address := range []string{address, address, filepath.Join(t.TempDir(), warehouse.CatalogName)} {
			id, err := openCatalog(t, address, "w").ID(t.Context())
			must(t, err)
			ids = append(ids, id)
		}
		if ids[0] != ids[1] || ids[0] == ids[2] {
			t.Errorf("the ids are %q", ids)
		}
	})
}

func TestMistypedDatabaseIsNotTakenForAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, address := range []string{"host=db password=hush dbname=x", "postgres:/me:hush@db/x"} {
		if _, err := openByID(t.Context(), address, "w"); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s gave %v", address, err)
		}
	}
}
