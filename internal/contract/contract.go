// Package contract reads and writes data contracts in the Open Data Contract
// Standard, version 3.
package contract

import (
	"iter"

	"lakesweep/internal/finding"
	"lakesweep/internal/shape"
	"lakesweep/internal/shape/sqltype"
)

// Check is the name under which a contract's unchecked clauses are reported.
const Check = "contract"

// Contract is what some tables' files must hold.
type Contract struct {
	Tables []*Table
}

// Table is one object of a contract's schema.
type Table struct {
	Name, PhysicalName string
	// Columns is nil if the contract does not list them.
	Columns []Column
	// FileShape is the data file that serves as the contract, if one does.
	FileShape *shape.Shape
	// Unchecked holds the clauses that a footer cannot answer, of this table and of the whole contract.
	Unchecked []finding.Gap
	// Lines holds where the text declares each property, by its path, and under "" the table itself.
	Lines map[shape.ColumnKey]int
}

// Column is a property. With neither Physical nor Logical, any type will do.
type Column struct {
	Name string
	// Physical may leave a unit or a zone open, as sqltype.Parse does. It outranks Logical.
	Physical *shape.Type
	Logical  Logical
	// Fields is nil if the contract says nothing of what is inside.
	Fields []Column

	Required, Critical, Partitioned bool
	Description                     string
}

// FromShape returns the contract that a data file stands for.
func FromShape(name string, s *shape.Shape) *Contract {
	columns := columnsOf(s.Fields, shape.Struct, s.Format.Text())
	return &Contract{Tables: []*Table{{Name: name, FileShape: s, Columns: append([]Column{}, columns...)}}}
}

// columnsOf turns fields into columns. If their types were inferred from text, one that
// held only nulls is left without a type.
func columnsOf(fields []shape.Field, container shape.Kind, inferred bool) []Column {
	if fields == nil {
		return nil
	}
	columns := make([]Column, len(fields))
	for i, f := range fields {
		isKey := container == shape.Map && i == 0
		columns[i] = Column{
			Name:     f.Name,
			Required: f.Required && !isKey,
			Fields:   columnsOf(f.Fields, f.Type.Kind, inferred),
		}
		if !inferred || f.Type.Kind != shape.Null {
			columns[i].Physical = &f.Type
		}
	}
	return columns
}

// Kind is the kind of type that the column is declared to have, or Null if any will do.
func (c *Column) Kind() shape.Kind { return c.ResolveType(shape.Type{}).Kind }

// ResolveType returns the type that the column must have, taking from a file's type
// whatever the contract leaves open.
func (c *Column) ResolveType(found shape.Type) shape.Type {
	switch {
	case c.Physical != nil:
		return sqltype.Complete(shape.Field{Type: *c.Physical}, shape.Field{Type: found}).Type
	case c.Logical == "" || c.Logical.describes(found):
		return found
	}
	return logicalTypes[c.Logical].example
}

// TypeName spells the column's type as the contract has it, without what is inside.
func (c *Column) TypeName() string {
	if c.Physical != nil {
		return sqltype.Spell(shape.Field{Type: *c.Physical})
	}
	return string(c.Logical)
}

// All yields every column with its path, parents before their fields.
func (t *Table) All() iter.Seq2[string, *Column] {
	return func(yield func(string, *Column) bool) { visit("", shape.Struct, t.Columns, yield) }
}

func visit(parent string, container shape.Kind, columns []Column, yield func(string, *Column) bool) bool {
	for i := range columns {
		c := &columns[i]
		path := shape.Child(parent, container, i, c.Name)
		if !yield(path, c) || !visit(path, c.Kind(), c.Fields, yield) {
			return false
		}
	}
	return true
}

// Columns yields the paths of every table's columns.
func (c *Contract) Columns() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, t := range c.Tables {
			for path := range t.All() {
				if !yield(path) {
					return
				}
			}
		}
	}
}

// NeedsStats reports whether a column is required, which is checked with a file's null counts.
func (c *Contract) NeedsStats() bool {
	for _, t := range c.Tables {
		for _, column := range t.All() {
			if column.Required {
				return true
			}
		}
	}
	return false
}
