package footer

import "encoding/binary"

// window is the bytes from a chunk's start on. No place that a pattern can name lies past its end.
type window = [256 + 8]byte

// fixedBits are the bits that all chunks of a pattern have. Past a chunk's end, the mask is zero.
type fixedBits struct{ mask, bits [longestPattern]byte }

func hasBitsPortably(chunk *window, length int, fixed *fixedBits) bool {
	word := binary.LittleEndian.Uint64
	var differences uint64
	for i := 0; i < length && i <= longestPattern-8; i += 8 {
		differences |= word(chunk[i:])&word(fixed.mask[i:]) ^ word(fixed.bits[i:])
	}
	return differences == 0
}
