package footer

import (
	"encoding/binary"
	"math"

	"lakesweep/internal/format/parquet/schema"
	"lakesweep/internal/format/parquet/thrift"
)

// Nearly all of a footer is column chunks, and every writer encodes them alike. The code
// here skips the chunks that are sound and encoded in the usual way. It leaves any other
// to readChunk, which alone reports faults. So it may refuse a sound chunk, but it must
// never accept one that readChunk would refuse.
//
// Each function takes a place in b and returns the next. A failure is the place
// `unusual`, where every byte reads as 0xff, which no later step accepts.

const unusual = 1 << 30

// next and afterNext are what a field's header adds to its type when its id is
// one or two more than the last.
const (
	next      = 1 << 4
	afterNext = 2 << 4
)

func peek(b []byte, i int) byte {
	if uint(i) < uint(len(b)) {
		return b[i]
	}
	return 0xff
}

// peekWord returns the next eight bytes, the first as the lowest. It lets one test
// stand for several, and spares a check of bounds for each byte.
func peekWord(b []byte, i int) uint64 {
	if i >= 0 && i <= len(b)-8 {
		return binary.LittleEndian.Uint64(b[i : i+8 : i+8])
	}
	return math.MaxUint64
}

// continuationBits has the bit of each byte that says that a varint goes on.
const continuationBits = 0x8080808080808080

// readNonNegative reads an integer field that has this header and is not negative.
// Its branches are predictable, so the next field need not wait for its length.
func readNonNegative(b []byte, i int, header byte) (uint64, int) {
	w := peekWord(b, i)
	if w&0x1ff != uint64(header) {
		return 0, unusual
	}
	value := w >> 9 & 0x3f
	if w&(1<<15) == 0 {
		return value, i + 2
	}
	value |= w >> 10 & (0x7f << 6)
	if w&(1<<23) == 0 {
		return value, i + 3
	}
	value |= w >> 11 & (0x7f << 13)
	if w&(1<<31) == 0 {
		return value, i + 4
	}
	value |= w >> 12 & (0x7f << 20)
	if w&(1<<39) == 0 {
		return value, i + 5
	}
	value |= w >> 13 & (0x7f << 27)
	if w&(1<<47) == 0 {
		return value, i + 6
	}
	value |= w >> 14 & (0x7f << 34)
	if w&(1<<55) == 0 {
		return value, i + 7
	}
	return 0, unusual
}

func skipVarint(b []byte, i int) int {
	for end := i + 9; i < end; i++ {
		if peek(b, i) < 0x80 {
			return i + 1
		}
	}
	return unusual
}

// skipIntegers passes over a short list of integers.
func skipIntegers(b []byte, i int, kind byte) int {
	header := peek(b, i)
	if header&15 != kind || header >= 0xf0 {
		return unusual
	}
	for i++; header >= 1<<4; header -= 1 << 4 {
		i = skipVarint(b, i)
	}
	return i
}

// pagesFit reports whether a chunk's pages lie between the file's signature and the limit.
// The dictionary's offset is 0 if it has none.
func pagesFit(size, data, dictionary, limit uint64) bool {
	start := data
	if dictionary > 0 {
		start = min(data, dictionary)
	}
	return size > 0 && start >= uint64(len(magic)) && max(start+size, data, dictionary) <= limit
}

// spanFits reports whether an index or a Bloom filter ends by the limit.
func spanFits(offset, size, limit uint64) bool { return size < 1<<31 && offset+size <= limit }

func skipChunk(b []byte, i int, l *schema.Leaf, limit uint64) int {
	if peek(b, i) != afterNext|thrift.I64 { // file_offset
		return unusual
	}
	i = skipVarint(b, i+1)
	// The metadata starts with the physical type, and then the encodings, a byte each.
	const metadata = next | thrift.Struct | (next|thrift.I32)<<8 | (next|thrift.List)<<24 | thrift.I32<<32
	w := peekWord(b, i)
	encodings := int(w >> 36 & 15)
	if w&(1<<36-1) != metadata|uint64(2*l.Physical)<<16 || encodings > 7 {
		return unusual
	}
	if peekWord(b, i+5)&continuationBits&(1<<(8*(encodings&7))-1) != 0 {
		return unusual
	}
	i += 5 + encodings
	if peek(b, i) != next|thrift.List || !hasPrefix(b[i+1:], l.EncodedPath) {
		return unusual
	}
	i += 1 + len(l.EncodedPath)
	if peekWord(b, i)&0x1ff80ff != next|thrift.I32|(next|thrift.I64)<<16 { // the codec, and num_values
		return unusual
	}
	i = skipVarint(b, i+3)
	if peekWord(b, i)&0x1ff != next|thrift.I64 { // total_uncompressed_size
		return unusual
	}
	i = skipVarint(b, i+1)
	size, i := readNonNegative(b, i, next|thrift.I64)
	data, i := readNonNegative(b, i, afterNext|thrift.I64)
	id := byte(9) // the last field's, from which the next header counts
	var dictionary uint64
	if peek(b, i) == afterNext|thrift.I64 {
		dictionary, i = readNonNegative(b, i, afterNext|thrift.I64)
		id = 11
	}
	if !pagesFit(size, data, dictionary, limit) {
		return unusual
	}
	if peek(b, i) == (12-id)<<4|thrift.Struct {
		i, id = skipStatistics(b, i+1), 12
	}
	if peek(b, i) == (13-id)<<4|thrift.List {
		i, id = skipEncodingStats(b, i+1), 13
	}
	header := (14-id)<<4 | thrift.I64
	if peek(b, i) == header {
		i, id = skipSpan(b, i, header, limit), 15 // the Bloom filter
	}
	if peek(b, i) == (16-id)<<4|thrift.Struct {
		i = skipSizes(b, i+1)
	}
	if peek(b, i) != thrift.Stop {
		return unusual
	}
	i++
	if peek(b, i) == next|thrift.I64 { // the offset index
		i = skipSpan(b, i, next|thrift.I64, limit)
		if peek(b, i) == next|thrift.I64 { // the column index
			i = skipSpan(b, i, next|thrift.I64, limit)
		}
	}
	if peek(b, i) != thrift.Stop {
		return unusual
	}
	return i + 1
}

// skipSpan passes over an offset and a length that lie inside the file.
func skipSpan(b []byte, i int, header byte, limit uint64) int {
	offset, i := readNonNegative(b, i, header)
	size, i := readNonNegative(b, i, next|thrift.I32)
	if !spanFits(offset, size, limit) {
		return unusual
	}
	return i
}

func skipStatistics(b []byte, i int) int {
	for range 16 {
		w := peekWord(b, i)
		// Most fields are bounds of under 128 bytes.
		if w&0x800f == thrift.Binary && byte(w) >= next {
			i += 2 + int(byte(w>>8))
			continue
		}
		header := byte(w)
		if header < next {
			if header == thrift.Stop {
				return i + 1
			}
			break
		}
		switch header & 15 {
		case thrift.Binary:
			if w&(1<<23) != 0 {
				return unusual
			}
			i += 3 + int(w>>8&0x7f|w>>9&(0x7f<<7))
		case thrift.I64:
			i = skipVarint(b, i+1)
		case thrift.Bool, thrift.False:
			i++
		default:
			return unusual
		}
	}
	return unusual
}

func skipEncodingStats(b []byte, i int) int {
	header := peek(b, i)
	if header&15 != thrift.Struct || header >= 0xf0 {
		return unusual
	}
	for i++; header >= 1<<4; header -= 1 << 4 {
		// A type of page, an encoding and a count, the last in one byte or two.
		const entry = next | thrift.I32 | (next|thrift.I32)<<16 | (next|thrift.I32)<<32
		w := peekWord(b, i)
		switch {
		case w&0xff_80ff_80ff_80ff == entry:
			i += 7
		case w&0xff80_80ff_80ff_80ff == entry|0x80<<40:
			i += 8
		default:
			return unusual
		}
	}
	return i
}

func skipSizes(b []byte, i int) int {
	if peek(b, i) == next|thrift.I64 {
		i = skipVarint(b, i+1)
	}
	for range 2 {
		header := peek(b, i)
		if header&15 == thrift.List && header >= next {
			i = skipIntegers(b, i+1, thrift.I64)
		}
	}
	if peek(b, i) != thrift.Stop {
		return unusual
	}
	return i + 1
}
