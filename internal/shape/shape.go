package shape

import (
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"strconv"
	"sync"
	"unique"
)

// MaxDepth is how deeply fields may nest. Readers refuse more as too large.
const MaxDepth = 100

// Field is a column, or a part of one.
//
// A struct's Fields are its members. A list has one, the element; a map has the
// key and, usually, the value; a union has its alternatives. Those have no Name.
type Field struct {
	Name     string
	Type     Type
	Required bool
	HasID    bool
	ID       int32
	Fields   []Field
	// Meaning is what a file's metadata says of the values beyond their type, such as
	// duration(ms) or EPSG:32631. It is empty if the file states nothing.
	Meaning string
}

// SharedName returns a field's name as a string that other shapes are likely to hold too.
// With thousands of shapes, a copy in each would double the garbage collector's work.
func SharedName(name []byte) string { return unique.Make(string(name)).Value() }

// Layout is everything that makes up a shape.
type Layout struct {
	Format Format
	Fields []Field
	// Unnamed marks a file whose top-level names are made up (_col0, no header).
	Unnamed bool
	Dialect Dialect
	// Calendar is set only if there is a date or timestamp column.
	Calendar Calendar
}

// Shape is a file's columns. It is immutable and may be shared.
type Shape struct {
	Layout
	encoded []byte
	key     Key
	hash    func() string
}

// Key identifies a shape in every detail, format and field ids included.
type Key [sha256.Size]byte

// New returns the shape of a layout, whose fields must not change afterwards.
func New(layout Layout) *Shape {
	s := &Shape{Layout: layout, encoded: encode(layout)}
	s.key = sha256.Sum256(s.encoded)
	s.hash = sync.OnceValue(func() string {
		sum := sha256.Sum256(appendCanonical(make([]byte, 0, 3*len(s.encoded)), s.Fields))
		return hex.EncodeToString(sum[:])
	})
	return s
}

// Key returns the shape's exact identity.
func (s *Shape) Key() Key { return s.key }

// Hash is the SHA-256 of names, types, nullability and order, in hexadecimal.
// It leaves out the format, field ids and meanings, and is the same in every release.
func (s *Shape) Hash() string { return s.hash() }

func appendCanonical(b []byte, fields []Field) []byte {
	for i := range fields {
		f := &fields[i]
		for _, text := range [...]string{f.Name, f.Type.String()} {
			b = append(strconv.AppendInt(b, int64(len(text)), 10), ':')
			b = append(append(b, text...), ' ')
		}
		nullability := "optional "
		if f.Required {
			nullability = "required "
		}
		b = strconv.AppendInt(append(b, nullability...), int64(len(f.Fields)), 10)
		b = appendCanonical(append(b, '\n'), f.Fields)
	}
	return b
}

// Columns yields every field with its path, parents before their fields.
func (s *Shape) Columns() iter.Seq2[string, *Field] {
	return func(yield func(string, *Field) bool) { walk("", Struct, s.Fields, yield) }
}

func walk(parent string, container Kind, fields []Field, yield func(string, *Field) bool) bool {
	for i := range fields {
		f := &fields[i]
		path := Child(parent, container, i, f.Name)
		if !yield(path, f) || !walk(path, f.Type.Kind, f.Fields, yield) {
			return false
		}
	}
	return true
}
