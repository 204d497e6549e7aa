package footer_test

import (
	"reflect"
	"testing"

	"lakesweep/internal/format/input"
	"lakesweep/internal/format/parquet/footer"
	pt "lakesweep/internal/format/parquet/parquettest"
	"lakesweep/internal/format/parquet/readtest"
	"lakesweep/internal/format/parquet/schema"
	"lakesweep/internal/shape"
)

// readAs returns all that a footer comes to, in a form that can be compared.
func readAs(t *testing.T, data []byte, schemas *schema.Cache) []any {
	var ft footer.Footer
	if err := ft.Read(input.FromBytes("f", data), schemas); err != nil {
		return []any{err.Error()}
	}
	if err := ft.EachGroup(func(*footer.Group) error { return nil }); err != nil {
		t.Fatalf("only the full decoder refuses it: %v", err)
	}
	return []any{ft.Rows, ft.Writer, ft.Schema.Shape.Key(), ft.Schema.Leaves, ft.Schema.Columns, ft.Schema.Flaws}
}

// What was learned from earlier files, of their schemas and their chunks, must change nothing.
func FuzzAfterOtherFooters(f *testing.F) {
	engines := readtest.EngineFiles(f)
	body := make([]byte, 16<<10)
	var earlier [][]byte
	for i, data := range [][]byte{pt.Sound().Bytes(), engines["pyarrow"], engines["spark-legacy"]} {
		_, encoded := pt.Split(data)
		earlier = append(earlier, pt.Assemble(body, encoded))
		f.Add(uint8(i), encoded)
		f.Add(uint8(i+1), encoded)
	}
	f.Fuzz(func(t *testing.T, last uint8, encoded []byte) {
		data := pt.Assemble(body, encoded)
		want := readAs(t, data, schema.NewCache(&shape.Pool{}))
		schemas := schema.NewCache(&shape.Pool{})
		for range 2 {
			// A chunk's pattern is learned from the fourth of its kind.
			for range 4 {
				var ft footer.Footer
				if err := ft.Read(input.FromBytes("f", earlier[int(last)%len(earlier)]), schemas); err != nil {
					t.Fatal(err)
				}
			}
			if got := readAs(t, data, schemas); !reflect.DeepEqual(got, want) {
				t.Fatalf("after other files: %v\nalone: %v", got, want)
			}
		}
	})
}
