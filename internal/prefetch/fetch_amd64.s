//go:build !purego

#include "textflag.h"

// func fetch(table unsafe.Pointer, size int, ids []int32)
TEXT ·fetch(SB), NOSPLIT, $0-40
	MOVQ  table+0(FP), AX
	MOVQ  size+8(FP), BX
	MOVQ  ids_base+16(FP), SI
	MOVQ  ids_len+24(FP), CX
	TESTQ CX, CX
	JEQ   done

next:
	MOVLQSX    (SI), DX
	IMULQ      BX, DX
	PREFETCHT0 (AX)(DX*1)
	ADDQ       $4, SI
	DECQ       CX
	JNE        next

done:
	RET
