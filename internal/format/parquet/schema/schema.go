// Package schema turns the schema in a Parquet footer into a shape, and into the
// leaf columns that the footer's chunks are checked against.
package schema

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"

	"lakesweep/internal/format/parquet/meaning"
	"lakesweep/internal/format/parquet/thrift"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
	"lakesweep/internal/words"
)

// Schema is all that follows from the bytes of a footer's schema. Files share it, so do not change it.
type Schema struct {
	Leaves []*Leaf
	// Columns is sorted by path, as statistics are.
	Columns []*Column
	// Flaws are breaches of the specification that do not stop a file from being read.
	Flaws []profile.Flaw
	// Shape is nil, and Err is a *NotUnderstood, if the schema is not understood.
	// Its leaves still serve to look for damage.
	Shape *shape.Shape
	Err   error

	encoded string
	room    meaning.Room
	// lastStated is the shape of the last file whose metadata could state a meaning.
	lastStated atomic.Pointer[statedShape]
	// lastWriter wrote the last file, and so most likely the next.
	lastWriter atomic.Pointer[string]
}

// NotUnderstood is the error for a footer that shows no damage, but breaks the
// specification in a way that only another reader might make sense of.
type NotUnderstood struct {
	// Reason is why the file goes into quarantine if no other reader can help.
	Reason profile.Reason
	Breach profile.Flaw
}

func (e *NotUnderstood) Error() string {
	return "the footer is not understood: " + string(e.Breach.Cause)
}

var errDoesNotParse = profile.Corrupt.Errorf("the footer's schema does not parse")

// parse shares what it can with an earlier schema, which may be nil.
func parse(encoded []byte, shapes *shape.Pool, earlier *Schema) (*Schema, error) {
	c := thrift.Cursor{Data: encoded}
	count := c.ListOf(thrift.Struct)
	if count > maxElements {
		return nil, errTooManyColumns
	}
	var b fieldBuilder
	elements := make([]Element, 0, min(count, 128))
	for range count {
		e, breach := readElement(&c)
		if breach.Cause != "" {
			b.giveUp(e.Name, breach)
		}
		elements = append(elements, e)
	}
	if c.Broken {
		return nil, errDoesNotParse
	}
	fields, err := b.build(elements)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(b.columns, func(x, y Column) int { return strings.Compare(x.Path, y.Path) })
	s := &Schema{Flaws: b.flaws, Err: b.notUnderstood, encoded: string(encoded)}
	earlier = cmp.Or(earlier, &Schema{})
	s.Leaves = share(b.leaves, earlier.Leaves, func(x, y *Leaf) bool { return *x == *y })
	s.Columns = share(b.columns, earlier.Columns, (*Column).equals)
	if s.Err == nil {
		s.Shape = shapes.Intern(shape.New(shape.Layout{Format: shape.Parquet, Fields: fields}))
		s.room = meaning.RoomIn(s.Shape)
	}
	return s, nil
}

// share returns pointers to some parts, or to an earlier schema's where those are the same.
// The many schemas of one table differ in few of their columns.
func share[T any](parts []T, earlier []*T, same func(x, y *T) bool) []*T {
	shared := make([]*T, len(parts))
	for i := range parts {
		if i < len(earlier) && same(&parts[i], earlier[i]) {
			shared[i] = earlier[i]
		} else {
			shared[i] = new(parts[i])
		}
	}
	return shared
}

// weight estimates the bytes that the schema keeps alive.
func (s *Schema) weight() int {
	weight := len(s.encoded) + 128*(len(s.Leaves)+len(s.Columns))
	for i := range s.Leaves {
		weight += len(s.Leaves[i].EncodedPath)
	}
	for i := range s.Columns {
		weight += len(s.Columns[i].Path)
	}
	return weight
}

// SafeName shortens a name from a file, which may be of any length and hold any bytes, and makes it printable.
func SafeName(name string) string {
	return words.Printable(words.Clip(name[:min(len(name), 1024)], 120))
}

// Quote is SafeName in double quotes.
func Quote(name string) string { return `"` + SafeName(name) + `"` }
