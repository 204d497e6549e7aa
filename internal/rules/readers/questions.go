package readers

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"lakesweep/internal/finding"
	"lakesweep/internal/reader"
	"lakesweep/internal/rules/schema"
	"lakesweep/internal/shape"
)

// isAboutColumns reports whether a change's finding gets the readers' outcomes.
func isAboutColumns(c finding.Change) bool {
	family, _, _ := strings.Cut(string(c.Rule), ".")
	return family == "column" || family == "type" || family == "timestamp" || family == "nullability"
}

// describe says what changed, without the guesses about readers that some messages hold.
func describe(c *finding.Change) string {
	spec, _ := c.Rule.Spec()
	switch {
	case c.Rule == finding.ColumnDuplicate:
		return c.Message
	case c.Types == nil && spec.Drift <= shape.Reordered:
		return schema.Describe(shape.Difference{Drift: spec.Drift, Column: c.Column, To: c.To})
	}
	return fmt.Sprintf("%s went from %s to %s.", c.Column, c.From, c.To)
}

// layout knows where a table's columns stand. It looks at a shape only once it is asked about it.
type layout struct {
	table   *Table
	members map[*shape.Shape]*members
}

// members indexes a shape's structs, its root among them.
type members struct {
	// seats holds the first of the members that have one name, ignoring case.
	seats map[shape.ColumnKey]seat
	sizes map[shape.ColumnKey]int
}

type seat struct {
	parent   shape.ColumnKey
	siblings []shape.Field
	position int
}

// questionOf returns what readers are asked about a change in files of one shape, which may be nil.
func (l *layout) questionOf(c *finding.Change, s *shape.Shape, format shape.Format) reader.Question {
	place := reader.PlaceOf(c.Column)
	switch {
	case c.Types != nil:
		return reader.Retyped(format, place, c.Types.From, c.Types.To)
	case c.Rule == finding.TypeMeaning:
		return reader.Edited(format, place, reader.Edit{c.From, c.To})
	case c.Rule == finding.NullabilityRelaxed || c.Rule == finding.NullabilityTightened:
		return reader.Edited(format, place, reader.Nullability)
	case c.Rule == finding.TimestampCalendar && marksDates(c.From) != marksDates(c.To):
		return reader.Edited(format, place, reader.LegacyCalendar)
	case s == nil || s.Unnamed:
		return reader.Question{}
	}
	q := l.questionOfNames(c, s, format, place)
	q.ByCatalog = l.table.Access != nil && l.table.Access.Positional() != format.Access().Positional()
	return q
}

func marksDates(marks string) bool { return strings.Contains(marks, shape.LegacyDateTime.String()) }

func (l *layout) questionOfNames(
	c *finding.Change, s *shape.Shape, format shape.Format, place reader.Place,
) reader.Question {
	switch c.Rule {
	case finding.ColumnAdded:
		// The rule fails by default only for a column that moves others.
		return reader.Edited(format, place, extra(c.Default == finding.Fail), parsed(c.To)...)
	case finding.ColumnDropped:
		moves := format.Access().Positional() && l.leavesItsPlaceToAnother(c.Column, s)
		return reader.Edited(format, place, extra(moves), parsed(c.From)...)
	case finding.ColumnRenamed:
		return reader.Edited(format, place, reader.Renamed)
	case finding.ColumnCase:
		if differsBeyondASCII(c.From, c.To) {
			return reader.Edited(format, place, reader.RecasedUnicode)
		}
		return reader.Edited(format, place, reader.Recased)
	case finding.ColumnDuplicate:
		return reader.Edited(format, place, l.duplicate(c.Column, s))
	case finding.ColumnReordered:
		// The finding names the parent of the columns that moved.
		if c.Column != "" && place == reader.Top {
			place = reader.Nested
		}
		return reader.Edited(format, place, reader.Reordered)
	}
	return reader.Question{}
}

// differsBeyondASCII reports whether two spellings differ in a letter whose case not every reader knows.
func differsBeyondASCII(one, other string) bool {
	dropASCII := func(r rune) rune {
		if r <= unicode.MaxASCII {
			return -1
		}
		return r
	}
	return strings.Map(dropASCII, one) != strings.Map(dropASCII, other)
}

// extra may be told false of any Parquet file, where no reader minds the position.
func extra(movesOthers bool) reader.Edit {
	if movesOthers {
		return reader.ExtraWithin
	}
	return reader.ExtraLast
}

// parsed returns the type that a change spells, unless it is in a contract's own words.
func parsed(text string) []shape.Type {
	t, err := shape.ParseType(text)
	if err != nil {
		return nil
	}
	return []shape.Type{t}
}

// leavesItsPlaceToAnother reports whether a shape that lacks a column has another where that stood.
// If no file shows where it stood, it assumes the worse.
func (l *layout) leavesItsPlaceToAnother(column string, lacking *shape.Shape) bool {
	key := shape.KeyOf(column)
	for _, shapes := range [][]*shape.Shape{l.table.Earlier, l.table.Shapes} {
		for _, s := range shapes {
			if at, has := l.membersOf(s).seats[key]; has {
				return at.position < l.membersOf(lacking).sizes[at.parent]
			}
		}
	}
	return true
}

func (l *layout) duplicate(column string, s *shape.Shape) reader.Edit {
	at, has := l.membersOf(s).seats[shape.KeyOf(column)]
	isSame := func(f shape.Field) bool { return f.Name == at.siblings[at.position].Name }
	if has && slices.ContainsFunc(at.siblings[at.position+1:], isSame) {
		return reader.OneNameTwice
	}
	isUnicodeTwin := func(f shape.Field) bool {
		name := at.siblings[at.position].Name
		return strings.EqualFold(f.Name, name) && differsBeyondASCII(f.Name, name)
	}
	if has && slices.ContainsFunc(at.siblings, isUnicodeTwin) {
		// Only twins in ASCII were measured.
		return reader.Edit{}
	}
	return reader.TwoCases
}

func (l *layout) membersOf(s *shape.Shape) *members {
	if l.members == nil {
		l.members = map[*shape.Shape]*members{}
	}
	if l.members[s] == nil {
		m := &members{seats: map[shape.ColumnKey]seat{}, sizes: map[shape.ColumnKey]int{}}
		m.add("", s.Fields)
		for path, field := range s.Columns() {
			if field.Type.Kind == shape.Struct {
				m.add(path, field.Fields)
			}
		}
		l.members[s] = m
	}
	return l.members[s]
}

func (m *members) add(parent string, fields []shape.Field) {
	key := shape.KeyOf(parent)
	m.sizes[key] = len(fields)
	for i, field := range slices.Backward(fields) {
		m.seats[shape.KeyOf(shape.Member(parent, field.Name))] = seat{key, fields, i}
	}
}
