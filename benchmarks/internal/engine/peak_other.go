//go:build !unix

package engine

import "os"

func peakBytes(*os.ProcessState) int64 { return 0 }
