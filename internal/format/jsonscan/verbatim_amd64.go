//go:build !purego

package jsonscan

// Verbatim returns the end of what stands for itself in a string: the first offset from at on of a quote, a backslash or
// a control character, or else the length.
//
//go:noescape
func Verbatim(text []byte, at int) int
