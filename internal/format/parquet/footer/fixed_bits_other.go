//go:build !amd64 || purego

package footer

// hasBits reports whether a chunk of this length has the fixed bits.
func hasBits(chunk *window, length int, fixed *fixedBits) bool {
	return hasBitsPortably(chunk, length, fixed)
}
