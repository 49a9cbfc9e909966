//go:build !amd64 || purego

package prefetch

import "unsafe"

// fetch does nothing, since Go has no way to ask for memory without waiting for it.
func fetch(unsafe.Pointer, int, []int32) {}
