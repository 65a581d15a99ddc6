//go:build amd64 && !purego

#include "go_asm.h"
#include "textflag.h"

DATA agreement<>+0(SB)/4, $0xbe4ccccd // leastAgreement
GLOBL agreement<>(SB), RODATA|NOPTR, $4

DATA numbers<>+0(SB)/8, $0x0706050403020100
GLOBL numbers<>(SB), RODATA|NOPTR, $8

#define SPREAD(from) VBROADCASTSS (from), Y0; VBROADCASTSS 4(from), Y1; VBROADCASTSS 8(from), Y2

// DOT multiplies some of the fan's directions by the vector in Y0 to Y2.
#define DOT(at, out) \
	VMULPS (at+directions_x)(DI), Y0, out; \
	VMULPS (at+directions_y)(DI), Y1, Y7; VADDPS Y7, out, out; \
	VMULPS (at+directions_z)(DI), Y2, Y7; VADDPS Y7, out, out

// func nearestVectors(f *fan, offset, normal *Vec3) uint32
//
// It is nearestPortably.
TEXT ·nearestVectors(SB), NOSPLIT, $0-28
	MOVQ f+0(FP), DI
	MOVQ offset+8(FP), AX
	MOVQ normal+16(FP), BX

	// Y6 marks the faces that look another way.
	SPREAD(BX)
	DOT(fan_normal, Y6)
	VBROADCASTSS agreement<>(SB), Y3
	VCMPPS       $0x19, Y3, Y6, Y6

	SPREAD(AX)
	DOT(fan_far, Y3)
	VSUBPS  fan_reach(DI), Y3, Y3
	DOT(fan_leaving, Y4)
	VPMAXSD Y4, Y3, Y3
	DOT(fan_coming, Y4)
	DOT(fan_behind, Y5)
	VPMAXSD Y5, Y4, Y4
	VPXOR   Y5, Y5, Y5
	VPMAXSD Y5, Y3, Y3
	VPMAXSD Y4, Y3, Y3
	DOT(fan_normal, Y4)
	VMULPS  Y3, Y3, Y3
	VMULPS  Y4, Y4, Y4
	VADDPS  Y3, Y4, Y3

	VPSRLD       $3, Y3, Y3
	VPSLLD       $3, Y3, Y3
	VPMOVZXBD    numbers<>(SB), Y4
	VPOR         Y6, Y4, Y4
	VPOR         Y4, Y3, Y3
	VEXTRACTI128 $1, Y3, X4
	VPMINUD      X4, X3, X3
	VPSHUFD      $0x4e, X3, X4
	VPMINUD      X4, X3, X3
	VPSHUFD      $0xb1, X3, X4
	VPMINUD      X4, X3, X3
	VMOVD        X3, AX
	MOVL         AX, ret+24(FP)
	VZEROUPPER
	RET
