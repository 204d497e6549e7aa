package rowdiff

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"lakesweep/internal/column"
	"lakesweep/internal/finding"
	"lakesweep/internal/protocol"
	"lakesweep/internal/wire"
	"lakesweep/internal/worker/extsort"
	"lakesweep/internal/worker/rowscan"
)

// join walks both sides in step. Records with the same first two words pair off, in the order of their positions.
// One that is left over comes with whether the other side has its like.
func (s *search) join(
	ctx context.Context, sides [2]*extsort.Sorter,
	paired func(source, target *extsort.Record), leftOver func(side int, r *extsort.Record, hasLike bool),
) error {
	a, b := sides[source].Sorted(), sides[target].Sorted()
	var last [2]uint64
	anyPaired := false
	for steps := 1; a.Record != nil || b.Record != nil; steps++ {
		if steps%(1<<16) == 0 {
			s.progress()
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
		}
		side, cursor := source, a
		switch order(a.Record, b.Record) {
		case 0:
			last, anyPaired = [2]uint64(a.Record[:2]), true
			paired(a.Record, b.Record)
			a.Next()
			b.Next()
			continue
		case 1:
			side, cursor = target, b
		}
		leftOver(side, cursor.Record, anyPaired && last == [2]uint64(cursor.Record[:2]))
		cursor.Next()
	}
	return errors.Join(sides[source].Err(), sides[target].Err())
}

// order puts the end of a side last.
func order(a, b *extsort.Record) int {
	switch {
	case a == nil:
		return 1
	case b == nil:
		return -1
	}
	return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1]))
}

// lowest keeps the least few of many positions.
type lowest struct {
	limit int
	kept  []uint64
	// bound is above every position that can still be among them, or is zero.
	bound uint64
}

func (l *lowest) add(position uint64) {
	if l.bound != 0 && position > l.bound {
		return
	}
	l.kept = append(l.kept, position)
	if len(l.kept) > 2*l.limit {
		l.bound = l.sorted()[l.limit-1]
	}
}

func (l *lowest) sorted() []uint64 {
	slices.Sort(l.kept)
	l.kept = l.kept[:min(len(l.kept), l.limit)]
	return l.kept
}

// match counts the rows that the other side lacks, and then looks closer at them.
func (s *search) match(ctx context.Context) error {
	var counts [2]int64
	var first [2]lowest
	var byKey [2]*extsort.Sorter
	for side := range byKey {
		first[side].limit = finding.MostSamples
		if s.Fetch {
			first[side].limit = protocol.MostFetched
		}
		byKey[side] = extsort.New(s.memory, s.rows[side].Len())
		defer byKey[side].Close()
	}
	atFault := make([]bool, len(s.files))
	err := s.join(ctx, s.rows, func(_, _ *extsort.Record) {}, func(side int, r *extsort.Record, hasLike bool) {
		counts[side]++
		first[side].add(r[2])
		atFault[r[2]>>rowBits] = true
		if len(s.Key) > 0 {
			byKey[side].Add(keyRecord(r, hasLike))
		}
	})
	s.rows[source].Close()
	s.rows[target].Close()
	s.found.OnlyInSource, s.found.OnlyInTarget = counts[source], counts[target]
	for file, is := range atFault {
		if is {
			s.found.Files = append(s.found.Files, file)
		}
	}
	for side := range first {
		for _, at := range first[side].sorted()[:min(counts[side], finding.MostSamples)] {
			s.found.Samples = append(s.found.Samples, rowAt(at))
		}
	}
	if err == nil && len(s.Key) > 0 {
		err = s.matchKeys(ctx, byKey)
	}
	if err == nil && s.Fetch {
		err = s.fetch(ctx, slices.Concat(first[source].kept, first[target].kept))
	}
	return err
}

// keyRecord sorts by key. Among the rows of one key, further copies of a row that both sides have come last.
func keyRecord(r *extsort.Record, isCopy bool) extsort.Record {
	if isCopy {
		return extsort.Record{r[3], 0, copyFlag | r[2], r[2]}
	}
	return extsort.Record{r[3], 0, r[2], r[2]}
}

const copyFlag = 1 << 63

// matchKeys takes two differing rows of one key for a changed row, and finds the columns in which such rows differ.
func (s *search) matchKeys(ctx context.Context, byKey [2]*extsort.Sorter) error {
	changed := extsort.New(s.memory, 2*min(byKey[source].Len(), byKey[target].Len()))
	defer changed.Close()
	err := s.join(ctx, byKey, func(a, b *extsort.Record) {
		s.found.Changed++
		changed.Add(extsort.Record{a[3]}, extsort.Record{b[3]})
	}, func(side int, r *extsort.Record, _ bool) {
		switch {
		case side == source:
			s.found.Lost++
		case r[2]&copyFlag != 0:
			s.found.Repeated++
		default:
			s.found.Extra++
		}
	})
	if err != nil {
		return err
	}
	return s.revisit(ctx, changed, func(h *hasher, _ *column.Batch, _ int64, rows []int) {
		for _, row := range rows {
			h.sumByKey(row)
		}
	})
}

// fetch spells the rows at some positions, as far as there is memory for them.
func (s *search) fetch(ctx context.Context, positions []uint64) error {
	wanted := extsort.New(s.memory, int64(len(positions)))
	defer wanted.Close()
	for _, at := range positions {
		wanted.Add(extsort.Record{at})
	}
	var fetched []protocol.Row
	room := s.memory
	err := s.revisit(ctx, wanted, func(h *hasher, batch *column.Batch, first int64, rows []int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, i := range rows {
			row := rowAt(h.positions[i])
			if room > 0 {
				row.JSON = batch.JSON(s.scans[h.file].Picks, int(row.Number-first))
				room -= int64(len(row.JSON))
			}
			fetched = append(fetched, row)
		}
	})
	slices.SortFunc(fetched, func(a, b protocol.Row) int {
		return cmp.Compare(position(a.File, a.Number), position(b.File, b.Number))
	})
	if err == nil {
		s.found.Fetched, err = wire.Marshal(fetched)
	}
	return err
}

// revisit reads again the parts that hold some positions. It shows each batch that has any, once
// it is hashed, with the number of its first row and their places among its live rows.
func (s *search) revisit(
	ctx context.Context, positions *extsort.Sorter, show func(*hasher, *column.Batch, int64, []int),
) error {
	from := positions.Index()
	scans := slices.Clone(s.scans)
	for i := range scans {
		if next := from(position(i, 0)).Record; next == nil || rowAt(next[0]).File != i {
			scans[i].Open = nil
		}
		scans[i].Wants = func(part rowscan.Part) bool {
			next := from(position(i, part.First)).Record
			return part.Rows < 0 || next != nil && next[0] < position(i, part.First+part.Rows)
		}
	}
	err := s.scan(ctx, scans, func(part rowscan.Part, read func(func(*column.Batch, int64)) error) error {
		next := from(position(part.File, part.First))
		isBefore := func(row int64) bool { return next.Record != nil && next.Record[0] < position(part.File, row) }
		h := s.newHasher(part.File)
		defer h.Close()
		var rows []int
		err := read(func(batch *column.Batch, first int64) {
			if isBefore(first) {
				// Those positions were in the batches of other goroutines.
				next = from(position(part.File, first))
			}
			if !isBefore(first + int64(batch.Rows)) {
				return
			}
			h.hash(batch, first)
			rows = rows[:0]
			for i, at := range h.positions {
				if next.Record != nil && next.Record[0] == at {
					rows = append(rows, i)
					next.Next()
				}
			}
			show(h, batch, first, rows)
		})
		s.addSums(s.sideOf(part.File), h.sums)
		return err
	})
	return errors.Join(err, positions.Err())
}
