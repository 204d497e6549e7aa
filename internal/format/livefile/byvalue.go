package livefile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"lakesweep/internal/column"
	"lakesweep/internal/digest"
	"lakesweep/internal/format/input"
	"lakesweep/internal/profile"
	"lakesweep/internal/profile/logged"
	"lakesweep/internal/shape"
	"lakesweep/internal/shape/projection"
	"lakesweep/internal/words"
)

// mostValueDeletes bounds the records of one delete file, each of which takes 16 bytes for as long as its batch.
const mostValueDeletes = 8 << 20

// valueSet is a file of equality deletes or of Hive's delete events, as the hashes of its
// records. It is read once for all the batch's files that it applies to.
type valueSet struct {
	once   sync.Once
	delete logged.Delete
	// picks go by the table's shape for equality deletes, and by the file's own for events.
	picks  []column.Pick
	hashes []digest.Hash
	err    error
}

func compareHashes(a, b digest.Hash) int { return cmp.Or(cmp.Compare(a.A, b.A), cmp.Compare(a.B, b.B)) }

func (s *valueSet) has(hash digest.Hash) bool {
	_, found := slices.BinarySearchFunc(s.hashes, hash, compareHashes)
	return found
}

func (f *File) readValueDeletes(ctx context.Context) (sets []*valueSet, err error) {
	for _, d := range f.ByValue {
		key := fmt.Sprint(d.Found, d.Columns, f.Entry.Schema)
		known, _ := f.batch.valueSets.LoadOrStore(key, &valueSet{delete: d})
		set := known.(*valueSet)
		set.once.Do(func() { set.err = f.readSet(ctx, set) })
		if set.err != nil {
			return nil, blame(&d, set.err)
		}
		sets = append(sets, set)
	}
	return sets, nil
}

// eventKey is the write, bucket and row id by which Hive knows a row.
var eventKey = []column.Pick{
	{Index: 1, Type: shape.Type{Kind: shape.Int, Size: 64}, Common: "write"},
	{Index: 2, Type: shape.Type{Kind: shape.Int, Size: 32}, Common: "bucket"},
	{Index: 3, Type: shape.Type{Kind: shape.Int, Size: 64}, Common: "row"},
}

func (f *File) readSet(ctx context.Context, set *valueSet) (err error) {
	defer input.QuarantineQuietly(&err)
	set.picks = eventKey
	if set.delete.Kind == logged.Equality {
		var found int
		set.picks, found = picksByID(f.table.forDeletes.schema.Columns, set.delete.Columns)
		if found == 0 || found != len(set.delete.Columns) {
			return profile.Unsupported.Errorf("it compares a column that is in none of the table's schemas")
		}
	}
	data, err := f.OpenDelete(ctx, set.delete)
	if err != nil {
		return err
	}
	defer data.Close()
	seen, err := f.project(data, profile.Request{})
	if err == nil && set.delete.Kind == logged.Events && !seen.isWrapped() {
		return profile.Corrupt.Errorf("it lacks the columns of Hive's delete events")
	}
	for part := 0; err == nil && part < len(seen.Parts()); part++ {
		err = seen.eachKey(part, set, nil, func(_ int64, keys []digest.Hash) error {
			set.hashes = append(set.hashes, keys...)
			if len(set.hashes) > mostValueDeletes {
				return profile.TooLarge.Errorf("it has more than %s records", words.Number(mostValueDeletes))
			}
			return context.Cause(ctx)
		})
	}
	slices.SortFunc(set.hashes, compareHashes)
	return err
}

// picksByID picks the columns with some field ids, within whatever structs they lie, and counts them.
func picksByID(columns []projection.Column, ids []int32) (picks []column.Pick, found int) {
	for i := range columns {
		c := &columns[i]
		fields, within := picksByID(c.Columns, ids)
		if c.HasID && slices.Contains(ids, c.ID) && !c.Type.Nested() {
			within = 1
		}
		if within > 0 {
			picks = append(picks, column.Pick{Index: i, Type: c.Type, Fields: fields, Common: strconv.Itoa(i)})
			found += within
		}
	}
	return picks, found
}

// eachKey shows the hashes of what a set compares, for each batch of one part, with the number of its first row.
func (p *projected) eachKey(part int, set *valueSet, crew column.Crew, show func(int64, []digest.Hash) error) error {
	var file column.File
	switch {
	case set.delete.Kind == logged.Equality:
		file = &projected{File: p.File, file: p.file, own: p.own, view: p.file.table.forDeletes.view(p.own)}
	case p.isWrapped():
		file = p.File
	case p.file.FirstRow != nil:
		file = rowIDs{File: p.File, first: *p.file.FirstRow}
	default:
		return errUnnumbered
	}
	return file.Read(part, set.picks, crew, func(batches column.Batches) error {
		hasher := digest.NewHasher(set.picks)
		defer hasher.Close()
		return batches(func(batch *column.Batch) error { return show(batch.First, hasher.Rows(batch)) })
	})
}

// liveRows implements column.File, and marks the deleted rows.
type liveRows struct {
	*projected
	sets []*valueSet
}

// Read implements column.File.
func (l *liveRows) Read(part int, picks []column.Pick, crew column.Crew, consume column.Consumer) error {
	first := uint64(rowsBefore(l, part))
	deleted, err := l.deletedIn(part, first, crew)
	if err != nil {
		return err
	}
	if !deleted.IsEmpty() {
		consume = through(consume, func() adapter { return (&marker{deleted: deleted.Iterator(), first: first}).mark })
	}
	return l.projected.Read(part, picks, crew, consume)
}

func rowsBefore(file column.File, part int) (rows int64) {
	for _, earlier := range file.Parts()[:part] {
		rows += earlier.Rows
	}
	return rows
}

// deletedIn returns at least the deleted positions of a part, whose first row is at this one.
// It reads the part once for each list of columns that deletes compare.
func (l *liveRows) deletedIn(part int, first uint64, crew column.Crew) (*roaring64.Bitmap, error) {
	var mu sync.Mutex
	deleted := roaring64.New()
	byColumns := map[string][]*valueSet{}
	for _, set := range l.sets {
		columns := fmt.Sprint(set.delete.Columns)
		byColumns[columns] = append(byColumns[columns], set)
	}
	for _, sets := range byColumns {
		err := l.eachKey(part, sets[0], crew, func(row int64, keys []digest.Hash) error {
			var positions []uint64
			for i, key := range keys {
				if slices.ContainsFunc(sets, func(set *valueSet) bool { return set.has(key) }) {
					positions = append(positions, first+uint64(row)+uint64(i))
				}
			}
			mu.Lock()
			defer mu.Unlock()
			deleted.AddMany(positions)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if l.file.Deleted == nil {
		return deleted, nil
	}
	if deleted.IsEmpty() {
		return l.file.Deleted, nil
	}
	for all := l.file.Deleted.Iterator(); all.HasNext(); {
		deleted.Add(all.Next())
	}
	return deleted, nil
}

// marker lists the deleted rows of a part, whose first row is at this position.
type marker struct {
	deleted roaring64.IntPeekable64
	first   uint64
	batch   column.Batch
}

func (m *marker) mark(all *column.Batch) (*column.Batch, error) {
	m.batch = column.Batch{First: all.First, Rows: all.Rows, Columns: all.Columns, Deleted: m.batch.Deleted[:0]}
	start := m.first + uint64(all.First)
	m.deleted.AdvanceIfNeeded(start)
	for m.deleted.HasNext() && m.deleted.PeekNext() < start+uint64(all.Rows) {
		m.batch.Deleted = append(m.batch.Deleted, int32(m.deleted.Next()-start))
	}
	return &m.batch, nil
}

// countLive counts the rows that no delete applies to. It reads the columns that deletes compare.
func (f *File) countLive(data *input.File, req profile.Request) (_ int64, err error) {
	defer input.QuarantineQuietly(&err)
	// Waiting for a delete file's memory while holding this one's footer could deadlock the worker.
	data.Close()
	values, err := f.OpenValues(data, req)
	if err != nil {
		return 0, err
	}
	var rows atomic.Int64
	count := func(batch *column.Batch) error {
		rows.Add(int64(batch.Live()))
		return context.Cause(data.Context())
	}
	err = data.Crew.Share(len(values.Parts()), func() {}, func(part int) (err error) {
		defer input.QuarantineQuietly(&err)
		return values.Read(part, nil, data.Crew, func(batches column.Batches) error { return batches(count) })
	})
	return rows.Load(), err
}
