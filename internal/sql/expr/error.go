package expr

import (
	"errors"

	"github.com/reprise-flow/reprise/internal/vec"
)

// raise binds error(message). It is never folded, so even a constant message fails only for a row that reaches it.
//
// Its result counts as untyped text, which converts to whatever type stands beside it. The only value that such a
// conversion ever sees is the null of a null message.
func raise(args []*term) (*term, error) {
	message := args[0]
	return &term{
		typ: vec.Text, op: rowwise(func(r *row) error { return errors.New(string(r.text(0))) }), args: args,
		adapts: true, canFail: true, revisions: message.revisions, failure: message.failure,
	}, nil
}
