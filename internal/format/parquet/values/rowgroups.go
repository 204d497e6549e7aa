package values

import (
	"crypto/sha256"

	"github.com/apache/arrow-go/v18/parquet"

	"lakesweep/internal/format/parquet/footer"
	"lakesweep/internal/format/parquet/stats"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
)

// RowGroup is where a row group lies, and what identifies it.
type RowGroup struct {
	Rows int64
	// Chunks has one chunk for each leaf column, in the schema's order.
	Chunks      []Chunk
	Fingerprint [sha256.Size]byte
}

// Chunk is what it takes to decode one column of a row group. It lies inside the file.
type Chunk struct {
	// Column is the leaf's path in the shape, and Type its type there.
	Column string
	Type   shape.Type
	// Physical is parquet.thrift's number for the type.
	Physical int32
	// Length is the size of a fixed value. Definition and Repetition are the greatest levels.
	Length, Definition, Repetition int

	Codec     footer.Codec
	Encrypted bool
	// Start, the sizes and Values may be 0 in an encrypted chunk.
	Start, Compressed, Uncompressed int64
	Values                          int64
	// FirstRow is the place of its row group's first row in the file.
	FirstRow int64

	// Min and Max are the footer's bounds of a timestamp, if Bounded.
	Min, Max int64
	Bounded  bool
}

// Obstacle says why a sound chunk cannot be decoded, or is "".
func (c *Chunk) Obstacle() profile.Cause {
	_, supported := footer.Codecs[c.Codec]
	switch {
	case c.Encrypted:
		return profile.ColumnEncrypted
	case c.Values > 0 && !supported:
		return profile.ColumnCodec
	}
	return ""
}

// RowGroups lists a footer's row groups.
func RowGroups(ft *footer.Footer) (groups []RowGroup, err error) {
	var rows int64
	err = ft.EachGroup(func(g *footer.Group) error {
		chunks := make([]Chunk, len(g.Chunks))
		for i := range chunks {
			ch, leaf := &g.Chunks[i], ft.Schema.Leaves[i]
			chunks[i] = Chunk{
				Column:       leaf.Path,
				Type:         leaf.Type,
				Physical:     ch.Physical,
				Length:       leaf.Length,
				Definition:   leaf.Definition,
				Repetition:   leaf.Repetition,
				Codec:        ch.Codec,
				Encrypted:    ch.Encrypted,
				Start:        ch.Pages.Offset,
				Compressed:   ch.Pages.Size,
				Uncompressed: expandedSize(ch),
				Values:       ch.Values,
				FirstRow:     rows,
			}
			chunks[i].Min, chunks[i].Max, chunks[i].Bounded = stats.TimestampBounds(ch, leaf)
		}
		rows += g.Rows
		groups = append(groups, RowGroup{Rows: g.Rows, Chunks: chunks, Fingerprint: g.Fingerprint()})
		return nil
	})
	return groups, err
}

// expandedSize is the most that a chunk's pages take once expanded. Old DuckDB wrote 0, which says nothing.
func expandedSize(ch *footer.Chunk) int64 {
	if ch.Uncompressed == 0 && ch.Pages.Size > 0 {
		return parquet.DefaultMaxUncompressedPageSize
	}
	return ch.Uncompressed
}
