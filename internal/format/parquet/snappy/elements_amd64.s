//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// WINDOW is how many bytes of src are looked over at a time. It is the size of the frame.
#define WINDOW 1024

// MOVE32 copies 32 bytes at a distance from BX to the same distance from DI. It loads them all before it stores any.
#define MOVE32(at) \
	MOVOU at(BX), X0      \
	MOVOU (at+16)(BX), X1 \
	MOVOU X0, at(DI)      \
	MOVOU X1, (at+16)(DI)

// SPLAT fills a vector with four bytes.
#define SPLAT(bytes, x) \
	MOVL   bytes, AX \
	MOVQ   AX, x     \
	PSHUFD $0, x, x

// func decodeUntil(p *progress, dst, src []byte, stop int, byTag *[256]element) (valid bool)
//
// SI is the next element and AX its tag. DI is where its bytes go, CX their number, BX where they come from, and DX a copy's
// offset. R8 is the end of src, R9 the place of stop, and R10 the start of dst. An element begins only while SI and DI are
// before R8 and R9, and one that is not checked against the slices' ends takes at most 64 bytes, which the padding covers.
TEXT ·decodeUntil(SB), 0, $1024-73
	MOVQ p+0(FP), AX
	MOVQ dst_base+8(FP), R10
	MOVQ progress_written(AX), DI
	ADDQ R10, DI
	MOVQ stop+56(FP), R9
	ADDQ R10, R9
	MOVQ src_base+32(FP), SI
	MOVQ src_len+40(FP), R8
	ADDQ SI, R8
	ADDQ progress_read(AX), SI
	MOVQ byTag+64(FP), R11

	SPLAT($0x03030303, X8)
	SPLAT($0x3f3f3f3f, X9)
	SPLAT($0x01010101, X10)
	PXOR X11, X11

// For each byte of src up to R14, the frame gets the size that a short element would have if it began there. Finding the next
// element then takes one load and one addition, which is what limits the speed. R13 leads from a byte to its size.
window:
	CMPQ    SI, R8
	JAE     end
	LEAQ    WINDOW(SI), R14
	CMPQ    R14, R8
	CMOVQHI R8, R14
	MOVQ    SP, R13
	SUBQ    SI, R13
	MOVQ    SI, BX

sizes:
	MOVOU   (BX), X0
	MOVO    X0, X1
	PAND    X8, X0
	PSRLW   $2, X1
	PAND    X9, X1
	PADDB   X10, X1 // a literal's length
	MOVO    X0, X2
	PCMPEQB X11, X2
	PAND    X2, X1
	PADDB   X10, X0 // the tag, and as many bytes of offset as the kind's number
	PADDB   X1, X0
	MOVOU   X0, (BX)(R13*1)
	ADDQ    $16, BX
	CMPQ    BX, R14
	JB      sizes
	PCALIGN $64

next:
	CMPQ    SI, R14
	JAE     window
	CMPQ    DI, R9
	JAE     end
	MOVBLZX (SI), AX
	MOVWLZX element_length(R11)(AX*8), CX
	MOVWLZX 1(SI), DX
	ANDW    element_offsetMask(R11)(AX*8), DX
	ADDW    element_offsetBase(R11)(AX*8), DX
	MOVQ    DI, BX
	SUBQ    DX, BX
	CMPL    CX, $32
	JA      unusual
	CMPL    DX, CX
	JB      unusual
	CMPQ    BX, R10
	JB      unusual
	LEAQ    1(SI), R12
	TESTL   $3, AX
	CMOVQEQ R12, BX // a literal comes from after its tag
	MOVBLZX (SI)(R13*1), AX
	ADDQ    AX, SI
	MOVE32(0)
	ADDQ    CX, DI
	JMP     next

// The element is long, repeats its own bytes, is at the very start, or is invalid.
unusual:
	INCQ  SI
	MOVL  AX, R12
	ANDL  $3, R12
	JEQ   literal
	CMPL  R12, $const_kindCopy4
	JNE   copy
	MOVL  AX, CX
	SHRL  $2, CX
	INCL  CX
	MOVL  (SI), DX
	MOVL  $4, R12

copy:
	ADDQ  R12, SI
	MOVQ  DI, BX
	SUBQ  R10, BX
	CMPQ  DX, BX
	JA    invalid
	MOVQ  DI, BX
	SUBQ  DX, BX
	CMPQ  DX, $32
	JAE   move64
	TESTQ DX, DX
	JEQ   invalid
	LEAQ  (DI)(CX*1), R12
	CMPQ  DX, $8
	JA    words
	JEQ   repeatWord

// Each round appends all of the pattern so far, and so doubles it, until it is a word long.
double:
	MOVQ (BX), AX
	MOVQ AX, (DI)
	ADDQ DX, DI
	ADDQ DX, DX
	CMPQ DX, $8
	JB   double
	JEQ  repeatWord

words:
	MOVQ (BX), AX
	MOVQ AX, (DI)
	ADDQ $8, BX
	ADDQ $8, DI
	CMPQ DI, R12
	JB   words
	MOVQ R12, DI
	JMP  next

repeatWord:
	MOVQ       (BX), X0
	PUNPCKLQDQ X0, X0
	MOVOU      X0, (DI)
	MOVOU      X0, 16(DI)
	MOVOU      X0, 32(DI)
	MOVOU      X0, 48(DI)
	MOVQ       R12, DI
	JMP        next

literal:
	CMPL CX, $const_irregular
	JEQ  longLiteral
	MOVQ SI, BX
	ADDQ CX, SI

move64:
	MOVE32(0)
	MOVE32(32)
	ADDQ CX, DI
	JMP  next

// The length, less one, is in the one to four bytes after the tag.
longLiteral:
	SHRL $2, AX
	SUBL $(const_shortLiteral-1), AX
	MOVL (SI), DX
	LEAQ (SI)(AX*1), BX
	LEAL (AX*8), CX
	MOVL $1, R12
	SHLQ CX, R12
	DECQ R12
	ANDQ R12, DX
	LEAQ 1(BX)(DX*1), SI
	LEAQ 1(DI)(DX*1), R12
	CMPQ SI, R8
	JA   invalid
	MOVQ dst_len+16(FP), AX
	ADDQ R10, AX
	CMPQ R12, AX
	JA   invalid

longMove:
	MOVE32(0)
	MOVE32(32)
	ADDQ $64, BX
	ADDQ $64, DI
	CMPQ DI, R12
	JB   longMove
	MOVQ R12, DI
	JMP  next

end:
	MOVQ p+0(FP), AX
	SUBQ src_base+32(FP), SI
	MOVQ SI, progress_read(AX)
	SUBQ R10, DI
	MOVQ DI, progress_written(AX)
	MOVB $1, valid+72(FP)
	RET

invalid:
	MOVB $0, valid+72(FP)
	RET
