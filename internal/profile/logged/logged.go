// Package logged is what a table's log says of one live data file. The file carries it to a worker.
package logged

import (
	"lakesweep/internal/partition"
	"lakesweep/internal/shape/projection"
)

// Unknown is a size or a count of rows that the log does not record.
const Unknown = -1

// Entry is the log's record of one data file.
type Entry struct {
	// Size is in bytes, and Rows includes the deleted rows. Either may be Unknown.
	Size, Rows int64
	// Values are the file's partition values, in the order of its keys. Files may share the slice.
	Values  []Value
	Deletes []Delete
	// FirstRow is set for a file of Hive's that does not store the ids by which its Deletes name rows.
	FirstRow *RowID

	// Schema is the key of the table's schema, and Shown is how many bytes at the start of the file's
	// name are only for reports, and no part of its path. The reader of a log leaves both empty.
	Schema projection.Key
	Shown  int
}

// RowID is how Hive knows a row of a transactional table.
type RowID struct{ Write, Bucket, Row int64 }

// Value is one partition value, spelled as a Hive folder would have it once decoded:
// 2026-03-01 for a day, 2026-03 for a month and 2026-03-01-09 for an hour.
type Value struct {
	partition.Key
	// Column is the table's column that has this value in every row. It is empty for a transform.
	Column string
	// Unpaired marks a bucket or a truncation, which says nothing about another lake's partitions.
	Unpaired bool
}

// DeleteKind is a way of deleting rows without rewriting their file. The numbers are stored.
type DeleteKind uint8

// The kinds of delete.
const (
	// Vector is a bitmap of row positions: a deletion vector of Delta or Iceberg.
	Vector DeleteKind = iota + 1
	// Positions is an Iceberg file of paths and row positions.
	Positions
	// Equality is an Iceberg file of values. It deletes the rows that have them.
	Equality
	// Events is a file of one of Hive's delete_delta folders.
	Events
)

// Delete is something that deletes rows of one data file.
type Delete struct {
	Kind DeleteKind
	// Path is the delete file's, written as a data file's is. It is empty for an inline vector.
	Path string
	// Size is the whole delete file's. Rows counts the file's records, or a vector's positions.
	// Both are as the log has them, and may be Unknown.
	Size, Rows int64

	// Offset is where a vector's frame starts, and Length covers the frame: length, data and checksum.
	Offset, Length int64
	// Inline is the data of a vector that the log holds itself, from its magic number on.
	Inline []byte
	// DataPath is the data file's path exactly as a Positions file spells it.
	DataPath string
	// Columns are the field ids that an Equality file compares.
	Columns []int32

	// Found is where the delete file really is. The reader of a log leaves it empty.
	Found Object
}

// Object is a file in a store, at the version that was listed.
type Object struct {
	Scheme, Bucket, Path, Query string
	Size                        int64
	Version                     string
}
