// Package projection sees a file's columns through the schema that its table declares, as a query would.
package projection

import "lakesweep/internal/shape"

// Schema is how a table's readers see its files. It travels to workers as CBOR.
type Schema struct {
	// Columns is nil if the table declares none, and then each file's own columns stand.
	Columns []Column `cbor:",omitempty"`
	// ByID finds a column by its field id. Only a file's field that has no id is then found by Column.Stored.
	ByID bool `cbor:",omitempty"`
	// Widening names the shape.Widening list of types that readers promote unasked. It may be empty.
	Widening string `cbor:",omitempty"`
	// Wrapped means that a file in Hive's ACID layout keeps the table's columns in the struct "row".
	Wrapped bool `cbor:",omitempty"`
	// WithDropped, unless it is nil, is Columns and those that the table once had, which deletes may still compare.
	WithDropped []Column `cbor:",omitempty"`
}

// Column is a column of a table, or a part of one. It nests as a shape.Field does.
type Column struct {
	Name     string `cbor:",omitempty"`
	Type     shape.Type
	Required bool  `cbor:",omitempty"`
	HasID    bool  `cbor:",omitempty"`
	ID       int32 `cbor:",omitempty"`
	// Stored holds the names that files give it: Delta's physical name, or those of
	// Iceberg's name mapping. If there are none, files use Name.
	Stored []string `cbor:",omitempty"`
	// Earlier holds the types that the table says it once had, which older files may still have.
	Earlier []shape.Type `cbor:",omitempty"`
	// Default is Iceberg's initial-default, as JSON: its value in files that lack it.
	Default string `cbor:",omitempty"`
	// InLog means that readers take its value from the log, even if a file has the column.
	InLog bool `cbor:",omitempty"`
	// Dropped marks a column that is only in Schema.WithDropped.
	Dropped bool     `cbor:",omitempty"`
	Columns []Column `cbor:",omitempty"`
}
