//go:build !purego

package footer

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2

// hasBits reports whether a chunk of this length has the fixed bits.
//
//go:noescape
func hasBits(chunk *window, length int, fixed *fixedBits) bool
