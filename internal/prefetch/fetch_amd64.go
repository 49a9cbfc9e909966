//go:build !purego

package prefetch

import "unsafe"

// fetch asks for the memory of some elements of a table. That is only a hint, so no address can fault.
//
//go:noescape
func fetch(table unsafe.Pointer, size int, ids []int32)
