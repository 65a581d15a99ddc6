//go:build amd64 && !purego

#include "go_asm.h"
#include "textflag.h"

DATA constants<>+0(SB)/4, $0x0da24260  // 1e-30
DATA constants<>+4(SB)/4, $0x3f800000  // 1
DATA constants<>+8(SB)/4, $0x39d1b717  // thinDamp
DATA constants<>+12(SB)/4, $0x37a7c5ac // thinLength
DATA constants<>+16(SB)/4, $0x7ffffff0 // the bits of a cost that a price keeps
DATA constants<>+20(SB)/4, $const_maxPrice
DATA constants<>+24(SB)/4, $const_lanes
DATA constants<>+28(SB)/4, $const_stuck
DATA constants<>+32(SB)/4, $0x39d1b717 // minAspect squared
DATA constants<>+36(SB)/4, $0x3efae148 // thinCosine squared
GLOBL constants<>(SB), RODATA|NOPTR, $40

// From its start this numbers the lanes, and from one on it gives each lane's next.
DATA order<>+0(SB)/8, $0x0000000100000000
DATA order<>+8(SB)/8, $0x0000000300000002
DATA order<>+16(SB)/8, $0x0000000500000004
DATA order<>+24(SB)/8, $0x0000000700000006
DATA order<>+32(SB)/4, $0
GLOBL order<>(SB), RODATA|NOPTR, $36

// The frame holds, a neighbour to a lane: the offset to it and its square, the
// differences of its values and of the next one's, and its face's area, share and form.
#define EX 0(SP)
#define EY 32(SP)
#define EZ 64(SP)
#define SQUARE 96(SP)
#define D0 128(SP)
#define D1 160(SP)
#define D2 192(SP)
#define N0 224(SP)
#define N1 256(SP)
#define N2 288(SP)
#define AREA 320(SP)
#define SHARE 352(SP)
#define XX 384(SP)
#define XY 416(SP)
#define XZ 448(SP)
#define YY 480(SP)
#define YZ 512(SP)
#define ZZ 544(SP)

// SUM(i) is the ith sum over the faces: nine of slopes, the area, and six of the form.
#define SUM(i) (576+4*i)(SP)

// Y15 is every macro's scratch.
#define NEIGHBOUR(i, r) MOVL (ring_ids+4*i)(DX), r; SHLQ $5, r

#define NEIGHBOURS \
	NEIGHBOUR(0, AX); NEIGHBOUR(1, BX); NEIGHBOUR(2, CX); NEIGHBOUR(3, R8); \
	NEIGHBOUR(4, R9); NEIGHBOUR(5, R10); NEIGHBOUR(6, R11); NEIGHBOUR(7, R12)

// OFFSETS loads three numbers from a place in each neighbour, less the centre's.
#define OFFSETS(at, x, y, z) \
	VBROADCASTF128 at(DI), Y15; \
	VMOVUPS at(SI)(AX*1), X9; VINSERTF128 $1, at(SI)(R9*1), Y9, Y9; VSUBPS Y15, Y9, Y9; \
	VMOVUPS at(SI)(BX*1), X10; VINSERTF128 $1, at(SI)(R10*1), Y10, Y10; VSUBPS Y15, Y10, Y10; \
	VMOVUPS at(SI)(CX*1), X11; VINSERTF128 $1, at(SI)(R11*1), Y11, Y11; VSUBPS Y15, Y11, Y11; \
	VMOVUPS at(SI)(R8*1), X12; VINSERTF128 $1, at(SI)(R12*1), Y12, Y12; VSUBPS Y15, Y12, Y12; \
	VUNPCKLPS Y10, Y9, Y13; VUNPCKHPS Y10, Y9, Y9; \
	VUNPCKLPS Y12, Y11, Y14; VUNPCKHPS Y12, Y11, Y11; \
	VSHUFPS $0x44, Y14, Y13, x; VSHUFPS $0xee, Y14, Y13, y; VSHUFPS $0x44, Y11, Y9, z

// ADD adds a*b to out.
#define ADD(a, b, out) VMULPS a, b, Y15; VADDPS Y15, out, out

#define DOT(ax, ay, az, bx, by, bz, out) VMULPS ax, bx, out; ADD(ay, by, out); ADD(az, bz, out)

#define MINOR(a, b, c, d, out) VMULPS a, b, out; VMULPS c, d, Y15; VSUBPS Y15, out, out

#define CROSS(ax, ay, az, bx, by, bz, x, y, z) MINOR(ay, bz, az, by, x); MINOR(az, bx, ax, bz, y); MINOR(ax, by, ay, bx, z)

#define SCALE(s, x, y, z) VMULPS s, x, x; VMULPS s, y, y; VMULPS s, z, z

// SLOPE needs alongA in Y3 to Y5, and alongB in Y6 to Y8.
#define SLOPE(d, n, x, y, z) \
	VMULPS d, Y3, x; ADD(n, Y6, x); \
	VMULPS d, Y4, y; ADD(n, Y7, y); \
	VMULPS d, Y5, z; ADD(n, Y8, z)

// FORM stores one term, from two components each of the normal and of the three slopes.
#define FORM(c, d, e, f, g, h, i, j, out) \
	VMULPS c, d, Y6; ADD(e, f, Y6); ADD(g, h, Y6); ADD(i, j, Y6); VMULPS SHARE, Y6, Y6; VMOVUPS Y6, out

// TOTALS stores the sums of the lanes of eight vectors. It changes a, c, e and g.
#define TOTALS(a, b, c, d, e, f, g, h, out) \
	VHADDPS b, a, a; VHADDPS d, c, c; VHADDPS f, e, e; VHADDPS h, g, g; \
	VHADDPS c, a, a; VHADDPS g, e, e; \
	VPERM2F128 $0x20, e, a, c; VPERM2F128 $0x31, e, a, g; VADDPS g, c, c; VMOVUPS c, out

// TIMES sets out to a sum times a vector.
#define TIMES(i, v, out) VBROADCASTSS SUM(i), out; VMULPS v, out, out

// DEPARTURE adds a value's error to Y3. It needs the offsets in Y0 to Y2, and the area in Y7.
#define DEPARTURE(d, x, y, z) \
	TIMES(x, Y0, Y4); TIMES(y, Y1, Y5); VADDPS Y5, Y4, Y4; TIMES(z, Y2, Y5); VADDPS Y5, Y4, Y4; \
	VADDPS Y4, Y4, Y4; VMULPS d, Y7, Y5; VSUBPS Y4, Y5, Y5; ADD(d, Y5, Y3)

// func priceVectors(nodes, centre *node, r *ring, prices *[lanes]uint32)
//
// It is pricePortably, with a neighbour and the face after it in each lane.
TEXT ·priceVectors(SB), 0, $640-32
	MOVQ nodes+0(FP), SI
	MOVQ centre+8(FP), DI
	MOVQ r+16(FP), DX
	NEIGHBOURS
	OFFSETS(node_position, Y0, Y1, Y2)
	OFFSETS(node_values, Y3, Y4, Y5)
	VMOVUPS Y0, EX
	VMOVUPS Y1, EY
	VMOVUPS Y2, EZ
	VMOVUPS Y3, D0
	VMOVUPS Y4, D1
	VMOVUPS Y5, D2

	// a is Y0 to Y2, b is Y6 to Y8, and c is Y9 to Y11.
	VMOVDQU order<>+4(SB), Y14
	VPERMPS Y0, Y14, Y6
	VPERMPS Y1, Y14, Y7
	VPERMPS Y2, Y14, Y8
	VPERMPS Y3, Y14, Y3
	VPERMPS Y4, Y14, Y4
	VPERMPS Y5, Y14, Y5
	VMOVUPS Y3, N0
	VMOVUPS Y4, N1
	VMOVUPS Y5, N2
	CROSS(Y0, Y1, Y2, Y6, Y7, Y8, Y9, Y10, Y11)

	// Y12 is the area, Y13 the share, and Y14 the scale.
	DOT(Y9, Y10, Y11, Y9, Y10, Y11, Y12)
	VSQRTPS Y12, Y12
	VBROADCASTSS constants<>+0(SB), Y3
	VADDPS Y3, Y12, Y12
	VBROADCASTSS constants<>+4(SB), Y5
	VDIVPS Y12, Y5, Y13
	VMOVUPS Y12, AREA
	VMOVUPS Y13, SHARE
	DOT(Y0, Y1, Y2, Y0, Y1, Y2, Y3)
	VMOVUPS Y3, SQUARE
	VPERMPS Y3, Y14, Y4
	VADDPS Y4, Y3, Y3
	VMULPS Y3, Y3, Y3
	VBROADCASTSS constants<>+8(SB), Y4
	VMULPS Y4, Y3, Y3
	ADD(Y13, Y3, Y12)
	VDIVPS Y12, Y5, Y14

	// The slopes are Y0 to Y2, Y12 to Y14, and Y3 to Y5.
	CROSS(Y6, Y7, Y8, Y9, Y10, Y11, Y3, Y4, Y5)
	CROSS(Y9, Y10, Y11, Y0, Y1, Y2, Y6, Y7, Y8)
	SCALE(Y14, Y3, Y4, Y5)
	SCALE(Y14, Y6, Y7, Y8)
	SLOPE(D0, N0, Y0, Y1, Y2)
	SLOPE(D1, N1, Y12, Y13, Y14)
	SLOPE(D2, N2, Y3, Y4, Y5)
	FORM(Y9, Y9, Y0, Y0, Y12, Y12, Y3, Y3, XX)
	FORM(Y9, Y10, Y0, Y1, Y12, Y13, Y3, Y4, XY)
	FORM(Y9, Y11, Y0, Y2, Y12, Y14, Y3, Y5, XZ)
	FORM(Y10, Y10, Y1, Y1, Y13, Y13, Y4, Y4, YY)
	FORM(Y10, Y11, Y1, Y2, Y13, Y14, Y4, Y5, YZ)
	FORM(Y11, Y11, Y2, Y2, Y14, Y14, Y5, Y5, ZZ)
	TOTALS(Y0, Y1, Y2, Y12, Y13, Y14, Y3, Y4, SUM(0))
	VMOVUPS XX, Y0
	VMOVUPS XZ, Y1
	VMOVUPS YZ, Y2
	TOTALS(Y5, AREA, Y0, XY, Y1, YY, Y2, ZZ, SUM(8))

	// Y3 is the cost.
	VMOVUPS EX, Y0
	VMOVUPS EY, Y1
	VMOVUPS EZ, Y2
	TIMES(11, Y1, Y4)
	TIMES(12, Y2, Y5)
	VADDPS Y5, Y4, Y4
	VADDPS Y4, Y4, Y4
	TIMES(10, Y0, Y3)
	VADDPS Y4, Y3, Y3
	VMULPS Y0, Y3, Y3
	TIMES(14, Y2, Y5)
	VADDPS Y5, Y5, Y5
	TIMES(13, Y1, Y4)
	VADDPS Y5, Y4, Y4
	ADD(Y1, Y4, Y3)
	TIMES(15, Y2, Y4)
	ADD(Y2, Y4, Y3)
	VBROADCASTSS SUM(9), Y7
	VBROADCASTSS constants<>+12(SB), Y4
	VMULPS Y7, Y4, Y4
	ADD(SQUARE, Y4, Y3)
	DEPARTURE(D0, 0, 1, 2)
	DEPARTURE(D1, 3, 4, 5)
	DEPARTURE(D2, 6, 7, 8)
	VBROADCASTSS node_importance(DI), Y4
	VMULPS Y4, Y3, Y3

	VPBROADCASTD constants<>+16(SB), Y4
	VPBROADCASTD constants<>+20(SB), Y5
	VPBROADCASTD constants<>+24(SB), Y6
	VPBROADCASTD constants<>+28(SB), Y7
	VMOVDQU order<>+0(SB), Y8
	VPAND Y4, Y3, Y3
	VPMINUD Y5, Y3, Y3
	VPOR Y6, Y3, Y3
	VPOR Y8, Y3, Y3
	MOVBLZX ring_count(DX), AX
	VMOVD AX, X4
	VPBROADCASTD X4, Y4
	VPCMPGTD Y8, Y4, Y4
	VPBLENDVB Y4, Y3, Y7, Y3
	MOVQ prices+24(FP), AX
	VMOVDQU Y3, (AX)
	VZEROUPPER
	RET

// SHIFT takes one coordinate of a and of b from the node at DI to that at AX.
#define SHIFT(at, a, b) \
	VBROADCASTSS (node_position+at)(AX), Y14; VBROADCASTSS (node_position+at)(DI), Y15; VSUBPS Y15, Y14, Y14; \
	VSUBPS Y14, a, a; VSUBPS Y14, b, b

// func suspectVectors(nodes, from, to *node, r *ring) (faces uint8)
//
// It has a bit for each face of a padded ring that keepsFaces would refuse or doubt, and may have one for those that go.
TEXT ·suspectVectors(SB), NOSPLIT, $0-33
	MOVQ nodes+0(FP), SI
	MOVQ to+16(FP), DI
	MOVQ r+24(FP), DX
	NEIGHBOURS
	OFFSETS(node_position, Y0, Y1, Y2)

	// a is Y0 to Y2, b is Y3 to Y5, after is Y6 to Y8, and Y12 the least size.
	VMOVDQU order<>+4(SB), Y14
	VPERMPS Y0, Y14, Y3
	VPERMPS Y1, Y14, Y4
	VPERMPS Y2, Y14, Y5
	CROSS(Y0, Y1, Y2, Y3, Y4, Y5, Y6, Y7, Y8)
	DOT(Y0, Y1, Y2, Y0, Y1, Y2, Y13)
	VPERMPS Y13, Y14, Y14
	VADDPS Y14, Y13, Y13
	VBROADCASTSS constants<>+32(SB), Y12
	VMULPS Y13, Y12, Y12
	VMULPS Y13, Y12, Y12

	// before is Y9 to Y11. Y0 is the size, Y1 that before, and Y2 how they agree.
	MOVQ from+8(FP), AX
	SHIFT(0, Y0, Y3)
	SHIFT(4, Y1, Y4)
	SHIFT(8, Y2, Y5)
	CROSS(Y0, Y1, Y2, Y3, Y4, Y5, Y9, Y10, Y11)
	DOT(Y6, Y7, Y8, Y6, Y7, Y8, Y0)
	DOT(Y9, Y10, Y11, Y9, Y10, Y11, Y1)
	DOT(Y6, Y7, Y8, Y9, Y10, Y11, Y2)

	VMINPS Y1, Y12, Y12
	VCMPPS $0x19, Y12, Y0, Y12 // not at least
	VXORPS Y3, Y3, Y3
	VCMPPS $0x1a, Y3, Y2, Y3   // not over
	VBROADCASTSS constants<>+36(SB), Y4
	VMULPS Y0, Y4, Y4
	VMULPS Y1, Y4, Y4
	VMULPS Y2, Y2, Y2
	VCMPPS $0x19, Y4, Y2, Y2
	VORPS Y3, Y2, Y2
	VORPS Y12, Y2, Y2
	VMOVMSKPS Y2, AX
	MOVB AX, faces+32(FP)
	VZEROUPPER
	RET
