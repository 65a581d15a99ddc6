//go:build amd64 && !purego

#include "go_asm.h"
#include "textflag.h"
#include "vectors_amd64.h"

EIGHT(third, 0x3eaaaaab3eaaaaab)
EIGHT(sign, 0x8000000080000000)
EIGHT(slack, 0x3fc000003fc00000) // depthSlack
EIGHT(large, 0x4080000040800000) // largeFace
EIGHT(unit, 0x4480000044800000)  // exposureUnit
EIGHT(whole1, 0x0000000100000001)

#define MIDDLE(a, b, c, out) VADDPS b, a, out; VADDPS c, out, out; VMULPS third<>(SB), out, out

// func countVectors(e *exposureEight) (left uint8)
//
// It is countFace for eight faces that show one side each. It leaves those whose corners must be tried.
TEXT ·countVectors(SB), NOSPLIT, $0-9
	MOVQ e+0(FP), DI
	MOVQ exposureEight_screen(DI), DX
	MOVQ exposureEight_indices(DI), SI
	CORNERS
	MIDDLE(Y0, Y3, Y6, Y9)
	MIDDLE(Y1, Y4, Y7, Y10)
	MIDDLE(Y2, Y5, Y8, Y11)

	// Y0 is the size, and Y1 marks the faces that the view from the front sees.
	VSUBPS  Y0, Y3, Y3
	VSUBPS  Y1, Y4, Y4
	VSUBPS  Y0, Y6, Y6
	VSUBPS  Y1, Y7, Y7
	VMULPS  Y3, Y7, Y3
	VMULPS  Y4, Y6, Y4
	VSUBPS  Y4, Y3, Y3
	VMOVUPS sign<>(SB), Y15
	VANDNPS Y3, Y15, Y0
	VPSRAD  $31, Y3, Y1

	// Y2 marks those whose middles are near.
	VCVTTPS2DQ   Y9, Y9
	VCVTTPS2DQ   Y10, Y10
	VPBROADCASTD exposureEight_side(DI), Y2
	VPBROADCASTD exposureEight_last(DI), Y3
	VPMULLD      Y2, Y10, Y10
	VPADDD       Y9, Y10, Y10
	VPMINUD      Y3, Y10, Y10
	MOVQ         exposureEight_depths(DI), AX
	MOVQ         (exposureEight_depths+8)(DI), BX
	VXORPS       Y14, Y14, Y14
	VXORPS       Y2, Y2, Y2
	VMOVAPS      Y1, Y3
	VPCMPEQD     Y14, Y1, Y4
	VGATHERDPS   Y3, (AX)(Y10*4), Y2
	VGATHERDPS   Y4, (BX)(Y10*4), Y2
	VADDPS       slack<>(SB), Y2, Y2
	VANDNPS      Y15, Y1, Y3
	VXORPS       Y3, Y11, Y11
	VCMPPS       AT_MOST, Y2, Y11, Y2

	// Y3 is the bit of each face's view, Y4 the views that show it, and Y5 marks those that are left.
	VMOVDQU   whole1<>(SB), Y15
	VPADDD    Y15, Y15, Y3
	VPADDD    Y1, Y3, Y3
	MOVQ      exposureEight_shown(DI), AX
	VPMOVZXBD (AX), Y4
	VPAND     Y3, Y2, Y2
	VPOR      Y2, Y4, Y4
	VPAND     Y3, Y4, Y5
	VPCMPEQD  Y14, Y5, Y5
	VCMPPS    AT_LEAST, large<>(SB), Y0, Y6
	VANDPS    Y6, Y5, Y5
	VMOVMSKPS Y5, AX
	MOVB      AX, left+8(FP)

	VPSRLD     $1, Y4, Y6
	VPSUBD     Y6, Y4, Y4
	MOVQ       exposureEight_weights(DI), AX
	VMULPS     (AX), Y0, Y6
	VMINPS     unit<>(SB), Y6, Y6
	VCVTTPS2DQ Y6, Y6
	VPADDD     Y15, Y6, Y6
	VPMULLD    Y4, Y6, Y6
	VCMPPS     OVER, Y14, Y0, Y0
	VANDNPS    Y0, Y5, Y0
	VPAND      Y0, Y6, Y6
	MOVQ       exposureEight_sums(DI), AX
	VPADDD     (AX), Y6, Y6
	VMOVDQU    Y6, (AX)
	VZEROUPPER
	RET
