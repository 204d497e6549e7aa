package livefile_test

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"lakesweep/internal/column"
	"lakesweep/internal/format"
	"lakesweep/internal/format/input"
	"lakesweep/internal/format/livefile"
	"lakesweep/internal/format/parquet/readtest"
	"lakesweep/internal/profile"
	"lakesweep/internal/profile/logged"
	"lakesweep/internal/shape"
	"lakesweep/internal/shape/projection"
	"lakesweep/internal/testenv"
)

// spellVariant reads a struct, given as JSON without its metadata, as a table's variant. Its keys are a and b.
func spellVariant(t *testing.T, typed arrow.DataType, members string) (text string, err error) {
	binary := arrow.BinaryTypes.Binary
	stored := arrow.StructOf(
		readtest.Column("value", binary), readtest.Column("metadata", binary), readtest.Column("typed_value", typed))
	rows := fmt.Sprintf(`[{}, {"v": {"metadata": %s, %s}}]`, encoded(1, 2, 0, 1, 2, 'a', 'b'), members)
	data := readtest.Write(t, []arrow.Field{readtest.Column("v", stored)}, rows, 2)

	table := projection.Schema{Columns: []projection.Column{{Name: "v", Type: shape.Type{Kind: shape.Variant}}}}
	packed, key, err := table.Pack()
	testenv.NoError(t, err)
	shapes, entry := &shape.Pool{}, logged.Entry{Schema: key}
	batch := testenv.Must(livefile.NewBatch([][]byte{packed}, shapes, format.NewReader(shapes, 1024), nil))
	f := testenv.Must(batch.Add(string(entry.Append(nil))))
	values := testenv.Must(f.OpenValues(input.FromBytes("f", data), profile.Request{}))
	err = column.Each(values, 0, column.PickAll(table.Shape().Fields), func(b *column.Batch) error {
		text = string(b.Columns[0].BytesAt(0))
		return nil
	})
	return text, err
}

func encoded(data ...byte) string { return `"` + base64.StdEncoding.EncodeToString(data) + `"` }

func TestAVariantIsPutTogetherFromAStruct(t *testing.T) {
	pair := func(typed arrow.DataType) arrow.DataType {
		return arrow.StructOf(readtest.Column("value", arrow.BinaryTypes.Binary), readtest.Column("typed_value", typed))
	}
	number, money := arrow.PrimitiveTypes.Int64, &arrow.Decimal128Type{Precision: 9, Scale: 3}
	object, list := arrow.StructOf(readtest.Column("a", pair(number))), arrow.ListOf(pair(number))
	null, seven := `"value": `+encoded(0), `"value": `+encoded(3<<2, 7)
	onlyA, onlyB := `"value": `+encoded(2, 1, 0, 0, 1, 1<<2), `"value": `+encoded(2, 1, 1, 0, 1, 1<<2)
	const damaged = ""
	for _, c := range []struct {
		typed         arrow.DataType
		members, want string
	}{
		{number, `"typed_value": 7`, `7`},
		{number, seven, `7`},
		{number, `"value": null`, `null`},
		{number, `"value": ` + encoded(3, 0, 0), `[]`},
		{number, `"value": ` + encoded(7<<2, 0, 0, 0, 0, 0, 0, 0xf8, 0x7f), `"NaN"`},
		{money, `"typed_value": "1.500"`, `1.5`},
		{money, `"value": ` + encoded(8<<2, 2, 150, 0, 0, 0), `1.5`},
		{arrow.FixedWidthTypes.Timestamp_us, `"typed_value": 5`, `"1970-01-01 00:00:00.000005Z"`},
		{number, `"value": ` + encoded(13<<2, 5, 0, 0, 0, 0, 0, 0, 0), `"1970-01-01 00:00:00.000005Z"`},
		{object, onlyB + `, "typed_value": {"a": {"typed_value": 1}}`, `{"a":1,"b":true}`},
		{object, `"typed_value": {"a": {}}`, `{}`},
		{object, `"typed_value": {"a": {` + null + `}}`, `{"a":null}`},
		{object, seven, `7`},
		{list, `"typed_value": []`, `[]`},
		{list, `"typed_value": [{"typed_value": 1}, {` + null + `}, {` + onlyB + `}]`, `[1,null,{"b":true}]`},
		{number, seven + `, "typed_value": 7`, damaged},
		{object, seven + `, "typed_value": {"a": {}}`, damaged},
		{object, onlyA + `, "typed_value": {"a": {"typed_value": 1}}`, damaged},
	} {
		got, err := spellVariant(t, c.typed, c.members)
		if got != c.want || c.want == damaged && readtest.Reason(err) != profile.Corrupt {
			t.Errorf("%s: got %s (%v), want %s", c.members, got, err, c.want)
		}
	}
}
