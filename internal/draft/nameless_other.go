//go:build !linux

package draft

import (
	"errors"
	"io/fs"
	"os"
)

func createNameless(string, fs.FileMode) (*os.File, func(string) error, error) {
	return nil, nil, errors.ErrUnsupported
}
