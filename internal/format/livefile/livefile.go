// Package livefile reads a data file as its table sees it: through the table's schema, and less
// its deleted rows. It is the same for every kind of table with a log.
package livefile

import (
	"context"
	"errors"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"lakesweep/internal/format/input"
	"lakesweep/internal/profile/logged"
	"lakesweep/internal/shape"
	"lakesweep/internal/shape/projection"
)

// Opener opens a delete file. The caller closes it.
type Opener func(ctx context.Context, file logged.Object) (*input.File, error)

// Batch is some files that are read together, and so share their schemas and their delete files.
type Batch struct {
	open      Opener
	formats   Formats
	tables    map[projection.Key]*table
	positions map[logged.Object]*positionFile
	// valueSets holds a *valueSet for each file of deletes by value.
	valueSets sync.Map
}

// NewBatch takes the packed schemas of the files' tables. The shapes that it gives come from the pool.
func NewBatch(schemas [][]byte, shapes *shape.Pool, formats Formats, open Opener) (*Batch, error) {
	b := &Batch{
		open: open, formats: formats,
		tables: map[projection.Key]*table{}, positions: map[logged.Object]*positionFile{},
	}
	for _, packed := range schemas {
		schema, key, err := projection.Unpack(packed)
		if err != nil {
			return nil, err
		}
		b.tables[key] = newTable(schema, shapes)
	}
	return b, nil
}

// table is a schema, and its view of each shape that it has met.
type table struct {
	schema *projection.Schema
	shapes *shape.Pool
	views  sync.Map
	// forDeletes is the table as equality deletes see it, with the columns that it has dropped.
	forDeletes *table
}

func newTable(schema *projection.Schema, shapes *shape.Pool) *table {
	t := &table{schema: schema, shapes: shapes}
	t.forDeletes = t
	if schema.WithDropped != nil {
		wider := *schema
		wider.Columns = schema.WithDropped
		t.forDeletes = &table{schema: &wider, shapes: shapes}
	}
	return t
}

// File is one live data file. Its Entry has its partition values.
type File struct {
	logged.Entry
	// Deleted holds the positions of its deleted rows, from 0, once ReadDeletes has run. It is nil if there are none.
	Deleted *roaring64.Bitmap
	// ByValue holds the deletes that only its values can apply: equality deletes and Hive's events.
	ByValue []logged.Delete

	batch *Batch
	table *table
	// misstated is a delete file that has another count of rows than the log says, and counted is its own.
	misstated *logged.Delete
	counted   int64
	// deletesRead spares a search, which opens the file several times, from fetching its deletes again.
	deletesRead bool
}

// Add takes a file's profile.DataFile.Logged. Add all the files before reading any, and from one goroutine.
func (b *Batch) Add(packed string) (*File, error) {
	entry, err := logged.Unpack(packed)
	if err != nil {
		return nil, err
	}
	f := &File{Entry: entry, batch: b, table: b.tables[entry.Schema]}
	if f.table == nil {
		return nil, errors.New("a file came without its table's schema")
	}
	for _, d := range f.Deletes {
		switch d.Kind {
		case logged.Positions:
			b.expectPositions(d)
		case logged.Equality, logged.Events:
			f.ByValue = append(f.ByValue, d)
		}
	}
	return f, nil
}

// Schema returns the table's schema.
func (f *File) Schema() *projection.Schema { return f.table.schema }

// View returns how the table sees the file, given the file's own shape.
func (f *File) View(own *shape.Shape) *projection.View { return f.table.view(own) }

func (t *table) view(own *shape.Shape) *projection.View {
	view, known := t.views.Load(own)
	if !known {
		fresh := t.schema.View(own)
		fresh.Shape = t.shapes.Intern(fresh.Shape)
		view, _ = t.views.LoadOrStore(own, fresh)
	}
	return view.(*projection.View)
}

// OpenDelete opens one of the file's delete files. The caller closes it.
func (f *File) OpenDelete(ctx context.Context, d logged.Delete) (*input.File, error) {
	return f.batch.open(ctx, d.Found)
}

// ValueOf returns the partition value that a top-level column has in every row, or nil.
func (f *File) ValueOf(m *projection.Match) *logged.Value {
	for i := range f.Values {
		v := &f.Values[i]
		// A key outlives its column under that one's name, which a newer column may have taken.
		isOwn := !m.Dropped && v.Column == m.Name || m.Dropped && v.Column == "" && v.Name == m.Name
		if isOwn && m.Path == shape.Member("", m.Name) {
			return v
		}
	}
	return nil
}
