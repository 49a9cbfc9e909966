//go:build !purego

package csv

import "golang.org/x/sys/cpu"

var hasVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPCLMULQDQ && cpu.X86.HasPOPCNT

// scan is scanWords, with vector instructions if there are any.
func (x *index) scan(text []byte, base int, spans []span) {
	if !hasVectors {
		x.scanWords(text, base, spans)
		return
	}
	scanVectors(x, text, base, &spans[:len(text)+blockSize][0])
}

//go:noescape
func scanVectors(x *index, text []byte, base int, spans *span)
