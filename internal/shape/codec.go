package shape

import (
	"fmt"
	"slices"

	"lakesweep/internal/wire"
)

// Encoded returns the shape as Decode reads it. These bytes are stored
// in --state, so the encoding may only gain optional trailing parts.
func (s *Shape) Encoded() []byte { return s.encoded }

func encode(layout Layout) []byte {
	var w wire.Writer
	w.Text(string(layout.Format))
	w.Bool(layout.Unnamed)
	w.Text(layout.Dialect.Separator)
	w.Text(layout.Dialect.DecimalMark)
	w.Text(layout.Dialect.Encoding)
	encodeFields(&w, layout.Fields)
	if layout.statesMeaning() || layout.Dialect.LateEscapes {
		w.Len(int(layout.Calendar))
		for f := range eachField(layout.Fields) {
			w.Text(f.Meaning)
		}
	}
	if layout.Dialect.LateEscapes {
		w.Bool(true)
	}
	return slices.Clone(w) // without room to spare, since a lake may have many shapes
}

func encodeFields(w *wire.Writer, fields []Field) {
	w.Len(len(fields))
	for i := range fields {
		f := &fields[i]
		w.Text(f.Name)
		w.Len(int(f.Type.Kind))
		w.Int(int64(f.Type.Size))
		w.Int(int64(f.Type.Scale))
		w.Len(int(f.Type.Unit))
		w.Bool(f.Type.UTC)
		w.Text(f.Type.Annotation)
		w.Bool(f.Required)
		w.Bool(f.HasID)
		w.Int(int64(f.ID))
		encodeFields(w, f.Fields)
	}
}

// Decode reads an encoded shape.
func Decode(data []byte) (*Shape, error) {
	r := wire.Read(data)
	layout := Layout{
		Format:  Format(r.Text()),
		Unnamed: r.Bool(),
		Dialect: Dialect{Separator: r.Text(), DecimalMark: r.Text(), Encoding: r.Text()},
		Fields:  decodeFields(&r, 0),
	}
	if r.More() {
		layout.Calendar = Calendar(r.IntBelow(int(calendarLimit)))
		for f := range eachField(layout.Fields) {
			f.Meaning = r.Text()
		}
		hasLastPart := r.More()
		layout.Dialect.LateEscapes = hasLastPart && r.Bool()
		if !layout.Dialect.LateEscapes && (hasLastPart || !layout.statesMeaning()) {
			r.Fail()
		}
	}
	if r.More() {
		r.Fail()
	}
	if err := r.Err(); err != nil {
		return nil, fmt.Errorf("decoding a shape: %w", err)
	}
	return New(layout), nil
}

func decodeFields(r *wire.Reader, depth int) []Field {
	// A legacy list can turn one level of a file's schema into two of a shape.
	if depth > 2*MaxDepth+2 {
		r.Fail()
	}
	count := r.Len()
	// A damaged count must not take much memory, so only that of an ordinary table is believed.
	fields := slices.Grow([]Field(nil), min(count, 128))
	for range count {
		if r.Err() != nil {
			break
		}
		fields = append(fields, Field{
			Name: SharedName(r.Bytes()),
			Type: Type{
				Kind:       Kind(r.IntBelow(len(kindNames))),
				Size:       int(r.Int()),
				Scale:      int(r.Int()),
				Unit:       Unit(r.IntBelow(len(unitNames))),
				UTC:        r.Bool(),
				Annotation: r.Text(),
			},
			Required: r.Bool(),
			HasID:    r.Bool(),
			ID:       int32(r.Int()),
			Fields:   decodeFields(r, depth+1),
		})
	}
	return fields
}
