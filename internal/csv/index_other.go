//go:build !amd64 || purego

package csv

func (x *index) scan(text []byte, base int, spans []span) { x.scanWords(text, base, spans) }
