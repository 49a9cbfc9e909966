package operator

import "sync"

// Barrier lets the workers of a step on one node wait for each other between two stages of shared work. The zero value is ready.
type Barrier struct {
	mutex   sync.Mutex
	arrived map[int]Host
	open    bool
}

// Pass reports whether all of the step's workers have arrived. If not, the caller returns Waiting and asks again when
// it is resumed. The last to arrive calls between, if that is not nil, before any passes.
func (b *Barrier) Pass(host Host, workers int, between func()) bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.open {
		return true
	}
	if b.arrived == nil {
		b.arrived = map[int]Host{}
	}
	if b.arrived[host.Index()] = host; len(b.arrived) < workers {
		return false
	}
	if between != nil {
		between()
	}
	b.open = true
	for _, waiting := range b.arrived {
		waiting.Wake()
	}
	return true
}
