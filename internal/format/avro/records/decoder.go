package records

import (
	"encoding/binary"
	"math"

	"lakesweep/internal/column"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape/avroschema"
	"lakesweep/internal/words"
)

// stepsPerByte bounds the work on a block. Nulls and empty records take no bytes, so a damaged
// count or a schema that holds itself could otherwise keep a decoder busy for ever.
const stepsPerByte = 16

var (
	null    = &avroschema.Schema{Type: "null"}
	errDeep = profile.TooLarge.Errorf(
		"an Avro record holds itself more than %s deep", words.Number(column.MaxDocumentDepth))
)

// Decoder reads Avro's binary encoding. After an error it gives only zeros.
// The bytes that it returns are part of its input.
type Decoder struct {
	rest         []byte
	err          error
	steps, depth int
}

// Reset starts the decoder on other bytes.
func (d *Decoder) Reset(data []byte) {
	*d = Decoder{rest: data, steps: stepsPerByte * (len(data) + 64)}
}

// Err returns the first error, which is a *profile.Unreadable.
func (d *Decoder) Err() error { return d.err }

func (d *Decoder) fail(err error) {
	d.rest, d.steps = nil, 0
	if d.err == nil {
		d.err = err
	}
}

// step pays for one item or field, and reports whether to go on.
func (d *Decoder) step() bool {
	d.steps--
	switch {
	case d.steps < 0:
		d.fail(errDamaged)
	case d.depth > column.MaxDocumentDepth:
		d.fail(errDeep)
	default:
		return true
	}
	return false
}

func (d *Decoder) long() int64 {
	if len(d.rest) > 0 && d.rest[0] < 0x80 {
		small := int64(d.rest[0])
		d.rest = d.rest[1:]
		return small>>1 ^ -(small & 1)
	}
	value, n := binary.Varint(d.rest)
	if n <= 0 {
		d.fail(errDamaged)
		return 0
	}
	d.rest = d.rest[n:]
	return value
}

func (d *Decoder) take(n int64) (taken []byte) {
	if n < 0 || n > int64(len(d.rest)) {
		d.fail(errDamaged)
		return nil
	}
	taken, d.rest = d.rest[:n:n], d.rest[n:]
	return taken
}

// Branch reads which type of a union follows. Any other type is returned as it is.
func (d *Decoder) Branch(s *avroschema.Schema) *avroschema.Schema {
	if s.Type != "union" {
		return s
	}
	index := d.long()
	if index < 0 || index >= int64(len(s.Branches)) || d.err != nil {
		d.fail(errDamaged)
		return null
	}
	return s.Branches[index]
}

func (d *Decoder) expect(s *avroschema.Schema, wanted string) {
	if s.Type != "null" {
		d.fail(profile.Corrupt.Errorf("a field has the Avro type %s, where %s belongs", s.Type, wanted))
	}
}

// Long reads an int or a long, or returns ifNull.
func (d *Decoder) Long(s *avroschema.Schema, ifNull int64) int64 {
	s = d.Branch(s)
	if s.Type == "long" || s.Type == "int" {
		return d.long()
	}
	d.expect(s, "a number")
	return ifNull
}

// Bool reads a boolean, or returns ifNull.
func (d *Decoder) Bool(s *avroschema.Schema, ifNull bool) bool {
	s = d.Branch(s)
	if s.Type == "boolean" {
		return d.long() != 0
	}
	d.expect(s, "a boolean")
	return ifNull
}

// Bytes reads a string or bytes. It returns nil for a null alone.
func (d *Decoder) Bytes(s *avroschema.Schema) []byte {
	s = d.Branch(s)
	if s.Type == "string" || s.Type == "bytes" {
		return d.take(d.long())
	}
	d.expect(s, "text")
	return nil
}

// Scalar reads a value that holds no others, as nil, a bool, an int64, a float32, a float64 or bytes.
func (d *Decoder) Scalar(s *avroschema.Schema) any {
	s = d.Branch(s)
	switch s.Type {
	case "boolean":
		return d.Bool(s, false)
	case "int", "long":
		return d.long()
	case "float":
		return math.Float32frombits(binary.LittleEndian.Uint32(d.word(4)))
	case "double":
		return math.Float64frombits(binary.LittleEndian.Uint64(d.word(8)))
	case "string", "bytes":
		return d.take(d.long())
	case "fixed":
		return d.take(int64(s.Size))
	}
	d.expect(s, "a single value")
	return nil
}

// Fields calls visit for each field of a record, which must read or skip it. A null has none.
func (d *Decoder) Fields(s *avroschema.Schema, visit func(*avroschema.Field)) {
	s = d.Branch(s)
	if s.Type != "record" {
		d.expect(s, "a record")
	}
	for i := 0; i < len(s.Fields) && d.step(); i++ {
		visit(&s.Fields[i])
	}
}

// Items calls visit for each item of an array or value of a map, which must read or skip it. A null has none.
func (d *Decoder) Items(s *avroschema.Schema, visit func(key []byte, item *avroschema.Schema)) {
	s = d.Branch(s)
	if s.Inner == nil {
		d.expect(s, "an array or a map")
		return
	}
	for count := d.blockCount(); count > 0; count = d.blockCount() {
		for ; count > 0 && d.step(); count-- {
			var key []byte
			if s.Type == "map" {
				key = d.take(d.long())
			}
			visit(key, s.Inner)
		}
	}
}

// blockCount reads how many items of an array or a map come next. There are no more once it is 0.
func (d *Decoder) blockCount() int64 {
	count := d.long()
	if count < 0 {
		count = -count
		d.long() // the size in bytes
	}
	if count < 0 {
		d.fail(errDamaged)
	}
	return count
}

// Raw skips a value, and returns its encoding.
func (d *Decoder) Raw(s *avroschema.Schema) []byte {
	before := d.rest
	d.Skip(s)
	return before[:len(before)-len(d.rest)]
}

// Skip passes over a value.
func (d *Decoder) Skip(s *avroschema.Schema) {
	s = d.Branch(s)
	switch s.Type {
	case "boolean", "int", "long", "enum":
		d.long()
	case "string", "bytes":
		d.take(d.long())
	case "float":
		d.take(4)
	case "double":
		d.take(8)
	case "fixed":
		d.take(int64(s.Size))
	case "record":
		d.depth++
		for i := 0; i < len(s.Fields) && d.step(); i++ {
			d.Skip(s.Fields[i].Schema)
		}
		d.depth--
	case "array", "map":
		d.Items(s, func(_ []byte, item *avroschema.Schema) { d.Skip(item) })
	}
}
