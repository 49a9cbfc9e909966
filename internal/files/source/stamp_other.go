//go:build !unix

package source

import "os"

// devices is not needed here.
type devices struct{}

// stampOf returns a stamp without a change time, which this system lacks. So a stamp never stands for the content, and
// the file is hashed on every run.
func (*devices) stampOf(path string) (stamp, error) {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}, err
	}
	return stamp{size: info.Size(), modified: info.ModTime().UnixNano()}, nil
}

// flush reports that a later write need not change the file's stamp.
func flush(*os.File) bool { return false }

func openFile(path string) (*os.File, error) { return os.Open(path) }
