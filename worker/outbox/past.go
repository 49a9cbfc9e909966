package outbox

import "time"

// pastTime is far longer than a connection holds a message back before it is given up.
const pastTime = time.Hour

// Past remembers the fragments that a host has forgotten all else about. A copy of the order that comes later than that must
// start nothing, since its workers would write over the files of a finished result. The zero value is ready for use.
type Past[ID comparable] struct {
	has map[ID]bool
	// queue has the oldest first.
	queue []forgotten[ID]
}

type forgotten[ID any] struct {
	id ID
	at time.Time
}

// Add notes a fragment, and drops those of which no order can come any more.
func (p *Past[ID]) Add(id ID, now time.Time) {
	for len(p.queue) > 0 && now.Sub(p.queue[0].at) > pastTime {
		delete(p.has, p.queue[0].id)
		p.queue = p.queue[1:]
	}
	if p.has == nil {
		p.has = map[ID]bool{}
	}
	if !p.has[id] {
		p.has[id] = true
		p.queue = append(p.queue, forgotten[ID]{id, now})
	}
}

// Has reports whether a fragment has been here before.
func (p *Past[ID]) Has(id ID) bool { return p.has[id] }
