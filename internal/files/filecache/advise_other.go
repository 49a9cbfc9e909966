//go:build !linux

package filecache

import "os"

// ReadFarAhead does nothing.
func ReadFarAhead(*os.File) {}

// Fetch does nothing.
func Fetch(*os.File, int64, int64) {}

// Drop does nothing.
func Drop(*os.File, int64, int64) {}

func startWriting(*os.File, int64, int64) {}
