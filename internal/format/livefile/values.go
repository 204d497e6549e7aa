package livefile

import (
	"encoding/hex"
	"encoding/json"
	"slices"

	"lakesweep/internal/column"
	"lakesweep/internal/format/input"
	"lakesweep/internal/format/variants"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
	"lakesweep/internal/shape/projection"
)

// Formats reads files of any format as they are.
type Formats interface {
	Read(*input.File, profile.Request) (profile.Profile, error)
	Values(*input.File, profile.Request) (column.File, error)
}

// OpenValues returns the file's values as its table sees them: picks go by the table's
// shape, columns that the file lacks are filled in, and batches say which rows are deleted.
func (f *File) OpenValues(data *input.File, req profile.Request) (column.File, error) {
	if err := f.ReadDeletes(data.Context()); err != nil {
		return nil, err
	}
	sets, err := f.readValueDeletes(data.Context())
	if err != nil {
		return nil, err
	}
	seen, err := f.project(data, req)
	if err != nil {
		return nil, err
	}
	return &liveRows{projected: seen, sets: sets}, nil
}

// projected implements column.File for a file that is seen through its table's schema.
type projected struct {
	column.File
	file *File
	own  *shape.Shape
	view *projection.View
}

func (f *File) project(data *input.File, req profile.Request) (*projected, error) {
	// The file keeps its footer, so looking at its shape first costs no request.
	plain, err := f.batch.formats.Read(data, profile.Request{Format: req.Format, CSV: req.CSV})
	if err != nil {
		return nil, err
	}
	values, err := f.batch.formats.Values(data, req)
	return &projected{File: values, file: f, own: plain.Shape, view: f.View(plain.Shape)}, err
}

func (p *projected) isWrapped() bool { return p.file.Schema().Wraps(p.own) }

// Read implements column.File.
func (p *projected) Read(part int, picks []column.Pick, crew column.Crew, consume column.Consumer) error {
	if p.view.Shape == p.own || p.own.Format.Text() {
		return p.File.Read(part, picks, crew, consume)
	}
	fields := p.own.Fields
	if p.isWrapped() {
		fields = fields[len(fields)-1].Fields
	}
	origins, stored, err := p.sourcesOf(picks, p.view.Columns, fields)
	if err != nil {
		return err
	}
	if p.isWrapped() {
		last := len(p.own.Fields) - 1
		stored = []column.Pick{{Index: last, Type: p.own.Fields[last].Type, Fields: stored}}
	}
	return p.File.Read(part, stored, crew, through(consume, func() adapter {
		return (&arranger{wrapped: p.isWrapped(), sources: cloneOrigins(origins)}).arrange
	}))
}

// adapter turns a batch into another, which lasts until its next call.
type adapter func(*column.Batch) (*column.Batch, error)

// through returns a consumer that sees each batch through an adapter. Each goroutine gets its own.
func through(consume column.Consumer, newAdapter func() adapter) column.Consumer {
	return func(batches column.Batches) error {
		adapt := newAdapter()
		return consume(func(visit func(*column.Batch) error) error {
			return batches(func(batch *column.Batch) error {
				adapted, err := adapt(batch)
				if err != nil {
					return err
				}
				return visit(adapted)
			})
		})
	}
}

// origin says where one picked column's values come from.
type origin struct {
	// stored is its place among the picks that the file is asked for, or -1.
	stored int
	// retype is set if the file stores the column as a type of another meaning, such as a time as a number.
	retype *shape.Type
	fields []origin
	// variant is set if the file stores a variant as a plain struct, of these members. Spelled is its text.
	variant []shape.Field
	spelled column.Vector
	// constant is the one entry that a column has in every row, if the file lacks it. It is nil for null.
	constant *column.Vector
	zeros    []uint32
	nulls    []column.Slot
	vectors  []column.Vector
	// retyped is the dictionary as its new type. Other goroutines may be reading the file's own.
	dictionary, retyped *column.Vector
}

func cloneOrigins(origins []origin) []origin {
	clones := slices.Clone(origins)
	for i := range clones {
		clones[i].fields = cloneOrigins(clones[i].fields)
	}
	return clones
}

func (p *projected) sourcesOf(
	picks []column.Pick, matches []projection.Match, fields []shape.Field,
) (origins []origin, stored []column.Pick, err error) {
	places := make(map[*shape.Field]int, len(fields))
	for i := range fields {
		places[&fields[i]] = i
	}
	origins = make([]origin, len(picks))
	for i := 0; i < len(picks) && err == nil; i++ {
		o, m := &origins[i], &matches[picks[i].Index]
		if m.Field == nil || m.Field.Type.Kind == shape.Null {
			o.stored = -1
			o.constant, err = p.constantOf(m)
			continue
		}
		pick := column.Pick{Index: places[m.Field], Name: m.Field.Name, Type: m.Field.Type}
		switch {
		case m.Type.Kind == shape.Variant && variants.IsLayout(m.Field.Fields):
			o.variant, pick.Fields = m.Field.Fields, column.PickAll(m.Field.Fields)
		case m.Type.Nested() != m.Field.Type.Nested():
			const format = "it stores %s as a %s, in which form its values are not read"
			return nil, nil, profile.Unsupported.Errorf(format, m.Path, m.Field.Type)
		default:
			o.fields, pick.Fields, err = p.sourcesOf(picks[i].Fields, m.Members, m.Field.Fields)
		}
		if column.ClassOf(m.Type) != column.ClassOf(m.Field.Type) {
			o.retype = &m.Type
		}
		o.stored, stored = len(stored), append(stored, pick)
	}
	return origins, stored, err
}

// constantOf returns the partition value or the default of a column that the file lacks.
func (p *projected) constantOf(m *projection.Match) (*column.Vector, error) {
	text := m.Default
	value := p.file.ValueOf(m)
	switch {
	case value != nil && value.Null || value == nil && (text == "" || text == "null" || m.Field != nil):
		return nil, nil
	case value != nil:
		text = value.Value
	case m.Type.Nested():
		return nil, profile.Unsupported.Errorf("it lacks %s, whose default is nested and is not read", m.Path)
	default:
		text = textOfDefault(text, m.Type)
	}
	constant := &column.Vector{Type: m.Type, Form: column.Text, Len: 1}
	constant.AppendBytes([]byte(text))
	return constant, nil
}

// textOfDefault takes Iceberg's JSON for one value, which spells bytes in hexadecimal.
func textOfDefault(spelled string, t shape.Type) string {
	text := spelled
	_ = json.Unmarshal([]byte(spelled), &text) // a number or a boolean stays as it is spelled
	if decoded, err := hex.DecodeString(text); err == nil && (t.Kind == shape.Binary || t.Kind == shape.Fixed) {
		return string(decoded)
	}
	return text
}

// arranger arranges a file's vectors as its table's.
type arranger struct {
	wrapped bool
	sources []origin
	batch   column.Batch
	err     error
}

func (r *arranger) arrange(stored *column.Batch) (*column.Batch, error) {
	vectors := stored.Columns
	if r.wrapped {
		if vectors[0].Values() != stored.Rows {
			return nil, profile.Unsupported.Errorf("it holds deletes among its rows, as Hive 2 wrote them")
		}
		vectors = vectors[0].Fields
	}
	r.batch.First, r.batch.Rows = stored.First, stored.Rows
	r.batch.Columns = r.gather(r.batch.Columns, r.sources, vectors, stored.Rows)
	return &r.batch, r.err
}

// gather returns a vector of so many slots for each origin.
func (r *arranger) gather(into []column.Vector, origins []origin, stored []column.Vector, slots int) []column.Vector {
	into = into[:0]
	for i := range origins {
		if o := &origins[i]; o.stored < 0 {
			into = append(into, o.fill(slots))
		} else {
			into = append(into, r.adapt(o, stored[o.stored]))
		}
	}
	return into
}

func (o *origin) fill(slots int) column.Vector {
	if len(o.zeros) < slots {
		o.zeros, o.nulls = make([]uint32, slots), make([]column.Slot, slots)
	}
	if o.constant == nil {
		return column.Vector{Len: slots, Slots: o.nulls[:slots]}
	}
	return column.Vector{Form: column.Text, Len: slots, Dictionary: o.constant, Indexes: o.zeros[:slots]}
}

func (r *arranger) adapt(o *origin, v column.Vector) column.Vector {
	if o.variant != nil {
		v.Data, v.Spans = o.spelled.Data, o.spelled.Spans
		if !variants.Spell(&v, o.variant) {
			r.err = profile.Corrupt.Errorf("one of its variants does not decode")
		}
		o.spelled = v
	}
	if o.retype != nil {
		v.Type = *o.retype
		if v.Dictionary != nil && v.Dictionary != o.dictionary {
			o.dictionary, o.retyped = v.Dictionary, new(*v.Dictionary)
			o.retyped.Type = v.Type
		}
		if v.Dictionary != nil {
			v.Dictionary = o.retyped
		}
	}
	if v.Form == column.Nested {
		slots := v.Values()
		if v.Type.Kind == shape.List || v.Type.Kind == shape.Map {
			slots = column.Entries(v.Lengths)
		}
		o.vectors = r.gather(o.vectors, o.fields, v.Fields, slots)
		v.Fields = o.vectors
	}
	return v
}
