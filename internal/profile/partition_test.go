package profile

import (
	"fmt"
	"testing"

	"lakesweep/internal/shape"
)

var (
	parquetShape = shape.New(shape.Layout{Format: shape.Parquet})
	csvShape     = shape.New(shape.Layout{Format: shape.CSV})
)

func fileOf(name string, s *shape.Shape, writer string, rows int64) File {
	kind := FileKind{Shape: s, Writer: writer}
	return File{DataFile: DataFile{Name: name}, Profile: Profile{FileKind: kind, Rows: rows}}
}

func TestFilesAreGroupedByKind(t *testing.T) {
	// The second number of writers is enough for the groups to be indexed.
	for _, writers := range []int{3, 2 * searchedGroups} {
		var files Files
		for _, name := range []string{"b", "a"} {
			for i := range writers {
				files = append(files, fileOf(name, parquetShape, fmt.Sprint(i), 5))
			}
		}
		p := NewPartition("", files)
		if len(p.Groups) != writers || p.Rows() != int64(10*writers) || p.FirstFile() != "a" {
			t.Errorf("%d writers: got %d groups and %d rows", writers, len(p.Groups), p.Rows())
		}
	}
}

func TestFilesThatAreSetAsideCountAsUnread(t *testing.T) {
	p := NewPartition("", Files{
		fileOf("a", parquetShape, "", 5),
		fileOf("b", csvShape, "", UnknownRows),
		{Unreadable: &Unreadable{Reason: Corrupt}},
	})
	if p.Rows() != UnknownRows || p.Unread != 1 {
		t.Errorf("at first: %d rows, and %d files unread", p.Rows(), p.Unread)
	}
	p.KeepOnlyFormat(shape.Parquet)
	var names string
	for _, f := range p.Readable() {
		names += f.Name
	}
	if p.Rows() != 5 || p.Unread != 2 || names != "a" {
		t.Errorf("then: %d rows in %q, and %d files unread", p.Rows(), names, p.Unread)
	}
}

func TestSetShapeLeavesOtherGroupsAlone(t *testing.T) {
	before, after := shape.New(shape.Layout{Format: shape.Parquet}), shape.New(shape.Layout{Format: shape.ORC})
	kind := &FileKind{Shape: before, Writer: "spark", Tier: Arrow}
	changed, other := Group{FileKind: kind}, Group{FileKind: kind}
	changed.SetShape(after)
	if *changed.FileKind != (FileKind{Shape: after, Writer: "spark", Tier: Arrow}) || other.Shape != before {
		t.Errorf("got %+v and %+v", changed.FileKind, other.FileKind)
	}
}
