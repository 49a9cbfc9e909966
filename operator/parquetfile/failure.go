package parquetfile

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise-flow/reprise/internal/source"
)

// blame names the file in an error. A file that was changed under the reader looks damaged, so that cause comes first.
func blame(ctx context.Context, f source.File, err error) error {
	if changed := f.Verify(ctx); errors.Is(changed, source.ErrChanged) {
		return changed
	}
	return fmt.Errorf("cannot read %s: %w", f.Name, err)
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("the file is damaged: "+format, args...)
}

// catch is deferred around calls into parquet-go, which panics on some damaged files.
func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged("%v", cause)
	}
}
