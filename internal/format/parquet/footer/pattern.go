package footer

import (
	"encoding/binary"
	"slices"
	"sync"

	"lakesweep/internal/format/parquet/schema"
	"lakesweep/internal/format/parquet/thrift"
)

// From one row group or file to the next, a column's chunk mostly differs only in its numbers and its
// bounds, and even those keep their lengths. Such a chunk need not be parsed. It is enough to compare
// all its other bits with those of a chunk that was, and to check that its ranges lie inside the file.

// longestPattern is the length of the longest chunk that gets a pattern.
const longestPattern = 192

// pattern stands for the chunks that parse just as one did that skipChunk accepted.
type pattern struct {
	// length is 0 until a chunk has been learned.
	length uint8
	// misses counts the chunks in a row that did not match.
	misses uint8
	// spanCount is how many of the spans it has.
	spanCount uint8
	// pageSize, dataOffset and dictionaryOffset place the chunk's pages.
	pageSize, dataOffset, dictionaryOffset place
	fixed                                  fixedBits
	// spans place its indexes and its Bloom filter.
	spans [3]struct{ offset, size place }
}

// place is where a number lies in a chunk. The zero place reads as 0.
type place struct {
	// mask has the bits of its bytes that hold the number.
	mask uint64
	at   uint8
}

func placeOf(at, length int) place {
	return place{at: uint8(at), mask: ^uint64(continuationBits) & (1<<(8*length) - 1)}
}

// read decodes a varint of up to six bytes that is not negative.
func (p *place) read(chunk *window) uint64 {
	w := binary.LittleEndian.Uint64(chunk[p.at:]) & p.mask
	w = w&0x007f_007f_007f | w>>1&0x3f80_3f80_3f80
	return (w&0x3fff | w>>2&(0x3fff<<14) | w>>4&(0x3fff<<28)) >> 1
}

// skipMatching passes over the chunks that match their patterns and whose ranges end by the limit.
// It returns how many those are, and the place after them.
func skipMatching(patterns []pattern, b []byte, at int, limit uint64) (count, end int) {
	for i := range patterns {
		p := &patterns[i]
		if p.length == 0 || len(b)-at < len(window{}) {
			return i, at
		}
		chunk := (*window)(b[at:])
		if !hasBits(chunk, int(p.length), &p.fixed) ||
			!pagesFit(p.pageSize.read(chunk), p.dataOffset.read(chunk), p.dictionaryOffset.read(chunk), limit) {
			return i, at
		}
		for k := range p.spanCount {
			if !spanFits(p.spans[k].offset.read(chunk), p.spans[k].size.read(chunk), limit) {
				return i, at
			}
		}
		p.misses = 0
		at += int(p.length)
	}
	return len(patterns), at
}

// missed takes a chunk that did not match, and that skipChunk then accepted. Learning costs more
// than parsing, so a schema that is seen only once, or a column that keeps changing, is rarely learned.
func (p *pattern) missed(chunk []byte) {
	p.misses++
	if p.misses%64 == 4 && len(chunk) <= longestPattern {
		p.learn(chunk)
	}
}

func (p *pattern) learn(chunk []byte) {
	*p = pattern{length: uint8(len(chunk)), misses: p.misses}
	l := learner{pattern: p, in: thrift.Cursor{Data: chunk}}
	l.walk(inChunk)
	for i := range chunk {
		p.fixed.mask[i], p.fixed.bits[i] = ^l.free[i], chunk[i]&^l.free[i]
	}
}

// learner walks a chunk, to find the bits that may differ and the numbers that must be checked.
type learner struct {
	*pattern
	in   thrift.Cursor
	free [longestPattern]byte
}

// These tell the structs of a chunk apart. Each is added to the ids of its fields.
const (
	inChunk    = 0
	inMetadata = 100
	// inDetails is any struct in the metadata: statistics, sizes, or the counts of pages.
	inDetails = 200
)

func (l *learner) walk(within int) {
	for f := l.in.Field(0); f != 0; f = l.in.Field(f) {
		switch kind := f.Kind(); {
		case kind == thrift.Struct:
			l.walk(min(within+inMetadata, inDetails))
		case kind == thrift.I64, kind == thrift.I32:
			l.number(within + f.ID())
		case kind == thrift.Binary && within == inDetails:
			bound := l.in.Binary()
			for i := range bound {
				l.free[l.in.At-1-i] = 0xff
			}
		case kind == thrift.List:
			l.list()
		default:
			l.in.Skip(f)
		}
	}
}

func (l *learner) list() {
	for count, kind := l.in.List(); count > 0; count-- {
		switch kind {
		case thrift.Struct:
			l.walk(inDetails)
		case thrift.I64:
			l.number(inDetails)
		default:
			l.in.Skip(thrift.Tag(kind))
		}
	}
}

// number frees all of a number but its sign and its length, and notes its place if it is part of a range.
func (l *learner) number(field int) {
	start := l.in.At
	l.in.Uvarint()
	here := placeOf(start, l.in.At-start)
	switch field {
	case inMetadata + 1: // the physical type must be the schema's
		return
	case inMetadata + 7:
		l.pageSize = here
	case inMetadata + 9:
		l.dataOffset = here
	case inMetadata + 11:
		l.dictionaryOffset = here
	case inMetadata + 14, inChunk + 4, inChunk + 6:
		l.spans[l.spanCount].offset = here
	case inMetadata + 15, inChunk + 5, inChunk + 7:
		l.spans[l.spanCount].size = here
		l.spanCount++
	}
	for i := start; i < l.in.At; i++ {
		l.free[i] = 0x7f
	}
	l.free[start] = 0x7e
}

// patterns holds a pattern for each leaf of one schema.
type patterns struct {
	schema *schema.Schema
	leaves []pattern
}

var patternPool = sync.Pool{New: func() any { return &patterns{} }}

// mostPatterns bounds the memory of a very wide schema, whose further leaves have none.
const mostPatterns = 4096

// patternsOf returns patterns that no other goroutine uses, until they are put back in the pool.
func patternsOf(s *schema.Schema) *patterns {
	p := patternPool.Get().(*patterns)
	if p.schema == s {
		return p
	}
	count := min(len(s.Leaves), mostPatterns)
	known := min(count, len(p.leaves))
	p.leaves = slices.Grow(p.leaves[:known], count-known)[:count]
	// Schemas of one table share most leaves. A pattern holds for any leaf that has its path and physical type.
	for i := range p.leaves {
		if i >= known || !spelledAlike(p.schema.Leaves[i], s.Leaves[i]) {
			p.leaves[i].length, p.leaves[i].misses = 0, 0
		}
	}
	p.schema = s
	return p
}

func spelledAlike(a, b *schema.Leaf) bool {
	return a == b || a.Physical == b.Physical && a.EncodedPath == b.EncodedPath
}

// skipUsualChunks passes over chunks from that of one leaf on. It returns the first leaf whose chunk is not
// usual, or the number of leaves, and the place where it stopped.
func (p *patterns) skipUsualChunks(b []byte, at, leaf int, limit uint64) (stoppedAt, end int) {
	for ; leaf < len(p.schema.Leaves); leaf++ {
		var matched int
		matched, at = skipMatching(p.leaves[min(leaf, len(p.leaves)):], b, at, limit)
		leaf += matched
		if leaf == len(p.schema.Leaves) {
			break
		}
		end := skipChunk(b, at, p.schema.Leaves[leaf], limit)
		if end > len(b) {
			break
		}
		if leaf < len(p.leaves) {
			p.leaves[leaf].missed(b[at:end])
		}
		at = end
	}
	return leaf, at
}
