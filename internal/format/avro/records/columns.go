package records

import (
	"encoding/binary"
	"math"

	"lakesweep/internal/column"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
	"lakesweep/internal/shape/avroschema"
)

// operation is how a value is decoded. It spares comparing a type's name for every value.
type operation uint8

const (
	skip operation = iota
	addNull
	readLong
	readBoolean
	readFloat
	readDouble
	readBytes
	readFixed
	readDecimal
	readEnum
	readRecord
	readEntries
	chooseBranch
	readAlternative
	readDocument
)

var operations = map[string]operation{
	"null": addNull, "int": readLong, "long": readLong, "boolean": readBoolean, "float": readFloat,
	"double": readDouble, "bytes": readBytes, "string": readBytes, "fixed": readFixed, "enum": readEnum,
}

// step reads one place of the schema into its vector, or skips it.
type step struct {
	operation
	schema *avroschema.Schema
	vector *column.Vector
	// parts has a step for each field of a record, each part of an entry, or each branch of a union.
	parts     []step
	symbols   *column.Vector
	documents *documents
}

func planRow(s *avroschema.Schema, picks []column.Pick) (*step, error) {
	layout, err := s.Layout()
	if err != nil {
		return nil, profile.TooLarge.Errorf("%v", err)
	}
	if layout.Unnamed {
		s = &avroschema.Schema{Type: "record", Fields: []avroschema.Field{{Schema: s}}}
	}
	rowType := shape.Field{Type: shape.Type{Kind: shape.Struct}, Fields: layout.Fields}
	return new(plan(s, &rowType, &column.Pick{Fields: picks}, &column.Vector{})), nil
}

// plan follows avroschema.Schema.Layout, which made the field.
func plan(s *avroschema.Schema, field *shape.Field, pick *column.Pick, v *column.Vector) step {
	p := step{operation: operations[s.Type], schema: s, vector: v}
	if s.Type == "null" {
		return p
	}
	if v.Fields == nil {
		v.Type, v.Fields = field.Type, make([]column.Vector, len(pick.Fields))
	}
	part := func(index int, s *avroschema.Schema) step {
		for i := range pick.Fields {
			if pick.Fields[i].Index == index && index < len(field.Fields) {
				return plan(s, &field.Fields[index], &pick.Fields[i], &v.Fields[i])
			}
		}
		return step{operation: skip, schema: s}
	}
	switch {
	case s.Type == "union":
		p.planUnion(field, pick, part)
	case avroschema.IsRecursive(field.Type):
		p.operation, p.documents = readDocument, &documents{scalars: map[*avroschema.Schema]*step{}}
		v.Type, v.Form = shape.Type{Kind: shape.Variant}, column.Bytes
	case s.Type == "record":
		p.operation = readRecord
		for i := range s.Fields {
			p.parts = append(p.parts, part(i, s.Fields[i].Schema))
		}
	case s.Type == "map":
		p.operation, p.parts = readEntries, []step{part(0, &avroschema.Schema{Type: "string"}), part(1, s.Inner)}
	case field.Type.Kind == shape.Map:
		p.operation, p.parts = readEntries, []step{part(0, s.Inner.Fields[0].Schema), part(1, s.Inner.Fields[1].Schema)}
	case s.Type == "array":
		p.operation, p.parts = readEntries, []step{part(0, s.Inner)}
	default:
		p.planScalar()
	}
	return p
}

func (p *step) planUnion(field *shape.Field, pick *column.Pick, part func(int, *avroschema.Schema) step) {
	p.operation = chooseBranch
	alternatives := 0
	for _, branch := range p.schema.Branches {
		if branch.Type == "null" || field.Type.Kind != shape.Union {
			p.parts = append(p.parts, plan(branch, field, pick, p.vector))
			continue
		}
		chosen := []step{part(alternatives, branch)}
		p.parts = append(p.parts, step{operation: readAlternative, vector: p.vector, parts: chosen})
		alternatives++
	}
}

// wideBytes is the size of a column.Int128.
const wideBytes = 16

func (p *step) planScalar() {
	v := p.vector
	switch {
	case p.operation == readLong || p.operation == readBoolean:
		v.Form = column.Ints
	case p.operation == readFloat || p.operation == readDouble:
		v.Form = column.Floats
	case p.operation == readFixed && v.Type.Kind == shape.Decimal && p.schema.Size <= wideBytes:
		p.operation, v.Form = readDecimal, column.Wides
	case p.operation == readBytes && v.Type.Kind == shape.UUID:
		v.Form = column.Text
	default:
		v.Form = column.Bytes
	}
	if p.operation == readEnum {
		p.symbols = &column.Vector{Type: v.Type, Form: column.Bytes, Len: len(p.schema.Symbols)}
		for _, symbol := range p.schema.Symbols {
			p.symbols.AppendBytes([]byte(symbol))
		}
	}
}

// readRow takes a record that is null as a whole for one that is null in every column.
func (p *step) readRow(d *Decoder) {
	v := p.vector
	v.Len, v.Slots = 0, v.Slots[:0]
	p.read(d)
	for i := 0; len(v.Slots) > 0 && i < len(v.Fields); i++ {
		v.Fields[i].AddSlot(column.Null)
	}
}

func (p *step) read(d *Decoder) {
	v := p.vector
	if p.operation == chooseBranch {
		branch := d.long()
		if uint64(branch) >= uint64(len(p.parts)) {
			d.fail(errDamaged)
			return
		}
		p = &p.parts[branch]
	}
	switch p.operation {
	case skip:
		d.Skip(p.schema)
		return
	case addNull:
		v.AddSlot(column.Null)
		return
	case readLong:
		v.Ints = append(v.Ints, d.long())
	case readBoolean:
		v.Ints = append(v.Ints, d.boolean())
	case readFloat:
		v.Floats = append(v.Floats, float64(math.Float32frombits(binary.LittleEndian.Uint32(d.word(4)))))
	case readDouble:
		v.Floats = append(v.Floats, math.Float64frombits(binary.LittleEndian.Uint64(d.word(8))))
	case readBytes:
		v.AppendBytes(d.take(d.long()))
	case readFixed:
		v.AppendBytes(d.take(int64(p.schema.Size)))
	case readDecimal:
		v.Wides = append(v.Wides, column.BigEndian128(d.take(int64(p.schema.Size))))
	case readEnum:
		p.readEnum(d)
	case readRecord:
		p.readParts(d)
	case readEntries:
		p.readEntries(d)
	case readAlternative:
		p.readAlternative(d)
	case readDocument:
		p.readDocument(d)
	default:
		d.fail(errDamaged)
	}
	v.AddSlot(column.Value)
}

var zeros [8]byte

// word takes up to eight bytes, which are zeros after an error.
func (d *Decoder) word(size int64) []byte {
	if taken := d.take(size); taken != nil {
		return taken
	}
	return zeros[:]
}

func (d *Decoder) boolean() int64 {
	value := d.word(1)[0]
	if value > 1 {
		d.fail(errDamaged)
	}
	return int64(value)
}

func (p *step) readEnum(d *Decoder) {
	index := d.long()
	if uint64(index) >= uint64(p.symbols.Len) {
		d.fail(errDamaged)
	}
	p.vector.Dictionary, p.vector.Indexes = p.symbols, append(p.vector.Indexes, uint32(index))
}

func (p *step) readParts(d *Decoder) {
	for i := 0; i < len(p.parts) && d.step(); i++ {
		p.parts[i].read(d)
	}
}

func (p *step) readEntries(d *Decoder) {
	var length int32
	for count := d.blockCount(); count > 0; count = d.blockCount() {
		for ; count > 0 && d.err == nil; count-- {
			p.readParts(d)
			length++
		}
	}
	p.vector.Lengths = append(p.vector.Lengths, length)
}

func (p *step) readAlternative(d *Decoder) {
	chosen := &p.parts[0]
	chosen.read(d)
	for i := range p.vector.Fields {
		if other := &p.vector.Fields[i]; other != chosen.vector {
			other.AddSlot(column.Null)
		}
	}
}
