package footer

import (
	"crypto/sha256"
	"encoding/binary"

	"lakesweep/internal/format/parquet/schema"
	"lakesweep/internal/format/parquet/thrift"
	"lakesweep/internal/profile"
	"lakesweep/internal/words"
)

// Group is a row group, with a chunk for each leaf.
type Group struct {
	Index  int
	Rows   int64
	Chunks []Chunk
}

// Fingerprint is the SHA-256 of the row group's rows and its chunks' types, codecs, counts,
// sizes and statistics. It leaves out offsets, ordinals and names, so it survives an append,
// a move and a rename. Fingerprints are stored, so what goes into them cannot change.
func (g *Group) Fingerprint() [sha256.Size]byte {
	b := binary.AppendVarint(make([]byte, 0, 96*len(g.Chunks)), g.Rows)
	for i := range g.Chunks {
		ch := &g.Chunks[i]
		for _, n := range [...]int64{
			int64(ch.Physical), int64(ch.Codec), ch.Values, ch.Pages.Size, ch.Uncompressed,
			int64(len(ch.Statistics)), int64(len(ch.Sizes)),
		} {
			b = binary.AppendVarint(b, n)
		}
		b = append(append(b, ch.Statistics...), ch.Sizes...)
	}
	return sha256.Sum256(b)
}

// EachGroup walks the row groups again. The group is valid only during the call.
func (ft *Footer) EachGroup(visit func(*Group) error) error {
	ft.in.At = ft.groupsAt
	return ft.walkGroups(visit)
}

// walkGroups validates the row groups, and decodes them only for a visitor.
func (ft *Footer) walkGroups(visit func(*Group) error) error {
	var decoded *Group
	if visit != nil {
		decoded = &Group{Chunks: make([]Chunk, len(ft.Schema.Leaves))}
	}
	ft.Rows = 0
	for index := range ft.in.ListOf(thrift.Struct) {
		rows, err := ft.walkGroup(index, decoded)
		if err != nil {
			return err
		}
		ft.Rows += rows
		if ft.Rows < 0 {
			return profile.Corrupt.Errorf("the row groups claim more rows than can be counted")
		}
		if visit != nil {
			decoded.Index, decoded.Rows = index, rows
			if err := visit(decoded); err != nil {
				return err
			}
		}
	}
	return nil
}

func (ft *Footer) walkGroup(index int, decoded *Group) (rows int64, err error) {
	var seen thrift.FieldSet
	for f := ft.in.Field(0); f != 0; f = ft.in.Field(f) {
		switch f {
		case 1<<4 | thrift.List:
			if err := ft.walkChunks(index, decoded); err != nil {
				return 0, err
			}
		case 2<<4 | thrift.I64, 5<<4 | thrift.I64, 6<<4 | thrift.I64: // sizes and an offset
			ft.in.Uvarint()
		case 3<<4 | thrift.I64:
			rows = ft.in.I64()
		case 4<<4 | thrift.List:
			ft.require(ft.in.SkipStructs(1<<1|1<<2|1<<3), "RowGroup.sorting_columns.*")
		default:
			ft.in.Skip(f)
			continue
		}
		seen.Add(f)
	}
	switch {
	case ft.in.Broken:
		return 0, profile.Corrupt.Errorf("the footer does not parse in row group %d", index)
	case !seen.HasAll(1<<1 | 1<<3):
		return 0, profile.Corrupt.Errorf("row group %d lacks its columns or its count of rows", index)
	case rows < 0:
		return 0, profile.Corrupt.Errorf("row group %d claims %d rows", index, rows)
	}
	ft.require(seen.HasAll(1<<2), "RowGroup.total_byte_size")
	return rows, nil
}

func (ft *Footer) walkChunks(index int, decoded *Group) error {
	leaves := ft.Schema.Leaves
	count := ft.in.ListOf(thrift.Struct)
	if count != len(leaves) && !ft.in.Broken {
		return profile.Corrupt.Errorf("row group %d has %s, but the schema has %s",
			index, words.Count(count, "column chunk"), words.Count(len(leaves), "column"))
	}
	known := patternsOf(ft.Schema)
	defer patternPool.Put(known)
	for i := 0; i < len(leaves); i++ {
		var ch *Chunk
		if decoded != nil {
			ch = &decoded.Chunks[i]
		} else {
			i, ft.in.At = known.skipUsualChunks(ft.in.Data, ft.in.At, i, uint64(ft.DataEnd))
			if i == len(leaves) {
				break
			}
			ch = new(Chunk)
		}
		reason, fault := ft.readChunk(ch, leaves[i])
		if fault != "" {
			return reason.Errorf("column %s of row group %d %s", schema.Quote(leaves[i].Path), index, fault)
		}
	}
	return nil
}
