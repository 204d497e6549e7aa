package schema

import (
	"strconv"

	"lakesweep/internal/format/parquet/meaning"
	"lakesweep/internal/format/parquet/thrift"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
)

// Element is one entry of a file's schema, which lists a tree depth first, root
// first. Its enumerations are spelt as in parquet.thrift, and empty when absent.
type Element struct {
	Name string
	// Physical is BOOLEAN, INT32, INT64, INT96, FLOAT, DOUBLE, BYTE_ARRAY or FIXED_LEN_BYTE_ARRAY.
	Physical string
	// Length is the size of a FIXED_LEN_BYTE_ARRAY.
	Length int
	// Repetition is REQUIRED, OPTIONAL or REPEATED.
	Repetition string
	Children   int
	// Converted is the legacy annotation, such as UTF8 or TIMESTAMP_MICROS.
	// Scale and Precision belong to its DECIMAL.
	Converted        string
	Scale, Precision int
	HasID            bool
	ID               int32
	Logical          Logical
}

// Logical is a LogicalType.
type Logical struct {
	// Name is the member of the union, such as STRING, INTEGER or TIMESTAMP.
	Name             string
	Scale, Precision int
	Bits             int
	Signed           bool
	Unit             shape.Unit
	UTC              bool
	// CRS is that of a GEOMETRY or GEOGRAPHY. It is empty only if the reader cannot tell.
	CRS string
}

// The physical types, by their numbers.
const (
	Boolean = iota
	Int32
	Int64
	Int96
	Float
	Double
	ByteArray
	FixedLenByteArray
)

var (
	physicalNames = []string{
		"BOOLEAN", "INT32", "INT64", "INT96", "FLOAT", "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY",
	}
	repetitionNames = []string{"REQUIRED", "OPTIONAL", "REPEATED"}
	convertedNames  = []string{
		"UTF8", "MAP", "MAP_KEY_VALUE", "LIST", "ENUM", "DECIMAL", "DATE", "TIME_MILLIS", "TIME_MICROS",
		"TIMESTAMP_MILLIS", "TIMESTAMP_MICROS", "UINT_8", "UINT_16", "UINT_32", "UINT_64",
		"INT_8", "INT_16", "INT_32", "INT_64", "JSON", "BSON", "INTERVAL",
	}
	logicalNames = []string{
		1: "STRING", "MAP", "LIST", "ENUM", "DECIMAL", "DATE", "TIME", "TIMESTAMP",
		10: "INTEGER", "UNKNOWN", "JSON", "BSON", "UUID", "FLOAT16", "VARIANT", "GEOMETRY", "GEOGRAPHY", "FILE",
	}
)

// PhysicalName spells a physical type as parquet.thrift does.
func PhysicalName(physical int) string { return enumName(physicalNames, "TYPE_", physical) }

// enumName spells a member of an enumeration. One that is newer than this code is a prefix and its number.
func enumName(names []string, prefix string, number int) string {
	if number >= 0 && number < len(names) && names[number] != "" {
		return names[number]
	}
	return prefix + strconv.Itoa(number)
}

// readElement also returns a way in which the element breaks the specification, if any.
func readElement(c *thrift.Cursor) (e Element, breach profile.Flaw) {
	var seen thrift.FieldSet
	for f := c.Field(0); f != 0; f = c.Field(f) {
		switch f {
		case 1<<4 | thrift.I32:
			e.Physical = PhysicalName(int(c.I32()))
		case 2<<4 | thrift.I32:
			e.Length = int(c.I32())
		case 3<<4 | thrift.I32:
			e.Repetition = enumName(repetitionNames, "REPETITION_", int(c.I32()))
		case 4<<4 | thrift.Binary:
			e.Name = shape.SharedName(c.Binary())
		case 5<<4 | thrift.I32:
			e.Children = int(c.I32())
		case 6<<4 | thrift.I32:
			e.Converted = enumName(convertedNames, "CONVERTED_", int(c.I32()))
		case 7<<4 | thrift.I32:
			e.Scale = int(c.I32())
		case 8<<4 | thrift.I32:
			e.Precision = int(c.I32())
		case 9<<4 | thrift.I32:
			e.HasID, e.ID = true, c.I32()
		case 10<<4 | thrift.Struct:
			var whole bool
			e.Logical, whole = readLogical(c)
			if !whole {
				breach = profile.Flaw{Cause: profile.ParquetBadLogicalType}
			}
		default:
			if f.ID() >= 1 && f.ID() <= 10 {
				numbers := profile.Numbers{"field_id": int64(f.ID())}
				breach = profile.Flaw{Cause: profile.ParquetBadFieldType, Numbers: numbers}
			}
			c.Skip(f)
			continue
		}
		seen.Add(f)
	}
	if !seen.HasAll(1 << 4) {
		breach = profile.Flaw{Cause: profile.ParquetUnnamedColumn}
	}
	return e, breach
}

// readLogical also reports whether the type has exactly the parts that it should.
func readLogical(c *thrift.Cursor) (l Logical, whole bool) {
	whole = true
	for f := c.Field(0); f != 0; f = c.Field(f) {
		if l.Name != "" || f.Kind() != thrift.Struct {
			whole = false
			c.Skip(f)
			continue
		}
		l.Name = enumName(logicalNames, "LOGICAL_", f.ID())
		switch l.Name {
		case "DECIMAL", "INTEGER", "TIME", "TIMESTAMP":
			whole = l.readParameters(c) && whole
		case "GEOMETRY", "GEOGRAPHY":
			l.CRS = readCRS(c)
		default:
			c.Skip(f)
		}
	}
	return l, whole
}

func readCRS(c *thrift.Cursor) string {
	var crs []byte
	for f := c.Field(0); f != 0; f = c.Field(f) {
		if f == 1<<4|thrift.Binary {
			crs = c.Binary()
		} else {
			c.Skip(f)
		}
	}
	return meaning.CRS(string(crs))
}

// timeUnits is keyed by the member that is set in a TimeUnit union.
var timeUnits = map[thrift.FieldSet]shape.Unit{1 << 1: shape.Millis, 1 << 2: shape.Micros, 1 << 3: shape.Nanos}

// readParameters reads the two parameters that a decimal, integer, time or timestamp requires.
func (l *Logical) readParameters(c *thrift.Cursor) (whole bool) {
	var seen thrift.FieldSet
	decimal, integer := l.Name == "DECIMAL", l.Name == "INTEGER"
	temporal := !decimal && !integer
	for f := c.Field(0); f != 0; f = c.Field(f) {
		switch {
		case decimal && f == 1<<4|thrift.I32:
			l.Scale = int(c.I32())
		case decimal && f == 2<<4|thrift.I32:
			l.Precision = int(c.I32())
		case integer && f == 1<<4|thrift.Byte:
			l.Bits = int(c.Byte())
		case integer && f == 2<<4|thrift.Bool:
			l.Signed = c.Truth
		case temporal && f == 1<<4|thrift.Bool:
			l.UTC = c.Truth
		case temporal && f == 2<<4|thrift.Struct:
			l.Unit = timeUnits[c.SkipStruct(0)]
		default:
			c.Skip(f)
			continue
		}
		seen.Add(f)
	}
	return seen.HasAll(1<<1|1<<2) && (!temporal || l.Unit != 0)
}
