//go:build !amd64 || purego

package snappy

func decodeElements(_, _ []byte) bool { return false }
