// Package variants spells Parquet's variants as JSON with sorted keys, since one value has many encodings.
// A variant may be shredded: some or all of it then lies in typed columns.
package variants

import (
	"encoding/json"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/variant"

	"lakesweep/internal/column"
	"lakesweep/internal/shape"
)

// The members of a variant's group. The group of a shredded field or element has the last two.
const (
	metadataName = "metadata"
	encodedName  = "value"
	typedName    = "typed_value"
)

// IsLayout reports whether the members of a group are those of a variant.
func IsLayout(members []shape.Field) bool {
	at := placeOf(members, metadataName)
	return at >= 0 && members[at].Type.Kind == shape.Binary && isPair(slices.Delete(slices.Clone(members), at, at+1))
}

func placeOf(members []shape.Field, name string) int {
	return slices.IndexFunc(members, func(f shape.Field) bool { return f.Name == name })
}

// isPair reports whether a group has an encoded value, a typed one, or both, and nothing else.
func isPair(members []shape.Field) bool {
	known := 0
	if at := placeOf(members, encodedName); at >= 0 && members[at].Type.Kind == shape.Binary {
		known++
	}
	if at := placeOf(members, typedName); at >= 0 && isTyped(&members[at]) {
		known++
	}
	return known > 0 && known == len(members)
}

func isTyped(f *shape.Field) bool {
	if f.Type.Kind != shape.Struct && f.Type.Kind != shape.List {
		return !f.Type.Nested() && f.Type.Kind != shape.Variant && f.Type.Annotation == ""
	}
	return !slices.ContainsFunc(f.Fields, func(part shape.Field) bool {
		return part.Type.Kind != shape.Struct || !isPair(part.Fields)
	})
}

// Spell gives a vector, whose Fields hold all the members of a layout, the text of each of its values.
// It reports whether they were sound.
func Spell(v *column.Vector, members []shape.Field) bool {
	v.Form, v.Data, v.Spans = column.Bytes, v.Data[:0], v.Spans[:0]
	group := newCursor(&shape.Field{Fields: members}, v)
	var s speller
	for range v.Values() {
		at, isThere := group.metadata.next()
		if !isThere {
			return false
		}
		var err error
		s.metadata, err = variant.NewMetadata(bytesAt(group.metadata.vector, at))
		if err != nil {
			return false
		}
		value, _ := s.pair(group)
		text, err := json.Marshal(value)
		if err != nil || s.isDamaged {
			return false
		}
		v.AppendBytes(text)
	}
	return true
}

// cursor goes through the slots of one vector.
type cursor struct {
	field       *shape.Field
	vector      *column.Vector
	slot, value int
	parts       []cursor
	// These are among the parts of a group, if it has them.
	metadata, encoded, typed *cursor
}

func newCursor(field *shape.Field, v *column.Vector) *cursor {
	c := &cursor{field: field, vector: v, parts: make([]cursor, len(field.Fields))}
	for i := range c.parts {
		c.parts[i] = *newCursor(&field.Fields[i], &v.Fields[i])
		switch field.Fields[i].Name {
		case metadataName:
			c.metadata = &c.parts[i]
		case encodedName:
			c.encoded = &c.parts[i]
		case typedName:
			c.typed = &c.parts[i]
		}
	}
	return c
}

// next takes a slot, and returns the place of its value if it has one. A nil cursor has only nulls.
func (c *cursor) next() (at int, isThere bool) {
	if c == nil {
		return 0, false
	}
	c.slot++
	if c.vector.SlotAt(c.slot-1) != column.Value {
		return 0, false
	}
	c.value++
	return c.value - 1, true
}

func bytesAt(v *column.Vector, i int) []byte {
	if v.Dictionary != nil {
		return v.Dictionary.BytesAt(int(v.Indexes[i]))
	}
	return v.BytesAt(i)
}

// speller puts one variant together, as maps, slices and scalars.
type speller struct {
	metadata  variant.Metadata
	isDamaged bool
}

// pair joins a group's next encoded and typed values. Only an object may have both.
func (s *speller) pair(group *cursor) (value any, isThere bool) {
	encodedAt, hasEncoded := group.encoded.next()
	if hasEncoded {
		value = s.decode(bytesAt(group.encoded.vector, encodedAt))
	}
	typedAt, hasTyped := group.typed.next()
	if !hasTyped {
		return value, hasEncoded
	}
	object, isObject := value.(map[string]any)
	kind := group.typed.field.Type.Kind
	s.isDamaged = s.isDamaged || hasEncoded && (!isObject || kind != shape.Struct)
	switch kind {
	case shape.Struct:
		return s.object(group.typed, object), true
	case shape.List:
		items := make([]any, group.typed.vector.Lengths[typedAt])
		for i := range items {
			items[i], _ = s.part(&group.typed.parts[0])
		}
		return items, true
	}
	return group.typed.vector.DocumentValue(typedAt), true
}

// part returns the next value of a shredded field or element.
func (s *speller) part(group *cursor) (value any, isThere bool) {
	if _, hasGroup := group.next(); !hasGroup {
		return nil, false
	}
	return s.pair(group)
}

// object adds the shredded fields to those that were left encoded.
func (s *speller) object(typed *cursor, members map[string]any) map[string]any {
	if members == nil {
		members = map[string]any{}
	}
	for i := range typed.parts {
		name := typed.parts[i].field.Name
		_, isTwice := members[name]
		s.isDamaged = s.isDamaged || isTwice
		value, isThere := s.part(&typed.parts[i])
		if isThere {
			members[name] = value
		}
	}
	return members
}
