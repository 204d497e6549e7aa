package history

import (
	"slices"
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/rules/schema"
	"lakesweep/internal/shape"
)

// column is one column through a table's history, under whatever names.
type column struct {
	// place is its index among the fields of the first shape that has it.
	place int
	// fields holds its field in each shape that has it. shapes lists those shapes in order of arrival.
	fields map[*shape.Shape]*shape.Field
	shapes []*shape.Shape
	// arrived is the period in which it was first seen.
	arrived int
	// mark is for sameOrder, which leaves it zero.
	mark int
}

// variation says which properties of a column are not the same in every shape.
type variation struct{ name, typ, required, meaning bool }

func (c *column) variation() (v variation) {
	first := c.fields[c.shapes[0]]
	for _, f := range c.fields {
		v.name, v.typ = v.name || f.Name != first.Name, v.typ || f.Type != first.Type
		v.required, v.meaning = v.required || f.Required != first.Required, v.meaning || f.Meaning != first.Meaning
	}
	return v
}

// siblings is the columns within one container: the file itself, a struct, a list or a map.
type siblings struct {
	*history
	shape.Comparison
	container shape.Kind
	// path returns the container's path, which may differ between periods if it was renamed.
	path func(*period) string
	// seen is where the container itself appears, and shapeCount in how many shapes.
	seen       sightings
	shapeCount int
	columns    []*column
	// columnsOf holds each shape's columns, in its order.
	columnsOf map[*shape.Shape][]*column
	// newcomers holds, for an old and a new shape, the fields that only the new has.
	newcomers map[[2]*shape.Shape][]*shape.Field
	// shifting marks, in the shapes that were asked about, the columns that stand before an older one.
	shifting map[*shape.Shape]map[*column]bool
}

// members judges the columns within a container, and returns them as the table now has them.
func (h *history) members(
	c shape.Comparison, parent *column, container shape.Kind, path func(*period) string,
) []shape.Field {
	shapes := slices.DeleteFunc(slices.Clone(parent.shapes), func(s *shape.Shape) bool {
		return parent.fields[s].Type.Kind != container
	})
	f := &siblings{
		history:    h,
		Comparison: c,
		container:  container,
		path:       path,
		seen:       h.sightings(shapes),
		shapeCount: len(shapes),
	}
	f.identify(parent, shapes)
	present := map[*column]shape.Field{}
	for _, col := range f.columns {
		if field, stays := f.judge(col); stays {
			present[col] = field
		}
	}
	var fields []shape.Field
	for _, col := range slices.Concat(f.order(), f.columns) {
		if field, stays := present[col]; stays {
			fields = append(fields, field)
			delete(present, col)
		}
	}
	return fields
}

// identify decides which fields of different shapes are one column. Each shape
// is paired with the one before; what is left may be a column that came back.
func (f *siblings) identify(parent *column, shapes []*shape.Shape) {
	f.columnsOf = map[*shape.Shape][]*column{}
	f.newcomers = map[[2]*shape.Shape][]*shape.Field{}
	f.shifting = map[*shape.Shape]map[*column]bool{}
	byID, byName := map[int32]*column{}, map[string]*column{}
	topLevel := f.isTopLevel()
	var before *shape.Shape
	for _, s := range shapes {
		fields := parent.fields[s].Fields
		ordered := make([]*column, len(fields))
		if before != nil {
			c := f.Comparison
			c.Unnamed = topLevel && (s.Unnamed || before.Unnamed)
			for i, partner := range c.Pair(f.container, parent.fields[before].Fields, fields) {
				if partner != shape.Unpaired {
					ordered[i] = f.columnsOf[before][partner]
					ordered[i].fields[s] = &fields[i]
				}
			}
		}
		isFree := func(col *column) bool { return col != nil && col.fields[s] == nil }
		for i := range fields {
			field := &fields[i]
			name := strings.ToLower(field.Name)
			if f.container != shape.Struct || topLevel && s.Unnamed {
				name = shape.Child("", shape.Union, i, "") // it has no name, so its position stands in
			}
			col := ordered[i]
			switch {
			case col != nil:
			case field.HasID && isFree(byID[field.ID]):
				col = byID[field.ID]
			case isFree(byName[name]):
				col = byName[name]
			default:
				col = &column{place: i, fields: map[*shape.Shape]*shape.Field{}, arrived: f.groups[s][0].period.index}
				f.columns = append(f.columns, col)
			}
			ordered[i] = col
			col.fields[s] = field
			col.shapes = append(col.shapes, s)
			if byName[name] == nil {
				byName[name] = col
			}
			if field.HasID {
				byID[field.ID] = col
			}
		}
		f.columnsOf[s] = ordered
		before = s
	}
}

func (f *siblings) isTopLevel() bool { return f.path(f.periods[0]) == "" }

// judge follows one column through time. It returns its present field, and whether the table still has it.
func (f *siblings) judge(col *column) (now shape.Field, stays bool) {
	seen := f.seen
	if len(col.shapes) < f.shapeCount {
		seen = f.sightings(col.shapes)
	}
	now = *col.fields[col.shapes[0]]
	varies := col.variation()
	names := startingWith(now.Name)
	if varies.name {
		names = f.names(col, seen)
	}
	path := func(s *period) string { return shape.Child(f.path(s), f.container, col.place, names.at(s)) }
	types := startingWith(now.Type)
	if varies.typ {
		types = f.types(col, seen, path)
	}
	if varies.required {
		now.Required = f.nullability(col, seen, path)
	}
	if varies.meaning {
		now.Meaning = f.meaning(col, seen, path)
	}
	now.Name, now.Type, now.Fields = names.last(), types.last(), nil
	var judged []shape.Kind
	for _, adoption := range types {
		kind := adoption.value.Kind
		if !adoption.value.Nested() || slices.Contains(judged, kind) {
			continue
		}
		judged = append(judged, kind)
		fields := f.members(f.Inside(), col, kind, path)
		if kind == now.Type.Kind {
			now.Fields = fields
		}
	}
	// The folders hold a partition key, whether or not the files do too.
	if len(col.shapes) == f.shapeCount || f.Keys[strings.ToLower(now.Name)] {
		return now, true
	}
	return now, f.presence(col, seen, path, types)
}

func (f *siblings) change(d shape.Difference) finding.Change { return schema.Change(f.Comparison, d) }

// names follows a column's name. Files whose names are made up say nothing about it.
func (f *siblings) names(col *column, seen sightings) adoptions[string] {
	if f.isTopLevel() {
		seen = seen.where(func(c *fileGroup) bool { return !c.shape.Unnamed })
	}
	if len(seen) == 0 {
		return startingWith(col.fields[col.shapes[0]].Name)
	}
	name := func(c *fileGroup) string { return col.fields[c.shape].Name }
	return follow(f.history, seen, name, nil, func(s *period, from, to string) finding.Change {
		path := shape.Member(f.path(s), from)
		return f.change(shape.Difference{Drift: shape.NameDrift(from, to), Column: path, From: from, To: to})
	})
}

// nullability follows whether a column is required. Files in which it has no type say nothing about that.
func (f *siblings) nullability(col *column, seen sightings, path func(*period) string) (required bool) {
	seen = seen.where(func(c *fileGroup) bool { return col.fields[c.shape].Type.Kind != shape.Null })
	if len(seen) == 0 {
		return false
	}
	isRequired := func(c *fileGroup) bool { return col.fields[c.shape].Required }
	preferOptional := func(aRequired, bRequired bool) bool { return bRequired && !aRequired }
	describe := func(s *period, wasRequired, _ bool) finding.Change {
		d := shape.Difference{Column: path(s)}
		d.Drift, d.From, d.To = shape.NullabilityDrift(wasRequired)
		return f.change(d)
	}
	return follow(f.history, seen, isRequired, preferOptional, describe).last()
}
