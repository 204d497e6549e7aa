package records

import (
	"encoding/json"
	"strconv"
	"unicode/utf8"

	"lakesweep/internal/column"
	"lakesweep/internal/shape"
	"lakesweep/internal/shape/avroschema"
)

// documents reads a record that holds itself as JSON, since no fixed set of columns could hold it.
type documents struct {
	// scalars has a step for each scalar type that has been met.
	scalars map[*avroschema.Schema]*step
}

func (p *step) readDocument(d *Decoder) {
	text, err := json.Marshal(p.documents.value(d, p.schema))
	if err != nil {
		d.fail(errDamaged)
	}
	p.vector.AppendBytes(text)
}

func (r *documents) value(d *Decoder, s *avroschema.Schema) any {
	if !d.step() {
		return nil
	}
	switch s.Type {
	case "null":
		return nil
	case "union":
		return r.alternative(d, s)
	case "record":
		return r.record(d, s)
	case "array":
		items := []any{}
		d.Items(s, func(_ []byte, item *avroschema.Schema) { items = append(items, r.value(d, item)) })
		return items
	case "map":
		entries := map[string]any{}
		d.Items(s, func(key []byte, item *avroschema.Schema) {
			if !utf8.Valid(key) {
				d.fail(errDamaged)
			}
			entries[string(key)] = r.value(d, item)
		})
		return entries
	}
	return r.scalar(d, s)
}

func (r *documents) record(d *Decoder, s *avroschema.Schema) map[string]any {
	members := make(map[string]any, len(s.Fields))
	d.depth++
	for i := 0; i < len(s.Fields) && d.err == nil; i++ {
		name := s.Fields[i].Name
		if _, isTaken := members[name]; isTaken {
			name += "\x00" + strconv.Itoa(i)
		}
		members[name] = r.value(d, s.Fields[i].Schema)
	}
	d.depth--
	return members
}

// alternative puts a value under its number if the union has several, since two records may have the same fields.
func (r *documents) alternative(d *Decoder, s *avroschema.Schema) any {
	chosen := d.Branch(s)
	number, count := 0, 0
	for _, branch := range s.Branches {
		if branch == chosen {
			number = count
		}
		if branch.Type != "null" {
			count++
		}
	}
	if count == 1 || chosen.Type == "null" {
		return r.value(d, chosen)
	}
	return map[string]any{strconv.Itoa(number): r.value(d, chosen)}
}

func (r *documents) scalar(d *Decoder, s *avroschema.Schema) any {
	p := r.scalars[s]
	if p == nil {
		p = new(plan(s, &shape.Field{Type: s.ShapeType()}, &column.Pick{}, &column.Vector{}))
		r.scalars[s] = p
	}
	p.vector.Reset()
	p.read(d)
	if d.err != nil {
		return nil
	}
	return p.vector.DocumentValue(0)
}
