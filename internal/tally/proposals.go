package tally

import (
	"cmp"
	"context"
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/partition"
	"lakesweep/internal/profile"
)

// measuredChange is what one proposed waiver accepts, wherever that is.
type measuredChange struct {
	finding.Identity
	measure finding.Measure
}

// measuredList is a list of changes, some of which have a size, and the partitions that show it.
type measuredList struct {
	changes []measuredChange
	sites   []site
}

// site is where a fault lies: in a partition, or the whole table if that is nil, and in a cutover at a place.
type site struct {
	partition *profile.Partition
	place     *partition.Place
}

// keyPath spells what a waiver of the fault must cover.
func (s site) keyPath() string {
	if s.place != nil {
		return s.place.KeyPath
	}
	return s.partition.KeyPath
}

// noteMeasures returns the record of a list of changes, or nil if none of them has a size.
func (t *tableTally) noteMeasures(table string, changes []finding.Change) *measuredList {
	var measured []measuredChange
	for i := range changes {
		if change := &changes[i]; change.Measure != nil {
			measured = append(measured, measuredChange{change.Identity(table), *change.Measure})
		}
	}
	if measured == nil {
		return nil
	}
	list := &measuredList{changes: measured}
	t.measured = append(t.measured, list)
	return list
}

// Propose returns, for each of a table's warnings and failures, the waivers that accept
// it in the partitions that show it, at the size that it has there, and nowhere else.
// All holds the key paths of the table's partitions. Call it after Findings. Once the context ends it returns nil.
func (t *Tally) Propose(ctx context.Context, table string, all []string) map[finding.Identity][]finding.Proposal {
	tally := t.tables[table]
	if tally == nil {
		return nil
	}
	sets, setsOf := tally.partitionSets()
	keyPaths, wholeTable := make([][]string, len(sets)), make([]bool, len(sets))
	for i, set := range sets {
		for _, s := range set {
			if s.partition == nil {
				wholeTable[i] = true
			} else {
				keyPaths[i] = append(keyPaths[i], s.keyPath())
			}
		}
	}
	proposals := map[finding.Identity][]finding.Proposal{}
	var changes []measuredChange
	var choices [][]int
	for change, choice := range setsOf {
		if slices.ContainsFunc(choice, func(set int) bool { return wholeTable[set] }) {
			everywhere := finding.Proposal{From: change.measure.From, To: change.measure.To}
			proposals[change.Identity] = append(proposals[change.Identity], everywhere)
		} else {
			changes, choices = append(changes, change), append(choices, choice)
		}
	}
	// Findings that go together share their proposals, unless they have others too.
	type terms struct {
		cover   *partition.Cover
		measure finding.Measure
	}
	shared := map[terms][]finding.Proposal{}
	mixed := map[finding.Identity]bool{}
	for id := range proposals {
		mixed[id] = true
	}
	for i, cover := range partition.Covers(ctx, keyPaths, choices, all) {
		id, key := changes[i].Identity, terms{cover, changes[i].measure}
		if shared[key] == nil {
			for _, where := range *cover {
				proposal := finding.Proposal{Where: where, From: key.measure.From, To: key.measure.To}
				shared[key] = append(shared[key], proposal)
			}
		}
		if proposals[id] == nil {
			proposals[id] = slices.Clip(shared[key])
		} else {
			proposals[id], mixed[id] = append(proposals[id], shared[key]...), true
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	for id := range mixed {
		slices.SortFunc(proposals[id], func(a, b finding.Proposal) int {
			byPlace := slices.CompareFunc(a.Where, b.Where, partition.Compare)
			return cmp.Or(byPlace, cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
		})
	}
	return proposals
}

// partitionSets returns the partitions of each set of causes and of each measured list,
// and for each change the places of those that show it.
func (t *tableTally) partitionSets() (sets [][]site, setsOf map[measuredChange][]int) {
	sets, setsOf = make([][]site, len(t.causeSets)), map[measuredChange][]int{}
	for _, b := range t.blames {
		sets[b.causeSet.id] = append(sets[b.causeSet.id], site{b.partition, b.place})
	}
	hasSize := map[finding.Identity]bool{}
	for _, list := range t.measured {
		for _, change := range list.changes {
			setsOf[change], hasSize[change.Identity] = append(setsOf[change], len(sets)), true
		}
		sets = append(sets, list.sites)
	}
	for _, set := range t.causeSets {
		for _, c := range set.causes {
			id := c.finding.Identity()
			if c.ruling.Severity >= finding.Warn && !hasSize[id] {
				change := measuredChange{id, finding.Measure{From: id.From, To: id.To}}
				setsOf[change] = append(setsOf[change], int(set.id))
			}
		}
	}
	return sets, setsOf
}
