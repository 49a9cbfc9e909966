package machine

import (
	"cmp"
	"math"
	"slices"

	"github.com/reprise-flow/reprise/internal/exec/hashtable"
	"github.com/reprise-flow/reprise/internal/vec"
	pb "github.com/reprise-flow/reprise/proto"
	"github.com/reprise-flow/reprise/region"
)

// This file holds the choice between giving each node a join's whole table and dividing the rows of both sides among the nodes.
// It is made when a region starts, so the table's size is known.

const (
	// leastShuffled is the rows of a table below which a copy on each node costs next to nothing.
	leastShuffled = 50_000
	// sendingCost is the time to send a row to another node, over the time to put one in a table.
	sendingCost = 3
	// Text is taken to have textBytes where nothing tells.
	textBytes = 32
	// tableShare is the part of a node's memory up to which one table is given to it whole. Other steps need room too.
	tableShare = 4
)

// shuffles reports whether a step is to run by its Shuffle, given its workers and the columns that it uses of each input.
func (a *attempt) shuffles(index, workers int, used []vec.Columns, p *placer, config Config) bool {
	step := a.Plan.Steps[index]
	nodes := p.nodesFor(workers)
	switch {
	case step.Shuffle == nil || len(nodes) == 1 || config.Joins == pb.Joins_JOINS_BROADCAST:
		return false
	case config.Joins == pb.Joins_JOINS_SHUFFLE:
		return true
	case step.Together: // all rows would go to one node
		return true
	}
	const streamed, table = 0, 1
	rows := a.rowsOn(step.Links[table])
	memory := slices.MinFunc(nodes, func(x, y *pb.Member) int { return cmp.Compare(x.Memory, y.Memory) }).Memory
	if config.Memory > 0 {
		memory = min(memory, config.Memory)
	}
	// A table takes twice its rows' bytes, and an index.
	if rows*(2*a.rowBytes(step.Links[table], used[table])+hashtable.IndexRowBytes) > float64(memory/tableShare) && memory > 0 {
		return true
	}
	// A comparison with NaN is false, so rows of unknown number are not sent.
	return rows >= leastShuffled && float64(len(nodes)-1)*rows > sendingCost*(rows+a.rowsOn(step.Links[streamed]))
}

// rowsOn returns how many rows a link has: exactly if they are stored, and else by an estimate, which may be NaN.
func (a *attempt) rowsOn(link int) float64 {
	from := a.Schedule.Plan.Links[link].From
	if saved, ok := a.Schedule.Usable[from]; ok && a.Schedule.Status[link] == region.CacheRead {
		return float64(saved.Rows)
	} else if p := a.port(from); p.location != "" {
		return float64(p.stored)
	}
	return a.estimated(from.Step)
}

// estimated returns the estimate of the rows of a step's operator.
func (a *attempt) estimated(step int) float64 {
	if a.estimates == nil {
		a.estimates = a.Plan.Logical.Estimate()
	}
	return a.estimates.Rows[a.Plan.Steps[step].Node]
}

// rowBytes returns about how many bytes some columns of a stored link's row have.
func (a *attempt) rowBytes(link int, used vec.Columns) float64 {
	from, schema := a.Schedule.Plan.Links[link].From, a.Plan.Table(link).Schema
	var usedVarying, usedFixed float64
	for c, f := range schema {
		usedVarying += float64(vec.Bit(used[c] && f.Type.Varies()))
		usedFixed += float64(vec.Bit(used[c] && !f.Type.Varies()))
	}
	// What a port is measured to have beyond 8 bytes a value lies in those of its columns whose sizes vary.
	bytes := float64(max(a.port(from).bytes, a.Schedule.Plan.Steps[from.Step].Outputs[from.Output].Bytes))
	extra := textBytes * usedVarying
	if rows := a.rowsOn(link); bytes > 0 && rows > 0 && usedVarying > 0 {
		extra = math.Max(bytes/rows-8*float64(len(schema)), 0)
	}
	return 8*(usedFixed+usedVarying) + extra
}
