//go:build !purego

#include "textflag.h"

// These do what mixLane and multiplyLane do, on eight lanes at once. n is a positive multiple of four.

#define CONSTANT(value, register) \
	MOVQ $value, AX; \
	VPBROADCASTQ AX, register

#define FOLD(bits) \
	VPSRLQ $bits, Z0, Z1; \
	VPXORQ Z1, Z0, Z0

// func mixAVX512(codes *Hash, n int, s *salt)
TEXT ·mixAVX512(SB), NOSPLIT, $0-24
	MOVQ codes+0(FP), DI
	MOVQ n+8(FP), CX
	MOVQ s+16(FP), SI
	VBROADCASTI64X2 (SI), Z8
	VBROADCASTI64X2 16(SI), Z9
	CONSTANT(0xbf58476d1ce4e5b9, Z10)
	CONSTANT(0x94d049bb133111eb, Z11)
	CONSTANT(0xd6e8feb86659fd93, Z12)
	CONSTANT(0xffffffff, Z13)

loop:
	VPADDQ  (DI), Z8, Z0
	FOLD(32)
	VPMULLQ Z10, Z0, Z0
	VPADDQ  Z9, Z0, Z0
	FOLD(29)
	VPMULLQ Z11, Z0, Z0
	FOLD(32)
	VPMULLQ Z12, Z0, Z0
	FOLD(29)

	// Adding 2^32 - 1 subtracts the prime, and gives less only if the lane was too large.
	VPADDQ    Z13, Z0, Z1
	VPMINUQ   Z1, Z0, Z0
	VMOVDQU64 Z0, (DI)
	ADDQ      $64, DI
	SUBQ      $4, CX
	JNZ       loop
	VZEROUPPER
	RET

// func multiplyAVX512(products, factors *Hash, n int)
TEXT ·multiplyAVX512(SB), NOSPLIT, $0-24
	MOVQ products+0(FP), DI
	MOVQ factors+8(FP), SI
	MOVQ n+16(FP), CX
	CONSTANT(0xffffffff, Z13)
	CONSTANT(1, Z14)

loop:
	// The 128-bit product, from four of 32 by 32 bits.
	VMOVDQU64 (DI), Z0
	VMOVDQU64 (SI), Z1
	VPSRLQ    $32, Z0, Z2
	VPSRLQ    $32, Z1, Z3
	VPMULUDQ  Z1, Z0, Z4  // low by low
	VPMULUDQ  Z3, Z0, Z5  // low by high
	VPMULUDQ  Z1, Z2, Z6  // high by low
	VPMULUDQ  Z3, Z2, Z7  // high by high
	VPSRLQ    $32, Z4, Z0
	VPADDQ    Z0, Z5, Z5
	VPANDQ    Z13, Z5, Z0
	VPADDQ    Z0, Z6, Z6
	VPSRLQ    $32, Z5, Z5
	VPADDQ    Z5, Z7, Z7
	VPSRLQ    $32, Z6, Z5
	VPADDQ    Z5, Z7, Z7  // hi
	VPSLLQ    $32, Z6, Z6
	VPTERNLOGQ $0xf8, Z13, Z4, Z6 // lo: the low half of Z4 joins Z6

	// Montgomery's reduction.
	VPSLLQ    $32, Z6, Z0
	VPADDQ    Z6, Z0, Z0      // m
	VPCMPUQ   $1, Z6, Z0, K1  // whether that carried
	VPSRLQ    $32, Z0, Z1
	VPSUBQ    Z1, Z0, Z0
	VPSUBQ    Z14, Z0, K1, Z0
	VPCMPUQ   $1, Z0, Z7, K2  // whether the next step borrows
	VPSUBQ    Z0, Z7, Z7
	VPSUBQ    Z13, Z7, K2, Z7
	VMOVDQU64 Z7, (DI)
	ADDQ      $64, DI
	ADDQ      $64, SI
	SUBQ      $4, CX
	JNZ       loop
	VZEROUPPER
	RET
