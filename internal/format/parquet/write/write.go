// Package write writes rows as a Parquet file that every engine reads.
package write

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

// RecordColumn holds what Lakesweep reads back. The other columns are for people's queries.
const RecordColumn = "record"

// A row group is built in memory, so both its rows and its bytes are limited.
const (
	maxGroupRows  = 10_000
	maxGroupBytes = 4 << 20
)

// Column is one column of a table whose rows are of type Row.
type Column[Row any] struct {
	field arrow.Field
	// add appends one row's value to the column's builder, and returns how many bytes of text or record it took.
	add func(array.Builder, *Row) (bytes int)
}

// File returns a function that writes the rows as one Parquet file.
func File[Row any](columns []Column[Row], rows iter.Seq2[Row, error]) func(io.Writer) error {
	return func(w io.Writer) (err error) {
		defer RecoverAsError(&err)
		var fields []arrow.Field
		for _, c := range columns {
			fields = append(fields, c.field)
		}
		schema := arrow.NewSchema(fields, nil)
		out, err := newParquetWriter(w, schema)
		if err != nil {
			return err
		}
		group := array.NewRecordBuilder(memory.DefaultAllocator, schema)
		defer group.Release()
		groupRows, groupBytes := 0, 0
		for row, err := range rows {
			if err != nil {
				return err
			}
			for i, c := range columns {
				groupBytes += c.add(group.Field(i), &row)
			}
			groupRows++
			if groupRows == maxGroupRows || groupBytes >= maxGroupBytes {
				if err := writeGroup(out, group); err != nil {
					return err
				}
				groupRows, groupBytes = 0, 0
			}
		}
		if groupRows > 0 {
			err = writeGroup(out, group)
		}
		return errors.Join(err, out.Close())
	}
}

func newParquetWriter(w io.Writer, schema *arrow.Schema) (*pqarrow.FileWriter, error) {
	properties := parquet.NewWriterProperties(
		parquet.WithRootName("lakesweep"),
		parquet.WithRootRepetition(parquet.Repetitions.Required),
		parquet.WithCompression(compress.Codecs.Zstd),
		parquet.WithCompressionLevel(1), // the default's encoder takes twice the memory
		parquet.WithDictionaryDefault(false),
		parquet.WithStatsFor(RecordColumn, false),
	)
	// The struct hides any Close method of w, which the Parquet writer would call.
	return pqarrow.NewFileWriter(schema, struct{ io.Writer }{w}, properties, pqarrow.DefaultWriterProps())
}

// writeGroup writes what has been built as one row group, and empties the builder.
func writeGroup(out *pqarrow.FileWriter, group *array.RecordBuilder) error {
	batch := group.NewRecordBatch()
	defer batch.Release()
	return out.Write(batch)
}

// addText replaces bytes that are not UTF-8, since engines refuse a whole file for one such string.
func addText(b array.Builder, text string) (bytes int) {
	b.(*array.StringBuilder).Append(strings.ToValidUTF8(text, "\ufffd"))
	return len(text)
}

// Text is a column of strings.
func Text[Row any](name string, value func(*Row) string) Column[Row] {
	field := arrow.Field{Name: name, Type: arrow.BinaryTypes.String, Nullable: true}
	return Column[Row]{field, func(b array.Builder, row *Row) int { return addText(b, value(row)) }}
}

// Count is null where the value is negative, which means unknown.
func Count[Row any](name string, value func(*Row) int64) Column[Row] {
	field := arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Int64, Nullable: true}
	return Column[Row]{field, func(b array.Builder, row *Row) int {
		n := value(row)
		if n < 0 {
			b.AppendNull()
		} else {
			b.(*array.Int64Builder).Append(n)
		}
		return 0
	}}
}

// Number is a column of floats.
func Number[Row any](name string, value func(*Row) float64) Column[Row] {
	field := arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Float64, Nullable: true}
	return Column[Row]{field, func(b array.Builder, row *Row) int {
		b.(*array.Float64Builder).Append(value(row))
		return 0
	}}
}

// Instant is null where the time is zero.
func Instant[Row any](name string, value func(*Row) time.Time) Column[Row] {
	field := arrow.Field{Name: name, Type: arrow.FixedWidthTypes.Timestamp_ms, Nullable: true}
	return Column[Row]{field, func(b array.Builder, row *Row) int {
		at := value(row)
		if at.IsZero() {
			b.AppendNull()
		} else {
			b.(*array.TimestampBuilder).Append(arrow.Timestamp(at.UnixMilli()))
		}
		return 0
	}}
}

// Record is the column that holds the whole of each row, encoded.
func Record[Row any](value func(*Row) []byte) Column[Row] {
	field := arrow.Field{Name: RecordColumn, Type: arrow.BinaryTypes.Binary, Nullable: true}
	return Column[Row]{field, func(b array.Builder, row *Row) int {
		encoded := value(row)
		b.(*array.BinaryBuilder).Append(encoded)
		return len(encoded)
	}}
}

// TextList is a column of lists of strings.
func TextList[Row any](name string, values func(*Row) []string) Column[Row] {
	field := arrow.Field{Name: name, Type: arrow.ListOfNonNullable(arrow.BinaryTypes.String)}
	return Column[Row]{field, func(b array.Builder, row *Row) (bytes int) {
		list := b.(*array.ListBuilder)
		list.Append(true)
		for _, value := range values(row) {
			bytes += addText(list.ValueBuilder(), value)
		}
		return bytes
	}}
}

// TextMap is a column of maps of strings.
func TextMap[Row any](name string, pairs func(*Row) map[string]string) Column[Row] {
	mapType := arrow.MapOf(arrow.BinaryTypes.String, arrow.BinaryTypes.String)
	mapType.SetItemNullable(false)
	return Column[Row]{arrow.Field{Name: name, Type: mapType}, func(b array.Builder, row *Row) (bytes int) {
		entries := b.(*array.MapBuilder)
		entries.Append(true)
		values := pairs(row)
		for _, key := range slices.Sorted(maps.Keys(values)) {
			bytes += addText(entries.KeyBuilder(), key)
			bytes += addText(entries.ItemBuilder(), values[key])
		}
		return bytes
	}}
}

// RecoverAsError is deferred around arrow-go, which panics on some damage and on some failed writes.
func RecoverAsError(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}
