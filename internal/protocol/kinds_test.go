package protocol

import (
	"fmt"
	"slices"
	"testing"

	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
)

func TestManyKindsAreCompressedOnlyIfTheBatchAllowsIt(t *testing.T) {
	var pool shape.Pool
	var kinds []profile.FileKind
	for i := range 100 {
		fields := slices.Repeat([]shape.Field{{Name: "a column that all have"}}, 20)
		fields = append(fields, shape.Field{Name: fmt.Sprint("stray ", i)})
		s := pool.Intern(shape.New(shape.Layout{Format: shape.Parquet, Fields: fields}))
		kinds = append(kinds, profile.FileKind{Shape: s, Writer: fmt.Sprint("writer ", i/10)})
	}
	sizes := map[bool]int{}
	for _, allowed := range []bool{false, true} {
		data, err := (&Result{FileKinds: kinds, MayCompress: allowed}).Encode()
		if err != nil {
			t.Fatal(err)
		}
		got, err := DecodeResult(data, &pool)
		if err != nil || got.Compressed != allowed || !slices.Equal(got.FileKinds, kinds) {
			t.Fatalf("allowed %v: got %+v, %v", allowed, got, err)
		}
		sizes[allowed] = len(data)
	}
	if sizes[true] > sizes[false]/10 {
		t.Errorf("%d bytes became %d", sizes[false], sizes[true])
	}
}
