package acid

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"lakesweep/internal/format/input"
	"lakesweep/internal/format/orc"
	"lakesweep/internal/profile"
	"lakesweep/internal/profile/logged"
	"lakesweep/internal/shape"
	"lakesweep/internal/source/tablelog"
	"lakesweep/internal/store"
)

// An original is a file that stores no row ids: one from before the table had transactions, or one that LOAD DATA
// put into a write. Hive numbers the rows of a bucket's originals as one run, in the order of their paths.

// originalPattern captures an original's bucket.
var originalPattern = regexp.MustCompile(`^(\d{1,9})_\d+(?:_copy_\d+)?$`)

const (
	// A row id's bucket has the version of its layout, the bucket's number and the statement's, of 12 bits each.
	bucketLayout, bucketShift, mostBuckets = 1 << 29, 16, 1 << 12

	footersAtOnce = 32
	footerMemory  = 256 << 20
)

// run is what the originals that are numbered together share.
type run struct {
	partition *partition
	first     logged.RowID
}

// runOf reports whether a live file is named as an original, and deletes apply to it.
func (t *table) runOf(path string) (r run, isOne bool) {
	_, name := store.SplitPath(path)
	p, w, _ := t.place(path)
	if len(p.deletes) == 0 || !p.isLive(w) || w != nil && w.isDelete {
		return r, false
	}
	match := originalPattern.FindStringSubmatch(name)
	if match == nil {
		return r, false
	}
	bucket, _ := strconv.ParseInt(match[1], 10, 64) // the pattern has few digits
	var statement int64
	switch {
	case w != nil && w.isBase:
		r.first.Write = w.last
	case w != nil:
		r.first.Write, statement = w.first, w.statement
	}
	r.partition, r.first.Bucket = p, bucketLayout|bucket<<bucketShift|statement
	return r, bucket < mostBuckets && statement < mostBuckets && len(p.deletesOf(w)) > 0
}

// numberOriginals returns the id of each original's first row, by its path. It leaves
// out those that come after a file whose rows cannot be counted.
func (t *table) numberOriginals(ctx context.Context) (map[string]*logged.RowID, error) {
	runs := map[run][]profile.DataFile{}
	for file := range t.listed {
		if r, isOne := t.runOf(file.Name); isOne {
			runs[r] = append(runs[r], file)
		}
	}
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(footersAtOnce)
	rows, memory := map[run][]int64{}, input.NewMemory(footerMemory)
	for r, files := range runs {
		slices.SortFunc(files, func(a, b profile.DataFile) int { return strings.Compare(a.Name, b.Name) })
		counts := make([]int64, len(files))
		rows[r] = counts
		for i, file := range files[:len(files)-1] {
			reads.Go(func() (err error) {
				counts[i], err = t.countRows(ctx, file, memory)
				return err
			})
		}
	}
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	firsts := map[string]*logged.RowID{}
	for r, files := range runs {
		id := r.first
		for i, count := range rows[r] {
			firsts[files[i].Name] = new(id)
			if count == profile.UnknownRows {
				break
			}
			id.Row += count
		}
	}
	return firsts, nil
}

// countRows gives profile.UnknownRows for a file that is at fault, which the sweep will find and report.
func (t *table) countRows(ctx context.Context, file profile.DataFile, memory *input.Memory) (int64, error) {
	if file.Size == 0 {
		return 0, nil
	}
	data, err := t.folder.OpenListed(ctx, file.Name, file)
	if err != nil {
		return 0, err
	}
	p, err := readFooter(input.New(ctx, file.Name, file.Size, data, memory))
	if _, isOwnFault := errors.AsType[*profile.Unreadable](err); isOwnFault {
		return profile.UnknownRows, nil
	}
	return p.Rows, tablelog.Blame(file.Name, err)
}

func readFooter(f *input.File) (p profile.Profile, err error) {
	defer f.Close()
	defer input.QuarantinePanic(&err)
	// One request then holds most footers.
	if _, err := f.Tail(64 << 10); err != nil {
		return p, err
	}
	return orc.Read(f, &shape.Pool{}, profile.Request{})
}
