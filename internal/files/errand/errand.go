package errand

import (
	"bytes"
	"context"
	"encoding/gob"
)

// Node has another node run an errand of some kind, and returns its result.
type Node func(ctx context.Context, kind string, task []byte) (result []byte, err error)

// Kind is one sort of errand. Tasks and results travel as gob, so only their exported fields count.
type Kind[Task, Result any] struct {
	// Name is the same on all nodes, and no other Kind has it.
	Name string
	// Run is called on whichever node takes the task.
	Run func(context.Context, Task) (Result, error)
}

// Server is a Kind as the node that is asked sees it.
type Server interface {
	// Serve runs an encoded task. It is not ok if the task is of another kind.
	Serve(ctx context.Context, kind string, task []byte) (result []byte, ok bool, err error)
}

// Serve implements Server.
func (k Kind[Task, Result]) Serve(ctx context.Context, kind string, encoded []byte) (_ []byte, ok bool, err error) {
	if kind != k.Name {
		return nil, false, nil
	}
	task, err := decode[Task](encoded)
	if err != nil {
		return nil, true, err
	}
	result, err := k.Run(ctx, task)
	if err != nil {
		return nil, true, err
	}
	encoded, err = encode(result)
	return encoded, true, err
}

func (k Kind[Task, Result]) ask(ctx context.Context, node Node, task Task) (none Result, _ error) {
	encoded, err := encode(task)
	if err != nil {
		return none, err
	}
	if encoded, err = node(ctx, k.Name, encoded); err != nil {
		return none, err
	}
	return decode[Result](encoded)
}

func encode(value any) ([]byte, error) {
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(value)
	return encoded.Bytes(), err
}

func decode[T any](encoded []byte) (value T, err error) {
	err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&value)
	return value, err
}
