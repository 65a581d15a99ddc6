//go:build amd64 && !purego

#include "go_asm.h"
#include "textflag.h"

DATA numbers<>+0(SB)/8, $0x0706050403020100
GLOBL numbers<>(SB), RODATA|NOPTR, $8

// By a corner's place, these are those of the next corner, and from one on of the previous.
DATA places<>+0(SB)/4, $0x01000201
GLOBL places<>(SB), RODATA|NOPTR, $4

DATA three<>+0(SB)/8, $-1
DATA three<>+8(SB)/8, $0xffffffff
GLOBL three<>(SB), RODATA|NOPTR, $16

DATA uncut<>+0(SB)/4, $0xff800000 // minus infinity
GLOBL uncut<>(SB), RODATA|NOPTR, $4

// POINT loads the position of the point whose number lies at an address. X14 masks off what follows it.
#define POINT(from, x) MOVL from, BX; LEAQ (BX)(BX*2), BX; VMASKMOVPS (R8)(BX*4), X14, x

// FACE loads the next corner and the previous of a lane's face, or of the last, which CX numbers.
#define FACE(lane, next, previous) \
	MOVL $lane, AX; CMPL AX, CX; CMOVLHI CX, AX; MOVL (SI)(AX*4), AX; \
	MOVL AX, R10; ANDL $3, R10; SHRL $2, AX; IMULQ $face__size, AX; ADDQ R9, AX; \
	MOVBLZX (R11)(R10*1), BX; POINT((AX)(BX*4), next); \
	MOVBLZX 1(R11)(R10*1), BX; POINT((AX)(BX*4), previous)

// FACES loads those of two lanes that are four apart.
#define FACES(lane, xNext, yNext, xPrevious, yPrevious) \
	FACE(lane, xNext, xPrevious); FACE((lane+4), X8, X9); \
	VINSERTF128 $1, X8, yNext, yNext; VINSERTF128 $1, X9, yPrevious, yPrevious

#define OFFSET(at, x) VBROADCASTSS (contour_position+at)(DI), Y15; VSUBPS Y15, x, x

#define TERM(from, x, out) VBROADCASTSS from(DI), Y15; VMULPS x, Y15, out

// DOT multiplies the offsets in Y9 to Y11 by one of the contour's directions.
#define DOT(at, out) \
	TERM(at, Y9, out); TERM((at+4), Y10, Y15); VADDPS Y15, out, out; TERM((at+8), Y11, Y15); VADDPS Y15, out, out

// FAR sorts eight corners by axis into Y9 to Y11, and finds their sides and heights.
#define FAR(a, b, c, d, side, height) \
	VUNPCKLPS b, a, Y8; VUNPCKHPS b, a, a; VUNPCKLPS d, c, b; VUNPCKHPS d, c, c; \
	VSHUFPS $0x44, b, Y8, Y9; VSHUFPS $0xee, b, Y8, Y10; VSHUFPS $0x44, c, a, Y11; \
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
	MOVQ ring_len+24(FP), CX
	MOVQ x+40(FP), DI
	MOVQ c+56(FP), DX
	DECQ CX
	LEAQ places<>(SB), R11

	VMOVUPS three<>(SB), X14
	FACES(0, X1, Y1, X2, Y2)
	FACES(1, X4, Y4, X5, Y5)
	FACES(2, X0, Y0, X6, Y6)
	FACES(3, X3, Y3, X7, Y7)

	// Y0 to Y2 become the sides of the point, the next corner and the previous one, and Y3 to Y5 their heights.
	FAR(Y2, Y5, Y6, Y7, Y2, Y5)
	FAR(Y1, Y4, Y0, Y3, Y1, Y4)
	VBROADCASTSS side+48(FP), Y0
	VBROADCASTSS height+52(FP), Y3
	VPMOVZXBD    numbers<>(SB), Y12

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
