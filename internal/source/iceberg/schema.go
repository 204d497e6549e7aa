package iceberg

import (
	"encoding/json"
	"slices"
	"strings"

	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
	"lakesweep/internal/shape/projection"
	"lakesweep/internal/words"
)

// schema is left undecoded until it is needed, since a table keeps every schema that it ever had.
type schema struct {
	ID     int64           `json:"schema-id"`
	Fields json.RawMessage `json:"fields"`
}

// field is a member of a struct, or stands for the element of a list or a part of a map.
type field struct {
	ID       int32           `json:"id"`
	Name     string          `json:"name"`
	Required bool            `json:"required"`
	Type     json.RawMessage `json:"type"`
	Default  json.RawMessage `json:"initial-default"`
}

type nestedType struct {
	Type   string  `json:"type"`
	Fields []field `json:"fields"`

	ElementID       int32           `json:"element-id"`
	Element         json.RawMessage `json:"element"`
	ElementRequired bool            `json:"element-required"`

	KeyID         int32           `json:"key-id"`
	Key           json.RawMessage `json:"key"`
	ValueID       int32           `json:"value-id"`
	Value         json.RawMessage `json:"value"`
	ValueRequired bool            `json:"value-required"`
}

var primitives = map[string]shape.Type{
	"unknown":        {Kind: shape.Null},
	"boolean":        {Kind: shape.Boolean},
	"int":            {Kind: shape.Int, Size: 32},
	"long":           {Kind: shape.Int, Size: 64},
	"float":          {Kind: shape.Float, Size: 32},
	"double":         {Kind: shape.Float, Size: 64},
	"date":           {Kind: shape.Date},
	"time":           {Kind: shape.Time, Unit: shape.Micros},
	"timestamp":      {Kind: shape.Timestamp, Unit: shape.Micros},
	"timestamptz":    {Kind: shape.Timestamp, Unit: shape.Micros, UTC: true},
	"timestamp_ns":   {Kind: shape.Timestamp, Unit: shape.Nanos},
	"timestamptz_ns": {Kind: shape.Timestamp, Unit: shape.Nanos, UTC: true},
	"string":         {Kind: shape.String},
	"uuid":           {Kind: shape.UUID},
	"binary":         {Kind: shape.Binary},
	"variant":        {Kind: shape.Variant},
	"geometry":       {Kind: shape.Geometry},
	"geography":      {Kind: shape.Geography},
}

// projection returns one of the table's schemas, with its name mapping, for reading a snapshot.
func (m *metadata) projection(schemaID int64, of *snapshot) (*projection.Schema, error) {
	i := slices.IndexFunc(m.Schemas, func(s schema) bool { return s.ID == schemaID })
	if i < 0 {
		return nil, profile.Corrupt.Errorf("the metadata file lacks the schema %d, which it points at", schemaID)
	}
	var reader schemaReader
	if m.Properties.NameMapping != "" {
		var mapping []mappedField
		if err := json.Unmarshal([]byte(m.Properties.NameMapping), &mapping); err != nil {
			return nil, profile.Corrupt.Errorf("the table's name mapping does not parse: %v", err)
		}
		reader.names = map[int32][]string{}
		reader.addNames(mapping)
	}
	columns, err := reader.read(m.Schemas[i])
	seen := &projection.Schema{Columns: columns, ByID: true, Widening: "iceberg"}
	if err == nil && m.mayHaveEqualityDeletes(of) {
		seen.WithDropped = m.withDropped(reader, m.Schemas[i])
	}
	return seen, err
}

// mappedField gives the names of a column in files that have no field ids, as after a migration from Hive.
type mappedField struct {
	ID     *int32        `json:"field-id"`
	Names  []string      `json:"names"`
	Fields []mappedField `json:"fields"`
}

type schemaReader struct {
	// names is nil if the table has no name mapping.
	names map[int32][]string
}

func (r schemaReader) addNames(mapping []mappedField) {
	for _, mapped := range mapping {
		if mapped.ID != nil {
			r.names[*mapped.ID] = mapped.Names
		}
		r.addNames(mapped.Fields)
	}
}

func (r schemaReader) read(s schema) ([]projection.Column, error) {
	var fields []field
	if err := json.Unmarshal(s.Fields, &fields); err != nil {
		return nil, profile.Corrupt.Errorf("the table's schema does not parse: %v", err)
	}
	return r.columns(fields, 0)
}

func (r schemaReader) columns(fields []field, depth int) ([]projection.Column, error) {
	if depth > shape.MaxDepth {
		return nil, profile.TooLarge.Errorf("the table's schema nests more than %d deep", shape.MaxDepth)
	}
	columns := make([]projection.Column, len(fields))
	for i, f := range fields {
		typ, parts, err := parseType(f.Type)
		if err != nil {
			return nil, err
		}
		c := projection.Column{Name: f.Name, Type: typ, Required: f.Required, HasID: true, ID: f.ID}
		c.Stored = r.storedNames(f)
		if string(f.Default) != "null" {
			c.Default = string(f.Default)
		}
		if typ.Nested() {
			c.Columns, err = r.columns(parts, depth+1)
		}
		if err != nil {
			return nil, err
		}
		columns[i] = c
	}
	return columns, nil
}

func (r schemaReader) storedNames(f field) []string {
	switch {
	case r.names == nil || f.Name == "":
		return nil
	case len(r.names[f.ID]) == 0:
		// No file without ids has this column, even if it has another of the same name.
		return []string{""}
	}
	return r.names[f.ID]
}

// parseType returns a type, and the fields that it holds.
func parseType(text json.RawMessage) (shape.Type, []field, error) {
	var name string
	if json.Unmarshal(text, &name) == nil {
		typ, err := parsePrimitive(name)
		return typ, nil, err
	}
	var n nestedType
	if err := json.Unmarshal(text, &n); err != nil {
		return shape.Type{}, nil, profile.Corrupt.Errorf("a type in the table's schema does not parse: %v", err)
	}
	switch n.Type {
	case "struct":
		return shape.Type{Kind: shape.Struct}, n.Fields, nil
	case "list":
		element := field{ID: n.ElementID, Type: n.Element, Required: n.ElementRequired}
		return shape.Type{Kind: shape.List}, []field{element}, nil
	case "map":
		key := field{ID: n.KeyID, Type: n.Key, Required: true}
		value := field{ID: n.ValueID, Type: n.Value, Required: n.ValueRequired}
		return shape.Type{Kind: shape.Map}, []field{key, value}, nil
	}
	return shape.Type{}, nil, unknownType(n.Type)
}

var roundBrackets = strings.NewReplacer("[", "(", "]", ")")

func parsePrimitive(name string) (shape.Type, error) {
	spelled := roundBrackets.Replace(shape.Fold(name))
	base, _, _ := strings.Cut(spelled, "(")
	if typ, known := primitives[base]; known {
		return typ, nil
	}
	typ, err := shape.ParseType(spelled)
	if err != nil || typ.Kind != shape.Decimal && typ.Kind != shape.Fixed {
		return shape.Type{}, unknownType(name)
	}
	return typ, nil
}

func unknownType(name string) error {
	return profile.Unsupported.Errorf("the table's schema has the unknown type %q", words.Clip(name, 60))
}
