package worker

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/reprise-flow/reprise/internal/vec"
	"github.com/reprise-flow/reprise/operator"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/storage"
	"github.com/reprise-flow/reprise/workflow"
)

// stage is a step's workers, or the readers of one of its stored inputs.
type stage struct {
	step *workflow.Step
	// task is nil for readers, and reads is then the location that they read.
	task  *pb.StepTask
	reads string

	workers []*worker
	// start makes what the workers share. It is operator code, so the first worker to need it calls it.
	start   func() operator.Factory
	reading atomic.Int32
}

func (s *stage) verifySources(ctx context.Context) error {
	for _, f := range s.step.Sources {
		if err := f.Verify(ctx); err != nil {
			return err
		}
	}
	return nil
}

// wire makes the region's workers and the channels among them.
func (c *crew) wire() *failed {
	byStep := map[int]*stage{}
	for _, task := range c.order.Steps {
		s := c.stepStage(task)
		byStep[int(task.Step)] = s
		for input, in := range task.Inputs {
			link := c.plan.Links[s.step.Links[input]]
			from, output := byStep[link.From], link.Output
			if in.Location != "" {
				from, output = &stage{step: s.step, reads: in.Location}, 0
				if err := c.addReaders(from, s, input); err != nil {
					return &failed{from, err}
				}
			}
			c.connect(from, output, s, input)
		}
	}
	return nil
}

func (c *crew) stepStage(task *pb.StepTask) *stage {
	s := &stage{step: c.plan.Steps[task.Step], task: task}
	env := operator.Env{Workers: int(task.Workers), BatchRows: int(c.order.BatchRows), TempDir: c.warehouse.TempDir()}
	for _, out := range task.Outputs {
		env.Wanted = append(env.Wanted, out.Columns)
	}
	c.staff(s, env.Workers, len(task.Outputs), func() operator.Factory { return s.step.Start(env) })
	for _, w := range s.workers {
		for _, in := range s.step.Inputs {
			w.inlets = append(w.inlets, &inlet{first: in.First})
		}
		for i, out := range task.Outputs {
			if out.Location != "" {
				w.outlets[i].saver = &saver{
					warehouse: c.warehouse, task: out, index: w.index, schema: s.step.Outputs[i].Schema, batchRows: env.BatchRows,
				}
			}
		}
	}
	return s
}

// addReaders opens a stored input. Its readers then feed the step as the workers of a step in the region would.
func (c *crew) addReaders(readers, to *stage, input int) error {
	table := c.plan.Table(to.step.Links[input])
	result, err := c.warehouse.Open(readers.reads)
	if err != nil {
		return fmt.Errorf("its stored input: %w", err)
	}
	c.opened = append(c.opened, result)
	if !slices.Equal(result.Schema, table.Schema) {
		return fmt.Errorf("its stored input: %w: it has other columns than the plan", storage.ErrDamaged)
	}
	columns := vec.Columns(to.task.Inputs[input].Columns)
	count := max(1, min(len(to.workers), len(result.Batches)))
	c.staff(readers, count, 1, func() operator.Factory { return readStored(result, table.Ordered, columns) })
	return nil
}

func (c *crew) staff(s *stage, workers, outputs int, start func() operator.Factory) {
	s.start = sync.OnceValue(start)
	s.reading.Store(int32(workers))
	for index := range workers {
		w := &worker{crew: c, stage: s, index: index, routeOf: map[int32]*route{}, inletOf: map[int32]*inlet{}}
		for range outputs {
			w.outlets = append(w.outlets, &outlet{})
		}
		s.workers = append(s.workers, w)
	}
	c.stages = append(c.stages, s)
}

func (c *crew) connect(from *stage, output int, to *stage, input int) {
	in := to.task.Inputs[input]
	for _, sender := range from.workers {
		receivers := to.workers
		if in.Partitioning == pb.Partitioning_PARTITIONING_ONE_TO_ONE {
			receivers = receivers[sender.index : sender.index+1]
		}
		r := &route{
			system: c.system, partitioning: in.Partitioning, columns: in.Columns, keys: to.step.Inputs[input].Keys,
			receivers: receivers, firstChannel: c.channels, turn: sender.index,
			credit: slices.Repeat([]int{max(routeCredit/len(receivers), leastCredit)}, len(receivers)),
		}
		sender.outlets[output].routes = append(sender.outlets[output].routes, r)
		for _, receiver := range receivers {
			inlet := receiver.inlets[input]
			sender.routeOf[c.channels], receiver.inletOf[c.channels] = r, inlet
			inlet.channels, inlet.open = append(inlet.channels, channel{c.channels, sender}), inlet.open+1
			c.channels++
		}
	}
}
