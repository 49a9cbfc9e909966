//go:build !purego

#include "textflag.h"

#define REPEATED(name, word) \
	DATA name+0(SB)/8, $word \
	DATA name+8(SB)/8, $word \
	GLOBL name(SB), RODATA|NOPTR, $16

REPEATED(quotes<>, 0x2222222222222222)
REPEATED(backslashes<>, 0x5c5c5c5c5c5c5c5c)
REPEATED(controls<>, 0x1f1f1f1f1f1f1f1f)

// func Verbatim(text []byte, at int) int
//
// It looks at 16 bytes at a time, with instructions that every amd64 has, and leaves the last few to verbatimWords.
TEXT ·Verbatim(SB), NOSPLIT, $0-40
	MOVQ text_base+0(FP), SI
	MOVQ text_len+8(FP), DX
	MOVQ at+24(FP), AX
	SUBQ $16, DX

block:
	CMPQ     AX, DX
	JG       rest
	MOVOU    (SI)(AX*1), X0
	MOVOU    quotes<>(SB), X1
	MOVOU    backslashes<>(SB), X2
	MOVOU    controls<>(SB), X3
	PCMPEQB  X0, X1
	PCMPEQB  X0, X2
	PMINUB   X0, X3
	PCMPEQB  X0, X3
	POR      X2, X1
	POR      X3, X1
	PMOVMSKB X1, BX
	ADDQ     $16, AX
	BSFL     BX, BX
	JZ       block
	LEAQ     -16(AX)(BX*1), AX
	MOVQ     AX, ret+32(FP)
	RET

rest:
	MOVQ AX, at+24(FP)
	JMP  ·verbatimWords(SB)
