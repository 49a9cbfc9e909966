//go:build !linux

package source

// volumeOf reports that nothing tells here whether another process sees the same file system.
func volumeOf(string, uint64) string { return "" }
