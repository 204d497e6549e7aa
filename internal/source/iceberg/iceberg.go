// Package iceberg reads one snapshot of an Iceberg table, of format 1 to 3: its schema, its live
// data files, and the delete files that apply to each.
package iceberg

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"lakesweep/internal/profile"
	"lakesweep/internal/source/tablelog"
	"lakesweep/internal/store"
)

const metadataFolder = "metadata"

// Kind is Apache Iceberg.
var Kind = tablelog.Kind{
	Format:  "iceberg",
	Title:   "Iceberg",
	Marker:  func(name string) bool { return name == metadataFolder },
	Starts:  []string{metadataFolder + "/"},
	Proof:   func(name string) bool { return metadataStem(name) != name },
	Setting: "snapshot",
	Open:    open,
}

// table is a table whose metadata file has been read.
type table struct {
	folder *tablelog.Folder
	// listed holds the files of the metadata folder by name, if it was listed.
	listed   []profile.DataFile
	metadata *metadata
	// snapshot is nil in a table that nothing was ever written to.
	snapshot *snapshot
	specs    map[int64]*spec
}

func open(ctx context.Context, folder *tablelog.Folder, choice tablelog.Choice) (*tablelog.Table, error) {
	t := &table{folder: folder}
	path := choice.Metadata
	if path == "" {
		var err error
		t.listed, err = folder.List(ctx, metadataFolder)
		if err != nil {
			return nil, err
		}
		path, err = latestMetadata(t.listed)
		if err != nil {
			return nil, err
		}
	}
	file, err := t.open(ctx, path)
	if err != nil {
		return nil, err
	}
	t.metadata, err = parseMetadata(file)
	if err != nil {
		return nil, tablelog.Blame(path, err)
	}
	folder.Recorded = t.metadata.Location
	return t.choose(path, choice.Version)
}

// choose settles the snapshot and its schema.
func (t *table) choose(metadataPath, wanted string) (*tablelog.Table, error) {
	m := t.metadata
	opened := &tablelog.Table{Version: "none", Files: t.files}
	if m.ViewUUID != "" {
		opened.Notes = []string{"It is an Iceberg view, which has no files."}
		return opened, nil
	}
	if err := m.knows(wanted); err != nil {
		return nil, err
	}
	var schemaID int64
	var err error
	t.snapshot, schemaID, err = m.choose(wanted)
	if err != nil {
		return nil, tablelog.Blame(metadataPath, err)
	}
	opened.Schema, err = m.projection(schemaID, t.snapshot)
	if err != nil {
		return nil, tablelog.Blame(metadataPath, err)
	}
	t.specs, opened.Keys = m.partitionSpecs(opened.Schema.Columns)
	if t.snapshot != nil {
		opened.Version = strconv.FormatInt(t.snapshot.ID, 10)
	}
	return opened, nil
}

// open returns a reader of a part of the log. The listing of the metadata folder saves a request for each.
func (t *table) open(ctx context.Context, path string) (*io.SectionReader, error) {
	relative, _ := t.folder.Within(path)
	folder, name := store.SplitPath(relative)
	i, found := slices.BinarySearchFunc(t.listed, name, func(file profile.DataFile, name string) int {
		return strings.Compare(file.Name, name)
	})
	if found && folder == metadataFolder {
		return t.folder.OpenListed(ctx, path, t.listed[i])
	}
	return t.folder.Open(ctx, path)
}

// path turns a recorded path into one that the table's folder takes. A table whose location is
// relative to its writer's working folder starts every path with that location.
func (t *table) path(recorded string) string {
	relative, inside := t.folder.Within(recorded)
	if !inside {
		return recorded
	}
	if len(relative) < len(recorded) {
		return relative
	}
	return strings.TrimPrefix(relative, strings.TrimSuffix(t.metadata.Location, "/")+"/")
}
