//go:build amd64 && !purego

#include "go_asm.h"
#include "textflag.h"

// AXIS gathers what one coordinate adds to each of a vertex's.
#define AXIS(at, x) \
	VMOVSS (lens_right+at)(DI), x; VINSERTPS $0x10, (lens_down+at)(DI), x, x; VINSERTPS $0x20, (lens_away+at)(DI), x, x

#define TERM(at, centre, axis, x) VBROADCASTSS at(SI), x; VSUBPS centre, x, x; VMULPS axis, x, x

// func projectVectors(l *lens, points []mesh.Vec3, screen *vertex)
//
// It is project, for one point or more.
TEXT ·projectVectors(SB), NOSPLIT, $0-40
	MOVQ         l+0(FP), DI
	MOVQ         points_base+8(FP), SI
	MOVQ         points_len+16(FP), CX
	MOVQ         screen+32(FP), DX
	AXIS(0, X3)
	AXIS(4, X4)
	AXIS(8, X5)
	VBROADCASTSS lens_centre(DI), X6
	VBROADCASTSS (lens_centre+4)(DI), X7
	VBROADCASTSS (lens_centre+8)(DI), X8
	VMOVSD       lens_shift(DI), X9
	VINSERTPS    $0x20, (lens_shift+8)(DI), X9, X9

next:
	TERM(0, X6, X3, X0)
	TERM(4, X7, X4, X1)
	TERM(8, X8, X5, X2)
	VADDPS  X1, X0, X0
	VADDPS  X2, X0, X0
	VADDPS  X9, X0, X0
	VMOVUPS X0, (DX)
	ADDQ    $12, SI
	ADDQ    $16, DX
	DECQ    CX
	JNE     next
	RET
