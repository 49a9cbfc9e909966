package calldesk

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/reprise-flow/reprise/internal/exec/calls"
	"github.com/reprise-flow/reprise/internal/exec/spill"
	pb "github.com/reprise-flow/reprise/proto"
)

// mostAnswered is the size from which an answer leaves further outcomes to be asked for again.
const mostAnswered = 8 << 20

var errOver = errors.New("the step has started again")

// claims tells one attempt's workers, row by row, whether there is an outcome or they are to call.
type claims struct {
	// shares says that equal rows share one call.
	shares bool
	space  *spill.Space

	mutex sync.Mutex
	// table is nil once the attempt is over.
	table *table
	// repeats counts the rows that have had each key again.
	repeats map[calls.Key]int
	// claimed counts the rows that workers are to call for, and found says that some other row has had an outcome.
	claimed int64
	found   bool
	// changed is closed, and replaced, when a call that others may wait for has ended.
	changed chan struct{}
}

func newClaims(shares bool, space *spill.Space) *claims {
	return &claims{shares: shares, space: space, table: newTable(space), repeats: map[calls.Key]int{}, changed: make(chan struct{})}
}

// claim answers each key with a record. When asked again, it waits until at least one is no longer pending.
func (c *claims) claim(ctx context.Context, request *pb.CallsClaim) ([]byte, error) {
	for {
		c.mutex.Lock()
		records, settled, err := c.answer(request)
		changed := c.changed
		c.mutex.Unlock()
		if err != nil || settled || !request.Again {
			return records, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *claims) answer(request *pb.CallsClaim) (records []byte, settled bool, err error) {
	if c.table == nil {
		return nil, false, errOver
	}
	records = make([]byte, 0, 2*len(request.Keys))
	for text := range slices.Chunk(request.Keys, calls.KeySize) {
		key := calls.Key(text)
		place := c.table.places[half(key)]
		if place&taken != 0 && !c.shares && !request.Again {
			c.repeats[key]++
			key = key.After(c.repeats[key])
			place = c.table.places[half(key)]
		}
		c.table.places[half(key)] = place | taken
		outcome := []byte{byte(calls.Pending)}
		if underWay := place == taken && c.shares; !underWay && (place&^taken == 0 || len(records) < mostAnswered) {
			if outcome, err = c.table.outcome(key, place); err != nil {
				return nil, false, err
			} else if outcome == nil {
				outcome = []byte{byte(calls.Unknown)}
				c.claimed++
			} else {
				c.found = true
			}
			settled = true
		}
		records = calls.Append(records, key, outcome)
	}
	return records, settled, nil
}

// share takes the outcomes that equal rows wait for, and the keys for which their claimant will not call after all.
func (c *claims) share(request *pb.CallsShare) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.table == nil {
		return errOver
	}
	for text := range slices.Chunk(request.Released, calls.KeySize) {
		if at := half(calls.Key(text)); c.table.places[at] == taken {
			delete(c.table.places, at)
		}
	}
	close(c.changed)
	c.changed = make(chan struct{})
	offset, err := c.table.store(request.Outcomes)
	if err != nil || len(request.Outcomes) == 0 {
		return err
	}
	return c.table.index(offset, len(request.Outcomes), true)
}

// close frees the table.
func (c *claims) close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.table != nil {
		c.table = nil
		c.repeats = nil
		c.space.Close()
		close(c.changed)
	}
}
