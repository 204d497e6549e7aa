package rules

import (
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/partition"
	"lakesweep/internal/policy"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
)

// Timeline is one table's partitions, grouped by the time in their keys.
type Timeline struct {
	// Times are the table's times, oldest first. A table without time keys has one.
	Times []Moment
	// Timeless are the partitions whose time is null or unknown.
	Timeless []*profile.Partition
	// Keys are the lower-case names of the partition keys.
	Keys map[string]bool
	// Accepts reports whether the policy lets a change in this partition pass:
	// it is waived, or only warns.
	Accepts func(*profile.Partition, *finding.Change) bool
	// WaiversMatching returns the same value for partitions in which Accepts gives the same answers.
	WaiversMatching func(*profile.Partition) policy.WaiverMatches
	// Backfilled reports whether a partition's files of some shape were written after their time,
	// in what had by then become the table's shape. It may be nil.
	Backfilled func(*profile.Partition, *shape.Shape) bool
	// Access is how the table is read, if a catalog says; otherwise its format decides.
	Access *shape.Access
}

// Moment is the partitions of one time, in the order of their paths.
type Moment struct {
	Time       partition.Time
	Partitions []*profile.Partition
}

// NewTimeline sorts a table's partitions in place, by time and then by path, sets
// their Rank, and groups them into times. Those with no time come last.
func NewTimeline(partitions []*profile.Partition) Timeline {
	layout := Layout(partitions)
	times := rankByTime(partitions, layout)
	slices.SortFunc(partitions, func(a, b *profile.Partition) int {
		if a.Rank != b.Rank {
			return int(a.Rank - b.Rank)
		}
		return partition.Compare(a.Path, b.Path)
	})
	t := Timeline{Keys: KeysOf(layout), Times: slices.Grow([]Moment(nil), len(times))}
	start := 0
	for rank, at := range times {
		end := start
		for end < len(partitions) && int(partitions[end].Rank) == rank {
			end++
		}
		t.Times = append(t.Times, Moment{Time: at, Partitions: partitions[start:end:end]})
		start = end
	}
	t.Timeless = partitions[start:]
	for i, p := range partitions {
		p.Rank = int32(i)
	}
	return t
}

// rankByTime returns the distinct times of the partitions that have the table's layout, in order. It sets each
// partition's Rank to the place of its time, or to the number of times if it has none.
func rankByTime(partitions []*profile.Partition, layout string) (distinct []partition.Time) {
	times := readTimes(partitions, layout)
	order := make([]int32, len(times))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return slices.Compare(times[a], times[b]) })
	places := make([]int32, len(times))
	for _, i := range order {
		if len(distinct) == 0 || !slices.Equal(distinct[len(distinct)-1], times[i]) {
			distinct = append(distinct, times[i])
		}
		places[i] = int32(len(distinct) - 1)
	}
	for _, p := range partitions {
		if p.Rank == noTime {
			p.Rank = int32(len(distinct))
		} else {
			p.Rank = places[p.Rank]
		}
	}
	return distinct
}

const noTime = -1

// readTimes sets each partition's Rank to the index of its time, which neighbours may share, or to noTime.
// It takes two passes, since the clock must see every value of a key before it can order them.
func readTimes(partitions []*profile.Partition, layout string) (times []partition.Time) {
	var clock *partition.Clock
	var layouts partition.Layouts
	for _, p := range partitions {
		p.Rank = noTime
		if own, keys := layouts.Of(p.KeyPath); own == layout {
			if clock == nil {
				clock = partition.NewClock(keys)
			}
			clock.Observe(keys)
			p.Rank = 0
		}
	}
	for _, p := range partitions {
		if p.Rank == noTime {
			continue
		}
		_, keys := layouts.Of(p.KeyPath)
		at, known := clock.Time(keys)
		if !known {
			p.Rank = noTime
			continue
		}
		if len(times) == 0 || !slices.Equal(times[len(times)-1], at) {
			times = append(times, at)
		}
		p.Rank = int32(len(times) - 1)
	}
	return times
}

// Partitions returns all of the timeline's partitions, in order.
func (t Timeline) Partitions() (all []*profile.Partition) {
	count := len(t.Timeless)
	for _, moment := range t.Times {
		count += len(moment.Partitions)
	}
	all = slices.Grow(all, count)
	for _, moment := range t.Times {
		all = append(all, moment.Partitions...)
	}
	return append(all, t.Timeless...)
}

// HasUnread reports whether a file of this time is in quarantine or pending.
func (m Moment) HasUnread() bool {
	return !AllRead(m.Partitions)
}

// LastTimeWithRows returns the index of the last time that has rows, or may have, or else 0.
func (t Timeline) LastTimeWithRows() int {
	last := max(len(t.Times)-1, 0)
	for last > 0 && RowsOf(t.Times[last].Partitions) == 0 && AllRead(t.Times[last].Partitions) {
		last--
	}
	return last
}

// NewestWithRows returns the partitions of that time, or those with no time if the table has no other.
func (t Timeline) NewestWithRows() []*profile.Partition {
	if len(t.Times) == 0 {
		return t.Timeless
	}
	return t.Times[t.LastTimeWithRows()].Partitions
}
