package source

import (
	"context"
	"errors"
	"fmt"
)

// Wording is how a reader's errors name their file.
type Wording int

const (
	// CannotRead gives "cannot read a.parquet: the file is damaged".
	CannotRead Wording = iota
	// AtLine gives "a.csv, line 3: a quote is never closed". It blames a file's content only once the file has been
	// verified, and else reports why that failed.
	AtLine
)

// Blame returns the true cause of a failure to read the file. A file that was changed under its reader looks damaged, so
// the change is reported in that case. Otherwise err is, with the file's name.
func (f File) Blame(ctx context.Context, wording Wording, err error) error {
	unverified := f.Verify(ctx)
	switch {
	case errors.Is(unverified, ErrChanged):
		return unverified
	case wording == CannotRead:
		return fmt.Errorf("cannot read %s: %w", f.Name, err)
	case unverified != nil:
		return unverified
	}
	return fmt.Errorf("%s, %w", f.Name, err)
}

// Inspect opens a file and has find work out a fact about its content. It returns the fact only if the file is still the
// one that was fingerprinted, so the fact may be remembered under the file's Hash. Failures go through Blame.
func Inspect[T any](ctx context.Context, f File, wording Wording, find func(Handle) (T, error)) (T, error) {
	var none T
	handle, err := f.Open(ctx)
	if err != nil {
		return none, f.Blame(ctx, wording, err)
	}
	defer handle.Close()
	fact, err := find(handle)
	if err != nil {
		return none, f.Blame(ctx, wording, err)
	}
	if err := f.VerifyRead(ctx); err != nil {
		return none, err
	}
	return fact, nil
}
