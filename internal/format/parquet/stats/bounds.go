package stats

import (
	"encoding/binary"
	"math"
	"math/big"
	"strings"

	"github.com/x448/float16"

	"lakesweep/internal/format/parquet/footer"
	"lakesweep/internal/format/parquet/schema"
	"lakesweep/internal/format/parquet/thrift"

	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
)

// order is how a leaf's bounds were sorted.
type order uint8

const (
	// orderUnstated is that of a file with no column_orders, such as Trino's.
	orderUnstated order = iota
	// orderOfValues is an order that is stated, and sorts this type's values rightly.
	orderOfValues
	orderUnknown
)

// maxBytesBound is where Arrow and parquet-java stop writing bounds themselves.
const maxBytesBound = 4096

// The members of the ColumnOrder union.
const (
	typeDefinedOrder    thrift.FieldSet = 1 << 1
	totalFloatOrder     thrift.FieldSet = 1 << 2
	int96TimestampOrder thrift.FieldSet = 1 << 3
)

func readOrders(ft *footer.Footer, sums []leafStats) {
	c := thrift.Cursor{Data: ft.ColumnOrders()}
	stated := c.Data != nil && c.ListOf(thrift.Struct) == len(sums)
	// Until it was renamed parquet-cpp-arrow, this writer sorted decimals by their signed bytes.
	sortsBytesWrongly := strings.HasPrefix(ft.Writer, "parquet-cpp version")
	for i := range sums {
		l := ft.Schema.Leaves[i]
		if stated {
			sums[i].order = statedOrder(c.SkipStruct(0), l.Type.Kind)
		}
		decimalInBytes := l.Type.Kind == shape.Decimal && l.Physical >= schema.ByteArray
		if l.Type.Annotation != "" || sortsBytesWrongly && decimalInBytes {
			sums[i].order = orderUnknown
		}
	}
}

func statedOrder(member thrift.FieldSet, kind shape.Kind) order {
	switch {
	case member == typeDefinedOrder && kind != shape.Int96,
		member == totalFloatOrder && kind == shape.Float,
		member == int96TimestampOrder && kind == shape.Int96:
		return orderOfValues
	}
	return orderUnknown
}

// TimestampBounds returns the least and the greatest value of a chunk of timestamps, if its footer gives them.
func TimestampBounds(ch *footer.Chunk, l *schema.Leaf) (least, most int64, known bool) {
	if l.Type.Kind != shape.Timestamp || ch.Encrypted {
		return 0, 0, false
	}
	s := readStatistics(ch.Statistics)
	low, high := orderUnstated.trusted(l, &s.min), orderUnstated.trusted(l, &s.max)
	if len(low) != 8 || len(high) != 8 {
		return 0, 0, false
	}
	return int64(binary.LittleEndian.Uint64(low)), int64(binary.LittleEndian.Uint64(high)), true
}

// alwaysBounded reports whether a writer that keeps statistics has no reason to
// leave out this type's bounds, such as a NaN or a long string.
func alwaysBounded(t shape.Type) bool {
	switch t.Kind {
	case shape.Boolean, shape.Int, shape.Uint, shape.Decimal, shape.Date, shape.Time, shape.Timestamp:
		return t.Annotation == ""
	}
	return false
}

// trusted returns a bound's bytes, or nil if it may not be the true minimum or maximum.
func (o order) trusted(l *schema.Leaf, b *bound) []byte {
	if o == orderUnknown || b.inexact {
		return nil
	}
	kind := l.Type.Kind
	switch {
	case kind == shape.String || kind == shape.Binary || kind == shape.Fixed || kind == shape.UUID:
		if o == orderOfValues && b.exact {
			return b.value
		}
	case kind == shape.Uint || kind == shape.Int96 || kind == shape.Float && l.Physical == schema.FixedLenByteArray:
		if o == orderOfValues {
			return b.value
		}
	case kind == shape.Float || alwaysBounded(l.Type):
		if b.value == nil && l.Physical < schema.ByteArray {
			return b.legacy
		}
		return b.value
	}
	return nil
}

// plainSizes holds the size of a value, for the physical types that have but one.
var plainSizes = [...]int{
	schema.Boolean: 1, schema.Int32: 4, schema.Int64: 8, schema.Int96: 12, schema.Float: 4, schema.Double: 8,
}

// appendBound spells a bound as a profile does, if it can be trusted.
func (o order) appendBound(out []byte, l *schema.Leaf, b *bound) (_ []byte, known bool) {
	plain := o.trusted(l, b)
	if plain == nil || l.Physical < len(plainSizes) && len(plain) != plainSizes[l.Physical] {
		return out, false
	}
	kind := l.Type.Kind
	switch {
	case kind == shape.Float:
		value := plainFloat(plain)
		return profile.AppendFloat(out, value), !math.IsNaN(value) && 8*len(plain) == l.Type.Size
	case kind == shape.Int96:
		return profile.AppendInteger(out, int96Nanos(plain)), true
	case l.Physical < schema.ByteArray:
		var integer [9]byte // big-endian, after a zero byte that keeps an unsigned value positive
		for i, c := range plain {
			integer[len(plain)-i] = c
		}
		if kind == shape.Uint {
			return profile.AppendInteger(out, integer[:1+len(plain)]), true
		}
		return profile.AppendInteger(out, integer[1:1+len(plain)]), true
	case kind == shape.Decimal && len(plain) > 0 && len(plain) <= profile.MaxIntegerBound:
		return profile.AppendInteger(out, plain), true
	case kind != shape.Decimal && len(plain) <= maxBytesBound:
		return append(out, plain...), true
	}
	return out, false
}

func plainFloat(plain []byte) float64 {
	switch len(plain) {
	case 8:
		return math.Float64frombits(binary.LittleEndian.Uint64(plain))
	case 4:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(plain)))
	case 2:
		return float64(float16.Frombits(binary.LittleEndian.Uint16(plain)).Float32())
	}
	return math.NaN()
}

// int96Nanos returns the nanoseconds since 1970, in two's complement.
func int96Nanos(plain []byte) []byte {
	const unixJulianDay, nanosPerDay, size = 2_440_588, 86_400e9, 16
	nanos := big.NewInt(int64(int32(binary.LittleEndian.Uint32(plain[8:]))) - unixJulianDay)
	nanos.Mul(nanos, big.NewInt(nanosPerDay)).Add(nanos, big.NewInt(int64(binary.LittleEndian.Uint64(plain))))
	return nanos.Mod(nanos, new(big.Int).Lsh(big.NewInt(1), 8*size)).FillBytes(make([]byte, size))
}
