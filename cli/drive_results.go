package cli

import (
	"context"
	"errors"
	"math"
	"os"
	"strings"

	"github.com/reprise-flow/reprise/client"
	"github.com/reprise-flow/reprise/internal/format/arrow"
	"github.com/reprise-flow/reprise/internal/ui/display"
)

// resultFiles tells another program where to read a port's rows.
type resultFiles struct {
	Name string `json:"name"`
	// Head is the first rows, as `run` prints them.
	Head string `json:"head"`
	client.Files
}

// heldResults keeps the files of a run's results in place until it is released.
type heldResults struct {
	client *client.Client
	report *client.Report
	open   []*client.Result
	copies []string
}

// add gives the warehouse's own files of a port if they are on this machine, and else a copy.
func (h *heldResults) add(ctx context.Context, port string) (described resultFiles, err error) {
	result, err := h.client.Head(ctx, h.report, port, 0)
	if err != nil {
		return described, err
	}
	h.open = append(h.open, result)
	if described.Files, err = result.Files(); err == nil && described.Paths == nil {
		described.Files, err = h.copy(result)
	}
	if err != nil {
		return described, err
	}
	described.Head, err = h.head(ctx, port)
	return described, err
}

// copy writes a result to one temporary file.
func (h *heldResults) copy(result *client.Result) (client.Files, error) {
	file, err := os.CreateTemp("", "reprise-*.arrow")
	if err != nil {
		return client.Files{}, err
	}
	h.copies = append(h.copies, file.Name())
	err = display.Format(arrow.NewWriter).Write(file, result, math.MaxInt64)
	return client.Files{Paths: []string{file.Name()}}, errors.Join(err, file.Close())
}

func (h *heldResults) head(ctx context.Context, port string) (string, error) {
	result, err := h.client.Head(ctx, h.report, port, headRows)
	if err != nil {
		return "", err
	}
	defer result.Release()
	var text strings.Builder
	text.WriteString(display.Safe(strings.TrimSuffix(port, ".out")) + ": " + count(result.Rows, "row") + "\n")
	err = display.Table.Write(&text, result, headRows)
	return text.String(), err
}

func (h *heldResults) release() {
	for _, result := range h.open {
		result.Release()
	}
	for _, path := range h.copies {
		_ = os.Remove(path) // it is in the folder for temporary files
	}
}
