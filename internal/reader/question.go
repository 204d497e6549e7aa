package reader

import (
	"cmp"
	"fmt"
	"slices"

	"lakesweep/internal/shape"
)

// Place is where a column lies. The names are those of the tables.
type Place string

// The places. Nested is the worst of a struct's member, a list's element and a map's value.
const (
	Top    Place = "top"
	Nested Place = "nested"
	MapKey Place = "key"
)

// PlaceOf returns the place of a column.
func PlaceOf(column string) Place {
	switch key := shape.KeyOf(column); {
	case key.InMapKey():
		return MapKey
	case key.IsNested():
		return Nested
	}
	return Top
}

// Edit is a difference other than one of type, named by the samples that it was measured on.
type Edit [2]string

// The edits. Each was measured in both orders, so a column that came is also one that went.
var (
	ExtraLast      = Edit{"plain", "extra last"}
	ExtraWithin    = Edit{"plain", "extra within"}
	Reordered      = Edit{"plain", "reordered"}
	Renamed        = Edit{"old name", "new name"}
	Recased        = Edit{"old case", "new case"}
	RecasedUnicode = Edit{"old case, not ASCII", "new case, not ASCII"}
	TwoCases       = Edit{"two cases"}
	OneNameTwice   = Edit{"one name twice"}
	Nullability    = Edit{"required", "optional"}
	LegacyCalendar = Edit{"no mark", "legacy calendar"}
)

// schemas says what a schema must be like, for each sample of an edit whose own schema may serve for both.
var schemas = map[string]string{
	ExtraLast[1]:   "has the column",
	ExtraWithin[1]: "has the column",
	Nullability[1]: "makes it optional",
}

// Question is a type alone, or a difference between old and new files. The zero value was never measured.
type Question struct {
	// ByCatalog means that the table's catalog changes whether columns are found by name or by position.
	ByCatalog bool

	format shape.Format
	place  Place
	sides  [2]string
	// alone is the type, if the question is about just one.
	alone *shape.Type
	// rowless is the side whose files have no rows, if there is one.
	rowless string
	// types are those that the files hold, and changed holds the type of each side if they differ in that.
	types, changed []shape.Type
}

// Alone asks about files that all have one type.
func Alone(format shape.Format, place Place, t shape.Type) Question {
	return Question{format: format, place: place, sides: [2]string{classOf(t, shape.Type{})}, alone: &t}
}

// far asks about files whose timestamps, of one type, are on the last day of the year 9999.
func far(format shape.Format, place Place, t shape.Type) Question {
	return Edited(format, place, Edit{"far " + t.String()})
}

// Retyped asks about files that have two types for one column.
func Retyped(format shape.Format, place Place, from, to shape.Type) Question {
	types := []shape.Type{to, from}
	sides := [2]string{classOf(to, from), classOf(from, to)}
	return Question{format: format, place: place, sides: sides, types: types, changed: types}
}

// Edited asks about any other difference. Types are those of the column, as far as they are known.
func Edited(format shape.Format, place Place, edit Edit, types ...shape.Type) Question {
	return Question{format: format, place: place, sides: edit, types: types}
}

// WithoutNewRows returns the question for new files that have no rows. It is told what the column changed to.
func (q Question) WithoutNewRows(to string) Question {
	q.rowless = to
	if len(q.changed) > 0 {
		q.rowless = q.sides[0]
	}
	return q
}

// decimalStorage holds the most digits of each way to store a decimal.
var decimalStorage = []int{9, 18, 38}

// classOf names the measured types that stand for one, beside another. A type without
// free parameters stands only for itself.
func classOf(t, other shape.Type) string {
	switch {
	case t.Annotation != "":
		return t.String()
	case t.Kind == shape.Fixed && other.Kind == shape.Fixed:
		return fmt.Sprintf("fixed, size %+d", cmp.Compare(t.Size, other.Size))
	case t.Kind == shape.Fixed:
		return "fixed"
	case t.Kind != shape.Decimal:
		return t.String()
	}
	storage, _ := slices.BinarySearch(decimalStorage, t.Size)
	if other.Kind != shape.Decimal {
		return fmt.Sprintf("decimal %d", storage)
	}
	whole, fraction := cmp.Compare(t.Size-t.Scale, other.Size-other.Scale), cmp.Compare(t.Scale, other.Scale)
	return fmt.Sprintf("decimal %d, whole %+d, fraction %+d", storage, whole, fraction)
}

// schemaOf says what one side's schema is like, or returns "".
func (q Question) schemaOf(side string) string {
	if i := slices.Index(q.sides[:], side); i >= 0 && i < len(q.changed) {
		return "declares " + q.changed[i].String()
	}
	return schemas[side]
}

// key is the same for both orders of a question.
type key struct {
	format     shape.Format
	place      Place
	one, other string
}

func (q Question) key() key {
	return key{q.format, q.place, min(q.sides[0], q.sides[1]), max(q.sides[0], q.sides[1])}
}
