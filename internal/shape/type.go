// Package shape describes a file's columns apart from how they are stored, and
// says how two such descriptions differ.
package shape

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Kind is a type without its parameters. The numbers are stored: only append.
type Kind uint8

// The kinds, from the untyped column to the containers.
const (
	Null Kind = iota
	Boolean
	Int
	Uint
	Float
	Decimal
	String
	Binary
	Fixed
	UUID
	Date
	Time
	Timestamp
	Int96
	Interval
	Variant
	Geometry
	Geography
	List
	Map
	Struct
	Union
)

var kindNames = [...]string{
	"null", "boolean", "int", "uint", "float", "decimal", "string", "binary", "fixed", "uuid", "date",
	"time", "timestamp", "int96", "interval", "variant", "geometry", "geography", "list", "map", "struct", "union",
}

// Unit is the resolution of a time or timestamp; a greater Unit is finer.
type Unit uint8

// The units.
const (
	Millis Unit = iota + 1
	Micros
	Nanos
)

var unitNames = [...]string{"?", "ms", "us", "ns"}

func (u Unit) String() string { return unitNames[u] }

// Type is a column's logical type. Equal types compare equal with ==, so
// parameters that a kind does not use stay zero.
type Type struct {
	Kind Kind
	Unit Unit
	// UTC marks a timestamp as an instant, not a wall-clock time.
	UTC bool
	// Size is the bits of a number, the digits of a decimal or the bytes of a fixed.
	Size  int
	Scale int
	// Annotation names a logical type that Lakesweep does not know. Types with different ones never match.
	Annotation string
}

// String spells the type as reports and policies do. Hashes are built on this
// spelling, so it cannot change.
func (t Type) String() string {
	name := kindNames[t.Kind]
	switch t.Kind {
	case Int, Uint, Float:
		name += strconv.Itoa(t.Size)
	case Decimal:
		name = fmt.Sprintf("decimal(%d,%d)", t.Size, t.Scale)
	case Fixed:
		name = fmt.Sprintf("fixed(%d)", t.Size)
	case Time:
		name = fmt.Sprintf("time(%s)", t.Unit)
	case Timestamp:
		zone := "local"
		if t.UTC {
			zone = "utc"
		}
		name = fmt.Sprintf("timestamp(%s, %s)", t.Unit, zone)
	}
	if t.Annotation != "" {
		name += " @" + t.Annotation
	}
	return name
}

// Nested reports whether the type holds fields.
func (t Type) Nested() bool { return t.Kind >= List }

// Numeric reports whether the type is an integer, a float or a decimal.
func (t Type) Numeric() bool { return t.Kind >= Int && t.Kind <= Decimal }

// SameFamily reports whether both are integers, both timestamps, or of one kind.
func (t Type) SameFamily(other Type) bool {
	return t.family() == other.family() && t.Annotation == other.Annotation &&
		(t.Kind != Fixed || t.Size == other.Size)
}

func (t Type) family() Kind {
	switch t.Kind {
	case Uint:
		return Int
	case Int96:
		return Timestamp
	}
	return t.Kind
}

var (
	plainTypes     = plainTypesByName()
	decimalPattern = regexp.MustCompile(`^decimal\((\d{1,4}),(\d{1,4})\)$`)
	fixedPattern   = regexp.MustCompile(`^fixed\((\d{1,9})\)$`)
)

// plainTypesByName lists every type that has no free parameter.
func plainTypesByName() map[string]Type {
	types := map[string]Type{}
	add := func(t Type) { types[Fold(t.String())] = t }
	for kind := range Kind(len(kindNames)) {
		switch kind {
		case Int, Uint, Float:
			for bits := 8; bits <= 64; bits *= 2 {
				add(Type{Kind: kind, Size: bits})
			}
		case Time, Timestamp:
			for unit := Millis; unit <= Nanos; unit++ {
				add(Type{Kind: kind, Unit: unit})
				add(Type{Kind: kind, Unit: unit, UTC: kind == Timestamp})
			}
		case Decimal, Fixed:
			// Patterns match these.
		default:
			add(Type{Kind: kind})
		}
	}
	delete(types, "float8")
	return types
}

// ParseType reads a type in Lakesweep's own spelling, ignoring case and spaces.
func ParseType(text string) (Type, error) {
	name, annotation, _ := strings.Cut(text, "@")
	name = Fold(name)
	t, known := plainTypes[name]
	if m := decimalPattern.FindStringSubmatch(name); m != nil {
		t = Type{Kind: Decimal, Size: digits(m[1]), Scale: digits(m[2])}
		known = true
	} else if m := fixedPattern.FindStringSubmatch(name); m != nil {
		t = Type{Kind: Fixed, Size: digits(m[1])}
		known = true
	}
	if !known {
		return Type{}, fmt.Errorf(
			"unknown type %q: write types as the report does, such as int64, decimal(18,4) or timestamp(us, utc)", text)
	}
	t.Annotation = strings.TrimSpace(annotation)
	return t, nil
}

func digits(matched string) int {
	n, _ := strconv.Atoi(matched) // the pattern admits only short runs of digits
	return n
}

// Fold drops what a policy ignores: letter case, spaces, and whether an accent is a character of its own.
func Fold(text string) string {
	return norm.NFC.String(strings.ToLower(strings.Join(strings.Fields(text), "")))
}
