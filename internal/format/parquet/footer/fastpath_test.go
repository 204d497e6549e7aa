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
			l := ft.Schema.Leaves[i]
			end := skipChunk(in.Data, in.At, l, uint64(ft.DataEnd))
			if end > len(in.Data) {
				t.Fatalf("%s: %s takes the slow path", engine, l.Path)
			}
			mutateChunk(t, slices.Concat(in.Rest(), make([]byte, len(window{}))), end-in.At, l, ft.DataEnd)
			in.At = end
		}
	}
}

func mutateChunk(t *testing.T, data []byte, size int, l *schema.Leaf, dataEnd int64) {
	var learned pattern
	matches := func() bool {
		count, _ := skipMatching([]pattern{learned}, data, 0, uint64(dataEnd))
		return count == 1
	}
	if size <= longestPattern {
		learned.learn(data[:size])
		if !matches() {
			t.Fatalf("%s does not match its own pattern", l.Path)
		}
	}
	check := func(change string, at int) {
		end := skipChunk(data, 0, l, uint64(dataEnd))
		if matches() && end != size {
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
			data[at] ^= byte(random.Uint32()) &^ learned.fixed.mask[at]
		}
		dataEnd = 1 << random.IntN(30)
		check("all free bits changed, and byte", 0)
	}
}

func TestAPatternReadsNumbersOfEveryLength(t *testing.T) {
	for value := int64(1); value < 1<<41; value = 3*value + 1 {
		encoded := binary.AppendVarint([]byte{0xff}, value)
		where := placeOf(1, len(encoded)-1)
		chunk := window(append(encoded, bytes.Repeat([]byte{0xff}, len(window{}))...))
		if got := where.read(&chunk); got != uint64(value) {
			t.Errorf("%d reads as %d", value, got)
		}
	}
}

func TestEveryFixedBitIsComparedAndNoOther(t *testing.T) {
	for length := 1; length <= longestPattern; length++ {
		var fixed fixedBits
		var chunk window
		for i := range length {
			chunk[i], fixed.mask[i], fixed.bits[i] = byte(i), 0xf0, byte(i)&0xf0
		}
		for at := range longestPattern {
			for _, bit := range []byte{0x08, 0x10} {
				chunk[at] ^= bit
				want := fixed.mask[at]&bit == 0
				if hasBits(&chunk, length, &fixed) != want || hasBitsPortably(&chunk, length, &fixed) != want {
					t.Fatalf("bit %#x of byte %d of %d: want %t", bit, at, length, want)
				}
				chunk[at] ^= bit
			}
		}
	}
}
