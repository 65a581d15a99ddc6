//go:build amd64 && !purego

#include "go_asm.h"
#include "textflag.h"

#define CONSTANT(name, bits) DATA name<>+0(SB)/4, $bits; GLOBL name<>(SB), RODATA|NOPTR, $4

CONSTANT(tiny, 0x0da24260) // 1e-30
CONSTANT(one, 0x3f800000) // 1
CONSTANT(sign, 0x80000000) // -0
CONSTANT(skyTilt, 0x3dcccccd) // 0.1
CONSTANT(sky, 0x3e75c28f) // 0.24
CONSTANT(mirrorTilt, 0x3ecccccd) // 0.4
CONSTANT(mirrorBlur, 0x3e4ccccd) // 0.2
CONSTANT(mirror, 0x3eae147b) // 0.34
CONSTANT(narrowest, 0x3da3d70a) // 0.08
CONSTANT(sheen, 0x3d23d70a) // 0.04

#define COLUMN (lighting_sheen-lighting_gain)

// DOT sets out to the product of the normal, in Y0 to Y2, and a vector of the studio.
#define DOT(at, out) \
	VBROADCASTSS (lighting_studio+at)(DI), out; VMULPS Y0, out, out; \
	VBROADCASTSS (lighting_studio+at+4)(DI), Y12; VMULPS Y1, Y12, Y12; VADDPS Y12, out, out; \
	VBROADCASTSS (lighting_studio+at+8)(DI), Y12; VMULPS Y2, Y12, Y12; VADDPS Y12, out, out

// LAMP adds to diffuse and specular, in Y6 and Y7. It needs back in Y4, and width in Y5.
#define LAMP(at) \
	DOT(at+lamp_from, Y8); VMAXPS Y15, Y8, Y8; \
	VADDPS Y4, Y8, Y9; VMULPS Y9, Y9, Y9; \
	VBROADCASTSS (lighting_studio+at+lamp_power)(DI), Y10; VMULPS Y10, Y8, Y8; \
	VBROADCASTSS (lighting_studio+at+lamp_perHalf)(DI), Y10; VMULPS Y10, Y9, Y9; VMINPS Y14, Y9, Y9; \
	VSUBPS Y14, Y5, Y10; VMULPS Y10, Y9, Y9; VADDPS Y14, Y9, Y9; VADDPS Y9, Y9, Y9; VMULPS Y9, Y9, Y9; \
	VADDPS Y8, Y6, Y6; VMULPS Y5, Y8, Y8; VDIVPS Y9, Y8, Y8; VADDPS Y8, Y7, Y7

// func lightVectors(l *lighting, normal *[3]shade.Column, metallic, roughness, occlusion *shade.Column, n int)
//
// It is lightPortably, on eight points at a time.
TEXT ·lightVectors(SB), NOSPLIT, $0-48
	MOVQ l+0(FP), DI
	MOVQ normal+8(FP), SI
	MOVQ metallic+16(FP), R8
	MOVQ roughness+24(FP), R9
	MOVQ occlusion+32(FP), R10
	XORQ AX, AX
	VXORPS Y15, Y15, Y15
	VBROADCASTSS one<>(SB), Y14
	JMP more

points:
	VMOVUPS (SI)(AX*4), Y0
	VMOVUPS COLUMN(SI)(AX*4), Y1
	VMOVUPS (2*COLUMN)(SI)(AX*4), Y2
	VMULPS Y0, Y0, Y3
	VMULPS Y1, Y1, Y4
	VADDPS Y4, Y3, Y3
	VMULPS Y2, Y2, Y4
	VADDPS Y4, Y3, Y3
	VBROADCASTSS tiny<>(SB), Y4
	VADDPS Y4, Y3, Y3
	VSQRTPS Y3, Y3
	VBROADCASTSS sign<>(SB), Y4
	VANDPS lighting_facing(DI)(AX*4), Y4, Y4
	VORPS Y4, Y3, Y3
	VDIVPS Y3, Y14, Y3
	VMULPS Y3, Y0, Y0
	VMULPS Y3, Y1, Y1
	VMULPS Y3, Y2, Y2

	// Y3 is up, Y4 back, and Y5 the roughness and then the width.
	DOT(studio_up, Y3)
	DOT(studio_back, Y4)
	VMOVUPS (R9)(AX*4), Y5
	VBROADCASTSS skyTilt<>(SB), Y6
	VBROADCASTSS sky<>(SB), Y8
	VMULPS Y3, Y6, Y6
	VADDPS Y8, Y6, Y6
	VMULPS (R10)(AX*4), Y6, Y6
	VBROADCASTSS mirrorTilt<>(SB), Y7
	VBROADCASTSS mirrorBlur<>(SB), Y8
	VBROADCASTSS mirror<>(SB), Y9
	VMULPS Y5, Y8, Y8
	VSUBPS Y8, Y7, Y7
	VMULPS Y3, Y7, Y7
	VMULPS Y4, Y7, Y7
	VADDPS Y9, Y7, Y7
	VMULPS (R10)(AX*4), Y7, Y7
	VBROADCASTSS narrowest<>(SB), Y8
	VMULPS Y5, Y5, Y5
	VMAXPS Y8, Y5, Y5
	VMULPS Y5, Y5, Y5
	LAMP(studio_lamps)
	LAMP(studio_lamps+lamp__size)

	VMOVUPS (R8)(AX*4), Y8
	VSUBPS Y8, Y14, Y9
	VMULPS Y9, Y6, Y6
	VMULPS Y7, Y8, Y8
	VADDPS Y8, Y6, Y6
	VMOVUPS Y6, lighting_gain(DI)(AX*4)
	VBROADCASTSS sheen<>(SB), Y8
	VMULPS Y8, Y9, Y9
	VMULPS Y7, Y9, Y9
	VMOVUPS Y9, lighting_sheen(DI)(AX*4)
	ADDQ $8, AX

more:
	CMPQ AX, n+40(FP)
	JLT points
	VZEROUPPER
	RET
