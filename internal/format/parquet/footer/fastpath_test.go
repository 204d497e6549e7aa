package footer

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"lakesweep/internal/format/input"
	"lakesweep/internal/format/parquet/schema"
	"lakesweep/internal/format/parquet/thrift"
	"lakesweep/internal/shape"
	"lakesweep/internal/testenv"
)

// The fast path must take each real writer's chunks, and under every change of
// one byte accept nothing that readChunk refuses. So must a chunk's pattern.
func TestTheFastPathAcceptsOnlyWhatTheFullOneDoes(t *testing.T) {
	for _, engine := range []string{"duckdb", "pyarrow", "spark-micros", "trino-hive", "trino-utc"} {
		paths, _ := filepath.Glob(testenv.Root("testdata", "engines", engine, "*", "*", "[^._]*"))
		f := input.FromBytes(engine, testenv.Must(os.ReadFile(paths[0])))
		var ft Footer
		if err := ft.Read(f, schema.NewCache(&shape.Pool{})); err != nil {
			t.Fatal(err)
		}
		// Move to the first row group's first chunk.
		in := thrift.Cursor{Data: ft.in.Data, At: ft.groupsAt}
		in.List()
		in.Field(0)
		in.List()
		for i := range ft.Schema.Leaves {
			l := &ft.Schema.Leaves[i]
			end := skipChunk(in.Data, in.At, l, uint64(ft.DataEnd))
			if end > len(in.Data) {
				t.Fatalf("%s: %s takes the slow path", engine, l.Path)
			}
			mutateChunk(t, slices.Clone(in.Rest()), end-in.At, l, ft.DataEnd)
			in.At = end
		}
	}
}

func mutateChunk(t *testing.T, data []byte, size int, l *schema.Leaf, dataEnd int64) {
	var learned pattern
	if size <= longestPattern {
		learned.learn(data[:size])
		if !learned.matches(data, uint64(dataEnd)) {
			t.Fatalf("%s does not match its own pattern", l.Path)
		}
	}
	check := func(change string, at int) {
		end := skipChunk(data, 0, l, uint64(dataEnd))
		if learned.matches(data, uint64(dataEnd)) && end != size {
			t.Fatalf("%s with %s %d as %#x: only the pattern accepts it", l.Path, change, at, data[at])
		}
		if end > len(data) {
			return
		}
		full := Footer{in: thrift.Cursor{Data: data}, DataEnd: dataEnd}
		_, fault := full.readChunk(new(Chunk), l)
		if fault != "" || full.in.At != end || full.missingField != "" || full.misnamed != nil {
			t.Fatalf("%s with %s %d as %#x: the fast path ends at %d, the full one at %d with %q",
				l.Path, change, at, data[at], end, full.in.At, fault)
		}
	}
	for at := range size {
		for range 256 {
			data[at]++
			check("byte", at)
		}
	}
	// Every bit that the pattern leaves free changes at once, and the file has any size.
	random := rand.New(rand.NewPCG(uint64(size), 0))
	for range 200 {
		for at := range int(learned.length) {
			data[at] ^= byte(random.Uint32()) &^ byte(learned.words[at/8].mask>>(at%8*8))
		}
		dataEnd = 1 << random.IntN(30)
		check("all free bits changed, and byte", 0)
	}
}

func TestAPatternReadsNumbersOfEveryLength(t *testing.T) {
	for value := int64(1); value < 1<<41; value = 3*value + 1 {
		encoded := binary.AppendVarint([]byte{0xff}, value)
		where := place{1, uint8(len(encoded) - 1)}
		if got := where.read(append(encoded, bytes.Repeat([]byte{0xff}, 8)...)); got != uint64(value) {
			t.Errorf("%d reads as %d", value, got)
		}
	}
}
