//go:build amd64 && !purego

#include "go_asm.h"
#include "textflag.h"
#include "vectors_amd64.h"

EIGHT(half, 0x3f0000003f000000)
EIGHT(one, 0x3f8000003f800000)
EIGHT(farthest, 0x7f7fffff7f7fffff)
EIGHT(together, 0x3e8000003e800000)
EIGHT(whole15, 0x0000000f0000000f)
EIGHT(rightPixels, 0x0000000a0000000a)
EIGHT(lowerPixels, 0x0000000c0000000c)
EIGHT(twoQuads, 0x0000002000000020)

// The bit of each pixel of a quad.
DATA own<>+0(SB)/8, $0x0000000200000001
DATA own<>+8(SB)/8, $0x0000000800000004
GLOBL own<>(SB), RODATA|NOPTR, $16

// The bits that each of the numbers to 15 has.
DATA counts<>+0(SB)/8, $0x0302020102010100
DATA counts<>+8(SB)/8, $0x0403030203020201
GLOBL counts<>(SB), RODATA|NOPTR, $16

#define COLUMN (lighting_sheen-lighting_gain)

// ALIKE adds a pixel's bit to the sets, in Y1, of those that show its face.
#define ALIKE(k) \
	VPSHUFD $(0x55*k), Y0, Y2; VPCMPEQD Y0, Y2, Y2; \
	VPSHUFD $(0x55*k), Y14, Y3; VPAND Y3, Y2, Y2; VPOR Y2, Y1, Y1

// func listVectors(above, below *uint32, x, end int, shared uint32, picks *[256][8]uint8, faces, points *uint32) (next, n int)
//
// It is listPortably, on two quads at a time.
TEXT ·listVectors(SB), NOSPLIT, $0-80
	MOVQ           above+0(FP), SI
	MOVQ           below+8(FP), DI
	MOVQ           x+16(FP), BX
	MOVQ           end+24(FP), DX
	MOVQ           picks+40(FP), R8
	MOVQ           faces+48(FP), R9
	MOVQ           points+56(FP), R10
	XORL           CX, CX
	VPCMPEQD       Y15, Y15, Y15
	VBROADCASTI128 own<>(SB), Y14
	VPADDD         Y15, Y14, Y13
	MOVL           shared+32(FP), AX
	VMOVD          AX, X12
	VPBROADCASTD   X12, Y12
	VPOR           Y14, Y12, Y12
	VPXOR          Y10, Y10, Y10

	// Y11 holds the quads' places, Y12 the bits that a set may have, and Y13 those of the pixels before each.
	LEAL         1(BX), AX
	VMOVD        BX, X11
	VMOVD        AX, X0
	VINSERTI128  $1, X0, Y11, Y11
	VPSHUFD      $0, Y11, Y11
	VPSLLD       $4, Y11, Y11
	JMP          more

quads:
	VMOVDQU     (SI)(BX*8), X0
	VINSERTI128 $1, (DI)(BX*8), Y0, Y0
	VPTEST      Y15, Y0
	JCS         next
	VPERMQ      $0xd8, Y0, Y0
	VPXOR       Y1, Y1, Y1
	ALIKE(0)
	ALIKE(1)
	ALIKE(2)
	ALIKE(3)
	VPAND       Y12, Y1, Y1
	VPAND       Y13, Y1, Y2
	VPCMPEQD    Y10, Y2, Y2
	VPCMPEQD    Y15, Y0, Y3
	VPANDN      Y2, Y3, Y2
	VPOR        Y11, Y1, Y1
	VMOVMSKPS   Y2, AX
	VPMOVZXBD   (R8)(AX*8), Y2
	POPCNTL     AX, AX
	VPERMD      Y0, Y2, Y0
	VPERMD      Y1, Y2, Y1
	VMOVDQU     Y0, (R9)(CX*4)
	VMOVDQU     Y1, (R10)(CX*4)
	ADDQ        AX, CX
	CMPQ        CX, $(const_mostPoints-8)
	CMOVQGT     BX, DX

next:
	VPADDD twoQuads<>(SB), Y11, Y11
	ADDQ   $2, BX

more:
	CMPQ BX, DX
	JLT  quads
	MOVQ BX, next+64(FP)
	MOVQ CX, n+72(FP)
	VZEROUPPER
	RET

// COUNT sets out to how many bits some sets have, as floats. It needs the table in Y15.
#define COUNT(sets, out) VPSHUFB sets, Y15, out; VCVTDQ2PS out, out

// func placeVectors(s *shader, screen *vertex, indices *uint32, u, v *shade.Column, n, y int)
//
// It is placePortably, on eight points at a time. indices holds three for each point.
TEXT ·placeVectors(SB), NOSPLIT, $0-56
	MOVQ s+0(FP), DI
	MOVQ screen+8(FP), DX
	MOVQ indices+16(FP), SI
	MOVQ u+24(FP), R8
	MOVQ v+32(FP), R9
	XORL CX, CX

points:
	CORNERS
	VSUBPS Y0, Y3, Y3
	VSUBPS Y1, Y4, Y4
	VSUBPS Y0, Y6, Y6
	VSUBPS Y1, Y7, Y7

	// Y9 and Y10 are the point's offsets from the first corner.
	VBROADCASTI128 counts<>(SB), Y15
	VMOVDQU        shader_points(DI)(CX*4), Y2
	VPAND          whole15<>(SB), Y2, Y8
	VPAND          rightPixels<>(SB), Y2, Y9
	VPAND          lowerPixels<>(SB), Y2, Y10
	COUNT(Y8, Y8)
	COUNT(Y9, Y9)
	COUNT(Y10, Y10)
	VMOVUPS        Y8, shader_counts(DI)(CX*4)
	VDIVPS         Y8, Y9, Y9
	VDIVPS         Y8, Y10, Y10
	VADDPS         half<>(SB), Y9, Y9
	VADDPS         half<>(SB), Y10, Y10
	VPSRLD         $4, Y2, Y2
	MOVQ           y+48(FP), AX
	VMOVD          AX, X5
	VPBROADCASTD   X5, Y5
	VPADDD         Y2, Y2, Y2
	VPADDD         Y5, Y5, Y5
	VCVTDQ2PS      Y2, Y2
	VCVTDQ2PS      Y5, Y5
	VADDPS         Y2, Y9, Y9
	VADDPS         Y5, Y10, Y10
	VSUBPS         Y0, Y9, Y9
	VSUBPS         Y1, Y10, Y10

	VMULPS  Y4, Y6, Y0
	VMULPS  Y3, Y7, Y1
	VSUBPS  Y1, Y0, Y0
	VMOVUPS one<>(SB), Y1
	VDIVPS  Y0, Y1, Y0
	VMOVUPS Y0, (shader_lighting+lighting_facing)(DI)(CX*4)
	VMULPS  Y10, Y6, Y6
	VMULPS  Y9, Y7, Y7
	VSUBPS  Y7, Y6, Y6
	VMULPS  Y0, Y6, Y6
	VMOVUPS Y6, (R8)(CX*4)
	VMULPS  Y9, Y4, Y4
	VMULPS  Y10, Y3, Y3
	VSUBPS  Y3, Y4, Y4
	VMULPS  Y0, Y4, Y4
	VMOVUPS Y4, (R9)(CX*4)
	ADDQ    $96, SI
	ADDQ    $8, CX
	CMPQ    CX, n+40(FP)
	JLT     points
	VZEROUPPER
	RET

// CHANNEL needs the counts in Y6, the gains in Y14, and the sheens in Y15.
#define CHANNEL(k, lit, base) \
	VMULPS (k*COLUMN)(R8)(CX*4), Y6, base; VMULPS Y14, base, lit; \
	VADDPS (k*COLUMN)(R9)(CX*4), Y15, Y8; VMULPS Y6, Y8, Y8; VADDPS Y8, lit, lit

// TURN transposes each half of four vectors.
#define TURN(a, b, c, d) \
	VUNPCKLPS b, a, Y8; VUNPCKHPS b, a, Y9; VUNPCKLPS d, c, Y10; VUNPCKHPS d, c, Y11; \
	VUNPCKLPD Y10, Y8, a; VUNPCKHPD Y10, Y8, b; VUNPCKLPD Y11, Y9, c; VUNPCKHPD Y11, Y9, d

#define ADD(k, halves, first, second) \
	VPERM2F128 halves, second, first, Y8; \
	MOVL (shader_points+4*k)(DI)(CX*4), AX; ANDL $~15, AX; \
	VADDPS (SI)(AX*2), Y8, Y8; VMOVUPS Y8, (SI)(AX*2); \
	DECQ DX; JEQ done

// func sumVectors(s *shader, base, emissive *[3]shade.Column, row *Quad, n int)
//
// It is sumPortably, for one point or more.
TEXT ·sumVectors(SB), NOSPLIT, $0-40
	MOVQ s+0(FP), DI
	MOVQ base+8(FP), R8
	MOVQ emissive+16(FP), R9
	MOVQ row+24(FP), SI
	MOVQ n+32(FP), DX
	XORL CX, CX

points:
	VMOVUPS shader_counts(DI)(CX*4), Y6
	VMOVUPS (shader_lighting+lighting_gain)(DI)(CX*4), Y14
	VMOVUPS (shader_lighting+lighting_sheen)(DI)(CX*4), Y15
	CHANNEL(0, Y0, Y3)
	CHANNEL(1, Y1, Y4)
	CHANNEL(2, Y2, Y5)
	VXORPS  Y7, Y7, Y7
	TURN(Y0, Y1, Y2, Y3)
	TURN(Y4, Y5, Y6, Y7)
	ADD(0, $0x20, Y0, Y4)
	ADD(1, $0x20, Y1, Y5)
	ADD(2, $0x20, Y2, Y6)
	ADD(3, $0x20, Y3, Y7)
	ADD(4, $0x31, Y0, Y4)
	ADD(5, $0x31, Y1, Y5)
	ADD(6, $0x31, Y2, Y6)
	ADD(7, $0x31, Y3, Y7)
	ADDQ    $8, CX
	JMP     points

done:
	VZEROUPPER
	RET

// INSIDE marks which of eight pixels show a back.
#define INSIDE(at, out) \
	VMOVUPS (R8)(at*4), Y2; VMOVUPS (R10)(at*4), Y3; VMOVDQU (R9)(at*4), Y4; \
	VPCMPEQD (R11)(at*4), Y4, Y4; VSUBPS together<>(SB), Y2, out; VCMPPS LESS, out, Y3, out; VORPS Y4, out, out; \
	VCMPPS AT_MOST, Y2, Y3, Y2; VCMPPS EQUAL, farthest<>(SB), Y3, Y3; VANDNPS Y2, Y3, Y2; VANDPS Y2, out, out

// func insideVectors(nearest, backs *layer, first, side int, counts []uint8)
//
// It counts as Inside does, for as many fours as counts has.
TEXT ·insideVectors(SB), NOSPLIT, $0-56
	MOVQ nearest+0(FP), AX
	MOVQ layer_depths(AX), R8
	MOVQ layer_faces(AX), R9
	MOVQ backs+8(FP), AX
	MOVQ layer_depths(AX), R10
	MOVQ layer_faces(AX), R11
	MOVQ first+16(FP), AX
	MOVQ side+24(FP), DX
	MOVQ counts_base+32(FP), DI
	MOVQ counts_len+40(FP), CX
	JMP  more

quads:
	LEAQ         (AX)(DX*1), BX
	INSIDE(AX, Y0)
	INSIDE(BX, Y1)
	VPADDD       Y1, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPHADDD      X1, X0, X0
	VPABSD       X0, X0
	VPACKUSDW    X0, X0, X0
	VPACKUSWB    X0, X0, X0
	VMOVD        X0, (DI)
	ADDQ         $8, AX
	ADDQ         $4, DI

more:
	SUBQ $4, CX
	JGE  quads
	VZEROUPPER
	RET
