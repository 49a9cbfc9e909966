//go:build !windows

package spill

import "os"

// CreateNameless returns a file that is gone once it is closed, or its process has died.
func CreateNameless(dir string) (*os.File, error) {
	if file, err := os.OpenFile(dir, os.O_RDWR|namelessFlag, 0o600); err == nil {
		return file, nil
	}
	// Where the system cannot make such a file, a crash between these two calls leaves an empty one.
	file, err := os.CreateTemp(dir, "spill-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name())
	return file, nil
}
