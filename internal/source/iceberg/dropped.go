package iceberg

import (
	"cmp"
	"slices"

	"lakesweep/internal/shape"
	"lakesweep/internal/shape/projection"
)

// mayHaveEqualityDeletes spares most tables the parsing of their old schemas.
func (m *metadata) mayHaveEqualityDeletes(s *snapshot) bool {
	const none = `"0"`
	return m.FormatVersion > 1 && s != nil &&
		string(s.Summary.DeleteFiles) != none && string(s.Summary.EqualityDeletes) != none
}

// withDropped returns the columns with all that other schemas had beside them, or nil if there are no such.
func (m *metadata) withDropped(reader schemaReader, current schema) []projection.Column {
	all, _ := reader.read(current) // it has been read before
	count := 0
	// The newest schema that has a column has its widest type.
	newestFirst := func(a, b schema) int { return cmp.Compare(b.ID, a.ID) }
	for _, s := range slices.SortedFunc(slices.Values(m.Schemas), newestFirst) {
		old, _ := reader.read(s) // if it does not parse, a delete by one of its columns is quarantined
		count += addDropped(&all, old)
	}
	if count == 0 {
		return nil
	}
	return all
}

// addDropped adds the old columns that are not among the others, within structs too, and counts them.
func addDropped(columns *[]projection.Column, old []projection.Column) (count int) {
	places := make(map[int32]int, len(*columns))
	for i := range *columns {
		places[(*columns)[i].ID] = i
	}
	for _, c := range old {
		at, isKnown := places[c.ID]
		switch {
		case !isKnown:
			c.Dropped = true
			*columns = append(*columns, c)
			count++
		case c.Type.Kind == shape.Struct && (*columns)[at].Type.Kind == shape.Struct:
			count += addDropped(&(*columns)[at].Columns, c.Columns)
		}
	}
	return count
}
