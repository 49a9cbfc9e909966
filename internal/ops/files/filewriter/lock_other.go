//go:build !unix

package filewriter

import "os"

// isLockedElsewhere cannot tell, since folders have no locks here.
func isLockedElsewhere(*os.File) bool { return false }
