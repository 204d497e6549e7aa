package judge

import (
	"cmp"

	"lakesweep/internal/finding"
	"lakesweep/internal/policy"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
)

// differences is where one table was found to differ. Unlike the findings, it includes what the policy turns off.
type differences struct {
	wholeTable gravity
	partitions map[partitionID]gravity
	// oneSided holds the columns that only one side has, and whether the rewrite meant that.
	oneSided map[shape.ColumnKey]bool
}

// partitionID is the same for a partition and for the copies that rules make of it.
type partitionID struct {
	source bool
	path   string
}

// gravity holds the severity of the worst difference in each of finding.Aspects, or Unset for none.
type gravity [len(finding.Aspects)]finding.Severity

func (g gravity) with(other gravity) gravity {
	for i := range g {
		g[i] = max(g[i], other[i])
	}
	return g
}

// in returns the worst of some partitions.
func (d *differences) in(partitions []*profile.Partition) gravity {
	worst := d.wholeTable
	for _, p := range partitions {
		worst = worst.with(d.partitions[partitionID{p.Source, p.Path}])
	}
	return worst
}

// noteDifferences takes in one of a table's logs.
func (in *inquiry) noteDifferences(table *Table, log *rules.Log) {
	type list struct {
		rules.ListID
		waivers policy.WaiverMatches
	}
	found, weighed := &table.differences, map[list]gravity{}
	for _, fault := range log.Faults {
		key, p := list{fault.List(), fault.Waivers(in.policy, table.Name)}, fault.Partition
		worst, known := weighed[key]
		if !known {
			worst = in.gravityOf(table, fault.Changes, key.waivers)
			weighed[key] = worst
		}
		switch {
		case p == nil:
			found.wholeTable = found.wholeTable.with(worst)
		case worst != gravity{} && in.mayAskAbout(p):
			if found.partitions == nil {
				found.partitions = map[partitionID]gravity{}
			}
			id := partitionID{p.Source, p.Path}
			found.partitions[id] = found.partitions[id].with(worst)
		}
	}
}

// mayAskAbout is false of the partitions that only a catalog has, which no claim is about.
func (in *inquiry) mayAskAbout(p *profile.Partition) bool {
	return in.evidence.Declared == nil || p.Source || in.evidence.Target.Find(p.Path) != nil
}

func (in *inquiry) gravityOf(table *Table, changes []finding.Change, waivers policy.WaiverMatches) (worst gravity) {
	for i := range changes {
		change := &changes[i]
		table.differences.noteIfOneSided(change)
		spec, _ := change.Rule.Spec()
		usual, ruled := cmp.Or(change.Default, spec.Default), in.policy.Weigh(table.Name, change, waivers).Severity
		if set := in.policy.Rules[change.Rule]; set != finding.Unset && set < usual {
			in.lowered[change.Rule] = max(in.lowered[change.Rule], usual)
		}
		isHarmless := change.Excused || max(usual, ruled) < finding.Warn
		for k, aspect := range finding.Aspects {
			if !isHarmless && change.Rule.Disproves(aspect) {
				worst[k] = max(worst[k], ruled)
			}
		}
	}
	return worst
}

func (d *differences) noteIfOneSided(change *finding.Change) {
	switch change.Rule {
	case finding.ColumnAdded, finding.ColumnDropped, finding.JSONAdded, finding.JSONDropped:
	case finding.JSONOptional:
		if !change.Excused {
			return
		}
	default:
		return
	}
	if d.oneSided == nil {
		d.oneSided = map[shape.ColumnKey]bool{}
	}
	key := shape.KeyOf(change.Column)
	d.oneSided[key] = d.oneSided[key] || change.Excused
}
