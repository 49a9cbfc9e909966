package zone

import (
	"crypto/sha256"
	"fmt"
	"testing"
)

func TestDatabaseIsPinned(t *testing.T) {
	const want = "8f55634d05f8bca1f7bc7c69c5933428c69357e0bdf565e5ba224e3f88ff12e8"
	if got := fmt.Sprintf("%x", sha256.Sum256([]byte(database))); got != want {
		t.Errorf("the database is %s; other rules need a new format of cache keys", got)
	}
}

func TestEveryZoneReadsItsOwnClocks(t *testing.T) {
	a, err := open()
	if err != nil || len(a.names) < 500 {
		t.Fatalf("%d zones, %v", len(a.names), err)
	}
	for name := range a.names {
		z, err := Load(name)
		if err != nil {
			t.Fatal(err)
		}
		for instant := int64(0); instant < 2e9; instant += 9_999_991 {
			local := instant + z.OffsetAt(instant)
			if back := local - z.OffsetOf(local); back < instant || back+z.OffsetAt(back) != local {
				t.Errorf("%s: %d comes back as %d", name, instant, back)
			}
		}
	}
}
