//go:build amd64 && !purego

#include "go_asm.h"
#include "textflag.h"

#define COLUMN (4*const_MostLooks)

// Each kernel counts CX up to DX over the run at AX.
#define START \
	MOVQ run_from(AX), CX; \
	MOVQ run_to(AX), DX

#define REPEAT(label) \
	ADDQ $const_lanes, CX; \
	CMPQ CX, DX; \
	JLT  label; \
	VZEROUPPER; \
	RET

// func fillAVX2(r *run, into *Column, x float32)
TEXT ·fillAVX2(SB), NOSPLIT, $0-20
	MOVQ         r+0(FP), AX
	MOVQ         into+8(FP), DI
	VBROADCASTSS x+16(FP), Y0
	START

next:
	VMOVUPS Y0, (DI)(CX*4)
	REPEAT(next)

// func combineAVX2(r *run, into, a, b, c *Column)
TEXT ·combineAVX2(SB), NOSPLIT, $0-40
	MOVQ r+0(FP), AX
	MOVQ into+8(FP), DI
	MOVQ a+16(FP), R8
	MOVQ b+24(FP), R9
	MOVQ c+32(FP), R10
	START

next:
	VMOVUPS (R8)(CX*4), Y0
	VMULPS  (R9)(CX*4), Y0, Y0
	VADDPS  (R10)(CX*4), Y0, Y0
	VMOVUPS Y0, (DI)(CX*4)
	REPEAT(next)

// CORNER reads the channels that X14 selects, of a corner of two points that are four apart.
#define CORNER(k, point, x, y) \
	MOVL        (k*COLUMN+4*point)(BX)(CX*4), R10; \
	MOVL        (k*COLUMN+4*point+16)(BX)(CX*4), R11; \
	IMULQ       R12, R10; \
	IMULQ       R12, R11; \
	VMASKMOVPS  (SI)(R10*4), X14, x; \
	VMASKMOVPS  (SI)(R11*4), X14, X15; \
	VINSERTF128 $1, X15, y, y

// BLEND finds those points' channels. Y12 and Y13 hold every point's U and V.
#define BLEND(point, x, y) \
	CORNER(0, point, x, y); \
	CORNER(1, point, X4, Y4); \
	CORNER(2, point, X5, Y5); \
	VPERMILPS $(0x55*point), Y12, Y6; \
	VPERMILPS $(0x55*point), Y13, Y7; \
	VSUBPS    y, Y4, Y4; \
	VSUBPS    y, Y5, Y5; \
	VMULPS    Y6, Y4, Y4; \
	VMULPS    Y7, Y5, Y5; \
	VADDPS    Y4, y, y; \
	VADDPS    Y5, y, y; \
	VMULPS    Y11, y, y

#define CHANNEL(k, op, a, b) \
	op      b, a, Y0; \
	MOVQ    (8*k)(DI), R10; \
	VMOVUPS Y0, (R10)(CX*4)

// func blendAVX2(r *run, into *[4]*Column, values []float32, width int, mask *[4]int32, scale *[4]float32)
TEXT ·blendAVX2(SB), NOSPLIT, $0-64
	MOVQ           mask+48(FP), AX
	VMOVUPS        (AX), X14
	MOVQ           scale+56(FP), AX
	VBROADCASTF128 (AX), Y11
	MOVQ           r+0(FP), AX
	MOVQ           into+8(FP), DI
	MOVQ           values_base+16(FP), SI
	MOVQ           width+40(FP), R12
	MOVQ           run_corners(AX), BX
	MOVQ           run_u(AX), R8
	MOVQ           run_v(AX), R9
	START

next:
	VMOVUPS   (R8)(CX*4), Y12
	VMOVUPS   (R9)(CX*4), Y13
	BLEND(0, X0, Y0)
	BLEND(1, X1, Y1)
	BLEND(2, X2, Y2)
	BLEND(3, X3, Y3)
	VUNPCKLPS Y1, Y0, Y4
	VUNPCKHPS Y1, Y0, Y5
	VUNPCKLPS Y3, Y2, Y6
	VUNPCKHPS Y3, Y2, Y7
	CHANNEL(0, VUNPCKLPD, Y4, Y6)
	CHANNEL(1, VUNPCKHPD, Y4, Y6)
	CHANNEL(2, VUNPCKLPD, Y5, Y7)
	CHANNEL(3, VUNPCKHPD, Y5, Y7)
	REPEAT(next)

// func normaliseAVX2(r *run, c *[3]Column, one, least float32)
TEXT ·normaliseAVX2(SB), NOSPLIT, $0-24
	MOVQ         r+0(FP), AX
	MOVQ         c+8(FP), DI
	VBROADCASTSS one+16(FP), Y6
	VBROADCASTSS least+20(FP), Y7
	START

next:
	VMOVUPS (DI)(CX*4), Y0
	VMOVUPS COLUMN(DI)(CX*4), Y1
	VMOVUPS (2*COLUMN)(DI)(CX*4), Y2
	VMULPS  Y0, Y0, Y3
	VMULPS  Y1, Y1, Y4
	VMULPS  Y2, Y2, Y5
	VADDPS  Y4, Y3, Y3
	VADDPS  Y5, Y3, Y3
	VADDPS  Y7, Y3, Y3
	VSQRTPS Y3, Y3
	VDIVPS  Y3, Y6, Y3
	VMULPS  Y3, Y0, Y0
	VMULPS  Y3, Y1, Y1
	VMULPS  Y3, Y2, Y2
	VMOVUPS Y0, (DI)(CX*4)
	VMOVUPS Y1, COLUMN(DI)(CX*4)
	VMOVUPS Y2, (2*COLUMN)(DI)(CX*4)
	REPEAT(next)

#define AXIS(k, field) (grid_axes+k*axis__size+field)(BX)

// PLACE takes the UV in Y0 and Y1 to one axis, and says which lanes are inside the image.
#define PLACE(k, x, inside) \
	VBROADCASTSS AXIS(k, axis_perU), x; \
	VBROADCASTSS AXIS(k, axis_perV), Y4; \
	VBROADCASTSS AXIS(k, axis_offset), Y5; \
	VMULPS       Y0, x, x; \
	VMULPS       Y1, Y4, Y4; \
	VADDPS       Y4, x, x; \
	VADDPS       Y5, x, x; \
	VBROADCASTSS AXIS(k, axis_frequency), Y4; \
	VBROADCASTSS AXIS(k, axis_period), Y5; \
	VMULPS       x, Y4, Y4; \
	VROUNDPS     $9, Y4, Y4; \
	VMULPS       Y5, Y4, Y4; \
	VSUBPS       Y4, x, x; \
	VBROADCASTSS AXIS(k, axis_last), Y5; \
	VXORPS       Y4, Y4, Y4; \
	VCMPPS       $0x1d, Y4, x, Y4; \
	VCMPPS       $0x11, Y5, x, Y5; \
	VANDPS       Y4, Y5, inside

// SPLIT leaves the fraction of a place, or 0 in the lanes that Y2 rules out, and gives its whole part.
#define SPLIT(x, whole) \
	VANDPS     Y2, x, x; \
	VCVTTPS2DQ x, whole; \
	VCVTDQ2PS  whole, Y4; \
	VSUBPS     Y4, x, x

// PAIRS reads the texels of two points, whose places are in the frame.
#define PAIRS(point, above, below) \
	MOVL    (4*point)(SP), R10; \
	MOVL    (4*point+4)(SP), R11; \
	VMOVQ   (R8)(R10*4), above; \
	VMOVQ   (R9)(R10*4), below; \
	VMOVHPS (R8)(R11*4), above, above; \
	VMOVHPS (R9)(R11*4), below, below

// TAKE moves a channel of some texels to another register.
#define TAKE(texels, to) \
	VPAND  Y14, texels, to; \
	VPSRLD $8, texels, texels

#define DECODE(y) \
	VPCMPEQD   Y15, Y15, Y15; \
	VPXOR      Y4, Y4, Y4; \
	VGATHERDPS Y15, (R13)(y*4), Y4; \
	VMOVAPS    Y4, y

// MIX moves a toward b by a share.
#define MIX(a, b, share) \
	VSUBPS a, b, b; \
	VMULPS share, b, b; \
	VADDPS b, a, a

// func filterAVX2(r *run, into *[4]Column, uv *[3]Column, image *grid, channels int, left *[16]uint8)
TEXT ·filterAVX2(SB), NOSPLIT, $32-48
	MOVQ         r+0(FP), AX
	START
	MOVQ         uv+16(FP), SI
	MOVQ         image+24(FP), BX
	MOVQ         left+40(FP), R12
	MOVQ         grid_levels(BX), R13
	MOVQ         grid_pix(BX), R8
	MOVQ         grid_stride(BX), AX
	LEAQ         (R8)(AX*1), R9
	VPBROADCASTD grid_stride(BX), Y13
	VPSRLD       $2, Y13, Y13
	VPCMPEQD     Y14, Y14, Y14
	VPSRLD       $24, Y14, Y14

next:
	// Y6 and Y7 are the shares across and down, and Y8 to Y11 the texels.
	VMOVUPS   (SI)(CX*4), Y0
	VMOVUPS   COLUMN(SI)(CX*4), Y1
	PLACE(0, Y6, Y2)
	PLACE(1, Y7, Y3)
	VANDPS    Y3, Y2, Y2
	VMOVMSKPS Y2, AX
	NOTL      AX
	MOVB      AX, (R12)
	INCQ      R12
	SPLIT(Y6, Y0)
	SPLIT(Y7, Y1)
	VPMULLD   Y13, Y1, Y1
	VPADDD    Y1, Y0, Y0
	VMOVDQU   Y0, (SP)
	PAIRS(0, X8, X10)
	PAIRS(4, X0, X2)
	VINSERTI128 $1, X0, Y8, Y0
	VINSERTI128 $1, X2, Y10, Y2
	PAIRS(2, X8, X10)
	PAIRS(6, X1, X3)
	VINSERTI128 $1, X1, Y8, Y1
	VINSERTI128 $1, X3, Y10, Y3
	VSHUFPS   $0x88, Y1, Y0, Y8
	VSHUFPS   $0xdd, Y1, Y0, Y9
	VSHUFPS   $0x88, Y3, Y2, Y10
	VSHUFPS   $0xdd, Y3, Y2, Y11
	MOVQ      into+8(FP), DI
	XORQ      AX, AX

channel:
	TAKE(Y8, Y0)
	TAKE(Y9, Y1)
	TAKE(Y10, Y2)
	TAKE(Y11, Y3)
	CMPQ AX, grid_curved(BX)
	JGE  linear
	DECODE(Y0)
	DECODE(Y1)
	DECODE(Y2)
	DECODE(Y3)
	JMP  mix

linear:
	VCVTDQ2PS Y0, Y0
	VCVTDQ2PS Y1, Y1
	VCVTDQ2PS Y2, Y2
	VCVTDQ2PS Y3, Y3

mix:
	MIX(Y0, Y1, Y6)
	MIX(Y2, Y3, Y6)
	MIX(Y0, Y2, Y7)
	VBROADCASTSS (grid_tone+tone_gain)(BX)(AX*4), Y1
	VBROADCASTSS (grid_tone+tone_bias)(BX)(AX*4), Y2
	VMULPS       Y1, Y0, Y0
	VADDPS       Y2, Y0, Y0
	VMOVUPS      Y0, (DI)(CX*4)
	ADDQ         $COLUMN, DI
	INCQ         AX
	CMPQ         AX, channels+32(FP)
	JLT          channel
	REPEAT(next)
