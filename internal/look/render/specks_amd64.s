//go:build amd64 && !purego

#include "go_asm.h"
#include "textflag.h"
#include "vectors_amd64.h"

EIGHT(least, 0xb8d1b717b8d1b717)      // -slack
EIGHT(most, 0x3f8003473f800347)       // 1 + slack
EIGHT(lowMargin, 0x3efff2e53efff2e5)  // 0.4999
EIGHT(highMargin, 0x3f00068e3f00068e) // 0.5001
EIGHT(half, 0x3f0000003f000000)
EIGHT(one, 0x3f8000003f800000)
EIGHT(sign, 0x8000000080000000)
EIGHT(zero, 0)
EIGHT(whole2, 0x0000000200000002)
EIGHT(whole8, 0x0000000800000008)

// A speck's box has at most SPECK pixels.
#define SPECK 30
EIGHT(speck, 0x41f0000041f00000)

// The frame holds a number for each face, and then for each layer.
#define SIDE 0(SP)
#define FACE 32(SP)
#define LEFT 64(SP)
#define SKIP 96(SP)
#define Z0 128(SP)
#define ZU 160(SP)
#define ZV 192(SP)
#define FRONT_TOWARD 224(SP)
#define BACK_TOWARD 256(SP)
#define DEPTHS 288
#define FACES 304

// After those come the covered pixels that await the test of depth. A key is twice a pixel's place, plus one in the back layer.
#define WAITING 768
#define KEYS 320
#define PENDING_DEPTHS (KEYS+4*WAITING)
#define PENDING_FACES (KEYS+8*WAITING)

// LAYER notes one, with a toward of 0 if it is empty.
#define LAYER(k, at, toward) \
	MOVQ (at+layer_faces)(DI), AX; MOVQ AX, (FACES+8*k)(SP); \
	MOVQ (at+layer_depths)(DI), AX; MOVQ AX, (DEPTHS+8*k)(SP); \
	TESTQ AX, AX; CMOVLNE (at+layer_toward)(DI), AX; \
	VMOVD AX, X0; VPBROADCASTD X0, Y0; VMOVUPS Y0, toward

// SPAN does as span, and gives whole numbers as floats.
#define SPAN(a, b, c, from, to) \
	VMINPS a, b, from; VMINPS c, from, from; VADDPS lowMargin<>(SB), from, from; \
	VMAXPS a, b, to; VMAXPS c, to, to; VADDPS highMargin<>(SB), to, to; \
	VMAXPS zero<>(SB), from, from; VMINPS SIDE, from, from; VROUNDPS $11, from, from; \
	VMAXPS zero<>(SB), to, to; VMINPS SIDE, to, to; VROUNDPS $11, to, to

// PICK loads into Y15 the numbers of the lanes that a mask selects, and counts them in AX.
#define PICK(mask) VMOVMSKPS mask, AX; VPMOVZXBD (R8)(AX*8), Y15; POPCNTL AX, AX

// func fillSpecks(b *batch, picks *[256][8]uint8, larger *[mostFaces + 8]uint32) (count int)
//
// It is fillPortably with a face in each lane, for as many eights as the batch has. It lists the faces that are no specks.
TEXT ·fillSpecks(SB), 0, $9536-32
	MOVQ         b+0(FP), DI
	MOVQ         picks+8(FP), R8
	MOVQ         larger+16(FP), R9
	LAYER(0, batch_front, FRONT_TOWARD)
	LAYER(1, batch_back, BACK_TOWARD)
	VPBROADCASTD batch_side(DI), Y0
	VCVTDQ2PS    Y0, Y0
	VMOVUPS      Y0, SIDE
	VPBROADCASTD batch_first(DI), Y0
	VPMOVZXBD    (8*255)(R8), Y1
	VPADDD       Y1, Y0, Y0
	VMOVDQU      Y0, FACE
	MOVQ         batch_screen(DI), DX
	MOVQ         batch_indices(DI), SI

	// R10 counts the indices that are left, R11 the larger faces, and CX the pixels that wait.
	MOVQ (batch_indices+8)(DI), R10
	XORL R11, R11
	XORL CX, CX
	JMP  more

faces:
	CORNERS
	SPAN(Y0, Y3, Y6, Y9, Y10)
	SPAN(Y1, Y4, Y7, Y11, Y12)

	// Y3, Y4, Y6 and Y7 become abX, abY, acX and acY, Y13 the area, Y14 whether the back shows, and Y15 its layer's toward.
	VSUBPS    Y0, Y3, Y3
	VSUBPS    Y1, Y4, Y4
	VSUBPS    Y0, Y6, Y6
	VSUBPS    Y1, Y7, Y7
	VMULPS    Y3, Y7, Y13
	VMULPS    Y4, Y6, Y14
	VSUBPS    Y14, Y13, Y13
	VCMPPS    OVER, zero<>(SB), Y13, Y14
	VMOVUPS   FRONT_TOWARD, Y15
	VBLENDVPS Y14, BACK_TOWARD, Y15, Y15
	VSUBPS    Y2, Y5, Y5
	VSUBPS    Y2, Y8, Y8
	VMULPS    Y15, Y2, Y2
	VMULPS    Y15, Y5, Y5
	VMULPS    Y15, Y8, Y8
	VMOVUPS   Y2, Z0
	VMOVUPS   Y5, ZU
	VMOVUPS   Y8, ZV

	// Y2 is the width, Y5 the pixels to try, and Y8 marks the larger faces. Only a speck keeps its bottom.
	VSUBPS  Y9, Y10, Y2
	VSUBPS  Y11, Y12, Y5
	VMULPS  Y2, Y5, Y5
	VMULPS  Y15, Y15, Y15
	VMULPS  Y15, Y5, Y5
	VCMPPS  OVER, speck<>(SB), Y5, Y8
	VCMPPS  OVER, zero<>(SB), Y5, Y5
	VANDNPS Y5, Y8, Y5
	VANDPS  Y5, Y12, Y12
	PICK(Y8)
	VPERMD  FACE, Y15, Y15
	VMOVDQU Y15, (R9)(R11*4)
	ADDQ    AX, R11

	// Y2 becomes the key, and SKIP what that gains besides at the end of a row.
	VMOVUPS    SIDE, Y8
	VSUBPS     Y2, Y8, Y2
	VADDPS     Y2, Y2, Y2
	VCVTTPS2DQ Y2, Y2
	VMOVDQU    Y2, SKIP
	VMULPS     Y8, Y11, Y2
	VADDPS     Y9, Y2, Y2
	VCVTTPS2DQ Y2, Y2
	VPADDD     Y2, Y2, Y2
	VPSUBD     Y14, Y2, Y2

	// Y7, Y6, Y4 and Y3 become uX, uY, vX and vY, and Y9 and Y11 the centre of each face's pixel. Y5 marks those that have one.
	VXORPS  sign<>(SB), Y6, Y6
	VXORPS  sign<>(SB), Y4, Y4
	VDIVPS  Y13, Y7, Y7
	VDIVPS  Y13, Y6, Y6
	VDIVPS  Y13, Y4, Y4
	VDIVPS  Y13, Y3, Y3
	VADDPS  half<>(SB), Y9, Y9
	VADDPS  half<>(SB), Y11, Y11
	VMOVUPS Y9, LEFT

pixels:
	// Y13 and Y14 are u and v, and Y5 becomes the pixels inside.
	VSUBPS Y0, Y9, Y14
	VSUBPS Y1, Y11, Y15
	VMULPS Y7, Y14, Y13
	VMULPS Y4, Y14, Y14
	VMULPS Y6, Y15, Y8
	VMULPS Y3, Y15, Y15
	VADDPS Y8, Y13, Y13
	VADDPS Y15, Y14, Y14
	VMINPS Y13, Y14, Y8
	VCMPPS AT_LEAST, least<>(SB), Y8, Y8
	VADDPS Y13, Y14, Y15
	VCMPPS AT_MOST, most<>(SB), Y15, Y15
	VANDPS Y8, Y5, Y5
	VANDPS Y15, Y5, Y5
	VMULPS ZU, Y13, Y13
	VMULPS ZV, Y14, Y14
	VADDPS Z0, Y13, Y13
	VADDPS Y14, Y13, Y13

	PICK(Y5)
	VPERMD  Y2, Y15, Y8
	VPERMD  Y13, Y15, Y13
	VPERMD  FACE, Y15, Y14
	VMOVDQU Y8, KEYS(SP)(CX*4)
	VMOVDQU Y13, PENDING_DEPTHS(SP)(CX*4)
	VMOVDQU Y14, PENDING_FACES(SP)(CX*4)
	ADDQ    AX, CX

	// Y8 marks the faces that start a new row.
	VADDPS    one<>(SB), Y9, Y9
	VCMPPS    OVER, Y10, Y9, Y8
	VBLENDVPS Y8, LEFT, Y9, Y9
	VANDPS    one<>(SB), Y8, Y13
	VADDPS    Y13, Y11, Y11
	VPAND     SKIP, Y8, Y8
	VPADDD    whole2<>(SB), Y2, Y2
	VPADDD    Y8, Y2, Y2
	VCMPPS    LESS, Y12, Y11, Y5
	VTESTPS   Y5, Y5
	JNE       pixels

	VMOVDQU FACE, Y0
	VPADDD  whole8<>(SB), Y0, Y0
	VMOVDQU Y0, FACE
	ADDQ    $96, SI
	CMPQ    CX, $(WAITING-8*SPECK-8)
	JGT     test

more:
	SUBQ  $24, R10
	JGE   faces
	TESTQ CX, CX
	JNE   test
	MOVQ  R11, count+24(FP)
	VZEROUPPER
	RET

test:
	// R12 and R13 point to the depth and the face that a pixel has, and BX is the face that waits.
	DECQ     CX
	MOVL     KEYS(SP)(CX*4), AX
	MOVL     AX, BX
	ANDL     $1, BX
	SHRL     $1, AX
	MOVQ     DEPTHS(SP)(BX*8), R12
	MOVQ     FACES(SP)(BX*8), R13
	VMOVSS   PENDING_DEPTHS(SP)(CX*4), X0
	MOVL     PENDING_FACES(SP)(CX*4), BX
	VMOVSS   (R12)(AX*4), X1
	MOVL     (R13)(AX*4), DI
	VUCOMISS X0, X1
	JEQ      tie
	CMOVLHI  BX, DI
	VMINSS   X1, X0, X0
	VMOVSS   X0, (R12)(AX*4)
	MOVL     DI, (R13)(AX*4)

tested:
	TESTQ CX, CX
	JNE   test
	JMP   more

tie:
	JPS    tested
	CMPL   BX, DI
	JGE    tested
	VMOVSS X0, (R12)(AX*4)
	MOVL   BX, (R13)(AX*4)
	JMP    tested
