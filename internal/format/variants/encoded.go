package variants

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal"
	"github.com/apache/arrow-go/v18/parquet/variant"

	"lakesweep/internal/column"
	"lakesweep/internal/shape"
)

func (s *speller) decode(encoded []byte) any {
	value, err := variant.NewWithMetadata(s.metadata, encoded)
	if err != nil {
		s.isDamaged = true
		return nil
	}
	return s.unpack(value, 0)
}

// unpack stands in for arrow-go's own JSON, which spells an empty array as null, times
// in the machine's zone, and NaN not at all.
func (s *speller) unpack(value variant.Value, depth int) any {
	s.isDamaged = s.isDamaged || depth > column.MaxDocumentDepth
	if s.isDamaged {
		return nil
	}
	switch held := value.Value().(type) {
	case variant.ObjectValue:
		members := map[string]any{}
		for name, member := range held.Values() {
			members[name] = s.unpack(member, depth+1)
		}
		s.isDamaged = s.isDamaged || len(members) != int(held.NumElements())
		return members
	case variant.ArrayValue:
		items := []any{}
		for item := range held.Values() {
			items = append(items, s.unpack(item, depth+1))
		}
		return items
	default:
		return scalar(held, value.Type())
	}
}

// scalar spells a value as a typed column would.
func scalar(held any, typ variant.Type) any {
	v := column.Vector{Form: column.Ints}
	switch held := held.(type) {
	case float32:
		v.Form, v.Type.Size, v.Floats = column.Floats, 32, []float64{float64(held)}
	case float64:
		v.Form, v.Floats = column.Floats, []float64{held}
	case string:
		v.Form, v.Type.Kind = column.Bytes, shape.String
		v.AppendBytes([]byte(held))
	case arrow.Date32:
		v.Type.Kind, v.Ints = shape.Date, []int64{int64(held)}
	case arrow.Time64:
		v.Type, v.Ints = shape.Type{Kind: shape.Time, Unit: shape.Micros}, []int64{int64(held)}
	case arrow.Timestamp:
		v.Type, v.Ints = shape.Type{Kind: shape.Timestamp, Unit: shape.Micros}, []int64{int64(held)}
		if typ == variant.TimestampNanos || typ == variant.TimestampNanosNTZ {
			v.Type.Unit = shape.Nanos
		}
	case variant.DecimalValue[decimal.Decimal32]:
		v.Type.Scale, v.Ints = int(held.Scale), []int64{int64(held.Value.(decimal.Decimal32))}
	case variant.DecimalValue[decimal.Decimal64]:
		v.Type.Scale, v.Ints = int(held.Scale), []int64{int64(held.Value.(decimal.Decimal64))}
	case variant.DecimalValue[decimal.Decimal128]:
		wide := held.Value.(decimal.Decimal128)
		v.Form, v.Type.Scale = column.Wides, int(held.Scale)
		v.Wides = []column.Int128{{Hi: wide.HighBits(), Lo: wide.LowBits()}}
	default:
		return held
	}
	return v.DocumentValue(0)
}
