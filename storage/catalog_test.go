package storage

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	pb "github.com/reprise-flow/reprise/proto"
)

func openCatalog(t *testing.T, file, warehouse string) *Catalog {
	t.Helper()
	c, err := OpenCatalog(t.Context(), file, warehouse)
	must(t, err)
	t.Cleanup(func() { must(t, c.Close()) })
	return c
}

func TestManyCreateOneWarehouse(t *testing.T) {
	dir, ids := filepath.Join(t.TempDir(), "new"), make([]string, 8)
	var group errgroup.Group
	for i := range ids {
		group.Go(func() error {
			w, err := OpenWarehouse(dir)
			if err != nil {
				return err
			}
			ids[i] = w.ID()
			c, err := OpenCatalog(t.Context(), w.Path(CatalogName), w.ID())
			if err != nil {
				return err
			}
			return c.Close()
		})
	}
	if must(t, group.Wait()); strings.Join(ids, "") != strings.Repeat(ids[0], len(ids)) {
		t.Errorf("the ids are %v", ids)
	}
}

func TestNewerFormatsAreRefused(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, markerName), []byte(`{"format":2,"id":"x"}`), 0o666))
	_, err := openCatalog(t, filepath.Join(dir, CatalogName), "x").db.Exec("PRAGMA user_version = 2")
	must(t, err)
	_, warehouseErr := OpenWarehouse(dir)
	_, catalogErr := OpenCatalog(t.Context(), filepath.Join(dir, CatalogName), "x")
	for _, err := range []error{warehouseErr, catalogErr} {
		if err == nil || !strings.Contains(err.Error(), "newer version") {
			t.Errorf("got %v", err)
		}
	}
}

func TestLedgersAreSeparate(t *testing.T) {
	ctx, file := t.Context(), filepath.Join(t.TempDir(), CatalogName)
	c := openCatalog(t, file, "here")
	mine, others := c.Ledger("mine"), []Ledger{c.Ledger("other"), openCatalog(t, file, "there").Ledger("mine")}
	first := Entry{Key: "a", Port: "p", Canonical: "c", Location: "old", Rows: 1, Bytes: 2, Compute: 3, Run: "r", Written: time.Unix(4, 0), Used: time.Unix(4, 0)}
	run, err := NoteRun(Run{Digest: "d", Report: &pb.Report{Run: "r"}})
	must(t, err)
	must(t, mine.Apply(ctx, Save(first), Save(Entry{Key: "c"}), Save(Entry{Key: "d"}), NoteLineage("a", "b"), NoteLineage("b", "c"), run))
	for _, other := range others {
		must(t, other.Apply(ctx, NoteLineage("a", "d"), Forget("a", "old")))
		entries, err := other.Entries(ctx)
		must(t, err)
		if latest, err := other.Run(ctx, ""); entries != nil || latest != nil || err != nil {
			t.Errorf("another ledger has %v and %v: %v", entries, latest, err)
		}
	}

	must(t, mine.Apply(ctx, Forget("a", "an older copy")))
	if found, err := mine.Lookup(ctx, []string{"a", "z"}); err != nil || len(found) != 1 || found[0] != first {
		t.Errorf("found %+v: %v", found, err)
	}
	if below, err := mine.AtOrBelow(ctx, []string{"a"}); err != nil || len(below) != 2 || below[0].Key+below[1].Key != "ac" {
		t.Errorf("at or below a are %+v: %v", below, err)
	}
}
