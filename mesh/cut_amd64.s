//go:build amd64 && !purego

#include "go_asm.h"
#include "textflag.h"

DATA numbers<>+0(SB)/8, $0x0706050403020100
GLOBL numbers<>(SB), RODATA|NOPTR, $8

// By a corner's place, these are those of the next corner, and from one on of the previous.
DATA places<>+0(SB)/8, $0x0000000200000001
DATA places<>+8(SB)/8, $0x0000000100000000
DATA places<>+16(SB)/4, $0
GLOBL places<>(SB), RODATA|NOPTR, $20

DATA uncut<>+0(SB)/4, $0xff800000 // minus infinity
GLOBL uncut<>(SB), RODATA|NOPTR, $4

#define GATHER(from, index, out) VPCMPEQD Y15, Y15, Y15; VPXOR out, out, out; VPGATHERDD Y15, from(index*4), out

// OFFSET loads one coordinate of the points in Y8, less the contour's.
#define OFFSET(at, out) GATHER(at(R8), Y8, out); VBROADCASTSS (contour_position+at)(DI), Y15; VSUBPS Y15, out, out

#define TERM(from, x, out) VBROADCASTSS from(DI), Y15; VMULPS x, Y15, out

// DOT multiplies the offsets in Y9 to Y11 by one of the contour's directions.
#define DOT(at, out) \
	TERM(at, Y9, out); TERM((at+4), Y10, Y15); VADDPS Y15, out, out; TERM((at+8), Y11, Y15); VADDPS Y15, out, out

// FAR finds the side and the height of another corner of each face. It needs their places in Y6, and the faces' in Y7.
#define FAR(which, side, height) \
	VBROADCASTI128 places<>+(4*which)(SB), Y9; VPERMILPS Y6, Y9, Y9; VPADDD Y7, Y9, Y9; \
	GATHER((R9), Y9, Y10); VPADDD Y10, Y10, Y8; VPADDD Y10, Y8, Y8; \
	OFFSET(0, Y9); OFFSET(4, Y10); OFFSET(8, Y11); \
	DOT(contour_across, side); DOT(contour_out, height)

// EDGE stores where the plane cuts one edge of each face, and finds the height there. Y13 is zero, and Y14 uncut.
#define EDGE(k, fromSide, toSide, fromHeight, toHeight, out) \
	VSUBPS toSide, fromSide, Y15; VDIVPS Y15, fromSide, Y15; VMOVUPS Y15, (32*k)(SP); \
	VSUBPS fromHeight, toHeight, out; VMULPS Y15, out, out; VADDPS fromHeight, out, out; VMAXPS Y14, out, out; \
	VCMPPS $0x11, Y13, fromSide, Y11; VCMPPS $0x11, Y13, toSide, Y15; VXORPS Y11, Y15, Y15; VBLENDVPS Y15, out, Y14, out

// REDUCE puts the least or the greatest lane of a vector in all of them.
#define REDUCE(op, y) \
	VPERM2F128 $1, y, y, Y15; op Y15, y, y; \
	VPERMILPS $0x4e, y, Y15; op Y15, y, y; \
	VPERMILPS $0xb1, y, Y15; op Y15, y, y

#define HIGHEST(heights, mask) VCMPPS $0, Y9, heights, Y15; VMOVMSKPS Y15, mask

// func cutVectors(positions *Vec3, faces *face, ring []corner, x *contour, side, height float32, c *cut)
//
// It is cutPortably. Copies of the last corner fill the lanes.
TEXT ·cutVectors(SB), NOSPLIT, $96-64
	MOVQ positions+0(FP), R8
	MOVQ faces+8(FP), R9
	MOVQ ring_base+16(FP), SI
	MOVQ ring_len+24(FP), AX
	MOVQ x+40(FP), DI
	MOVQ c+56(FP), DX

	VPMOVZXBD    numbers<>(SB), Y12
	VMOVD        AX, X7
	VPBROADCASTD X7, Y7
	VPCMPGTD     Y12, Y7, Y7
	VPMASKMOVD   (SI), Y7, Y6
	VPBROADCASTD -4(SI)(AX*4), Y8
	VPBLENDVB    Y7, Y6, Y8, Y6
	VPSRLD       $2, Y6, Y8
	VPADDD       Y8, Y8, Y7
	VPADDD       Y8, Y7, Y7
	VPADDD       Y7, Y7, Y7

	// Y0 to Y2 are the sides of the point, the next corner and the previous one, and Y3 to Y5 their heights.
	VBROADCASTSS side+48(FP), Y0
	VBROADCASTSS height+52(FP), Y3
	FAR(1, Y2, Y5)
	FAR(0, Y1, Y4)

	VMULPS  Y9, Y9, Y9
	VMULPS  Y10, Y10, Y10
	VMULPS  Y11, Y11, Y11
	VADDPS  Y10, Y9, Y9
	VADDPS  Y11, Y9, Y9
	VADDPS  Y1, Y1, Y10
	VMULPS  Y10, Y10, Y10
	VADDPS  Y10, Y9, Y9
	VPSRLD  $3, Y9, Y9
	VPSLLD  $3, Y9, Y9
	VPOR    Y12, Y9, Y9
	REDUCE(VPMINUD, Y9)
	VMOVD   X9, cut_nearest(DX)

	VXORPS       Y13, Y13, Y13
	VBROADCASTSS uncut<>(SB), Y14
	EDGE(0, Y0, Y1, Y3, Y4, Y6)
	EDGE(1, Y1, Y2, Y4, Y5, Y7)
	EDGE(2, Y2, Y0, Y5, Y3, Y8)
	VMAXPS       Y6, Y7, Y9
	VMAXPS       Y8, Y9, Y9
	REDUCE(VMAXPS, Y9)
	VMOVSS       X9, cut_height(DX)
	HIGHEST(Y6, AX)
	HIGHEST(Y7, BX)
	HIGHEST(Y8, CX)
	SHLL         $8, BX
	SHLL         $16, CX
	ORL          BX, AX
	ORL          CX, AX
	BSFL         AX, AX
	MOVL         AX, cut_edge(DX)
	MOVL         (SP)(AX*4), AX
	MOVL         AX, cut_along(DX)
	VZEROUPPER
	RET
