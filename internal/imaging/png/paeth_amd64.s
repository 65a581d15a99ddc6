//go:build amd64 && !purego

#include "textflag.h"

// func unpaethAVX2(row, above []byte, size int)
TEXT ·unpaethAVX2(SB), NOSPLIT, $0-56
	MOVQ  row_base+0(FP), DI
	MOVQ  row_len+8(FP), DX
	MOVQ  above_base+24(FP), SI
	MOVQ  size+48(FP), BX
	DECQ  DX
	XORQ  CX, CX
	VPXOR X0, X0, X0 // left
	VPXOR X2, X2, X2 // upper left
	VPCMPEQD X9, X9, X9
	VPSRLW $8, X9, X9

pixel:
	VMOVD     (SI)(CX*1), X1
	VMOVD     (DI)(CX*1), X8
	VPMOVZXBW X1, X1         // above
	VPMOVZXBW X8, X8
	VPSUBW    X2, X1, X3
	VPSUBW    X2, X0, X4
	VPADDW    X3, X4, X5
	VPABSW    X3, X3
	VPABSW    X4, X4
	VPABSW    X5, X5
	VPCMPGTW  X4, X3, X6
	VPMINSW   X4, X3, X3
	VPCMPGTW  X5, X3, X7
	VPBLENDVB X6, X1, X0, X0
	VPBLENDVB X7, X2, X0, X0
	VPADDW    X8, X0, X0
	VPAND     X9, X0, X0
	VMOVDQA   X1, X2

	// A fourth byte is the next pixel's, unless pixels have four.
	VPACKUSWB X0, X0, X3
	VMOVD     X3, AX
	MOVW      AX, (DI)(CX*1)
	SHRL      $16, AX
	MOVB      AX, 2(DI)(CX*1)
	CMPQ      BX, $3
	JEQ       stored
	MOVW      AX, 2(DI)(CX*1)

stored:
	ADDQ BX, CX
	CMPQ CX, DX
	JLT  pixel
	RET
