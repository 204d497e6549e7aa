// Package tally weighs the rules' faults by the policy, and folds them into findings.
package tally

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/partition"
	"lakesweep/internal/policy"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
)

// Tally weighs faults by the policy, and folds them into one finding for each
// cause. Its work and memory grow with faults plus distinct lists of changes,
// never with their product.
type Tally struct {
	// ProposeWaivers records the size of each change that has one, for Propose.
	ProposeWaivers bool

	policy  *policy.Weigher
	tables  map[string]*tableTally
	gaps    map[outcome.Gap]int64
	checked map[string]int64
}

type tableTally struct {
	causes map[causeKey]*cause
	// causeSets holds each distinct list of causes once, by their ids.
	causeSets map[string]*causeSet
	blames    []blame
	// measured holds the lists of changes that have sizes.
	measured []*measuredList
}

// causeSet is the causes that a fault shows. Faults that show the same causes share one,
// and are added up in it, so that the work for a fault does not grow with its changes.
type causeSet struct {
	id     uint32
	causes []*cause
	worst  finding.Severity
	extent extent
}

// blame is a rules.Fault after the policy has weighed its changes.
type blame struct {
	partition *profile.Partition
	causeSet  *causeSet
	shape     *shape.Shape
	*particulars
}

// particulars are what few of a million blames have. The others share noParticulars.
type particulars struct {
	files rules.FileSet
	// place is kept only to propose waivers.
	place *partition.Place
}

var noParticulars = &particulars{}

func (t *Tally) particularsOf(fault *rules.Fault) *particulars {
	switch {
	case t.ProposeWaivers && fault.Place != nil:
		return &particulars{fault.Files, fault.Place}
	case !fault.Files.IsEmpty():
		return &particulars{files: fault.Files}
	}
	return noParticulars
}

// New returns an empty tally.
func New(p *policy.Weigher) *Tally {
	return &Tally{
		policy:  p,
		tables:  map[string]*tableTally{},
		gaps:    map[outcome.Gap]int64{},
		checked: map[string]int64{},
	}
}

// Add folds in one table's log.
func (t *Tally) Add(table string, log *rules.Log) {
	for gap, n := range log.Gaps {
		t.gaps[outcome.Gap{Gap: gap, Table: table}] += n
	}
	for check, n := range log.Checked {
		t.checked[check] += n
	}
	if len(log.Faults) == 0 {
		return
	}
	tally := t.tables[table]
	if tally == nil {
		tally = &tableTally{causes: map[causeKey]*cause{}, causeSets: map[string]*causeSet{}}
		t.tables[table] = tally
	}
	// Faults share their lists of changes, so each list is weighed once for each set of waivers.
	type list struct {
		rules.ListID
		// near holds the waivers that the partition meets, though they may not cover the fault's place.
		waivers, near policy.WaiverMatches
	}
	weighed, measured := map[list]blame{}, map[list]*measuredList{}
	tally.blames = slices.Grow(tally.blames, len(log.Faults)+log.ToCome)
	for _, fault := range log.Faults {
		key := list{ListID: fault.List(), waivers: fault.Waivers(t.policy, table)}
		if fault.Place != nil {
			key.near = t.policy.WaiversMatching(table, fault.Partition.KeyPath)
		}
		last, known := weighed[key]
		// A list is weighed again for an earlier partition, since a finding takes its message from the earliest.
		if !known || comparePartitions(fault.Partition, last.partition) < 0 {
			last = blame{partition: fault.Partition, causeSet: t.weigh(table, fault, key.waivers, key.near)}
			weighed[key] = last
		}
		if t.ProposeWaivers && last.causeSet.worst >= finding.Warn {
			if _, known := measured[key]; !known {
				measured[key] = tally.noteMeasures(table, fault.Changes)
			}
			if sizes := measured[key]; sizes != nil {
				sizes.sites = append(sizes.sites, site{fault.Partition, fault.Place})
			}
		}
		if len(last.causeSet.causes) > 0 {
			b := blame{fault.Partition, last.causeSet, fault.Shape, t.particularsOf(&fault)}
			tally.blames = append(tally.blames, b)
		}
	}
}

func (t *Tally) weigh(table string, fault rules.Fault, waivers, near policy.WaiverMatches) *causeSet {
	tally := t.tables[table]
	b := &causeSet{id: uint32(len(tally.causeSets))}
	var ids []byte
	for i := range fault.Changes {
		change := &fault.Changes[i]
		ruling := t.policy.Weigh(table, change, waivers)
		if ruling.Severity == finding.Off {
			continue
		}
		key := keyOf(change.Identity(table), ruling)
		c := tally.causes[key]
		if c == nil {
			c = &cause{id: uint32(len(tally.causes)), ruling: ruling, change: *change, from: fault.Partition}
			tally.causes[key] = c
		}
		c.observe(change, fault.Partition)
		if ruling.Waiver == nil && near != "" && t.policy.Waives(table, change, near) {
			c.observeNearMiss(site{fault.Partition, fault.Place})
		}
		b.causes = append(b.causes, c)
		b.worst = max(b.worst, ruling.Severity)
		ids = binary.LittleEndian.AppendUint32(ids, c.id)
	}
	if known := tally.causeSets[string(ids)]; known != nil {
		return known
	}
	tally.causeSets[string(ids)] = b
	return b
}

// comparePartitions puts the whole table (nil) first, then the target's partitions by time, then the source's.
func comparePartitions(a, b *profile.Partition) int {
	switch {
	case a == b:
		return 0
	case a == nil:
		return -1
	case b == nil:
		return 1
	case !a.Source && b.Source:
		return -1
	case a.Source && !b.Source:
		return 1
	case a.Rank != b.Rank:
		return int(a.Rank - b.Rank)
	}
	return partition.Compare(a.Path, b.Path)
}

// Checked returns how many comparisons a check made.
func (t *Tally) Checked(check string) int64 { return t.checked[check] }

// Gaps lists what went unchecked.
func (t *Tally) Gaps() []outcome.Gap {
	var gaps []outcome.Gap
	for gap, n := range t.gaps {
		gap.Count = n
		gaps = append(gaps, gap)
	}
	slices.SortFunc(gaps, func(a, b outcome.Gap) int {
		return cmp.Or(
			cmp.Compare(a.Check, b.Check),
			cmp.Compare(a.Reason, b.Reason),
			cmp.Compare(a.Table, b.Table),
			cmp.Compare(a.Column, b.Column),
		)
	})
	return gaps
}

// Findings returns the findings, in no particular order. Call it once, after the last Add.
func (t *Tally) Findings() []finding.Finding {
	findings := []finding.Finding{}
	for _, table := range slices.Sorted(maps.Keys(t.tables)) {
		tally := t.tables[table]
		tally.sumUp()
		for _, c := range tally.causes {
			c.finding = c.conclude(table)
			findings = append(findings, c.finding)
		}
	}
	return findings
}
