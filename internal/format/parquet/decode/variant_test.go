package decode_test

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/arrow-go/v18/parquet/variant"

	"lakesweep/internal/column"
	"lakesweep/internal/testenv"
)

// variants writes a column of these documents, and then a null.
func variants(t *testing.T, documents ...string) []byte {
	required := parquet.Repetitions.Required
	parts := schema.FieldList{schema.NewByteArrayNode("metadata", required, -1)}
	parts = append(parts, schema.NewByteArrayNode("value", required, -1))
	optional := parquet.Repetitions.Optional
	group := testenv.Must(schema.NewGroupNodeLogical("v", optional, parts, schema.VariantLogicalType{}, -1))
	var columns [2][]parquet.ByteArray
	for _, document := range documents {
		value := testenv.Must(variant.ParseJSON(document, false))
		columns[0], columns[1] = append(columns[0], value.Metadata().Bytes()), append(columns[1], value.Bytes())
	}
	var out bytes.Buffer
	w := file.NewParquetWriter(&out, testenv.Must(schema.NewGroupNode("root", required, schema.FieldList{group}, -1)))
	rows := testenv.Must(w.AppendRowGroupChecked())
	levels := append(slices.Repeat([]int16{1}, len(documents)), 0)
	for _, values := range columns {
		testenv.Must(testenv.Must(rows.NextColumn()).(*file.ByteArrayColumnChunkWriter).WriteBatch(values, levels, nil))
	}
	if err := errors.Join(rows.Close(), w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestAVariantIsItsJSONHoweverItIsEncoded(t *testing.T) {
	var got []string
	data := variants(t, `{"b": [1, "x"], "a": true}`, `{"a": true, "b": [1, "x"]}`)
	err := visit(data, func(picks []column.Pick, batch *column.Batch) error {
		for row := range batch.Rows {
			got = append(got, batch.JSON(picks, row))
		}
		return nil
	})
	const object = `{"v":"{\"a\":true,\"b\":[1,\"x\"]}"}`
	if err != nil || !slices.Equal(got, []string{object, object, `{"v":null}`}) {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAShreddedVariantIsPutTogether(t *testing.T) {
	var got []string
	data := testenv.Must(os.ReadFile("testdata/shredded.parquet"))
	err := visit(data, func(_ []column.Pick, batch *column.Batch) error {
		for row := range batch.Rows {
			got = append(got, string(batch.Columns[0].BytesAt(row)))
		}
		return nil
	})
	want := []string{`{"id":1,"more":{"deep":[]},"tags":["x",2,null]}`, `{"id":"one","tags":[]}`, `{"tags":3}`, `[1.5]`}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %s, %v", got, err)
	}
}
