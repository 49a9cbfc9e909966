package ops

import (
	"context"
	"errors"

	pb "github.com/reprise-flow/reprise/proto"
)

// This file holds what a step declares so that its calls to users' code can be remembered, counted and limited.

// Calls describes a step that calls users' code for each row or batch.
type Calls struct {
	// Identity holds all that an outcome depends on, besides the values given and what the code is seen to read. If it is "",
	// the operator's settings do.
	Identity string
	// Given lists the input's columns that the code gets.
	Given []int
	// Shares says that rows with equal values there share one call. Otherwise each has its own.
	Shares bool
	// SetsAside says that a failure is a row's outcome too.
	SetsAside bool
	// Remember is the user's choice, or nil.
	Remember *bool
	// Concurrency is the most calls under way at once, and PerSecond their highest rate. Either is 0 if it is not set.
	Concurrency int
	PerSecond   float64
	// Salted says that the identity is complete only once the step runs. See pb.CallsRequest.Salt.
	Salted bool
}

// Desk passes a step's request to the one place in a run that knows all of its calls. Any goroutine may call it.
type Desk func(ctx context.Context, request *pb.CallsRequest) (*pb.CallsReply, error)

// Tally counts rows by what became of them.
type Tally struct{ Called, Remembered, SetAside int }

// ErrStartAgain marks the error of a step whose region will give the right rows if it starts again.
var ErrStartAgain = errors.New("it starts again")

// ErrNeedsAllRows is the error of a step whose calls cannot be made for some slices alone. The run then plans again.
var ErrNeedsAllRows = errors.New("its calls need all rows")
