//go:build unix && !linux

package source

// isLocal reports that another machine may change a path.
func isLocal(string) bool { return false }
