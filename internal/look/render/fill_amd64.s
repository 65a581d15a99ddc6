//go:build amd64 && !purego

#include "go_asm.h"
#include "textflag.h"
#include "vectors_amd64.h"

// What span adds to left, top, right and bottom.
DATA margins<>+0(SB)/8, $0x3efff2e53efff2e5 // 0.4999
DATA margins<>+8(SB)/8, $0x3f00068e3f00068e // 0.5001
GLOBL margins<>(SB), RODATA|NOPTR, $16

// The signs of uX, uY, vX and vY.
DATA signs<>+0(SB)/8, $0x8000000000000000
DATA signs<>+8(SB)/8, $0x0000000080000000
GLOBL signs<>(SB), RODATA|NOPTR, $16

// The centres of a block's pixels: 0.5 to 3.5 across in both rows, and 0.5 and 1.5 down.
DATA across<>+0(SB)/8, $0x3fc000003f000000
DATA across<>+8(SB)/8, $0x4060000040200000
DATA across<>+16(SB)/8, $0x3fc000003f000000
DATA across<>+24(SB)/8, $0x4060000040200000
GLOBL across<>(SB), RODATA|NOPTR, $32
DATA down<>+0(SB)/8, $0x3f0000003f000000
DATA down<>+8(SB)/8, $0x3f0000003f000000
DATA down<>+16(SB)/8, $0x3fc000003fc00000
DATA down<>+24(SB)/8, $0x3fc000003fc00000
GLOBL down<>(SB), RODATA|NOPTR, $32

EIGHT(least, 0xb8d1b717b8d1b717) // -slack
EIGHT(most, 0x3f8003473f800347)  // 1 + slack
EIGHT(two, 0x4000000040000000)
EIGHT(four, 0x4080000040800000)

// An area that no box reaches: 2^40.
DATA vast<>+0(SB)/4, $0x53800000
GLOBL vast<>(SB), RODATA|NOPTR, $4

// The frame holds what each block of one face needs, in all eight lanes.
#define FACE 0(SP)
#define PX 32(SP)
#define PY 64(SP)
#define RIGHT 96(SP)
#define BOTTOM 128(SP)
#define LEFT 160(SP)
#define UY 192(SP)
#define VY 224(SP)
#define SIDE 256(SP)
#define END 272(SP)

// A sliver's box has more than SLIVER_BOX pixels, and SLIVER_RATIO more for each half pixel of its area.
#define SLIVER_BOX 512
#define SLIVER_RATIO 12

// func fillVectors(b *batch, faces []uint32) (drawn int)
//
// It is fillPortably, on blocks of 4 x 2 pixels.
TEXT ·fillVectors(SB), NOSPLIT, $280-40
	MOVQ b+0(FP), DI
	MOVQ faces_base+8(FP), SI
	MOVQ faces_len+16(FP), AX
	LEAQ (SI)(AX*4), AX
	MOVQ AX, END
	MOVL batch_side(DI), R8
	VPBROADCASTD batch_side(DI), X0
	VCVTDQ2PS X0, X0
	VMOVUPS X0, SIDE
	JMP more

face:
	// X0, X1 and X2 are the corners.
	VXORPS X15, X15, X15
	MOVQ batch_screen(DI), DX
	MOVL (SI), CX
	SUBL batch_first(DI), CX
	IMULQ $12, CX
	ADDQ batch_indices(DI), CX
	MOVL (CX), AX
	MOVL 4(CX), BX
	MOVL 8(CX), CX
	SHLQ $4, AX
	SHLQ $4, BX
	SHLQ $4, CX
	VMOVUPS (DX)(AX*1), X0
	VMOVUPS (DX)(BX*1), X1
	VMOVUPS (DX)(CX*1), X2

	// X3 is left, top, right and bottom, held to the picture even if they are not numbers.
	VMINPS X0, X1, X3
	VMAXPS X0, X1, X4
	VMINPS X2, X3, X3
	VMAXPS X2, X4, X4
	VMOVLHPS X4, X3, X3
	VADDPS margins<>(SB), X3, X3
	VMAXPS X15, X3, X3
	VMINPS SIDE, X3, X3
	VCVTTPS2DQ X3, X3
	VPSHUFD $0x4e, X3, X4
	VPCMPGTD X3, X4, X4
	VMOVMSKPS X4, AX
	CMPL AX, $3
	JNE next

	// X1 and X2 become the sides, X5 the area, and DX the layer.
	VSUBPS X0, X1, X1
	VSUBPS X0, X2, X2
	VSHUFPS $0x11, X1, X2, X4 // acY, acX, abY, abX
	VPSHUFD $0x1b, X4, X5
	VMULPS X4, X5, X5
	VMOVSHDUP X5, X6
	VSUBPS X6, X5, X5
	LEAQ batch_front(DI), DX
	LEAQ batch_back(DI), AX
	VUCOMISS X15, X5
	CMOVQHI AX, DX
	MOVQ layer_depths(DX), R9
	TESTQ R9, R9
	JEQ next
	MOVQ layer_faces(DX), R10

	// R12 and R13 are the width and the height. The box of a sliver is left to scanlines.
	VMOVD X3, AX
	VPEXTRD $1, X3, R11
	VPEXTRD $2, X3, R12
	VPEXTRD $3, X3, R13
	SUBQ AX, R12
	SUBQ R11, R13
	MOVQ R12, BX
	IMULQ R13, BX
	SUBQ $SLIVER_BOX, BX
	JLE blocks
	VMOVD X5, CX
	ANDL $0x7fffffff, CX
	VMOVD CX, X6
	VMINSS vast<>(SB), X6, X6
	VCVTTSS2SIQ X6, CX
	IMULQ $SLIVER_RATIO, CX
	CMPQ BX, CX
	JGT done

blocks:
	// Y8 and Y9 are uX and vX, and Y10, Y11 and Y12 are z, zU and zV.
	VBROADCASTSS X5, X5
	VXORPS signs<>(SB), X4, X4
	VDIVPS X5, X4, X4
	VINSERTF128 $1, X4, Y4, Y4
	VPERMILPS $0x00, Y4, Y8
	VPERMILPS $0xaa, Y4, Y9
	VPERMILPS $0x55, Y4, Y5
	VPERMILPS $0xff, Y4, Y6
	VMOVUPS Y5, UY
	VMOVUPS Y6, VY
	VBROADCASTSS layer_toward(DX), Y7
	VINSERTF128 $1, X0, Y0, Y0
	VINSERTF128 $1, X1, Y1, Y1
	VINSERTF128 $1, X2, Y2, Y2
	VPERMILPS $0xaa, Y0, Y10
	VPERMILPS $0xaa, Y1, Y11
	VPERMILPS $0xaa, Y2, Y12
	VMULPS Y7, Y10, Y10
	VMULPS Y7, Y11, Y11
	VMULPS Y7, Y12, Y12
	VPERMILPS $0x00, Y0, Y5
	VPERMILPS $0x55, Y0, Y6
	VMOVUPS Y5, PX
	VMOVUPS Y6, PY
	VPBROADCASTD (SI), Y5
	VMOVUPS Y5, FACE

	// R11 is the first pixel of a row of blocks, R12 its width, and R13 the rows left.
	IMULQ R8, R11
	ADDQ AX, R11
	VCVTDQ2PS X3, X3
	VINSERTF128 $1, X3, Y3, Y3
	VPERMILPS $0x00, Y3, Y4
	VPERMILPS $0x55, Y3, Y13
	VPERMILPS $0xaa, Y3, Y5
	VPERMILPS $0xff, Y3, Y6
	VADDPS across<>(SB), Y4, Y4
	VADDPS down<>(SB), Y13, Y13
	VMOVUPS Y4, LEFT
	VMOVUPS Y5, RIGHT
	VMOVUPS Y6, BOTTOM

row:
	// Y13 and Y14 are the centres down and across, Y0 and Y1 rowU and rowV, and Y2 the rows in range.
	VSUBPS PY, Y13, Y1
	VMULPS UY, Y1, Y0
	VMULPS VY, Y1, Y1
	VCMPPS LESS, BOTTOM, Y13, Y2
	VMOVUPS LEFT, Y14
	MOVQ R11, AX
	MOVQ R12, CX

block:
	// Y3 and Y4 are u and v, and Y5 the pixels inside.
	VSUBPS PX, Y14, Y4
	VMULPS Y8, Y4, Y3
	VMULPS Y9, Y4, Y4
	VADDPS Y0, Y3, Y3
	VADDPS Y1, Y4, Y4
	VCMPPS LESS, RIGHT, Y14, Y5
	VANDPS Y2, Y5, Y5
	VMINPS Y3, Y4, Y6
	VCMPPS AT_LEAST, least<>(SB), Y6, Y6
	VADDPS Y3, Y4, Y7
	VCMPPS AT_MOST, most<>(SB), Y7, Y7
	VANDPS Y6, Y5, Y5
	VANDPS Y7, Y5, Y5

	// Y3 is the depth, and Y5 the pixels where it is the nearest.
	VMULPS Y11, Y3, Y3
	VMULPS Y12, Y4, Y4
	VADDPS Y10, Y3, Y3
	VADDPS Y4, Y3, Y3
	LEAQ (AX)(R8*1), BX
	VMOVUPS (R9)(AX*4), X6
	VINSERTF128 $1, (R9)(BX*4), Y6, Y6
	VMOVUPS (R10)(AX*4), X7
	VINSERTF128 $1, (R10)(BX*4), Y7, Y7
	VCMPPS EQUAL, Y6, Y3, Y4
	VPCMPGTD FACE, Y7, Y15
	VANDPS Y15, Y4, Y15
	VCMPPS LESS, Y6, Y3, Y4
	VORPS Y15, Y4, Y4
	VANDPS Y4, Y5, Y5
	VBLENDVPS Y5, Y3, Y6, Y6
	VBLENDVPS Y5, FACE, Y7, Y7
	VMOVUPS X6, (R9)(AX*4)
	VEXTRACTF128 $1, Y6, (R9)(BX*4)
	VMOVUPS X7, (R10)(AX*4)
	VEXTRACTF128 $1, Y7, (R10)(BX*4)

	VADDPS four<>(SB), Y14, Y14
	ADDQ $4, AX
	SUBQ $4, CX
	JGT block

	VADDPS two<>(SB), Y13, Y13
	LEAQ (R11)(R8*2), R11
	SUBQ $2, R13
	JGT row

next:
	ADDQ $4, SI

more:
	CMPQ SI, END
	JCS face

done:
	SUBQ faces_base+8(FP), SI
	SHRQ $2, SI
	MOVQ SI, drawn+32(FP)
	VZEROUPPER
	RET
