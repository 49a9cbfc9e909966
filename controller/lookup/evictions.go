package lookup

import (
	"context"
	"fmt"

	"github.com/reprise-flow/reprise/region"
	"github.com/reprise-flow/reprise/storage/catalog"
)

// This file holds how users learn why a result of their code, whose calls may have been paid for, has gone.

// WhyEvicted returns the words that complete "was evicted".
func WhyEvicted(cause catalog.Cause) string { return causes[cause] }

var causes = map[catalog.Cause]string{
	catalog.OverLimit: "to keep the warehouse within its size limit (see `reprise cache gc --max-size`)",
	catalog.DiskFull:  "because the disk was full",
	catalog.Forced:    "because --force replaced what it was made from",
	catalog.Requested: "by `reprise cache evict`",
}

// CodeKeys returns the keys of the ports of users' code, and those of the results that they have matched.
func (p *Planner) CodeKeys() (keys []string) {
	for i, step := range p.plan.Steps {
		if !step.Observed {
			continue
		}
		for output, port := range step.Ports {
			keys = append(keys, port.SavedKey())
			if matched := p.matchedKeys[region.Port{Step: i, Output: output}]; matched != "" {
				keys = append(keys, matched)
			}
		}
	}
	return keys
}

// recallEvictions notes why the plan's results of users' code have gone, as the reason for running it again.
func (p *Planner) recallEvictions(ctx context.Context) error {
	keys := p.CodeKeys()
	if keys == nil {
		return nil
	}
	evictions, err := p.ledger.Evictions(ctx, keys)
	for _, e := range evictions {
		p.evidence.unmatched[e.Key] = fmt.Sprintf("its saved result was evicted on %s %s", e.At.Format("2006-01-02"), causes[e.Cause])
	}
	return err
}
