package catalog

import (
	"fmt"
	"testing"

	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage/warehouse"
)

func savedAt(name string) string { return warehouse.Home("flow", keyOf(name)) + "/run" }

func entryOf(name string) Entry {
	return Entry{Key: keyOf(name), Port: "p.out", Canonical: name, Location: savedAt(name), UsersCode: true, Executions: []*pb.Execution{{Id: name}}}
}

func aliasOf(name, target string) Entry {
	e := entryOf(name)
	e.Alias, e.Key, e.Location = e.Key, keyOf(target), savedAt(target)
	return e
}

func TestAnAliasServesWhileItsResultIsSaved(t *testing.T) {
	eachCatalog(t, func(t *testing.T, address string) {
		l := openCatalog(t, address, "warehouse").Ledger("flow")
		want := func(name, location string) {
			t.Helper()
			entries, err := l.Lookup(t.Context(), []string{keyOf(name)})
			must(t, err)
			var got Entry
			for _, got = range entries {
				if got.Serves() != keyOf(name) || got.Canonical != name || got.Executions[0].Id != name {
					t.Errorf("%s is served by %+v", name, got)
				}
			}
			if got.Location != location {
				t.Errorf("%s is at %q, want %q", name, got.Location, location)
			}
		}
		must(t, l.Apply(t.Context(), Save(entryOf("old")), Save(entryOf("new")), SaveAlias(aliasOf("new", "old")), PruneHistory()))
		want("old", savedAt("old"))
		want("new", savedAt("old"))
		must(t, l.Apply(t.Context(), Save(entryOf("new"))))
		want("new", savedAt("new"))

		lease := l.Lease("run")
		defer func() { must(t, lease.Release(t.Context())) }()
		must(t, l.Apply(t.Context(), SaveAlias(aliasOf("third", "old")), lease.SpareCode([]string{keyOf("third")})))
		spared, err := query(t.Context(), l.catalog, scanValue[string], "SELECT location FROM latest_outputs WHERE "+inLedger, l.args())
		if must(t, err); len(spared) != 1 || spared[0] != savedAt("old") {
			t.Errorf("%v are spared", spared)
		}
		must(t, l.Apply(t.Context(), Supersede([]string{keyOf("third")}, func(Entry) bool { return true })))
		want("third", "")
		want("old", "")
	})
}

func TestAPortKeepsTheBasesOfItsLatestSavedResults(t *testing.T) {
	eachCatalog(t, func(t *testing.T, address string) {
		l := openCatalog(t, address, "warehouse").Ledger("flow")
		var last Entry
		for i := range keptBases + 3 {
			last = entryOf(fmt.Sprint(i))
			basis := Basis{Key: last.Key, Location: last.Location, Port: last.Port, Shape: "first"}
			again := basis
			again.Shape = fmt.Sprint("shape ", i)
			must(t, l.Apply(t.Context(), Save(last), NoteBasis(basis), NoteBasis(again)))
		}
		must(t, l.Apply(t.Context(), Forget(last), NoteBasis(Basis{Key: keyOf("unsaved"), Location: savedAt("unsaved"), Port: last.Port})))
		bases, err := l.Bases(t.Context(), []string{last.Port})
		if must(t, err); len(bases) != keptBases-1 || bases[0].Shape != fmt.Sprint("shape ", keptBases+1) {
			t.Errorf("the bases are %+v", bases)
		}
	})
}
