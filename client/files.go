package client

import (
	"context"
	"fmt"
)

// Files is where a result lies on this machine, for a reader that maps it into memory instead of copying it.
type Files struct {
	// Paths names Arrow IPC files.
	Paths []string `json:"files"`
	// Order lists the record batches in the port's order, each as an index into Paths and its number in that file.
	Order [][2]int `json:"order,omitempty"`
}

// inPlace is implemented by the Records of a node in this process.
type inPlace interface {
	Files(context.Context) (Files, error)
}

// Files checks every byte of the whole result, and returns the warehouse's own files. They stay until the result is
// released, and must not be changed. It returns no paths if the result has no rows, is on S3 or comes over the network.
func (r *Result) Files() (Files, error) {
	records, ok := r.records.(inPlace)
	if !ok {
		return Files{}, nil
	}
	files, err := records.Files(r.context)
	if err != nil {
		return Files{}, fmt.Errorf("the result of %s: %w", r.Port, err)
	}
	return files, nil
}
