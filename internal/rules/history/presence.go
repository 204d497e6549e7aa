package history

import (
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/shape"
)

// presence follows a column that some files lack, and reports whether the table has it in the end.
func (f *siblings) presence(col *column, seen sightings, path func(*period) string, types adoptions[shape.Type]) bool {
	has := func(c *fileGroup) bool { return col.fields[c.shape] != nil }
	lacks := func(c *fileGroup) bool { return !has(c) }
	// Wording a change is slow, and most of a column's are the same.
	var last shape.Difference
	var worded finding.Change
	change := func(d shape.Difference) finding.Change {
		if d != last {
			last, worded = d, f.change(d)
		}
		return worded
	}
	dropped := func(c *fileGroup) finding.Change {
		from, likely := types.at(c.period).String(), f.likelyRename(col, c)
		return change(shape.Difference{Drift: shape.Dropped, Column: path(c.period), From: from, Likely: likely})
	}
	added := func(c *fileGroup) finding.Change {
		to, shifts := types.at(c.period).String(), f.shifts(col, c.shape)
		return change(shape.Difference{Drift: shape.Added, Column: path(c.period), To: to, Shifts: shifts})
	}
	// The table starts with the column if at least half of its first files have it.
	inTable := seen[0].period == f.seen[0].period && 2*seen[0].files() >= f.seen[0].files()
	for i := 0; i < len(f.seen); i++ {
		if inTable {
			s := f.seen[i]
			retired := f.seen.lasts(i, lacks) && f.accepts(s.period, dropped(s.groups[0]))
			for _, c := range s.groups {
				if lacks(c) {
					f.note(c, retired, dropped(c))
				}
			}
			inTable = !retired
			continue
		}
		// While the table lacks the column, skip ahead to the next period that has it.
		next := seen.at(f.seen[i].period)
		if next == len(seen) {
			break
		}
		s := seen[next]
		i = f.seen.at(s.period)
		inTable = len(s.groups) == len(f.seen[i].groups) && f.seen.lasts(i, has)
		for _, c := range s.groups {
			f.note(c, inTable, added(c))
		}
	}
	return inTable
}

// shifts reports whether a new column stands before an older one.
func (f *siblings) shifts(col *column, s *shape.Shape) bool {
	if !f.Positional {
		return false
	}
	if f.shifting[s] == nil {
		f.shifting[s] = map[*column]bool{}
		var oldest *column
		for _, one := range slices.Backward(f.columnsOf[s]) {
			f.shifting[s][one] = oldest != nil && oldest.isOlderThan(one)
			if oldest == nil || one.isOlderThan(oldest) {
				oldest = one
			}
		}
	}
	return f.shifting[s][col]
}

// isOlderThan takes, of two columns that arrived together, the one that more shapes have for the older.
func (c *column) isOlderThan(other *column) bool {
	return c.arrived < other.arrived || c.arrived == other.arrived && len(c.shapes) > len(other.shapes)
}

// likelyRename names the column that a dropped one may have become in these files, or returns "".
func (f *siblings) likelyRename(dropped *column, c *fileGroup) string {
	if f.container != shape.Struct {
		return ""
	}
	old := dropped.shapes[0]
	newcomers, known := f.newcomers[[2]*shape.Shape{old, c.shape}]
	if !known {
		for _, col := range f.columnsOf[c.shape] {
			if col.fields[old] == nil {
				newcomers = append(newcomers, col.fields[c.shape])
			}
		}
		f.newcomers[[2]*shape.Shape{old, c.shape}] = newcomers
	}
	if likely := shape.LikelyRename(dropped.fields[old], newcomers); likely != nil {
		return shape.Member(f.path(c.period), likely.Name)
	}
	return ""
}
