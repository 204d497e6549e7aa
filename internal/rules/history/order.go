package history

import (
	"cmp"
	"slices"
	"strings"

	"lakesweep/internal/shape"
	"lakesweep/internal/wire"
)

// mostPairs bounds the cache of compared orders, for a table with very many shapes.
const mostPairs = 1 << 16

// order follows the order of the siblings, and returns them as the table now has them.
func (f *siblings) order() []*column {
	table := f.usualShape(f.seen[0])
	if f.shapeCount == 1 || f.container != shape.Struct {
		return f.columnsOf[table]
	}
	agree := f.newOrders().agree
	for i, s := range f.seen {
		usual := f.usualShape(s)
		reordered := f.change(shape.Difference{Drift: shape.Reordered, Column: f.path(s.period)})
		hasNewOrder := func(c *fileGroup) bool { return agree(usual, c.shape) && !agree(table, c.shape) }
		adopted := f.seen.lasts(i, hasNewOrder) && f.accepts(s.period, reordered)
		for _, c := range s.groups {
			if !agree(table, c.shape) {
				f.note(c, adopted, reordered)
			}
		}
		if adopted || agree(table, usual) && len(f.columnsOf[usual]) >= len(f.columnsOf[table]) {
			table = usual
		}
	}
	return f.columnsOf[table]
}

// usualShape returns the shape of most files. In a tie it is the one with more columns, then the first by path.
func (f *siblings) usualShape(s sighting) *shape.Shape {
	return slices.MaxFunc(s.groups, func(a, b *fileGroup) int {
		if a.files != b.files {
			return cmp.Compare(a.files, b.files)
		}
		return cmp.Or(len(f.columnsOf[a.shape])-len(f.columnsOf[b.shape]), cmp.Compare(b.order, a.order))
	}).shape
}

// orders tells whether two shapes have the columns that they share in one order.
type orders struct {
	// of numbers each shape's sequence of columns. Those that cannot disagree are left out, so that most
	// shapes have the same: partition keys, and the columns that no other shape has.
	of        map[*shape.Shape]int
	sequences [][]*column
	known     map[[2]int]bool
}

func (f *siblings) newOrders() *orders {
	o := &orders{of: map[*shape.Shape]int{}, known: map[[2]int]bool{}}
	ids, numbers := map[*column]int{}, map[string]int{}
	for i, col := range f.columns {
		ids[col] = i
	}
	var key wire.Writer
	for s, columns := range f.columnsOf {
		sequence := slices.DeleteFunc(slices.Clone(columns), func(col *column) bool {
			return len(col.shapes) == 1 || f.Keys[strings.ToLower(col.fields[s].Name)]
		})
		key = key[:0]
		for _, col := range sequence {
			key.Len(ids[col])
		}
		number, known := numbers[string(key)]
		if !known {
			number = len(o.sequences)
			numbers[string(key)], o.sequences = number, append(o.sequences, sequence)
		}
		o.of[s] = number
	}
	return o
}

func (o *orders) agree(a, b *shape.Shape) bool {
	if len(o.sequences) == 1 {
		return true
	}
	pair := [2]int{o.of[a], o.of[b]}
	same, asked := o.known[pair]
	if !asked {
		if len(o.known) == mostPairs {
			clear(o.known)
		}
		same = sameOrder(o.sequences[pair[0]], o.sequences[pair[1]])
		o.known[pair] = same
	}
	return same
}

// sameOrder reports whether the columns that two sequences share come in one order.
func sameOrder(a, b []*column) bool {
	for i, col := range a {
		col.mark = i + 1
	}
	last, ascends := 0, true
	for _, col := range b {
		if col.mark > 0 {
			ascends, last = ascends && col.mark > last, col.mark
		}
	}
	for _, col := range a {
		col.mark = 0
	}
	return ascends
}
