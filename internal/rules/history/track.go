package history

import (
	"cmp"
	"slices"
	"sort"

	"lakesweep/internal/finding"
	"lakesweep/internal/shape"
)

// sighting is the groups of one period that have some column.
type sighting struct {
	period *period
	groups []*fileGroup
}

// sightings is a column's history: the periods in which it appears, oldest first.
type sightings []sighting

func (h *history) sightings(shapes []*shape.Shape) (seen sightings) {
	groups := h.groupsByPeriod(shapes)
	seen = make(sightings, 0, min(len(groups), len(h.periods)))
	for start, end := 0, 0; start < len(groups); start = end {
		for end < len(groups) && groups[end].period == groups[start].period {
			end++
		}
		seen = append(seen, sighting{groups[start].period, groups[start:end]})
	}
	return seen
}

// groupsByPeriod returns the groups of some shapes, oldest first, and within a period in the order of the shapes.
func (h *history) groupsByPeriod(shapes []*shape.Shape) []*fileGroup {
	total := 0
	for _, s := range shapes {
		total += len(h.groups[s])
	}
	groups := make([]*fileGroup, 0, total)
	if total < len(h.periods) || len(shapes) == 1 {
		for _, s := range shapes {
			groups = append(groups, h.groups[s]...)
		}
		slices.SortStableFunc(groups, func(a, b *fileGroup) int { return a.period.index - b.period.index })
		return groups
	}
	// With more groups than periods, counting them is quicker than comparing them.
	next := make([]int, len(h.periods)+1)
	for _, s := range shapes {
		for _, c := range h.groups[s] {
			next[c.period.index+1]++
		}
	}
	for i := range h.periods {
		next[i+1] += next[i]
	}
	groups = groups[:total]
	for _, s := range shapes {
		for _, c := range h.groups[s] {
			groups[next[c.period.index]] = c
			next[c.period.index]++
		}
	}
	return groups
}

// shapesWhere returns the shapes that meet a condition, in the order of their arrival.
func (h *history) shapesWhere(keep func(*shape.Shape) bool) []*shape.Shape {
	return slices.DeleteFunc(slices.Clone(h.shapes), func(s *shape.Shape) bool { return !keep(s) })
}

func (all sightings) where(keep func(*fileGroup) bool) (kept sightings) {
	for _, s := range all {
		groups := slices.DeleteFunc(slices.Clone(s.groups), func(c *fileGroup) bool { return !keep(c) })
		if len(groups) > 0 {
			kept = append(kept, sighting{s.period, groups})
		}
	}
	return kept
}

// after returns the sighting that follows the i-th in time, or nil.
func (all sightings) after(i int) *sighting {
	if i+1 >= len(all) || all[i+1].period.timeless {
		return nil
	}
	return &all[i+1]
}

// at returns the index of the first sighting that is not before a period.
func (all sightings) at(s *period) int {
	return sort.Search(len(all), func(i int) bool { return all[i].period.index >= s.index })
}

// lasts reports whether a condition holds for every file of the i-th sighting and of the next.
// Two times in a row tell a lasting change from one bad load.
func (all sightings) lasts(i int, holds func(*fileGroup) bool) bool {
	next := all.after(i)
	return next != nil && all[i].every(holds) && next.every(holds)
}

func (s *sighting) every(holds func(*fileGroup) bool) bool {
	return !slices.ContainsFunc(s.groups, func(c *fileGroup) bool { return !holds(c) })
}

func (s *sighting) files() (n int64) {
	for _, c := range s.groups {
		n += int64(c.files)
	}
	return n
}

// majority returns the value that most files have. In a tie the wider wins, then the first by path.
func majority[V comparable](s sighting, value func(*fileGroup) V, wider func(a, b V) bool) V {
	type vote struct {
		value V
		files int64
		order uint32
	}
	votes := make([]vote, 0, len(s.groups))
	places := make(map[V]int, len(s.groups))
	for _, c := range s.groups {
		v := value(c)
		place, known := places[v]
		if !known {
			places[v] = len(votes)
			votes = append(votes, vote{value: v, files: int64(c.files), order: c.order})
			continue
		}
		one := &votes[place]
		one.files += int64(c.files)
		one.order = min(one.order, c.order)
	}
	most := slices.MaxFunc(votes, func(a, b vote) int { return cmp.Compare(a.files, b.files) }).files
	votes = slices.DeleteFunc(votes, func(v vote) bool { return v.files < most })
	slices.SortFunc(votes, func(a, b vote) int { return cmp.Compare(a.order, b.order) })
	best := votes[0]
	for _, other := range votes[1:] {
		if wider != nil && wider(other.value, best.value) {
			best = other
		}
	}
	return best.value
}

// adoption is a value, such as a column's type, that the table took on.
type adoption[V any] struct {
	// after is the index of the period after which it holds, or -1 for the first value.
	after int
	value V
}

// adoptions is the values that the table has had, oldest first.
type adoptions[V any] []adoption[V]

func startingWith[V any](value V) adoptions[V] { return adoptions[V]{{after: -1, value: value}} }

func (r adoptions[V]) last() V { return r[len(r)-1].value }

// at returns the table's value at the start of a period.
func (r adoptions[V]) at(s *period) V {
	return r[sort.Search(len(r), func(i int) bool { return r[i].after >= s.index })-1].value
}

// note records changes that a group of files shows, and whether the table adopted them.
func (h *history) note(c *fileGroup, adopted bool, changes ...finding.Change) {
	for i := range changes {
		c.changes = h.lists.extend(c.changes, &changes[i], adopted)
	}
}

// follow tracks one property of a column, and blames the files whose value is not the table's.
// The table adopts a new value if it lasts and the policy accepts it. wider may be nil.
func follow[V comparable](
	h *history,
	seen sightings,
	value func(*fileGroup) V,
	wider func(a, b V) bool,
	describe func(s *period, from, to V) finding.Change,
) adoptions[V] {
	table := startingWith(majority(seen[0], value, wider))
	for i, s := range seen {
		current, first := table.last(), value(s.groups[0])
		adopted := first != current && seen.lasts(i, func(c *fileGroup) bool { return value(c) == first }) &&
			h.accepts(s.period, describe(s.period, current, first))
		for _, c := range s.groups {
			if v := value(c); v != current {
				h.note(c, adopted, describe(s.period, current, v))
			}
		}
		if adopted {
			table = append(table, adoption[V]{s.period.index, first})
		}
	}
	return table
}
