package shape

import (
	"runtime"
	"testing"
	"weak"
)

func TestPoolsShareAShapeAndLetItGo(t *testing.T) {
	layout := Layout{Format: Parquet, Fields: []Field{{Name: "only in this test"}}}
	first := (&Pool{}).Intern(New(layout))
	if second, err := (&Pool{}).Decode(first.Encoded()); second != first || err != nil {
		t.Errorf("another pool holds another copy: %v", err)
	}
	gone := weak.Make(first)
	runtime.GC()
	if gone.Value() != nil {
		t.Error("the shape outlives its pools")
	}
	if again := New(layout); (&Pool{}).Intern(again) != again {
		t.Error("a shape that is gone is not replaced")
	}
}
