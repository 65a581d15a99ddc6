//go:build amd64 && !purego

#include "textflag.h"

// WEIGHTS puts the six numbers at AX in Y10 to Y15.
#define WEIGHTS \
	VBROADCASTSS (AX), Y10; \
	VBROADCASTSS 4(AX), Y11; \
	VBROADCASTSS 8(AX), Y12; \
	VBROADCASTSS 12(AX), Y13; \
	VBROADCASTSS 16(AX), Y14; \
	VBROADCASTSS 20(AX), Y15

#define SPLAT(bits, x, y) \
	MOVL         $bits, AX; \
	VMOVD        AX, x; \
	VPBROADCASTD x, y

// func toPlanesAVX2(pix []byte, stride int, to *[3]plane, weights *[6]float32)
TEXT ·toPlanesAVX2(SB), NOSPLIT, $0-48
	MOVQ pix_base+0(FP), SI
	MOVQ stride+24(FP), DX
	MOVQ to+32(FP), DI
	MOVQ weights+40(FP), AX
	WEIGHTS
	SPLAT(0xff, X9, Y9)
	MOVQ $8, CX

row:
	VMOVDQU   (SI), Y0
	VPSRLD    $8, Y0, Y1
	VPSRLD    $16, Y0, Y2
	VPAND     Y9, Y0, Y0
	VPAND     Y9, Y1, Y1
	VPAND     Y9, Y2, Y2
	VCVTDQ2PS Y0, Y0
	VCVTDQ2PS Y1, Y1
	VCVTDQ2PS Y2, Y2
	VMULPS    Y10, Y0, Y3
	VMULPS    Y11, Y1, Y1
	VMULPS    Y12, Y2, Y4
	VADDPS    Y1, Y3, Y3
	VADDPS    Y4, Y3, Y3
	VSUBPS    Y13, Y3, Y1
	VSUBPS    Y3, Y2, Y2
	VSUBPS    Y3, Y0, Y0
	VMULPS    Y14, Y2, Y2
	VMULPS    Y15, Y0, Y0
	VMOVUPS   Y1, (DI)
	VMOVUPS   Y2, 256(DI)
	VMOVUPS   Y0, 512(DI)
	ADDQ      DX, SI
	ADDQ      $32, DI
	DECQ      CX
	JNZ       row
	VZEROUPPER
	RET

#define CLAMP(from, to) \
	VMAXPS from, Y10, to; \
	VMINPS Y11, to, to

#define ROUNDED(from, to) \
	CLAMP(from, to); \
	VROUNDPS $8, to, to

// CHANNEL turns a number about 0 to a byte, all but its top bit.
#define CHANNEL(y) \
	CLAMP(y, y); \
	VCVTPS2DQ y, y; \
	VPAND     Y9, y, y

// func toPixelsAVX2(luma, blue, red *plane, pix []byte, stride int, weights *[6]float32)
TEXT ·toPixelsAVX2(SB), NOSPLIT, $0-64
	MOVQ luma+0(FP), R8
	MOVQ blue+8(FP), R9
	MOVQ red+16(FP), R10
	MOVQ pix_base+24(FP), DI
	MOVQ stride+48(FP), DX
	MOVQ weights+56(FP), AX
	WEIGHTS
	SPLAT(0xff, X9, Y9)
	SPLAT(0xff808080, X8, Y8)
	XORQ CX, CX

row:
	ROUNDED((R8)(CX*1), Y0)
	ROUNDED((R9)(CX*1), Y1)
	ROUNDED((R10)(CX*1), Y2)
	VMULPS  Y12, Y2, Y3
	VADDPS  Y0, Y3, Y3
	VMULPS  Y13, Y1, Y4
	VMULPS  Y14, Y2, Y2
	VSUBPS  Y4, Y0, Y4
	VSUBPS  Y2, Y4, Y4
	VMULPS  Y15, Y1, Y5
	VADDPS  Y0, Y5, Y5
	CHANNEL(Y3)
	CHANNEL(Y4)
	CHANNEL(Y5)
	VPSLLD  $8, Y4, Y4
	VPSLLD  $16, Y5, Y5
	VPOR    Y4, Y3, Y3
	VPOR    Y5, Y3, Y3
	VPXOR   Y8, Y3, Y3
	VMOVDQU Y3, (DI)
	ADDQ    DX, DI
	ADDQ    $32, CX
	CMPQ    CX, $256
	JNE     row
	VZEROUPPER
	RET

// SUM4 weighs four rows by the cosines from an offset, a step apart.
#define SUM4(at, step, a, b, c, d, out, spare) \
	VMULPS (at)(AX), a, out; \
	VMULPS (at+step)(AX), b, spare; \
	VADDPS spare, out, out; \
	VMULPS (at+2*step)(AX), c, spare; \
	VADDPS spare, out, out; \
	VMULPS (at+3*step)(AX), d, spare; \
	VADDPS spare, out, out

// QUARTER transposes the 4 x 4 squares in each half of four rows.
#define QUARTER(a, b, c, d) \
	VUNPCKLPS b, a, Y8; \
	VUNPCKHPS b, a, Y9; \
	VUNPCKLPS d, c, Y10; \
	VUNPCKHPS d, c, Y11; \
	VUNPCKLPD Y10, Y8, a; \
	VUNPCKHPD Y10, Y8, b; \
	VUNPCKLPD Y11, Y9, c; \
	VUNPCKHPD Y11, Y9, d

#define HALVES(a, b, row) \
	VPERM2F128 $0x20, b, a, Y8; \
	VPERM2F128 $0x31, b, a, Y9; \
	VMOVUPS    Y8, (32*row)(DI); \
	VMOVUPS    Y9, (32*row+128)(DI)

// TRANSPOSED stores the columns of Y0 to Y7 as the rows at DI.
#define TRANSPOSED \
	QUARTER(Y0, Y1, Y2, Y3); \
	QUARTER(Y4, Y5, Y6, Y7); \
	HALVES(Y0, Y4, 0); \
	HALVES(Y1, Y5, 1); \
	HALVES(Y2, Y6, 2); \
	HALVES(Y3, Y7, 3)

#define FOLD(k, sum, difference) \
	VMOVUPS (32*k)(SI), Y0; \
	VADDPS  (224-32*k)(SI), Y0, sum; \
	VSUBPS  (224-32*k)(SI), Y0, difference

// func fdctAVX2(from, to *plane)
TEXT ·fdctAVX2(SB), NOSPLIT, $0-16
	MOVQ from+0(FP), SI
	MOVQ to+8(FP), DI
	LEAQ ·cosines(SB), AX
	FOLD(0, Y8, Y12)
	FOLD(1, Y9, Y13)
	FOLD(2, Y10, Y14)
	FOLD(3, Y11, Y15)
	SUM4(0, 32, Y8, Y9, Y10, Y11, Y0, Y1)
	SUM4(256, 32, Y8, Y9, Y10, Y11, Y2, Y1)
	SUM4(512, 32, Y8, Y9, Y10, Y11, Y4, Y1)
	SUM4(768, 32, Y8, Y9, Y10, Y11, Y6, Y1)
	SUM4(128, 32, Y12, Y13, Y14, Y15, Y1, Y8)
	SUM4(384, 32, Y12, Y13, Y14, Y15, Y3, Y8)
	SUM4(640, 32, Y12, Y13, Y14, Y15, Y5, Y8)
	SUM4(896, 32, Y12, Y13, Y14, Y15, Y7, Y8)
	TRANSPOSED
	VZEROUPPER
	RET

#define UNFOLD(first, last) \
	VADDPS last, first, Y8; \
	VSUBPS last, first, last; \
	VMOVAPS Y8, first

// func idctAVX2(from, to *plane)
TEXT ·idctAVX2(SB), NOSPLIT, $0-16
	MOVQ    from+0(FP), SI
	MOVQ    to+8(FP), DI
	LEAQ    ·cosines(SB), AX
	VMOVUPS (SI), Y8
	VMOVUPS 64(SI), Y9
	VMOVUPS 128(SI), Y10
	VMOVUPS 192(SI), Y11
	VMOVUPS 32(SI), Y12
	VMOVUPS 96(SI), Y13
	VMOVUPS 160(SI), Y14
	VMOVUPS 224(SI), Y15
	SUM4(0, 256, Y8, Y9, Y10, Y11, Y0, Y4)
	SUM4(32, 256, Y8, Y9, Y10, Y11, Y1, Y4)
	SUM4(64, 256, Y8, Y9, Y10, Y11, Y2, Y4)
	SUM4(96, 256, Y8, Y9, Y10, Y11, Y3, Y4)
	SUM4(128, 256, Y12, Y13, Y14, Y15, Y7, Y8)
	SUM4(160, 256, Y12, Y13, Y14, Y15, Y6, Y8)
	SUM4(192, 256, Y12, Y13, Y14, Y15, Y5, Y8)
	SUM4(224, 256, Y12, Y13, Y14, Y15, Y4, Y8)
	UNFOLD(Y0, Y7)
	UNFOLD(Y1, Y6)
	UNFOLD(Y2, Y5)
	UNFOLD(Y3, Y4)
	TRANSPOSED
	VZEROUPPER
	RET

// EIGHTHS converts two rows. Y2 is 8.
#define EIGHTHS(pair) \
	VMULPS     (64*pair)(SI), Y2, Y0; \
	VMULPS     (64*pair+32)(SI), Y2, Y1; \
	VCVTTPS2DQ Y0, Y0; \
	VCVTTPS2DQ Y1, Y1; \
	VPACKSSDW  Y1, Y0, Y0; \
	VPERMQ     $0xd8, Y0, Y0; \
	VMOVDQU    Y0, (32*pair)(DI)

// func toBlockAVX2(from *plane, to *block)
TEXT ·toBlockAVX2(SB), NOSPLIT, $0-16
	MOVQ from+0(FP), SI
	MOVQ to+8(FP), DI
	SPLAT(0x41000000, X2, Y2)
	EIGHTHS(0)
	EIGHTHS(1)
	EIGHTHS(2)
	EIGHTHS(3)
	VZEROUPPER
	RET

#define OVER(half, mask) \
	VPABSW    (64*half)(SI), Y0; \
	VPABSW    (64*half+32)(SI), Y1; \
	VPCMPGTW  (64*half)(DI), Y0, Y0; \
	VPCMPGTW  (64*half+32)(DI), Y1, Y1; \
	VPACKSSWB Y1, Y0, Y0; \
	VPERMQ    $0xd8, Y0, Y0; \
	VPMOVMSKB Y0, mask

// func overAVX2(b, limits *block) uint64
TEXT ·overAVX2(SB), NOSPLIT, $0-24
	MOVQ b+0(FP), SI
	MOVQ limits+8(FP), DI
	OVER(0, AX)
	OVER(1, BX)
	SHLQ $32, BX
	ORQ  BX, AX
	MOVQ AX, ret+16(FP)
	VZEROUPPER
	RET
