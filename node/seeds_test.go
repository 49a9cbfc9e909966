package node

import (
	"context"
	"errors"
	"slices"
	"testing"
)

func TestSeedsAreResolved(t *testing.T) {
	lookUp := func(_ context.Context, host string) ([]string, error) {
		if ips := map[string][]string{"all": {"127.0.0.3", "127.0.0.2", "::ffff:127.0.0.1"}, "own": {"127.0.0.2"}}[host]; ips != nil {
			return ips, nil
		}
		return nil, errors.New("no such host")
	}
	for _, c := range []struct {
		join               string
		others             []string
		isSeed, unresolved bool
	}{
		{join: "127.0.0.1:7", others: []string{"127.0.0.1:7"}},
		{join: "own:8", others: []string{"127.0.0.2:8"}},
		{join: "127.0.0.2:7", isSeed: true},
		{join: "all:7, 127.0.0.1:7,[::1]:7", others: []string{"127.0.0.1:7", "127.0.0.3:7", "[::1]:7"}, isSeed: true},
		{join: "gone:7,127.0.0.1:7", others: []string{"127.0.0.1:7"}, unresolved: true},
	} {
		s, err := newSeeds(Config{Join: c.join, LookupHost: lookUp}, "0.0.0.0:7", "own:7")
		if err != nil {
			t.Fatal(err)
		}
		others, isSeed, err := s.resolve(t.Context())
		if !slices.Equal(others, c.others) || isSeed != c.isSeed || (err != nil) != c.unresolved {
			t.Errorf("%s gives %v, %v and %v", c.join, others, isSeed, err)
		}
	}
	for _, join := range []string{"all", "all:7,", ":7", "all:"} {
		if _, err := newSeeds(Config{Join: join}); err == nil {
			t.Errorf("%q is accepted", join)
		}
	}
}
