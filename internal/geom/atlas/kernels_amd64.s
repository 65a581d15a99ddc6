//go:build amd64 && !purego

#include "textflag.h"

// HALF keeps the places whose bit is set among 256, from byte AX and bit Y2. Y3 is 8 less that bit.
#define HALF(offset, places) \
	VMOVDQU offset(SI)(AX*1), Y4; \
	VMOVDQU (offset+1)(SI)(AX*1), Y5; \
	VPSRLVQ Y2, Y4, Y4; \
	VPSLLVQ Y3, Y5, Y5; \
	VPOR    Y4, Y5, Y4; \
	VPAND   Y4, places, places

#define RUN(i) \
	MOVL         (4*i)(BX), AX; \
	SHRL         $3, AX; \
	VPBROADCASTD (4*i)(BX), Y2; \
	VPAND        Y6, Y2, Y2; \
	VPSUBQ       Y2, Y7, Y3; \
	HALF(0, Y0); \
	HALF(32, Y1)

// func fitsAVX2(lines []byte, probes []probe, places *[8]uint64) bool
TEXT ·fitsAVX2(SB), NOSPLIT, $0-57
	MOVQ     lines_base+0(FP), SI
	MOVQ     probes_base+24(FP), BX
	MOVQ     probes_len+32(FP), CX
	VPCMPEQD Y0, Y0, Y0
	VMOVDQA  Y0, Y1
	VPSRLQ   $61, Y0, Y6 // 7
	VPSUBQ   Y0, Y6, Y7  // 8

group:
	RUN(0)
	RUN(1)
	RUN(2)
	RUN(3)
	VPOR   Y0, Y1, Y2
	VPTEST Y2, Y2
	JZ     none
	ADDQ   $16, BX
	SUBQ   $2, CX
	JG     group

	MOVQ    places+48(FP), DI
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	MOVB    $1, ret+56(FP)
	VZEROUPPER
	RET

none:
	MOVB $0, ret+56(FP)
	VZEROUPPER
	RET
