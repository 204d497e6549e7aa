// Package column is how every format hands over a file's values: as columns, a batch of rows at a time.
// It does no I/O. A format's reader implements File, and has a row in format/table.go.
//
// No error of a reader may quote a value, since errors reach reports and logs.
package column

import (
	"strconv"

	"lakesweep/internal/shape"
)

// BatchRows is the most rows that a batch should have, so that its hashes stay in the processor's cache.
const BatchRows = 1024

// File is a data file whose values can be read. It is safe for concurrent use.
type File interface {
	// Parts lists, in order, the runs of rows that can be read apart: row groups or
	// stripes. A file that can be read only from its start has one part.
	Parts() []Part
	// Read reads some columns of one part. They may be picked in any order. It calls consume on this
	// goroutine, and on each that it recruits from the crew, and every row goes to one of those calls.
	// It may wait for memory. A fault of the file is a *profile.Unreadable.
	Read(part int, picks []Pick, crew Crew, consume Consumer) error
}

// Consumer is one goroutine's use of a part. It must call batches once, and return that error or a worse one.
type Consumer func(batches Batches) error

// Batches shows visit some of a part's batches, in rising order, until it fails. Each lasts until visit returns.
type Batches func(visit func(*Batch) error) error

// Ranger is a File that can start within a part, so that one huge row group can use every core.
type Ranger interface {
	// Range returns a file whose readers skip so many rows of their part, and then read so many.
	Range(skip, rows int64) File
}

// Part is a run of a file's rows.
type Part struct {
	// Rows may be negative, for unknown, only if the file has no other part.
	Rows int64
	// Bytes is how much of the file it takes.
	Bytes int64
}

// Batch is some rows.
type Batch struct {
	// First is the number of its first row, from the start of its part or range.
	First int64
	Rows  int
	// Columns has a vector for each pick, and each has a slot for every row.
	Columns []Vector
	// Deleted lists, in order, the rows that the file's table has deleted. A format's reader leaves it empty.
	Deleted []int32
}

// Live counts the rows that are not deleted.
func (b *Batch) Live() int { return b.Rows - len(b.Deleted) }

// KeepLive takes an item for each of a batch's rows, and removes those of the deleted ones in place.
func KeepLive[T any](b *Batch, items []T) []T {
	if len(b.Deleted) == 0 {
		return items
	}
	kept := items[:b.Deleted[0]]
	for i, row := range b.Deleted {
		end := len(items)
		if i+1 < len(b.Deleted) {
			end = int(b.Deleted[i+1])
		}
		kept = append(kept, items[row+1:end]...)
	}
	return kept
}

// Pick names a column, or a field of one, that is to be read, and says how it is compared.
type Pick struct {
	// Index is its place among its siblings in the file's shape. JSON has no places, and goes by Name.
	Index int    `cbor:",omitempty"`
	Name  string `cbor:",omitempty"`
	// Type is what its values are read as. A typed format reads them as it stores them. A text
	// format takes its nesting from here, and leaves the parsing of each scalar to the hash.
	// There, shape.Variant asks for any JSON value, as text with sorted keys and no spaces.
	Type shape.Type
	// Fields are the picked members of a struct, the element of a list, the key and value of a
	// map, or the alternatives of a union. One that is always null may be missing.
	Fields []Pick `cbor:",omitempty"`
	// DecimalComma is for a CSV file whose shape says that its numbers have a comma for their point.
	DecimalComma bool `cbor:",omitempty"`
	// LateEscapes is for a CSV file whose shape says so.
	LateEscapes bool `cbor:",omitempty"`
	// Closed is for a struct that is read from JSON whose keys no shape lists.
	// An object that has a value under any key but those of Fields and of this is a misfit.
	Closed *OtherKeys `cbor:",omitempty"`
	// ClosedRow is the same for a JSON file's documents. Only the first of the file's picks has it.
	ClosedRow *OtherKeys `cbor:",omitempty"`

	// Readers need nothing below.

	// Common is the name that both sides of a cutover know it by.
	Common string `cbor:",omitempty"`
	// Cut is the unit to which a time is cut, if any.
	Cut shape.Unit `cbor:",omitempty"`
	// EmptyIsNull is for a string that is compared with CSV, which cannot tell the two apart.
	EmptyIsNull bool `cbor:",omitempty"`
}

// OtherKeys are the keys that an object may have, though they are not picked.
type OtherKeys struct {
	// Folded holds them as shape.Fold spells them.
	Folded []string `cbor:",omitempty"`
}

// PickAll picks every one of some fields, each under its own name.
func PickAll(fields []shape.Field) []Pick {
	picks := make([]Pick, len(fields))
	for i, f := range fields {
		picks[i] = Pick{Index: i, Name: f.Name, Type: f.Type, Fields: PickAll(f.Fields), Common: f.Name}
		if f.Name == "" {
			picks[i].Common = strconv.Itoa(i)
		}
	}
	return picks
}

// Each calls visit with each batch of one part of a file, in order.
func Each(file File, part int, picks []Pick, visit func(*Batch) error) error {
	return file.Read(part, picks, nil, func(batches Batches) error { return batches(visit) })
}
