package footer

import (
	"fmt"

	"lakesweep/internal/format/parquet/schema"
	"lakesweep/internal/format/parquet/thrift"

	"lakesweep/internal/profile"
	"lakesweep/internal/words"
)

// Span is a range of a file's bytes.
type Span struct{ Offset, Size int64 }

// endsAfter reports whether the span is given, and reaches past the limit.
func (s Span) endsAfter(limit int64) bool { return s.Offset > 0 && max(s.Size, 0) > limit-s.Offset }

// Chunk is one column of a row group: a ColumnChunk with its ColumnMetaData. Its slices point into the footer.
type Chunk struct {
	// Pages is empty in an encrypted chunk that shows no metadata.
	Pages       Span
	OffsetIndex Span
	Physical    int32
	Codec       Codec
	// Values counts nulls too, and Uncompressed is the size of the pages once expanded.
	Values, Uncompressed int64
	Encrypted            bool
	// Statistics and Sizes are a Statistics and a SizeStatistics, still encoded.
	Statistics, Sizes []byte

	dataOffset, dictionaryOffset int64
	columnIndex, bloomFilter     Span
}

// readChunk decodes and validates a chunk with its fields in any order, and
// says what is wrong with it, as the end of a sentence.
func (ft *Footer) readChunk(ch *Chunk, l *schema.Leaf) (_ profile.Reason, fault string) {
	*ch = Chunk{}
	var seen, metadata thrift.FieldSet
	var filePath []byte
	for f := ft.in.Field(0); f != 0; f = ft.in.Field(f) {
		switch f {
		case 1<<4 | thrift.Binary:
			filePath = ft.in.Binary()
		case 2<<4 | thrift.I64:
			ft.in.Uvarint() // writers disagree on what file_offset means, and readers ignore it
		case 3<<4 | thrift.Struct:
			metadata = ft.readMetadata(ch, l)
		case 4<<4 | thrift.I64:
			ch.OffsetIndex.Offset = ft.in.I64()
		case 5<<4 | thrift.I32:
			ch.OffsetIndex.Size = int64(ft.in.I32())
		case 6<<4 | thrift.I64:
			ch.columnIndex.Offset = ft.in.I64()
		case 7<<4 | thrift.I32:
			ch.columnIndex.Size = int64(ft.in.I32())
		case 8<<4 | thrift.Struct:
			ch.Encrypted = true
			ft.in.Skip(f)
		default:
			ft.in.Skip(f)
			continue
		}
		seen.Add(f)
	}
	ft.require(seen.HasAll(1<<2), "ColumnChunk.file_offset")
	switch {
	case ft.in.Broken:
		return profile.Corrupt, "does not parse in the footer"
	case len(filePath) > 0:
		const summary = "lies in another file, %s: this is a summary such as _metadata, not data"
		return profile.Unsupported, fmt.Sprintf(summary, schema.Quote(string(filePath)))
	case ch.Encrypted && !seen.HasAll(1<<3):
		return "", ""
	case !metadata.HasAll(1<<1 | 1<<4 | 1<<5 | 1<<7 | 1<<9):
		return profile.Corrupt, "lacks its type, codec, count of values, size or offset"
	}
	ft.require(metadata.HasAll(1<<2), "ColumnMetaData.encodings")
	ft.require(metadata.HasAll(1<<3), "ColumnMetaData.path_in_schema")
	ft.require(metadata.HasAll(1<<6), "ColumnMetaData.total_uncompressed_size")
	return profile.Corrupt, ch.fault(l, ft.DataEnd)
}

func (ft *Footer) readMetadata(ch *Chunk, l *schema.Leaf) (seen thrift.FieldSet) {
	for f := ft.in.Field(0); f != 0; f = ft.in.Field(f) {
		start := ft.in.At
		switch f {
		case 1<<4 | thrift.I32:
			ch.Physical = ft.in.I32()
		case 2<<4 | thrift.List: // encodings
			ft.in.Skip(f)
		case 3<<4 | thrift.List: // path_in_schema
			if !ft.in.SkipPrefix(l.EncodedPath) {
				ft.misnamed = l
				ft.in.Skip(f)
			}
		case 4<<4 | thrift.I32:
			ch.Codec = Codec(ft.in.I32())
		case 5<<4 | thrift.I64:
			ch.Values = ft.in.I64()
		case 6<<4 | thrift.I64:
			ch.Uncompressed = ft.in.I64()
		case 7<<4 | thrift.I64:
			ch.Pages.Size = ft.in.I64()
		case 8<<4 | thrift.List:
			ft.require(ft.in.SkipStructs(1<<1), "ColumnMetaData.key_value_metadata.key")
		case 9<<4 | thrift.I64:
			ch.dataOffset = ft.in.I64()
		case 11<<4 | thrift.I64:
			ch.dictionaryOffset = ft.in.I64()
		case 12<<4 | thrift.Struct:
			ft.in.Skip(f)
			ch.Statistics = ft.in.Since(start)
		case 13<<4 | thrift.List:
			ft.require(ft.in.SkipStructs(1<<1|1<<2|1<<3), "ColumnMetaData.encoding_stats.*")
		case 14<<4 | thrift.I64:
			ch.bloomFilter.Offset = ft.in.I64()
		case 15<<4 | thrift.I32:
			ch.bloomFilter.Size = int64(ft.in.I32())
		case 16<<4 | thrift.Struct:
			ft.in.Skip(f)
			ch.Sizes = ft.in.Since(start)
		default:
			// As in Thrift's own readers, a field of another type is an unknown one:
			// Dremio had a list as field 15 before the format gave it a meaning.
			ft.in.Skip(f)
			continue
		}
		seen.Add(f)
	}
	// A chunk with no values has a dictionary and, from Arrow, a data offset of 0.
	ch.Pages.Offset = ch.dataOffset
	if ch.dictionaryOffset > 0 && (ch.dictionaryOffset < ch.dataOffset || ch.dataOffset == 0) {
		ch.Pages.Offset = ch.dictionaryOffset
	}
	return seen
}

// fault checks the chunk against its leaf, and against the footer's place in the file.
func (ch *Chunk) fault(l *schema.Leaf, limit int64) string {
	const cut = ", but the data ends at byte %s: a part of the file is missing"
	switch {
	case l.Physical >= 0 && int(ch.Physical) != l.Physical:
		return fmt.Sprintf("holds %s, but the schema says %s",
			schema.PhysicalName(int(ch.Physical)), schema.PhysicalName(l.Physical))
	case ch.Values < 0 || ch.Uncompressed < 0 || ch.Pages.Size < 0 || min(ch.dataOffset, ch.dictionaryOffset) < 0:
		return "has a negative count, size or offset"
	case ch.Pages.Offset < int64(len(magic)) && ch.Pages.Size > 0:
		return fmt.Sprintf("starts at byte %d, inside the file's signature", ch.Pages.Offset)
	case ch.Pages.Size == 0 && ch.Values > 0:
		return fmt.Sprintf("claims %s in no bytes", words.Count(ch.Values, "value"))
	case ch.dataOffset == 0 && ch.Values > 0:
		return fmt.Sprintf("claims %s, but gives their pages no place", words.Count(ch.Values, "value"))
	case ch.Pages.endsAfter(limit):
		return fmt.Sprintf("takes %s from byte %s"+cut,
			words.Count(ch.Pages.Size, "byte"), words.Number(ch.Pages.Offset), words.Number(limit))
	case max(ch.dataOffset, ch.dictionaryOffset) > limit:
		return fmt.Sprintf("has a page at byte %s"+cut,
			words.Number(max(ch.dataOffset, ch.dictionaryOffset)), words.Number(limit))
	case ch.OffsetIndex.endsAfter(limit) || ch.columnIndex.endsAfter(limit) || ch.bloomFilter.endsAfter(limit):
		return fmt.Sprintf("has a page index or Bloom filter further on"+cut, words.Number(limit))
	}
	return ""
}
