// Package cursor steps through the rows of a Parquet file that describes a table, such as a checkpoint.
// It streams a few columns of text and integers side by side, in bounded memory.
package cursor

import (
	"errors"
	"slices"

	"lakesweep/internal/format/input"
	"lakesweep/internal/format/parquet/footer"
	"lakesweep/internal/format/parquet/schema"
	"lakesweep/internal/format/parquet/values"
	"lakesweep/internal/shape"
)

// File is a Parquet file whose footer has been read. Its row groups may be read concurrently.
type File struct {
	data   *input.File
	leaves []*schema.Leaf
	groups []values.RowGroup
	rows   int64
}

// Open reads the footer, and with it at least tail bytes of the file's end, which are then not read again.
// Damage, here and in Rows.Err, is a *profile.Unreadable.
func Open(data *input.File, tail int64) (f *File, err error) {
	defer input.QuarantinePanic(&err)
	if _, err := data.Tail(tail); err != nil {
		return nil, err
	}
	var ft footer.Footer
	err = ft.Read(data, schema.NewCache(&shape.Pool{}))
	if why, notUnderstood := errors.AsType[*schema.NotUnderstood](err); notUnderstood {
		return nil, why.Reason.Errorf("%v", why)
	}
	if err != nil {
		return nil, err
	}
	groups, err := values.RowGroups(&ft)
	return &File{data: data, leaves: ft.Schema.Leaves, groups: groups, rows: ft.Rows}, err
}

// RowGroups counts the row groups.
func (f *File) RowGroups() int { return len(f.groups) }

// RowCount counts the rows.
func (f *File) RowCount() int64 { return f.rows }

// Has reports whether the file has a leaf column with this path.
func (f *File) Has(path string) bool { return f.leaf(path) >= 0 }

func (f *File) leaf(path string) int {
	return slices.IndexFunc(f.leaves, func(leaf *schema.Leaf) bool { return leaf.Path == path })
}

// Rows is a place in one row group. It starts before the first row.
type Rows struct {
	file    *File
	group   int
	left    int64
	columns []*Column
	err     error
}

// Rows returns a cursor over a row group. Ask it for its columns before the first Next, and close it.
func (f *File) Rows(group int) *Rows { return &Rows{file: f, group: group, left: f.groups[group].Rows} }

// Column returns the leaf with this path, such as add.path or features[]. One that the file lacks is always null.
func (r *Rows) Column(path string) *Column {
	c := &Column{}
	leaf := r.file.leaf(path)
	if leaf < 0 || r.file.leaves[leaf].Type.Kind == shape.Null {
		return c
	}
	if err := c.open(r.file.data, &r.file.groups[r.group].Chunks[leaf]); err != nil {
		r.err = err
	} else {
		r.columns = append(r.columns, c)
	}
	return c
}

// Map returns the two leaves of a map.
func (r *Rows) Map(path string) (keys, values *Column) {
	return r.Column(shape.Child(path, shape.Map, 0, "")), r.Column(shape.Child(path, shape.Map, 1, ""))
}

// Next moves every column to the next row. It returns false at the end, or after an error.
func (r *Rows) Next() bool {
	if r.left == 0 || len(r.columns) == 0 {
		return false
	}
	r.left--
	for i := 0; i < len(r.columns) && r.err == nil; i++ {
		r.err = r.columns[i].nextRow()
	}
	return r.err == nil
}

// Err returns why Next stopped early, if it did.
func (r *Rows) Err() error {
	if bad, damaged := errors.AsType[*values.Damage](r.err); damaged {
		return bad.Unreadable(r.group)
	}
	return r.err
}

// Close frees the columns' pages.
func (r *Rows) Close() {
	for _, c := range r.columns {
		c.levels.Close()
	}
}
