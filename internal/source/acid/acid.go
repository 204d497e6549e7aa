// Package acid reads a transactional Hive table, whose folders are its log: in each
// partition, the newest base and the deltas that no other covers.
package acid

import (
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"

	"lakesweep/internal/profile"
	"lakesweep/internal/profile/logged"
	"lakesweep/internal/shape/projection"
	"lakesweep/internal/source/tablelog"
	"lakesweep/internal/store"
	"lakesweep/internal/words"
)

const maxDeleteFiles = 10_000

// Kind is Hive ACID.
var Kind = tablelog.Kind{
	Format:         "acid",
	Title:          "Hive ACID",
	Marker:         func(name string) bool { return parseWrite(name) != nil },
	Starts:         []string{"base_", "delta_", "delete_delta_"},
	MarksPartition: true,
	Hidden:         isMarker,
	Open:           open,
}

// isMarker picks the files that are all there is of an empty base, such as TRUNCATE writes.
func isMarker(name string) bool { return name == "_orc_acid_version" || name == "_metadata_acid" }

// partition is one partition's folders.
type partition struct {
	writes  map[string]*write
	hasBase bool
	// deletes are the files of its live delete deltas.
	deletes []deleteFile
}

type deleteFile struct {
	path string
	of   *write
}

type table struct {
	folder     *tablelog.Folder
	listed     iter.Seq[profile.DataFile]
	partitions map[string]*partition
}

func open(_ context.Context, folder *tablelog.Folder, _ tablelog.Choice) (*tablelog.Table, error) {
	t := &table{folder: folder, listed: folder.Listed, partitions: map[string]*partition{}}
	var newest int64
	for file := range t.listed {
		p, w, _ := t.place(file.Name)
		if w != nil {
			newest = max(newest, w.last)
			p.hasBase = p.hasBase || w.isBase
		}
	}
	for _, p := range t.partitions {
		markLive(p.writes)
	}
	for file := range t.listed {
		p, w, path := t.place(file.Name)
		if w == nil || !w.live || !w.isDelete || !isData(file.Name) {
			continue
		}
		if len(p.deletes) == maxDeleteFiles {
			return nil, tablelog.Damaged(path, profile.TooLarge,
				"the partition has more than %s: compact the table", words.Count(maxDeleteFiles, "delete file"))
		}
		p.deletes = append(p.deletes, deleteFile{file.Name, w})
	}
	for _, p := range t.partitions {
		slices.SortFunc(p.deletes, func(a, b deleteFile) int { return strings.Compare(a.path, b.path) })
	}
	return &tablelog.Table{
		Version:  strconv.FormatInt(newest, 10),
		Schema:   &projection.Schema{Wrapped: true},
		ByFolder: true,
		Notes:    []string{"Only Hive's metastore knows which writes aborted or are still open, so their rows count."},
		Files:    t.files,
	}, nil
}

// place returns a file's partition with its path, and its write, which is nil for a file from
// before the table was transactional. It adds them to the table if they are new.
func (t *table) place(file string) (p *partition, w *write, path string) {
	folder, _ := store.SplitPath(file)
	path, name := splitAtWrite(folder)
	p = t.partitions[path]
	if p == nil {
		p = &partition{writes: map[string]*write{}}
		t.partitions[path] = p
	}
	if name != "" && p.writes[name] == nil {
		p.writes[name] = parseWrite(name)
	}
	return p, p.writes[name], path
}

// splitAtWrite returns the partition of a folder, and the name of the base or delta that it is or lies in.
func splitAtWrite(folder string) (partition, write string) {
	start := 0
	for name := range strings.SplitSeq(folder, "/") {
		above := folder[:max(start-1, 0)]
		switch {
		case strings.Contains(name, "="):
		case parseWrite(name) != nil:
			return above, name
		case strings.HasPrefix(name, "HIVE_UNION_SUBDIR_"):
			return above, ""
		}
		start += len(name) + 1
	}
	return folder, ""
}

// isData is false for a marker, and for the file in which a streaming writer says how much it has flushed.
func isData(path string) bool {
	_, name := store.SplitPath(path)
	return !isMarker(name) && !strings.HasSuffix(name, "_flush_length")
}

func (t *table) files(ctx context.Context, _ tablelog.Scope, emit func([]tablelog.File) error) error {
	firstRows, err := t.numberOriginals(ctx)
	if err != nil {
		return err
	}
	batch := tablelog.Batch{Emit: emit}
	for listed := range t.listed {
		p, w, path := t.place(listed.Name)
		if !p.isLive(w) {
			continue
		}
		file := tablelog.File{
			Path:      listed.Name,
			Entry:     logged.Entry{Size: logged.Unknown, Rows: logged.Unknown},
			Partition: path,
			Below:     true,
			NoData:    !isData(listed.Name) || w != nil && w.isDelete,
		}
		if !file.NoData {
			file.Deletes, file.FirstRow = p.deletesOf(w), firstRows[listed.Name]
		}
		if err := batch.Add(file); err != nil {
			return err
		}
	}
	return batch.Flush()
}

// isLive takes nil for the files from before the table was transactional.
func (p *partition) isLive(w *write) bool { return w == nil && !p.hasBase || w != nil && w.live }

// deletesOf returns the delete files that may name rows of a write: all but those from before it.
func (p *partition) deletesOf(w *write) (deletes []logged.Delete) {
	for _, file := range p.deletes {
		if w == nil || file.of.last >= w.first {
			deletes = append(deletes,
				logged.Delete{Kind: logged.Events, Path: file.path, Size: logged.Unknown, Rows: logged.Unknown})
		}
	}
	return deletes
}
