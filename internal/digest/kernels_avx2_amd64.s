//go:build !purego

#include "textflag.h"

// These do what mixLane and multiplyLane do, on four lanes at once. n is a positive multiple of two.
// AVX2 multiplies only halves of lanes, and compares only signed ones.

#define CONSTANT(value, register) \
	MOVQ $value, AX; \
	VMOVQ AX, X0; \
	VPBROADCASTQ X0, register

#define FOLD(bits) \
	VPSRLQ $bits, Y0, Y1; \
	VPXOR  Y1, Y0, Y0

// TIMES multiplies Y0, whose high halves are in Y1, by a number that is given whole and by its high half.
#define TIMES(whole, high) \
	VPMULUDQ whole, Y1, Y1; \
	VPMULUDQ high, Y0, Y2; \
	VPMULUDQ whole, Y0, Y0; \
	VPADDQ   Y2, Y1, Y1; \
	VPSLLQ   $32, Y1, Y1; \
	VPADDQ   Y1, Y0, Y0

// ABOVE sets Y1 to all ones where a is greater than b, without signs. Y14 holds the sign bit.
#define ABOVE(a, b) \
	VPXOR    Y14, a, Y1; \
	VPXOR    Y14, b, Y2; \
	VPCMPGTQ Y2, Y1, Y1

// func mixAVX2(codes *Hash, n int, s *salt)
TEXT ·mixAVX2(SB), NOSPLIT, $0-24
	MOVQ codes+0(FP), DI
	MOVQ n+8(FP), CX
	MOVQ s+16(FP), SI
	VBROADCASTI128 (SI), Y4
	VBROADCASTI128 16(SI), Y5
	CONSTANT(0xbf58476d1ce4e5b9, Y6)
	CONSTANT(0x94d049bb133111eb, Y7)
	CONSTANT(0xd6e8feb86659fd93, Y8)
	VPSRLQ $32, Y6, Y9
	VPSRLQ $32, Y7, Y10
	VPSRLQ $32, Y8, Y11
	CONSTANT(0x7fffffff00000000, Y13) // the prime less one, with its sign bit turned
	CONSTANT(0x8000000000000000, Y14)

loop:
	VPADDQ (DI), Y4, Y0
	FOLD(32)
	TIMES(Y6, Y9)
	VPADDQ Y5, Y0, Y0
	FOLD(29)
	VPSRLQ $32, Y0, Y1
	TIMES(Y7, Y10)
	FOLD(32)
	TIMES(Y8, Y11)
	FOLD(29)

	// Adding 2^32 - 1 subtracts the prime.
	VPXOR    Y14, Y0, Y1
	VPCMPGTQ Y13, Y1, Y1
	VPSRLQ   $32, Y1, Y1
	VPADDQ   Y1, Y0, Y0
	VMOVDQU  Y0, (DI)
	ADDQ     $32, DI
	SUBQ     $2, CX
	JNZ      loop
	VZEROUPPER
	RET

// func multiplyAVX2(products, factors *Hash, n int)
TEXT ·multiplyAVX2(SB), NOSPLIT, $0-24
	MOVQ products+0(FP), DI
	MOVQ factors+8(FP), SI
	MOVQ n+16(FP), CX
	CONSTANT(0xffffffff, Y13)
	CONSTANT(0x8000000000000000, Y14)

loop:
	// The 128-bit product, from four of 32 by 32 bits.
	VMOVDQU  (DI), Y0
	VMOVDQU  (SI), Y1
	VPSHUFD  $0xb1, Y0, Y2
	VPSHUFD  $0xb1, Y1, Y3
	VPMULUDQ Y1, Y0, Y4       // low by low
	VPMULUDQ Y3, Y0, Y5       // low by high
	VPMULUDQ Y1, Y2, Y6       // high by low
	VPMULUDQ Y3, Y2, Y7       // high by high
	VPSRLQ   $32, Y4, Y0
	VPADDQ   Y0, Y5, Y5
	VPAND    Y13, Y5, Y0
	VPADDQ   Y0, Y6, Y6
	VPSRLQ   $32, Y5, Y5
	VPADDQ   Y5, Y7, Y7
	VPSRLQ   $32, Y6, Y5
	VPADDQ   Y5, Y7, Y7       // hi
	VPSLLQ   $32, Y6, Y6
	VPBLENDD $0x55, Y4, Y6, Y6 // lo: the low half of Y4 joins Y6

	// Montgomery's reduction. A comparison's all ones are minus one.
	VPSLLQ  $32, Y4, Y0
	VPADDQ  Y6, Y0, Y0 // m
	ABOVE(Y6, Y0)      // whether that carried
	VPSRLQ  $32, Y0, Y3
	VPSUBQ  Y3, Y0, Y0
	VPADDQ  Y1, Y0, Y0
	ABOVE(Y0, Y7)      // whether the next step borrows
	VPSUBQ  Y0, Y7, Y7
	VPAND   Y13, Y1, Y1
	VPSUBQ  Y1, Y7, Y7
	VMOVDQU Y7, (DI)
	ADDQ    $32, DI
	ADDQ    $32, SI
	SUBQ    $2, CX
	JNZ     loop
	VZEROUPPER
	RET
