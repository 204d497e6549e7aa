package livefile

import (
	"lakesweep/internal/column"
	"lakesweep/internal/profile"
	"lakesweep/internal/profile/logged"
)

var errUnnumbered = profile.Unsupported.Errorf("rows of its partition have been deleted by their ids, which it " +
	"does not store, and its name or a damaged file before it leaves them in doubt: compact the partition")

// rowIDs implements column.File for a file of Hive's that stores none. Its columns are those of eventKey.
type rowIDs struct {
	column.File
	first logged.RowID
}

// Read implements column.File.
func (r rowIDs) Read(part int, _ []column.Pick, crew column.Crew, consume column.Consumer) error {
	first := r.first.Row + rowsBefore(r, part)
	return r.File.Read(part, nil, crew, through(consume, func() adapter {
		ids := column.Batch{Columns: make([]column.Vector, len(eventKey))}
		return func(stored *column.Batch) (*column.Batch, error) {
			ids.First, ids.Rows = stored.First, stored.Rows
			for i := range ids.Columns {
				v := &ids.Columns[i]
				v.Type, v.Form, v.Len, v.Ints = eventKey[i].Type, column.Ints, stored.Rows, v.Ints[:0]
			}
			for row := range int64(stored.Rows) {
				for i, value := range [...]int64{r.first.Write, r.first.Bucket, first + stored.First + row} {
					ids.Columns[i].Ints = append(ids.Columns[i].Ints, value)
				}
			}
			return &ids, nil
		}
	}))
}
