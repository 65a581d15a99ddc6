//go:build amd64 && !purego

#include "textflag.h"

// NUMBERS loads those of a vertex that X2 selects, and adds the zeros in X3.
#define NUMBERS(from, x) VMASKMOVPS from, X2, x; VADDPS X3, x, x

// func hashVectors(values *float32, stride int, mask *int32, hashes []uint64)
//
// It mixes by four rounds of AES, so its hashes are not those of hashPortably. No result depends on them.
TEXT ·hashVectors(SB), NOSPLIT, $0-48
	MOVQ    values+0(FP), SI
	MOVQ    stride+8(FP), DX
	MOVQ    mask+16(FP), AX
	MOVQ    hashes_base+24(FP), DI
	MOVQ    hashes_len+32(FP), CX
	VMOVUPS (AX), X2
	VXORPS  X3, X3, X3

next:
	NUMBERS((SI), X0)
	VPBROADCASTQ (DI), X1
	VPXOR        X1, X0, X0
	VAESENC      X1, X0, X0
	VAESENC      X1, X0, X0
	VAESENC      X1, X0, X0
	VAESENC      X1, X0, X0
	VMOVQ        X0, (DI)
	LEAQ         (SI)(DX*4), SI
	ADDQ         $8, DI
	DECQ         CX
	JNE          next
	RET

// func matchVectors(values *float32, stride int, mask *int32, first int, others []uint32) bool
TEXT ·matchVectors(SB), NOSPLIT, $0-57
	MOVQ    values+0(FP), BX
	MOVQ    stride+8(FP), DX
	MOVQ    mask+16(FP), AX
	MOVQ    first+24(FP), SI
	MOVQ    others_base+32(FP), DI
	MOVQ    others_len+40(FP), CX
	VMOVUPS (AX), X2
	VXORPS  X3, X3, X3
	VXORPS  X4, X4, X4
	IMULQ   DX, SI
	LEAQ    (BX)(SI*4), SI

next:
	// X4 gathers the bits that differ.
	MOVL  (DI), AX
	IMULQ DX, AX
	NUMBERS((SI), X0)
	NUMBERS((BX)(AX*4), X1)
	VPXOR X1, X0, X0
	VPOR  X0, X4, X4
	LEAQ  (SI)(DX*4), SI
	ADDQ  $4, DI
	DECQ  CX
	JNE   next
	VPTEST X4, X4
	SETEQ  ret+56(FP)
	RET
