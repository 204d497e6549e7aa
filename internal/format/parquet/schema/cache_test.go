package schema_test

import (
	"fmt"
	"sync"
	"testing"

	"lakesweep/internal/format/input"
	"lakesweep/internal/format/parquet"
	pt "lakesweep/internal/format/parquet/parquettest"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
)

func TestOneCacheKeepsManySchemasApart(t *testing.T) {
	r := parquet.NewReader(&shape.Pool{})
	var readers sync.WaitGroup
	for reader := range 4 {
		readers.Go(func() {
			for i := range 200 {
				name := fmt.Sprint("c", (i+reader)%20)
				writer := fmt.Sprint("w", i%3)
				data := pt.Changed(func(f *pt.File) {
					f.Element(2)[4] = name
					f.Metadata(1)[3] = pt.List{name}
					f.Footer[6] = writer
				})
				p, err := r.Read(input.FromBytes("f", data), profile.Request{})
				if err != nil || p.Shape.Fields[1].Name != name || p.Writer != writer {
					t.Errorf("%s by %s: got %+v, %v", name, writer, p, err)
				}
			}
		})
	}
	readers.Wait()
}

// The reader remembers how a column's chunks look from one schema to the next.
func TestAChunkOfAnotherSchemaIsStillRefused(t *testing.T) {
	r := parquet.NewReader(&shape.Pool{})
	usual := pt.Changed(func(*pt.File) {})
	for _, change := range []func(*pt.File){
		func(f *pt.File) { f.Element(2)[4] = "renamed in the schema alone" },
		func(f *pt.File) { f.Element(1)[1] = 4 },
	} {
		odd := pt.Changed(change)
		want, wantErr := parquet.NewReader(&shape.Pool{}).Read(input.FromBytes("f", odd), profile.Request{})
		if wantErr == nil && want.Contents == nil {
			t.Fatal("the odd file has no fault")
		}
		for range 10 {
			if _, err := r.Read(input.FromBytes("f", usual), profile.Request{}); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := r.Read(input.FromBytes("f", odd), profile.Request{}); err == nil && got.Contents == nil {
			t.Errorf("after the usual files, the odd one reads as sound: %+v", got)
		}
	}
}
