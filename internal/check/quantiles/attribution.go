package quantiles

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"hash/maphash"
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/profile"
	"lakesweep/internal/profile/sketch"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
	"lakesweep/internal/words"
)

// mostCauses is how many row groups of each side a finding ranks.
const mostCauses = 5

// weighedGroup is one row group's part in one column's move.
type weighedGroup struct {
	partition   *profile.Partition
	place       int
	name        string
	index       int
	fingerprint fingerprint
	// values is a hash of the sketch. Unlike the fingerprint, it is equal for equal values however they are encoded.
	values uint64
	count  int64
	// push is how many more of its values lie on the new side of the move than the
	// old distribution would put there. The pushes of all groups add up to the whole move.
	push float64
	// replaced is the source's row group that this one took the place of.
	replaced *weighedGroup
	inSource bool
}

var sketchSeed = maphash.MakeSeed()

// weighGroups reads the partitions again, and returns their row groups for each drift.
func weighGroups(partitions []*profile.Partition, drifts []columnDrift) [][]weighedGroup {
	weighed := make([][]weighedGroup, len(drifts))
	driftOf := make(map[shape.ColumnKey]int, len(drifts))
	for i := range drifts {
		driftOf[drifts[i].key] = i
	}
	for _, p := range partitions {
		for place, f := range p.Readable() {
			s := sketchesOf(f)
			if s == nil {
				continue
			}
			for column, path := range s.Columns {
				i, moved := driftOf[shape.KeyOf(path)]
				for index, group := range s.Groups {
					if !moved || column >= len(group.Sketches) || group.Sketches[column].Count == 0 {
						continue
					}
					sketch := group.Sketches[column]
					weighed[i] = append(weighed[i], weighedGroup{
						partition:   p,
						place:       place,
						name:        f.Name,
						index:       index,
						fingerprint: group.Fingerprint,
						values:      maphash.Bytes(sketchSeed, sketch.Buckets),
						count:       sketch.Count,
						push:        drifts[i].push(sketch),
					})
				}
			}
		}
	}
	return weighed
}

func (d columnDrift) push(s sketch.Sketch) float64 {
	excess := d.high(s) - d.usual*float64(s.Count)
	switch {
	case d.largest.to > d.largest.from:
		return excess
	case d.largest.to < d.largest.from:
		return -excess
	}
	return float64(s.Count) // one side has no values at all
}

// explainCutover returns the row groups that differ between the sides, with
// their pushes. Those that were copied cancel out, however unusual their values.
func explainCutover(source, target []weighedGroup, drift columnDrift) []weighedGroup {
	source, target = withoutCopies(source, target), withoutCopies(target, source)
	if slices.EqualFunc(source, target, func(a, b weighedGroup) bool { return a.count == b.count }) {
		for i := range target {
			source[i].inSource = true
			target[i].push -= source[i].push
			target[i].replaced = &source[i]
			source[i].push = 0
		}
		return target
	}
	// A rewrite cuts the rows anew, so the source's groups explain only what they do together.
	var net, gross float64
	for i := range source {
		g := &source[i]
		if drift.largest.from != drift.largest.to {
			g.push = -g.push
		}
		net += g.push
		gross += max(g.push, 0)
	}
	for _, g := range source {
		if g.push > 0 && net >= 1 {
			g.push = g.push * net / gross
			g.inSource = true
			target = append(target, g)
		}
	}
	return target
}

func withoutCopies(groups, others []weighedGroup) (rest []weighedGroup) {
	copies := map[uint64]int{}
	for _, g := range others {
		copies[g.values]++
	}
	for _, g := range groups {
		copies[g.values]--
		if copies[g.values] < 0 {
			rest = append(rest, g)
		}
	}
	return rest
}

// faults ranks the row groups, and blames the files of those that stand out, or
// else the partitions. Before and after are the fingerprints of the two sides.
func (d columnDrift) faults(
	groups []weighedGroup, partitions []*profile.Partition, before, after map[fingerprint]bool,
) []rules.Fault {
	groups = slices.DeleteFunc(groups, func(g weighedGroup) bool { return g.push <= 0 })
	slices.SortStableFunc(groups, func(a, b weighedGroup) int { return cmp.Compare(b.push, a.push) })
	var total float64
	var ofTarget, ofSource []weighedGroup
	for _, g := range groups {
		total += g.push
		if g.inSource {
			ofSource = append(ofSource, g)
			continue
		}
		ofTarget = append(ofTarget, g)
	}
	for _, g := range ofTarget[:min(len(ofTarget), mostCauses)] {
		if g.replaced != nil && !after[g.replaced.fingerprint] {
			ofSource = append(ofSource, *g.replaced)
		}
	}
	change := finding.Change{Rule: finding.QuantileDrift, Column: d.column, Message: d.message, Excused: d.excused}
	change.Measure = d.measure
	ranked := slices.Concat(ofTarget[:min(len(ofTarget), mostCauses)], ofSource[:min(len(ofSource), mostCauses)])
	for _, g := range ranked {
		cause := finding.Cause{
			Path:        g.partition.PathOf(g.name),
			RowGroup:    g.index,
			Share:       g.push / total,
			Fingerprint: hex.EncodeToString(g.fingerprint[:]),
		}
		if !before[g.fingerprint] {
			cause.Status = "new"
		} else if !after[g.fingerprint] {
			cause.Status = "gone"
		}
		change.Attribution = append(change.Attribution, cause)
	}
	if len(groups) > 0 {
		change.Message += " " + spellCause(groups[0], total, !before[groups[0].fingerprint])
	}
	return blameGroups([]finding.Change{change}, ofTarget, partitions)
}

func spellCause(g weighedGroup, total float64, isNew bool) string {
	path, share := g.partition.PathOf(g.name), g.push/total*100
	if g.inSource {
		return fmt.Sprintf("The source's row group %d of %s, with %s, has no match in the target, "+
			"which explains %.0f%% of that.",
			g.index, path, words.Count(g.count, "value"), share)
	}
	if isNew {
		path += ", whose fingerprint is new,"
	}
	return fmt.Sprintf("Row group %d of %s explains %.0f%% of that.", g.index, path, share)
}

// blameGroups blames the files of the row groups that explain most, or, if there are no
// groups, the whole partitions. The groups must be sorted by falling push.
func blameGroups(
	changes []finding.Change, groups []weighedGroup, partitions []*profile.Partition,
) (faults []rules.Fault) {
	places := map[*profile.Partition][]int{}
	for _, g := range groups {
		// A small row group pushes little, even if all of it is wrong.
		top := groups[0]
		mostlyWrong := g.push >= 10 && g.push/float64(g.count) >= top.push/float64(top.count)/2
		if g.push >= top.push/4 || mostlyWrong {
			places[g.partition] = append(places[g.partition], g.place)
		}
	}
	for _, p := range partitions {
		fault := rules.Fault{Partition: p, Changes: changes}
		slices.Sort(places[p])
		for _, place := range slices.Compact(places[p]) {
			fault.Files.Add(place)
		}
		if !fault.Files.IsEmpty() || len(groups) == 0 {
			faults = append(faults, fault)
		}
	}
	return faults
}
