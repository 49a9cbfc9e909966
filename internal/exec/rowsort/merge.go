package rowsort

import (
	"bytes"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/vec"
)

// merger merges several sorted runs, with a tree of losers over their next rows.
type merger struct {
	// Stack holds the blocks from which the next batch will be gathered.
	vec.Stack
	// live counts the cursors that have not ended.
	cursors []cursor
	live    int
	// players is the tree. players[0] is the overall winner, and any other players[i] is the loser of the match between
	// the winners at 2i and 2i+1. The leaves are not stored: index len(cursors)+c stands for cursor c.
	players []player
	// from and to bound the keys, [from, to). Nil is no bound.
	from, to []byte
	refs     []vec.Ref
}

type player struct {
	prefix
	cursor uint64
}

type cursor struct {
	vec.Ref
	// prefixes holds the key prefixes of the current block's rows, up to the row at which to stop. They are extracted
	// as soon as the block is read, because hundreds of blocks would not stay in the processor's cache.
	prefixes []prefix
	// rest holds the blocks after the current one, and weight is the average size of the current block's rows.
	rest   spill.Run
	weight int
}

func (c *cursor) ended() bool { return int(c.Row) >= len(c.prefixes) }

// merge returns the rows of some runs whose keys lie in [from, to), in batches.
func merge(runs []run, from, to []byte, most bound) Stream {
	m := &merger{from: from, to: to}
	return func() (*vec.Batch, error) {
		if len(runs) == 0 {
			return nil, nil
		}
		if m.players == nil {
			if err := m.start(runs); err != nil {
				return nil, err
			}
		}
		return m.next(most)
	}
}

func (m *merger) start(runs []run) error {
	m.cursors = make([]cursor, len(runs))
	m.players = make([]player, len(runs))
	m.live = len(runs)
	for i, r := range runs {
		after, _ := slices.BinarySearchFunc(r.fences, m.from, bytes.Compare)
		m.cursors[i].rest = r.blocks[max(after-1, 0):]
		if err := m.load(&m.cursors[i]); err != nil {
			return err
		}
	}
	m.players[0] = m.winnerAt(1)
	return nil
}

// winnerAt builds the subtree at an index, and returns its winner.
func (m *merger) winnerAt(at int) player {
	if at >= len(m.cursors) {
		return m.player(uint64(at - len(m.cursors)))
	}
	winner, loser := m.winnerAt(2*at), m.winnerAt(2*at+1)
	if m.beats(loser, winner) {
		winner, loser = loser, winner
	}
	m.players[at] = loser
	return winner
}

func (m *merger) player(cursor uint64) player {
	if c := &m.cursors[cursor]; !c.ended() {
		return player{c.prefixes[c.Row], cursor}
	}
	return player{prefix{math.MaxUint64, math.MaxUint64}, cursor}
}

func (m *merger) beats(a, b player) bool {
	x, y := &m.cursors[a.cursor], &m.cursors[b.cursor]
	if x.ended() || y.ended() {
		return !x.ended()
	}
	if a.prefix != b.prefix {
		return a.compare(b.prefix) < 0
	}
	return compareEncoded(m.Parts[x.Part], int(x.Row), m.Parts[y.Part], int(y.Row)) < 0
}

// compareEncoded orders two rows of runs.
func compareEncoded(x *vec.Batch, i int, y *vec.Batch, j int) int {
	if c := bytes.Compare(keysOf(x).At(i), keysOf(y).At(j)); c != 0 {
		return c
	}
	// A key ends with the row's position, so only unordered rows can have equal keys. Their values decide.
	for col, values := range x.Cols[:len(x.Cols)-1] {
		if values == nil {
			continue
		}
		if c := vec.Compare(values, i, y.Cols[col], j); c != 0 {
			return c
		}
	}
	return 0
}

// replay finds the new winner after the last one's cursor has advanced. The processor cannot predict who wins a match,
// so players are swapped by masks instead of branches.
func (m *merger) replay(cursor uint64) {
	players := m.players
	p := m.player(cursor)
	for at := (len(players) + int(cursor)) / 2; at > 0; at /= 2 {
		other := players[at]
		_, borrow := bits.Sub64(other.low, p.low, 0)
		_, wins := bits.Sub64(other.high, p.high, borrow)
		high, low := other.high^p.high, other.low^p.low
		if high|low == 0 {
			wins = uint64(vec.Bit(m.beats(other, p)))
		}
		high = high & -wins
		low = low & -wins
		cursor := (other.cursor ^ p.cursor) & -wins
		players[at] = player{prefix{other.high ^ high, other.low ^ low}, other.cursor ^ cursor}
		p = player{prefix{p.high ^ high, p.low ^ low}, p.cursor ^ cursor}
	}
	players[0] = p
}

// load moves a cursor to its next block that has a row within the bounds, or ends it.
func (m *merger) load(c *cursor) error {
	c.prefixes = c.prefixes[:0]
	for len(c.rest) > 0 {
		b, err := c.rest[0].Read()
		if err != nil {
			return err
		}
		keys := keysOf(b)
		search := func(bound []byte) int {
			return sort.Search(b.Rows, func(i int) bool { return bytes.Compare(keys.At(i), bound) >= 0 })
		}
		start := search(m.from)
		end := b.Rows
		c.rest = c.rest[1:]
		if m.to != nil {
			end = search(m.to)
			if end < b.Rows {
				c.rest = nil
			}
		}
		if start < end {
			c.Ref = vec.Ref{Part: m.Add(b), Row: int32(start)}
			c.weight = b.Size() / b.Rows
			c.prefixes = vec.Resize(c.prefixes, end)
			for row := start; row < end; row++ {
				c.prefixes[row] = prefixOf(keys.At(row))
			}
			return nil
		}
	}
	m.live--
	return nil
}

func (m *merger) next(most bound) (*vec.Batch, error) {
	m.refs = m.refs[:0]
	for size := 0; most.allows(len(m.refs), size); m.replay(m.players[0].cursor) {
		c := &m.cursors[m.players[0].cursor]
		if c.ended() {
			break
		}
		m.refs = append(m.refs, c.Ref)
		size = size + c.weight
		c.Row++
		if c.ended() {
			if err := m.load(c); err != nil {
				return nil, err
			}
		}
	}
	if len(m.refs) == 0 {
		return nil, nil
	}
	b := m.Gather(m.refs)
	if len(m.Parts) > m.live+m.live/4 {
		m.dropSpent()
	}
	return b, nil
}

// dropSpent frees the blocks that no cursor is in.
func (m *merger) dropSpent() {
	var kept vec.Stack
	for i := range m.cursors {
		if c := &m.cursors[i]; !c.ended() {
			c.Part = kept.Add(m.Parts[c.Part])
		}
	}
	m.Stack = kept
}
