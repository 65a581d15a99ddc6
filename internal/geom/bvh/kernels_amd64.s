//go:build amd64 && !purego

#include "go_asm.h"
#include "textflag.h"

// CORNERS reads the face at (SI) of the tree whose positions are at R8 and
// indices at R9. It leaves the corners at (R8)(R10*4), (R8)(R11*4) and (R8)(R12*4).
#define CORNERS \
	MOVL (SI), R12; \
	LEAQ (R12)(R12*2), R12; \
	MOVL (R9)(R12*4), R10; \
	MOVL 4(R9)(R12*4), R11; \
	MOVL 8(R9)(R12*4), R12; \
	LEAQ (R10)(R10*2), R10; \
	LEAQ (R11)(R11*2), R11; \
	LEAQ (R12)(R12*2), R12

// EXTEND widens the box from X0 to X1 by a corner.
#define EXTEND(corner) \
	VMOVSD    (R8)(corner*4), X2; \
	VINSERTPS $0x20, 8(R8)(corner*4), X2, X2; \
	VMINPS    X2, X0, X0; \
	VMAXPS    X2, X1, X1

// func boundAVX2(t *Tree, faces []uint32, box *mesh.Box)
TEXT ·boundAVX2(SB), NOSPLIT, $0-40
	MOVQ      t+0(FP), AX
	MOVQ      Tree_positions(AX), R8
	MOVQ      Tree_indices(AX), R9
	MOVQ      faces_base+8(FP), SI
	MOVQ      faces_len+16(FP), CX
	MOVQ      box+32(FP), DI
	CORNERS
	VMOVSD    (R8)(R10*4), X0
	VINSERTPS $0x20, 8(R8)(R10*4), X0, X0
	VMOVAPS   X0, X1

face:
	CORNERS
	EXTEND(R10)
	EXTEND(R11)
	EXTEND(R12)
	ADDQ $4, SI
	DECQ CX
	JNZ  face

	VMOVSD     X0, (DI)
	VEXTRACTPS $2, X0, 8(DI)
	VMOVSD     X1, 12(DI)
	VEXTRACTPS $2, X1, 20(DI)
	RET

// REDUCE stores the least or the greatest lane of a register.
#define REDUCE(op, y, x, to) \
	VEXTRACTF128 $1, y, X6; \
	op           X6, x, x; \
	VPERMILPS    $0x4e, x, X6; \
	op           X6, x, x; \
	VPERMILPS    $0xb1, x, X6; \
	op           X6, x, x; \
	VMOVSS       x, to

// func extentAVX2(all []vectors, box *mesh.Box)
TEXT ·extentAVX2(SB), NOSPLIT, $0-32
	MOVQ    all_base+0(FP), SI
	MOVQ    all_len+8(FP), CX
	MOVQ    box+24(FP), DI
	VMOVUPS vectors_x(SI), Y0
	VMOVUPS vectors_y(SI), Y1
	VMOVUPS vectors_z(SI), Y2
	VMOVAPS Y0, Y3
	VMOVAPS Y1, Y4
	VMOVAPS Y2, Y5

next:
	VMINPS vectors_x(SI), Y0, Y0
	VMINPS vectors_y(SI), Y1, Y1
	VMINPS vectors_z(SI), Y2, Y2
	VMAXPS vectors_x(SI), Y3, Y3
	VMAXPS vectors_y(SI), Y4, Y4
	VMAXPS vectors_z(SI), Y5, Y5
	ADDQ   $vectors__size, SI
	DECQ   CX
	JNZ    next

	REDUCE(VMINPS, Y0, X0, 0(DI))
	REDUCE(VMINPS, Y1, X1, 4(DI))
	REDUCE(VMINPS, Y2, X2, 8(DI))
	REDUCE(VMAXPS, Y3, X3, 12(DI))
	REDUCE(VMAXPS, Y4, X4, 16(DI))
	REDUCE(VMAXPS, Y5, X5, 20(DI))
	VZEROUPPER
	RET

// CLIP narrows the span from Y0 to Y1 to the boxes' slabs on one axis.
#define CLIP(axis) \
	VBROADCASTSS (beam_high+4*axis)(AX), Y2; \
	VBROADCASTSS (beam_low+4*axis)(AX), Y3; \
	VBROADCASTSS (beam_inverse+4*axis)(AX), Y4; \
	VMOVUPS      (32*axis)(BX), Y5; \
	VMOVUPS      (vectors__size+32*axis)(BX), Y6; \
	VSUBPS       Y2, Y5, Y2; \
	VSUBPS       Y3, Y6, Y3; \
	VMULPS       Y4, Y2, Y2; \
	VMULPS       Y4, Y3, Y3; \
	VMINPS       Y2, Y3, Y4; \
	VMAXPS       Y2, Y3, Y5; \
	VMAXPS       Y4, Y0, Y0; \
	VMINPS       Y5, Y1, Y1

// func entersAVX2(m *beam, b *boxes) uint8
TEXT ·entersAVX2(SB), NOSPLIT, $0-17
	MOVQ         m+0(FP), AX
	MOVQ         b+8(FP), BX
	VBROADCASTSS beam_from(AX), Y0
	VBROADCASTSS beam_to(AX), Y1
	CLIP(0)
	CLIP(1)
	CLIP(2)
	VCMPPS       $0x12, Y1, Y0, Y0 // from <= to
	VMOVMSKPS    Y0, AX
	MOVB         AX, ret+16(FP)
	VZEROUPPER
	RET

// OUTSIDE gives the square of how far the point is beyond the boxes on one axis. Y5 is zero.
#define OUTSIDE(axis, out) \
	VBROADCASTSS (4*axis)(AX), Y3; \
	VMOVUPS      (32*axis)(BX), out; \
	VSUBPS       Y3, out, out; \
	VSUBPS       (vectors__size+32*axis)(BX), Y3, Y3; \
	VMAXPS       Y3, out, out; \
	VMAXPS       Y5, out, out; \
	VMULPS       out, out, out

// func boxDistancesAVX2(b *boxes, p *mesh.Vec3, least float32, distances *lanes) uint8
TEXT ·boxDistancesAVX2(SB), NOSPLIT, $0-33
	MOVQ         b+0(FP), BX
	MOVQ         p+8(FP), AX
	MOVQ         distances+24(FP), DI
	VBROADCASTSS least+16(FP), Y4
	VXORPS       Y5, Y5, Y5
	OUTSIDE(0, Y0)
	OUTSIDE(1, Y1)
	OUTSIDE(2, Y2)
	VADDPS       Y1, Y0, Y0
	VADDPS       Y2, Y0, Y0
	VMOVUPS      Y0, (DI)
	VCMPPS       $0x11, Y4, Y0, Y0 // distance < least
	VMOVMSKPS    Y0, AX
	MOVB         AX, ret+32(FP)
	VZEROUPPER
	RET

// MINOR sets out to a*b - c*d. a and c may be in memory.
#define MINOR(a, b, c, d, out, spare) \
	VMULPS a, b, out; \
	VMULPS c, d, spare; \
	VSUBPS spare, out, out

// DOT sets out to the product of two vectors. The first may be in memory.
#define DOT(ax, ay, az, bx, by, bz, out, spare) \
	VMULPS ax, bx, out; \
	VMULPS ay, by, spare; \
	VADDPS spare, out, out; \
	VMULPS az, bz, spare; \
	VADDPS spare, out, out

// KEEP stores the lanes of a register that Y3 selects.
#define KEEP(value, to) \
	VMOVUPS   to, Y4; \
	VBLENDVPS Y3, value, Y4, Y4; \
	VMOVUPS   Y4, to

// The frame holds, from R13, a face's normal and the constants, in every lane.
#define NX 0(R13)
#define NY 32(R13)
#define NZ 64(R13)
#define BEHIND 96(R13)
#define AHEAD 128(R13)
#define ONE 160(R13)
#define LEAST 192(R13)

// The lines of the packet at AX.
#define DIRX (Bundle_directions+vectors_x)(AX)
#define DIRY (Bundle_directions+vectors_y)(AX)
#define DIRZ (Bundle_directions+vectors_z)(AX)

// ORIGINS gives s, which is where those lines start as seen from corner a.
#define ORIGINS(x, y, z) \
	VMOVUPS (Bundle_origins+vectors_x)(AX), x; \
	VMOVUPS (Bundle_origins+vectors_y)(AX), y; \
	VMOVUPS (Bundle_origins+vectors_z)(AX), z; \
	VSUBPS  Y7, x, x; \
	VSUBPS  Y8, y, y; \
	VSUBPS  Y9, z, z

#define CONSTANT(i, to) \
	VBROADCASTSS (4*i)(AX), Y0; \
	VMOVAPS      Y0, to

// func intersectAllAVX2(t *Tree, b *Bundle, used int, faces []uint32, constants *[4]float32)
TEXT ·intersectAllAVX2(SB), NOSPLIT, $256-56
	LEAQ 31(SP), R13
	ANDQ $-32, R13
	MOVQ constants+48(FP), AX
	CONSTANT(0, BEHIND)
	CONSTANT(1, AHEAD)
	CONSTANT(2, ONE)
	CONSTANT(3, LEAST)
	MOVQ t+0(FP), AX
	MOVQ Tree_positions(AX), R8
	MOVQ Tree_indices(AX), R9
	MOVQ b+8(FP), DI
	MOVQ faces_base+24(FP), SI
	MOVQ faces_len+32(FP), CX

	// Asking for all the corners at once overlaps their cache misses.
fetch:
	CORNERS
	PREFETCHT0 (R8)(R10*4)
	PREFETCHT0 (R8)(R11*4)
	PREFETCHT0 (R8)(R12*4)
	ADDQ       $4, SI
	DECQ       CX
	JNZ        fetch
	MOVQ       faces_base+24(FP), SI
	MOVQ       faces_len+32(FP), CX

face:
	// Y7 to Y9 are a, Y10 to Y12 are a - b, and Y13 to Y15 are c - a.
	CORNERS
	VBROADCASTSS (R8)(R10*4), Y7
	VBROADCASTSS 4(R8)(R10*4), Y8
	VBROADCASTSS 8(R8)(R10*4), Y9
	VBROADCASTSS (R8)(R11*4), Y10
	VBROADCASTSS 4(R8)(R11*4), Y11
	VBROADCASTSS 8(R8)(R11*4), Y12
	VBROADCASTSS (R8)(R12*4), Y13
	VBROADCASTSS 4(R8)(R12*4), Y14
	VBROADCASTSS 8(R8)(R12*4), Y15
	VSUBPS       Y10, Y7, Y10
	VSUBPS       Y11, Y8, Y11
	VSUBPS       Y12, Y9, Y12
	VSUBPS       Y7, Y13, Y13
	VSUBPS       Y8, Y14, Y14
	VSUBPS       Y9, Y15, Y15
	MINOR(Y14, Y12, Y15, Y11, Y0, Y6)
	MINOR(Y15, Y10, Y13, Y12, Y1, Y6)
	MINOR(Y13, Y11, Y14, Y10, Y2, Y6)
	VMOVAPS      Y0, NX
	VMOVAPS      Y1, NY
	VMOVAPS      Y2, NZ
	MOVQ         DI, AX
	LEAQ         Bundle_hits(DI), BX
	MOVQ         used+16(FP), DX

packet:
	// Y3 to Y5 are r.
	ORIGINS(Y0, Y1, Y2)
	MINOR(DIRY, Y2, DIRZ, Y1, Y3, Y6)
	MINOR(DIRZ, Y0, DIRX, Y2, Y4, Y6)
	MINOR(DIRX, Y1, DIRY, Y0, Y5, Y6)

	// Y0 is det, Y1 and Y2 are u and v times that, and Y3 the lanes that cross the face.
	DOT(Y13, Y14, Y15, Y3, Y4, Y5, Y1, Y6)
	DOT(Y10, Y11, Y12, Y3, Y4, Y5, Y2, Y6)
	VMOVAPS NX, Y3
	VMOVAPS NY, Y4
	VMOVAPS NZ, Y5
	DOT(DIRX, DIRY, DIRZ, Y3, Y4, Y5, Y0, Y6)
	VADDPS  Y1, Y2, Y4
	VSUBPS  Y4, Y0, Y4
	VMINPS  Y1, Y2, Y3
	VMINPS  Y4, Y3, Y3
	VMULPS  LEAST, Y0, Y4
	VCMPPS  $0x1e, Y4, Y3, Y3 // the least weight > -slack
	VTESTPS Y3, Y3
	JZ      next

	// Y0 becomes the share, and Y3 the lanes that have a better hit.
	VMOVAPS      ONE, Y4
	VDIVPS       Y0, Y4, Y0
	VMULPS       Y0, Y1, Y1
	VMULPS       Y0, Y2, Y2
	ORIGINS(Y4, Y5, Y6)
	DOT(NX, NY, NZ, Y4, Y5, Y6, Y4, Y5)
	VMULPS       Y4, Y0, Y0
	VMULPS       BEHIND, Y0, Y4
	VMULPS       AHEAD, Y0, Y0
	VMAXPS       Y4, Y0, Y0
	VCMPPS       $0x11, hits_share(BX), Y0, Y6 // share < best
	VANDPS       Y6, Y3, Y3
	VBROADCASTSS (SI), Y5
	KEEP(Y0, hits_share(BX))
	KEEP(Y1, hits_u(BX))
	KEEP(Y2, hits_v(BX))
	KEEP(Y5, hits_face(BX))

next:
	ADDQ $vectors__size, AX
	ADDQ $hits__size, BX
	DECQ DX
	JNZ  packet

	ADDQ $4, SI
	DECQ CX
	JNZ  face
	VZEROUPPER
	RET
