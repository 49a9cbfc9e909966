//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// SPREAD fills a vector with the byte in AX.
#define SPREAD(x, y) \
	VMOVD        AX, x \
	VPBROADCASTB x, y

// EQUAL sets a bit of mask for each byte of the block in Y0 and Y1 that is the vector's.
#define EQUAL(vector, mask) \
	VPCMPEQB  vector, Y0, Y2 \
	VPCMPEQB  vector, Y1, Y3 \
	VPMOVMSKB Y2, mask       \
	VPMOVMSKB Y3, AX         \
	SHLQ      $32, AX        \
	ORQ       AX, mask

// FOUR writes the first four stops among the low eight bits of BX, each as the end of one span and the start of the next.
#define FOUR \
	MOVBLZX BX, AX               \
	SHLL    $5, AX               \
	VPADDD  (R15)(AX*1), Y9, Y2 \
	VMOVDQU Y2, span_to(DI)

// REST writes the other four.
#define REST \
	VPADDD  (256*32)(R15)(AX*1), Y9, Y2 \
	VMOVDQU Y2, (span_to+32)(DI)

// ON moves past those eight bits, and past the stops among them.
#define ON \
	POPCNTL AX, AX         \
	LEAQ    (DI)(AX*8), DI \
	SHRQ    $8, BX         \
	VPADDD  Y10, Y9, Y9

// ONE writes the lowest stop in BX as the end of the span at an offset from DI, and the start of the next. CX has 1 in each
// half, and DX what a stop at the block's first byte would write.
#define ONE(offset) \
	TZCNTQ BX, AX \
	BLSRQ  BX, BX \
	IMULQ  CX, AX \
	ADDQ   DX, AX \
	MOVQ   AX, (span_to+offset)(DI)

// func scanVectors(x *index, text []byte, base int, spans *span)
//
// It follows scanWords. Each element of Y9 is the offset that has been reached.
TEXT ·scanVectors(SB), NOSPLIT, $48-48
	MOVQ    x+0(FP), DX
	MOVBLZX index_delimiter(DX), AX
	SPREAD(X4, Y4)
	MOVL    $0x0a, AX
	SPREAD(X5, Y5)
	MOVL    $0x0d, AX
	SPREAD(X6, Y6)
	MOVL    $0x22, AX
	SPREAD(X7, Y7)
	VPCMPEQB X8, X8, X8

	MOVQ text_base+8(FP), SI
	MOVQ text_len+16(FP), AX
	ANDQ $-64, AX
	ADDQ SI, AX
	MOVQ AX, end-8(SP)
	MOVQ index_quotes(DX), AX
	MOVQ AX, quotes-16(SP)
	MOVQ index_few(DX), AX
	MOVQ AX, few-48(SP)
	MOVQ $0, wasInside-24(SP)
	MOVQ $0, wasClosing-32(SP)
	MOVQ $0, wasReturn-40(SP)
	MOVQ $1, R13               // couldOpen
	XORL R11, R11              // lines
	XORL R12, R12              // odd
	MOVQ spans+40(FP), DI
	MOVQ base+32(FP), AX
	LEAQ ·stopPlaces(SB), R15

	VMOVD        AX, X9
	VPBROADCASTD X9, Y9
	MOVL         $8, AX
	VMOVD        AX, X10
	VPBROADCASTD X10, Y10
	VPSLLD       $3, Y10, Y11
	JMP          more

block:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	EQUAL(Y4, BX)
	EQUAL(Y5, CX)
	EQUAL(Y6, DX)
	EQUAL(Y7, R8)
	ANDQ quotes-16(SP), R8

	// A product without carries by all ones is the running parity.
	VMOVQ      R8, X2
	VPCLMULQDQ $0, X8, X2, X2
	VMOVQ      X2, R9
	XORQ       wasInside-24(SP), R9 // inside
	MOVQ       R9, AX
	SARQ       $63, AX
	MOVQ       AX, wasInside-24(SP)

	ANDNQ CX, R9, CX  // feeds
	ANDNQ DX, R9, DX  // returns
	ANDNQ BX, R9, BX
	ORQ   CX, BX      // stops
	ANDNQ R8, R9, R10 // closing

	// An opening quote follows a stop or a closing quote.
	ANDQ  R8, R9
	LEAQ  (BX)(R10*1), AX
	LEAQ  (R13)(AX*2), R13
	ANDNQ R9, R13, R9
	ORQ   R9, R12
	SHRQ  $63, AX
	MOVQ  AX, R13

	// A stop, a quote or a return follows a closing quote.
	ORQ   BX, R8
	ORQ   DX, R8
	MOVQ  wasClosing-32(SP), AX
	LEAQ  (AX)(R10*2), AX
	ANDNQ AX, R8, AX
	ORQ   AX, R12
	SHRQ  $63, R10
	MOVQ  R10, wasClosing-32(SP)

	// A feed follows a return.
	MOVQ  wasReturn-40(SP), AX
	LEAQ  (AX)(DX*2), AX
	ANDNQ AX, CX, AX
	ORQ   AX, R12
	SHRQ  $63, DX
	MOVQ  DX, wasReturn-40(SP)

	POPCNTQ CX, CX
	ADDQ    CX, R11

	ADDQ $64, SI

	// Writing stops that are not there costs less than a branch for each.
	POPCNTQ BX, R8
	CMPQ    R8, few-48(SP)
	JG      many
	MOVQ    $0x100000001, CX
	VMOVQ   X9, DX
	ADDQ    CX, DX
	DECQ    DX
	ONE(0); ONE(8); ONE(16); ONE(24); ONE(32); ONE(40); ONE(48); ONE(56)
	LEAQ    (DI)(R8*8), DI
	VPADDD  Y11, Y9, Y9
	JMP     more

many:
	// Unless two are neighbours, eight bytes have at most four.
	LEAQ  (BX)(BX*1), AX
	TESTQ AX, BX
	JNZ   dense
	FOUR; ON
	FOUR; ON
	FOUR; ON
	FOUR; ON
	FOUR; ON
	FOUR; ON
	FOUR; ON
	FOUR; ON
	JMP   more

dense:
	FOUR; REST; ON
	FOUR; REST; ON
	FOUR; REST; ON
	FOUR; REST; ON
	FOUR; REST; ON
	FOUR; REST; ON
	FOUR; REST; ON
	FOUR; REST; ON

more:
	CMPQ SI, end-8(SP)
	JB   block

	MOVQ x+0(FP), DX
	SUBQ spans+40(FP), DI
	SHRQ $3, DI
	MOVQ DI, index_stops(DX)
	MOVQ R11, index_lines(DX)
	MOVQ R12, index_odd(DX)
	VZEROUPPER
	RET
