//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// COMPARE adds to Y0 the fixed bits in which 32 bytes of the chunk differ.
#define COMPARE(at) \
	VMOVDQU at(SI), Y1; \
	VPAND   (fixedBits_mask+at)(DI), Y1, Y1; \
	VPXOR   (fixedBits_bits+at)(DI), Y1, Y1; \
	VPOR    Y1, Y0, Y0

// func hasBits(chunk *window, length int, fixed *fixedBits) bool
TEXT ·hasBits(SB), NOSPLIT, $0-25
	CMPB ·hasAVX2(SB), $0
	JNE  vectors
	JMP  ·hasBitsPortably(SB)

vectors:
	MOVQ chunk+0(FP), SI
	MOVQ fixed+16(FP), DI

	// A large footer has left the nearest caches by the time that it is read whole.
	PREFETCHT0 1024(SI)
	PREFETCHT0 1088(SI)
	VPXOR Y0, Y0, Y0
	COMPARE(0)
	COMPARE(32)
	COMPARE(64)
	COMPARE(96)
	CMPQ length+8(FP), $128
	JLE  done
	COMPARE(128)
	COMPARE(160)

done:
	VPTEST Y0, Y0
	SETEQ  ret+24(FP)
	VZEROUPPER
	RET
