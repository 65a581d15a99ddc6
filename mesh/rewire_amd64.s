//go:build amd64 && !purego

#include "go_asm.h"
#include "textflag.h"

// A ring's ids are taken in two halves that overlap: the first eight, and the eight from HIGH on.
#define HIGH (const_maxValence-8)

DATA places<>+0(SB)/8, $0x0000000100000000
DATA places<>+8(SB)/8, $0x0000000300000002
DATA places<>+16(SB)/8, $0x0000000500000004
DATA places<>+24(SB)/8, $0x0000000700000006
DATA places<>+32(SB)/8, $0x0000000900000008
DATA places<>+40(SB)/8, $0x0000000b0000000a
DATA places<>+48(SB)/8, $0x0000000d0000000c
GLOBL places<>(SB), RODATA|NOPTR, $56

// RING points DI at the ring of a node, and loads its halves into Y0 and Y1.
#define RING(node) \
	MOVL    node, DI; \
	SHLQ    $6, DI; \
	ADDQ    R8, DI; \
	VMOVDQU (DI), Y0; \
	VMOVDQU (4*HIGH)(DI), Y1

// FIND sets AX to the first place of an id in that ring, and compares it with the ring's count.
#define FIND(id) \
	VPCMPEQD  id, Y0, Y2; \
	VPCMPEQD  id, Y1, Y3; \
	VMOVMSKPS Y2, AX; \
	VMOVMSKPS Y3, BX; \
	SHLL      $HIGH, BX; \
	ORL       BX, AX; \
	ORL       $(1<<const_maxValence), AX; \
	BSFL      AX, AX; \
	CMPB      AX, ring_count(DI)

// CLOSE moves up the ids of one half from the place in Y4 on.
#define CLOSE(from, half) \
	VPCMPGTD  places<>+(4*from)(SB), Y4, Y2; \
	VMOVDQU   (4*from+4)(DI), Y3; \
	VPBLENDVB Y2, half, Y3, half

#define STORE VMOVDQU Y1, (4*HIGH)(DI); VMOVDQU Y0, (DI)

// REMOVE takes the node that goes out of another's ring, unless that one is pinned.
#define REMOVE(node, pinned) \
	RING(node); \
	FIND(Y15); \
	JCC          pinned; \
	VMOVD        AX, X4; \
	VPBROADCASTD X4, Y4; \
	CLOSE(0, Y0); \
	CLOSE(HIGH, Y1); \
	STORE; \
	DECB         ring_count(DI)

// SPLICE keeps one half's ids before the place in Y4. It takes those up to the place in Y5 from R10, and the rest from R11.
#define SPLICE(from, half) \
	VPCMPGTD   places<>+(4*from)(SB), Y4, Y2; \
	VPCMPGTD   places<>+(4*from)(SB), Y5, Y3; \
	VPAND      Y2, half, half; \
	VPANDN     Y3, Y2, Y2; \
	VPXOR      Y13, Y3, Y3; \
	VPMASKMOVD (4*from)(R10), Y2, Y2; \
	VPMASKMOVD (4*from)(R11), Y3, Y3; \
	VPOR       Y2, half, half; \
	VPOR       Y3, half, half

// func rewireVectors(rings *ring, u uint32, around []uint32) bool
//
// It is rewirePortably, but for what that leaves in a ring past its count.
TEXT ·rewireVectors(SB), NOSPLIT, $0-41
	MOVQ         rings+0(FP), R8
	MOVL         u+8(FP), AX
	MOVQ         around_base+16(FP), SI
	MOVQ         around_len+24(FP), DX
	VMOVD        AX, X15
	VPBROADCASTD X15, Y15
	VPBROADCASTD (SI), Y14
	VPCMPEQD     Y13, Y13, Y13

	// DX counts the nodes between the first and the last, which start at 8(SI).
	SUBQ $3, DX
	RING((SI))
	XORL CX, CX
	JMP  checked

check:
	VPBROADCASTD 8(SI)(CX*4), Y4
	FIND(Y4)
	JCS          refuse
	INCL         CX

checked:
	CMPL CX, DX
	JLT  check

	FIND(Y15)
	JCC          spliced
	LEAL         (AX)(DX*1), BX
	VMOVD        AX, X4
	VMOVD        BX, X5
	VPBROADCASTD X4, Y4
	VPBROADCASTD X5, Y5
	NEGQ         AX
	LEAQ         8(SI)(AX*4), R10
	MOVQ         $1, AX
	SUBQ         DX, AX
	LEAQ         (DI)(AX*4), R11
	SPLICE(0, Y0)
	SPLICE(HIGH, Y1)
	STORE
	SUBB         AX, ring_count(DI)

spliced:
	REMOVE(4(SI), last)

last:
	REMOVE(8(SI)(DX*4), replaced)

replaced:
	DECQ      DX
	JLT       done
	RING(8(SI)(DX*4))
	VPCMPEQD  Y15, Y0, Y2
	VPCMPEQD  Y15, Y1, Y3
	VPBLENDVB Y2, Y14, Y0, Y0
	VPBLENDVB Y3, Y14, Y1, Y1
	STORE
	JMP       replaced

done:
	MOVB $1, ret+40(FP)
	VZEROUPPER
	RET

refuse:
	MOVB $0, ret+40(FP)
	VZEROUPPER
	RET
