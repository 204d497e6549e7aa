package avroschema

import (
	"fmt"
	"slices"
	"strings"

	"lakesweep/internal/shape"
	"lakesweep/internal/words"
)

// A short schema can expand to billions of columns, by using each named type twice in the next.
const (
	maxColumns   = 200_000
	maxNameBytes = 2 * MaxSize
)

var (
	errTooDeep = fmt.Errorf("%w: it nests more than %d deep", ErrTooLarge, shape.MaxDepth)
	errTooWide = fmt.Errorf("%w: spelled out, it has more than %s or %s of names",
		ErrTooLarge, words.Count(maxColumns, "column"), words.Bytes(maxNameBytes))
)

// Layout returns the schema's columns, as Parquet would hold the same table. A
// schema that is not a record is one column, without a name of its own.
//
// Where a record holds itself, the field is a struct with no fields and the
// annotation recursive(N): it repeats the Nth record around it.
func (s *Schema) Layout() (shape.Layout, error) {
	var e expansion
	root := e.field(s, 0)
	layout := shape.Layout{Format: shape.Avro, Fields: root.Fields}
	if root.Type.Kind != shape.Struct {
		root.Name = "value"
		layout.Fields, layout.Unnamed = []shape.Field{root}, true
	}
	return layout, e.err
}

// IsRecursive reports whether a type stands for a record around it.
func IsRecursive(t shape.Type) bool {
	return t.Kind == shape.Struct && strings.HasPrefix(t.Annotation, "recursive(")
}

// expansion writes out every use of a named type, within the limits above.
type expansion struct {
	// enclosing holds the records being expanded, outermost first.
	enclosing          []*Schema
	columns, nameBytes int
	err                error
}

func (e *expansion) field(s *Schema, depth int) shape.Field {
	if s.Type == "union" {
		return e.union(s, depth)
	}
	e.columns++
	if e.columns > maxColumns || e.nameBytes > maxNameBytes {
		e.err = errTooWide
	} else if depth > shape.MaxDepth {
		e.err = errTooDeep
	}
	if e.err != nil {
		return shape.Field{}
	}
	f := shape.Field{Type: s.ShapeType(), Required: s.Type != "null"}
	switch {
	case s.Type == "record":
		e.record(&f, s, depth)
	case s.Type == "map":
		f.Fields = []shape.Field{{Type: shape.Type{Kind: shape.String}, Required: true}, e.field(s.Inner, depth+1)}
	case s.Type == "array" && s.Logical == "map" && len(s.Inner.Fields) == 2:
		// Iceberg writes a map whose keys are not strings as a list of pairs.
		f.Type.Kind = shape.Map
		f.Fields = []shape.Field{e.field(s.Inner.Fields[0].Schema, depth+1), e.field(s.Inner.Fields[1].Schema, depth+1)}
	case s.Type == "array":
		f.Fields = []shape.Field{e.field(s.Inner, depth+1)}
	}
	return f
}

func (e *expansion) record(f *shape.Field, s *Schema, depth int) {
	if at := slices.Index(e.enclosing, s); at >= 0 {
		f.Type.Annotation = fmt.Sprintf("recursive(%d)", len(e.enclosing)-at)
		return
	}
	e.enclosing = append(e.enclosing, s)
	for i := 0; i < len(s.Fields) && e.err == nil; i++ {
		member := e.field(s.Fields[i].Schema, depth+1)
		member.Name = s.Fields[i].Name
		e.nameBytes += len(member.Name)
		if id := s.Fields[i].ID; id != nil {
			member.HasID, member.ID = true, *id
		}
		f.Fields = append(f.Fields, member)
	}
	e.enclosing = e.enclosing[:len(e.enclosing)-1]
}

func (e *expansion) union(s *Schema, depth int) (f shape.Field) {
	e.columns += max(len(s.Branches)-2, 0)
	notNull := slices.DeleteFunc(slices.Clone(s.Branches), func(b *Schema) bool { return b.Type == "null" })
	switch len(notNull) {
	case 0:
		e.columns++
		return f
	case 1:
		f = e.field(notNull[0], depth)
	default:
		f.Type.Kind = shape.Union
		for i := 0; i < len(notNull) && e.err == nil; i++ {
			branch := e.field(notNull[i], depth+1)
			branch.Required = false
			f.Fields = append(f.Fields, branch)
		}
	}
	f.Required = len(notNull) == len(s.Branches)
	return f
}

var plainTypes = map[string]shape.Type{
	"boolean": {Kind: shape.Boolean},
	"int":     {Kind: shape.Int, Size: 32},
	"long":    {Kind: shape.Int, Size: 64},
	"float":   {Kind: shape.Float, Size: 32},
	"double":  {Kind: shape.Float, Size: 64},
	"bytes":   {Kind: shape.Binary},
	"string":  {Kind: shape.String},
	"enum":    {Kind: shape.String},
	"array":   {Kind: shape.List},
	"map":     {Kind: shape.Map},
	"record":  {Kind: shape.Struct},
	"union":   {Kind: shape.Union},
}

var logicalTypes = map[[2]string]shape.Type{
	{"string", "uuid"}:                 {Kind: shape.UUID},
	{"int", "date"}:                    {Kind: shape.Date},
	{"int", "time-millis"}:             {Kind: shape.Time, Unit: shape.Millis},
	{"long", "time-micros"}:            {Kind: shape.Time, Unit: shape.Micros},
	{"long", "timestamp-millis"}:       {Kind: shape.Timestamp, Unit: shape.Millis, UTC: true},
	{"long", "timestamp-micros"}:       {Kind: shape.Timestamp, Unit: shape.Micros, UTC: true},
	{"long", "timestamp-nanos"}:        {Kind: shape.Timestamp, Unit: shape.Nanos, UTC: true},
	{"long", "local-timestamp-millis"}: {Kind: shape.Timestamp, Unit: shape.Millis},
	{"long", "local-timestamp-micros"}: {Kind: shape.Timestamp, Unit: shape.Micros},
	{"long", "local-timestamp-nanos"}:  {Kind: shape.Timestamp, Unit: shape.Nanos},
}

// ShapeType returns the schema's own type, without its fields. A logical type
// that is unknown or invalid is ignored, as Avro's specification demands.
func (s *Schema) ShapeType() shape.Type {
	if t, known := logicalTypes[[2]string{s.Type, s.Logical}]; known {
		return t
	}
	fixed := s.Type == "fixed"
	validDigits := s.Precision > 0 && s.Scale >= 0 && s.Scale <= s.Precision
	switch {
	case s.Logical == "decimal" && (fixed || s.Type == "bytes") && validDigits:
		return shape.Type{Kind: shape.Decimal, Size: s.Precision, Scale: s.Scale}
	case fixed && s.Logical == "uuid" && s.Size == 16:
		return shape.Type{Kind: shape.UUID}
	case fixed && s.Logical == "duration" && s.Size == 12:
		return shape.Type{Kind: shape.Interval}
	case fixed:
		return shape.Type{Kind: shape.Fixed, Size: s.Size}
	}
	return plainTypes[s.Type]
}
