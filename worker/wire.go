package worker

import (
	"math"
	"slices"
	"time"

	"github.com/reprise-flow/reprise/internal/exec/spill"
	"github.com/reprise-flow/reprise/internal/ops"
	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/plan"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/worker/outbox"
)

// wire makes the region's workers and the channels among them.
func (f *fragment) wire() *failed {
	byStep := map[int]*stage{}
	f.peersOfStep = map[int32]*ops.Peers{}
	f.channels = map[int32]channel{}
	f.slowdown = time.Duration(outbox.Slowdown(f.order))
	predicates := f.predicates()
	for _, task := range f.order.Steps {
		step, err := f.plan.StepIn(int(task.Step), f.order.Iteration)
		if err != nil {
			return &failed{&stage{step: f.plan.Steps[task.Step]}, err}
		}
		s := f.stepStage(step, task, predicates[int(task.Step)])
		byStep[int(task.Step)] = s
		for input, in := range task.Inputs {
			link := f.plan.Links[s.step.Links[input]]
			from, output := byStep[link.From], link.Output
			if in.Location != "" {
				from = &stage{step: s.step, reads: in.Location}
				output = 0
				if err := f.addReaders(from, s, input); err != nil {
					return &failed{from, warehouseError{"its stored input", err}}
				}
			}
			f.connect(from, output, s, input)
			s.upstream = append(s.upstream, from)
		}
		f.addSavers(s)
		if problem := f.addReplays(s); problem != nil {
			return problem
		}
	}
	for _, task := range f.order.Steps {
		f.pushRuntimeFilters(byStep[int(task.Step)])
	}
	for _, s := range byStep {
		s.startWith(f.starter(s, s.step))
	}
	return nil
}

// stepStage makes the stage of a step, with its workers and their inlets.
func (f *fragment) stepStage(step *plan.Step, task *pb.StepTask, predicates []vec.StatsPredicate) *stage {
	s := &stage{step: step, task: task}
	f.addWorkers(s, task.Places, len(task.Outputs))
	env := ops.Env{Context: f.context, Workers: len(s.local), Share: s.share, BatchRows: int(f.order.BatchRows), StatsPredicates: predicates, Space: s.space}
	if len(task.Slices) > 0 {
		env.Slices = task.Slices
	}
	env.Waived = task.Waived
	env.Peers = f.peersOf(s)
	f.peersOfStep[task.Step] = env.Peers
	env.Deferred = func(column int) bool { return step.Defers(0, column) }
	env.Log = func(lines ...string) { f.print(s, lines) }
	env.Untouched = func() { s.untouched.Store(true) }
	if s.step.Observed {
		s.recorder = f.newRecorder(step.Dir)
		env.Recorder = s.recorder
		env.Spares = f.Shelf.of(step.Dir, step.Operator)
	}
	for _, out := range task.Outputs {
		env.Wanted = append(env.Wanted, out.Columns)
	}
	s.tuning.Store(math.Float64bits(step.Tuning))
	env.Kept = new(any)
	env.StoredRows = make([]int64, len(task.Inputs))
	env.Tuning = func() float64 { return math.Float64frombits(s.tuning.Load()) }
	s.env = env
	for number, w := range s.workers {
		for i, in := range step.Inputs {
			w.inlets = append(w.inlets, &inlet{
				link: int32(step.Links[i]), first: in.First, counted: number == 0 || in.Need != ops.NeedAll || s.isShuffled(), marked: map[int32]bool{},
			})
			if env.Slices != nil && i < step.SlicedInputs() {
				first, _ := step.Sliced.InputSlices(i)
				w.inlets[i].firstSlice = int32(first)
			}
		}
	}
	return s
}

// addSavers gives each worker of a stage a saver for each stored port.
func (f *fragment) addSavers(s *stage) {
	for i, out := range s.task.Outputs {
		var budget *copyBudget
		if out.Price > 0 {
			budget = newCopyBudget(s, out)
			s.copyBudget = budget
		}
		store := f.Warehouse.RetryUntil(f.context)
		if out.Price == 0 { // nothing is evicted to make room for a copy that may be given up
			store = store.With(f.Relief(f.order.Ref.Run, !out.Optional || s.step.Observed))
		}
		node := ""
		if f.Exchange != nil && f.Warehouse.IsRemote() {
			node = f.Self.Name
		}
		columns := vec.Columns(out.Columns).Indexes()
		for number := 0; number < len(s.workers) && out.Location != ""; number++ {
			s.workers[number].outlets[i].saver = &saver{
				warehouse: store, task: out, index: number, workers: len(s.workers), columns: columns, schema: s.step.Outputs[i].Schema.Pick(columns),
				batchRows: s.env.BatchRows, budget: budget, node: node,
			}
			if out.Checkpoints {
				s.workers[number].outlets[i].checkpoints = newCheckpoints(s.workers[number], i)
			}
		}
	}
}

// addReaders puts a reader of a stored input beside each of a step's workers. They feed the step as the workers of a
// step in the region would, and between them read each batch once, or once on each node if all workers need it.
func (f *fragment) addReaders(readers, to *stage, input int) error {
	f.addWorkers(readers, to.task.Places, 1)
	if len(readers.local) == 0 {
		return nil
	}
	link, in := to.step.Links[input], to.task.Inputs[input]
	table, err := f.openStored(readers.reads, f.plan.Table(link).Schema, in)
	if err != nil {
		return err
	}
	to.env.StoredRows[input] = table.result.Rows
	if to.isShuffled() { // with a little to spare, since shares differ
		to.env.StoredRows[input] = table.result.Rows * int64(len(to.local)) / int64(len(to.workers)) * 33 / 32
	}
	if in.Partitioning == pb.Partitioning_PARTITIONING_BROADCAST {
		readers.share = ops.Share{}
	}
	var factory ops.Factory
	switch {
	case len(in.EarlierRounds) > 0:
		factory = f.readRounds(readers, in, f.plan.Table(link))
	case len(in.Slices) > 0:
		factory = f.readSlices(readers, table, f.plan.SlicesOf(link), in.Slices)
	default:
		factory = f.readStored(readers, table, f.plan.Table(link).Ordered, in.Faults)
	}
	readers.startWith(func() (ops.Factory, error) { return factory, nil })
	return nil
}

// addWorkers gives a stage a worker for each element of places, which are indexes into the order's members, and adds
// the stage to the fragment.
func (f *fragment) addWorkers(s *stage, places []int32, outputs int) {
	s.share.Of = len(places)
	for number, place := range places {
		w := &worker{fragment: f, stage: s, place: place, index: len(s.local), routeOf: map[int32]*route{}, inletOf: map[int32]*inlet{}}
		for range outputs {
			w.outlets = append(w.outlets, &outlet{})
		}
		s.workers = append(s.workers, w)
		if f.peers[place] == nil {
			s.local = append(s.local, w)
			s.share.Places = append(s.share.Places, number)
		}
	}
	s.space = spill.NewSpace(f.budget, f.Warehouse.TempDir(), len(s.local))
	s.space.Relief = f.Relief(f.order.Ref.Run, true)
	s.unfinished.Store(int32(len(s.local)))
	s.unreleased.Store(int32(len(s.local)))
	f.stages = append(f.stages, s)
}

// connect makes the routes and channels of one link, as far as they have an end on this node. A channel's id follows from the
// numbers of its link, sender and receiver, so it is the same on all nodes.
func (f *fragment) connect(from *stage, output int, to *stage, input int) {
	in := to.task.Inputs[input]
	all := to.workers
	if to.isShuffled() {
		all = to.shuffleReceivers(input)
	}
	var here []int // the numbers of this node's workers among those
	for i, w := range all {
		if f.peers[w.place] == nil {
			here = append(here, i)
		}
	}
	oneToOne := in.Partitioning == pb.Partitioning_PARTITIONING_ONE_TO_ONE
	// Every node has readers of its own, so what they read need not travel.
	stays := from.task == nil && !to.isShuffled() &&
		in.Partitioning != pb.Partitioning_PARTITIONING_HASH && in.Partitioning != pb.Partitioning_PARTITIONING_SPREAD
	link := int32(to.step.Links[input])
	for number, sender := range from.workers {
		first := f.ids
		if oneToOne {
			f.ids++
		} else {
			f.ids += int32(len(all))
		}
		var r *route
		switch local := f.peers[sender.place] == nil; {
		case local && oneToOne:
			r = f.newRoute(sender, all[number:number+1], first, to, input)
		case local && stays:
			r = f.newRoute(sender, to.local, first, to, input)
		case local:
			r = f.newRoute(sender, all, first, to, input)
		case oneToOne && f.peers[all[number].place] == nil:
			f.addChannel(channel{first, link, sender, all[number]}, input)
		case !oneToOne && !stays:
			for _, i := range here {
				f.addChannel(channel{first + int32(i), link, sender, all[i]}, input)
			}
		}
		if r != nil {
			r.makeLanes(number)
			sender.outlets[output].routes = append(sender.outlets[output].routes, r)
		}
	}
	from.links++
}

// newRoute makes the route of one of this node's workers, with channels whose ids begin at first.
func (f *fragment) newRoute(sender *worker, receivers []*worker, first int32, to *stage, input int) *route {
	in := to.task.Inputs[input]
	r := &route{
		fragment: f, link: int32(to.step.Links[input]), partitioning: in.Partitioning, columns: in.Columns, slices: in.Slices, keys: to.step.Inputs[input].Keys,
		credit: slices.Repeat([]int{max(routeCredit/len(receivers), min(leastCredit, mostCredit/len(receivers)))}, len(receivers)),
		enough: make([]bool, len(receivers)),
	}
	if to.step.Inputs[input].Pooled && !slices.ContainsFunc(receivers, func(w *worker) bool { return w.place != receivers[0].place }) {
		r.partitioning = pb.Partitioning_PARTITIONING_ROUND_ROBIN
	}
	if to.isShuffled() {
		r.shuffler = newShuffler(to, input)
	}
	for i, receiver := range receivers {
		ch := channel{first + int32(i), r.link, sender, receiver}
		r.channels = append(r.channels, ch)
		sender.routeOf[ch.id] = r
		f.addChannel(ch, input)
	}
	return r
}

// addChannel notes a channel, and joins it to its receiver if that is on this node.
func (f *fragment) addChannel(ch channel, input int) {
	f.channels[ch.id] = ch
	if f.peers[ch.receiver.place] != nil {
		return
	}
	inlet := ch.receiver.inlets[input]
	ch.receiver.inletOf[ch.id] = inlet
	inlet.channels = append(inlet.channels, ch)
	inlet.open++
}
