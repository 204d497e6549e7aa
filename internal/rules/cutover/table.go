// Package cutover pairs the partitions of a rewritten table with those of its source, and compares them.
package cutover

import (
	"slices"
	"sort"

	"lakesweep/internal/policy/mapping"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/jsondrift"
	"lakesweep/internal/shape"
)

// Table is one table on both sides. It is made once both are listed, and
// judged once they are read.
type Table struct {
	Source, Target rules.Timeline
	// Pairs holds every partition once. A pair may lack one side.
	Pairs []rules.Pair

	// Names is the table's mapping, if it has one.
	Names *mapping.Names

	// sides holds the source and the target.
	sides [2]*side
	// repartitioned means that they have different keys. They then pair by time at some grain,
	// unless that is 0, and by the shared keys.
	repartitioned bool
	// pairedByShared is also true of keys that have one name, and spell their time differently.
	pairedByShared bool
	grain          int
	shared         []shape.ColumnKey
	present        presentSchema
	// sum is what nearestSource made last, of the time that starts with summedFrom.
	sum, summedFrom *profile.Partition
}

// New pairs a table's partitions. Access is how the target is read, if a catalog says.
func New(source, target []*profile.Partition, access *shape.Access, names *mapping.Names) *Table {
	t := &Table{Source: rules.NewTimeline(source), Target: rules.NewTimeline(target), Names: names}
	t.sides = [2]*side{newSide(mapping.Source, names, source), newSide(mapping.Target, names, target)}
	t.present = presentSchema{times: t.Source.Times, names: names}
	t.Pairs = t.pairUp()
	keys := rules.KeysOf(t.sides[0].layout, t.sides[1].layout)
	for i := range t.Pairs {
		t.Pairs[i].Keys, t.Pairs[i].Access, t.Pairs[i].Names = keys, access, names
	}
	return t
}

// sourceBefore returns the source at the nearest time that is not after a target
// partition's, or else at its first.
func (t *Table) sourceBefore(p *profile.Partition) []*profile.Partition {
	times := t.Source.Times
	if len(times) == 0 {
		return t.Source.Timeless
	}
	targetTimes, timeless := t.Target.Times, t.Target.Timeless
	own := sort.Search(len(targetTimes), func(i int) bool { return targetTimes[i].Partitions[0].Rank > p.Rank }) - 1
	hasNoTime := own < 0 || len(timeless) > 0 && p.Rank >= timeless[0].Rank
	if hasNoTime {
		return times[len(times)-1].Partitions
	}
	ownTime := targetTimes[own].Time
	after := sort.Search(len(times), func(i int) bool { return slices.Compare(times[i].Time, ownTime) > 0 })
	return times[max(after-1, 0)].Partitions
}

// Reference returns the shape that a target partition was compared with, or nil.
func (t *Table) Reference(p *profile.Partition) *shape.Shape {
	for _, pair := range t.Pairs {
		if len(pair.Source) > 0 && slices.Contains(pair.Target, p) {
			return jsondrift.ShapeOf(pair.Source)
		}
	}
	return jsondrift.ShapeOf(t.sourceBefore(p))
}
