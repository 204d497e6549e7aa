package csv

import "unsafe"

// keptRows is where the cells of some rows lie in a text.
type keptRows struct {
	text  []byte
	cells []untrimmedCell
	rows  []keptRow
	// longest is the size of the largest row.
	longest int
}

// keptRow has so many cells, in so many bytes.
type keptRow struct{ cells, size int32 }

func (k *keptRows) reset(text []byte) {
	if k != nil {
		*k = keptRows{text: text, cells: k.cells[:0], rows: k.rows[:0]}
	}
}

func (k *keptRows) add(r *row) {
	k.cells = append(k.cells, r.untrimmed...)
	k.rows = append(k.rows, keptRow{int32(len(r.untrimmed)), int32(r.end - r.start)})
	k.longest = max(k.longest, r.end-r.start)
}

func (k *keptRows) memory() int64 {
	return int64(cap(k.cells)*int(unsafe.Sizeof(untrimmedCell{})) + cap(k.rows)*int(unsafe.Sizeof(keptRow{})))
}
