package client

import (
	"errors"

	pb "github.com/reprise-flow/reprise/proto"
)

// ErrCancelled is the error of a run that was cancelled.
var ErrCancelled = errors.New("the run was cancelled")

// ErrorKind says what sort of thing went wrong.
type ErrorKind string

// The kinds.
const (
	// Invalid means that the workflow or the request is wrong, and nothing ran.
	Invalid ErrorKind = "invalid"
	// RunFailed means that a run could not go on.
	RunFailed ErrorKind = "failed"
	// NotStored means that a run did not store the port that was asked for.
	NotStored ErrorKind = "not_stored"
	// Unavailable means that a node cannot be reached, has another secret, or has no room in its queue.
	Unavailable ErrorKind = "unavailable"
)

// Error is a failure that a node reported.
type Error struct {
	Kind    ErrorKind `json:"kind"`
	Message string    `json:"message"`
	// Step is the step that failed or the operator that was not stored, if there is one.
	Step string `json:"step,omitempty"`
	// Problems holds all that is wrong with an invalid workflow.
	Problems []Problem `json:"problems,omitempty"`
}

// Problem is one mistake in a workflow. A workflow built in Go has no file and no lines.
type Problem struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Column is set for a problem in SQL.
	Column   int    `json:"column,omitempty"`
	Operator string `json:"operator"`
	Message  string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// AsError returns err as an *Error, or nil if it is not one. It also converts the errors of package workflow.
func AsError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	f, ok := errors.AsType[*pb.Failure](err)
	if !ok || f == nil {
		return nil
	}
	e := &Error{Kind: RunFailed, Message: f.Message, Step: f.Step}
	switch f.Kind {
	case pb.FailureKind_FAILURE_KIND_INVALID:
		e.Kind = Invalid
	case pb.FailureKind_FAILURE_KIND_NOT_STORED:
		e.Kind = NotStored
	case pb.FailureKind_FAILURE_KIND_UNAVAILABLE:
		e.Kind = Unavailable
	}
	for _, p := range f.Problems {
		e.Problems = append(e.Problems, Problem{File: p.File, Line: int(p.Line), Column: int(p.Column), Operator: p.Operator, Message: p.Message})
	}
	return e
}

func convert(err error) error {
	if e := AsError(err); e != nil {
		return e
	}
	return err
}
