package simtest

import (
	"container/heap"
	"fmt"
	"hash"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"time"

	pb "github.com/reprise-flow/reprise/proto"
)

// timeLimit is the virtual time after which a run counts as hanging. All faults are over within the first few minutes.
const timeLimit = 20 * time.Minute

// world is one simulated cluster with one run.
type world struct {
	scenario
	random *rand.Rand
	now    time.Duration
	timers timers
	// scheduled counts timers, which fire in that order if they are due at once.
	scheduled int

	// nodes has the controller's own first.
	nodes      []*node
	byID       map[string]*node
	controller *controller
	starts     map[int32]*regionStart
	check      *checker

	// fatal says that something has happened which a run need not survive.
	fatal bool
	// met counts the faults by kind, and traffic the messages between nodes by type.
	met     map[string]int
	traffic map[string]traffic
	// digest is a hash of the history, which history also writes to.
	digest  hash.Hash64
	history io.Writer
}

// simulate plays a scenario until nothing is left to happen. It writes the history to log.
func simulate(s scenario, log io.Writer) *world {
	w := &world{
		scenario: s, random: rand.New(rand.NewPCG(s.seed, 1)), byID: map[string]*node{}, starts: map[int32]*regionStart{},
		met: map[string]int{}, traffic: map[string]traffic{}, digest: fnv.New64a(), check: newChecker(),
	}
	w.history = io.MultiWriter(w.digest, log)
	w.controller = &controller{world: w}
	for range s.size {
		w.addNode()
	}
	w.controller.start()
	for _, f := range s.faults {
		w.after(f.at, func() { w.inject(f.kind) })
	}
	for len(w.timers) > 0 && w.now < timeLimit {
		t := heap.Pop(&w.timers).(timer)
		w.now = t.due
		t.fire()
	}
	w.check.end(w.controller.last, w.fatal, len(w.timers) == 0)
	return w
}

func (w *world) note(format string, args ...any) {
	fmt.Fprintf(w.history, "%12v %s\n", w.now, fmt.Sprintf(format, args...))
}

// meet notes a fault.
func (w *world) meet(kind string, where *pb.Member) {
	w.met[kind]++
	w.note("%s at %s", kind, where.Name)
}

func (w *world) clock() time.Time { return time.Unix(0, int64(w.now)) }

func (w *world) chance(p float64) bool { return w.random.Float64() < p }

func (w *world) upTo(most time.Duration) time.Duration {
	return time.Duration(w.random.Int64N(int64(most) + 1))
}

func (w *world) after(wait time.Duration, fire func()) {
	w.scheduled++
	heap.Push(&w.timers, timer{w.now + wait, w.scheduled, fire})
}

type timer struct {
	due    time.Duration
	number int
	fire   func()
}

// timers is a heap with the next one first.
type timers []timer

func (t timers) Len() int      { return len(t) }
func (t timers) Swap(i, j int) { t[i], t[j] = t[j], t[i] }
func (t *timers) Push(x any)   { *t = append(*t, x.(timer)) }

func (t timers) Less(i, j int) bool {
	return t[i].due < t[j].due || t[i].due == t[j].due && t[i].number < t[j].number
}

func (t *timers) Pop() any {
	last := (*t)[len(*t)-1]
	*t = (*t)[:len(*t)-1]
	return last
}
