// These load the corners of eight faces from the screen at DX, a face to a lane. They spoil AX and Y11 to Y15.

// PAIR loads the vertices whose numbers lie at two addresses.
#define PAIR(low, high, x, y) \
	MOVL low, AX; ADDQ AX, AX; VMOVUPS (DX)(AX*8), x; \
	MOVL high, AX; ADDQ AX, AX; VINSERTF128 $1, (DX)(AX*8), y, y

// COORDINATES sorts the vertices in Y12 to Y15 by axis.
#define COORDINATES(x, y, z) \
	VUNPCKLPS Y13, Y12, Y11; VUNPCKHPS Y13, Y12, Y12; \
	VUNPCKLPS Y15, Y14, Y13; VUNPCKHPS Y15, Y14, Y14; \
	VSHUFPS $0x44, Y13, Y11, x; VSHUFPS $0xee, Y13, Y11, y; VSHUFPS $0x44, Y14, Y12, z

// CORNER loads one corner of each face whose indices follow SI.
#define CORNER(k, x, y, z) \
	PAIR((4*k)(SI), (48+4*k)(SI), X12, Y12); \
	PAIR((12+4*k)(SI), (60+4*k)(SI), X13, Y13); \
	PAIR((24+4*k)(SI), (72+4*k)(SI), X14, Y14); \
	PAIR((36+4*k)(SI), (84+4*k)(SI), X15, Y15); \
	COORDINATES(x, y, z)

// CORNERS puts the first corners in Y0 to Y2, the second in Y3 to Y5, and the third in Y6 to Y8.
#define CORNERS CORNER(0, Y0, Y1, Y2); CORNER(1, Y3, Y4, Y5); CORNER(2, Y6, Y7, Y8)

// EIGHT declares a vector of one number, whose bits are given twice over.
#define EIGHT(name, bits) \
	DATA name<>+0(SB)/8, $bits; DATA name<>+8(SB)/8, $bits; DATA name<>+16(SB)/8, $bits; DATA name<>+24(SB)/8, $bits; \
	GLOBL name<>(SB), RODATA|NOPTR, $32

#define EQUAL $0x00
#define LESS $0x11
#define AT_MOST $0x12
#define AT_LEAST $0x1d
#define OVER $0x1e
