//go:build !purego

package footer

import "testing"

func TestFixedBitsAreComparedWithoutAVX2(t *testing.T) {
	defer func(had bool) { hasAVX2 = had }(hasAVX2)
	hasAVX2 = false
	TestEveryFixedBitIsComparedAndNoOther(t)
}
