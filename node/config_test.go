package node_test

import (
	"path/filepath"
	"testing"

	"github.com/reprise-flow/reprise/node"
)

func TestOnlyTheFirstStartMakesTheCatalog(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []node.Config{{Dir: dir}, {Warehouse: filepath.Join(dir, "other")}} {
		if !c.MakesCatalog() {
			t.Errorf("%+v has a catalog before its first start", c)
		}
		n, err := node.Start(t.Context(), c)
		if err != nil {
			t.Fatal(err)
		}
		if err := n.Close(); err != nil || c.MakesCatalog() {
			t.Errorf("%+v has no catalog after its first start: %v", c, err)
		}
	}
	for _, c := range []node.Config{{Warehouse: "s3://bucket/results"}, {Dir: t.TempDir(), Catalog: "named.db"}} {
		if c.MakesCatalog() {
			t.Errorf("%+v is taken for a new local catalog", c)
		}
	}
}
