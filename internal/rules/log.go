package rules

import (
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/partition"
	"lakesweep/internal/policy"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
)

// Fault ties changes to the files that show them: a partition's files of one
// Shape, or the listed Files, or, if neither is set, the whole partition.
type Fault struct {
	// Partition is nil for a fault of the whole table.
	Partition *profile.Partition
	// Changes may be shared between faults, which is cheaper than copies.
	Changes []finding.Change
	Shape   *shape.Shape
	Files   FileSet
	// Place is what a waiver must cover. Only a cutover's faults have one, once they are to be weighed.
	Place *partition.Place
}

// ListID is the same for the faults that share one list of changes, so that work on it is done once.
type ListID struct {
	first *finding.Change
	size  int
}

// List identifies the fault's list of changes, which must not be empty.
func (f *Fault) List() ListID { return ListID{&f.Changes[0], len(f.Changes)} }

// Waivers returns those whose conditions hold for the fault.
func (f *Fault) Waivers(p *policy.Weigher, table string) policy.WaiverMatches {
	switch {
	case f.Place != nil:
		return p.WaiversCovering(table, f.Place)
	case f.Partition != nil:
		return p.WaiversMatching(table, f.Partition.KeyPath)
	}
	return ""
}

// Site returns what a waiver's conditions are tested on.
func (f *Fault) Site() partition.Site {
	switch {
	case f.Place != nil:
		return f.Place
	case f.Partition != nil:
		return partition.At(f.Partition.KeyPath)
	}
	return partition.At("")
}

// Log collects what the rules find in one table.
type Log struct {
	Faults []Fault
	// ToCome is about how many faults will follow in later logs, so that room for a million is made only once.
	ToCome int
	// Gaps counts how often each thing went unchecked.
	Gaps map[finding.Gap]int64
	// Checked counts, by check, the comparisons made and the files that they covered.
	Checked map[string]int64
}

// Blame records a fault, unless it has no changes. Blame a file at most once for each change.
func (l *Log) Blame(fault Fault) {
	if len(fault.Changes) > 0 {
		l.Faults = append(l.Faults, fault)
	}
}

// Skip records that something went unchecked, n times.
func (l *Log) Skip(gap finding.Gap, n int64) {
	if l.Gaps == nil {
		l.Gaps = map[finding.Gap]int64{}
	}
	l.Gaps[gap] += n
}

// Count records n comparisons made by a check.
func (l *Log) Count(check string, n int64) {
	if l.Checked == nil {
		l.Checked = map[string]int64{}
	}
	l.Checked[check] += n
}

// BlameShapes records a fault for each shape in each partition. It calls changesOf once for each shape.
func BlameShapes(log *Log, partitions []*profile.Partition, changesOf func(*shape.Shape) []finding.Change) {
	last := map[*shape.Shape]*Fault{}
	for _, p := range partitions {
		for _, g := range p.Groups {
			fault := last[g.Shape]
			if fault == nil {
				fault = &Fault{Shape: g.Shape, Changes: changesOf(g.Shape)}
				last[g.Shape] = fault
			}
			// Groups of one shape differ by writer, and a fault covers them all.
			if fault.Partition != p {
				fault.Partition = p
				log.Blame(*fault)
			}
		}
	}
}

// BlamePartitions records the same changes against each partition as a whole.
func BlamePartitions(log *Log, partitions []*profile.Partition, changes []finding.Change) {
	for _, p := range partitions {
		log.Blame(Fault{Partition: p, Changes: changes})
	}
}

// FilesCheckedBy is the key in Log.Checked of the files with rows that a check could say something of.
func FilesCheckedBy(check string) string { return "files checked by " + check }

// RowsCheckedBy is the key in Log.Checked of the rows that a check compared, on the larger side of each pair.
func RowsCheckedBy(check string) string { return "rows checked by " + check }

// CoverPair records that a check compared the files of a pair's two sides.
func (l *Log) CoverPair(check string, pair Pair) {
	l.Count(FilesCheckedBy(check), FilesWithRows(pair.Source...)+FilesWithRows(pair.Target...))
	if source, target := RowsOf(pair.Source), RowsOf(pair.Target); min(source, target) > 0 {
		l.Count(RowsCheckedBy(check), max(source, target))
	}
}

// AddNew adds another log to this one, less the changes for which a partition is blamed
// already. It is for two rules that may see the same drift from different sides.
func (l *Log) AddNew(other *Log) {
	for gap, n := range other.Gaps {
		l.Skip(gap, n)
	}
	for check, n := range other.Checked {
		l.Count(check, n)
	}
	if len(other.Faults) == 0 {
		return
	}
	type drift struct {
		rule   finding.Rule
		column shape.ColumnKey
	}
	blamed := map[*profile.Partition]map[drift]bool{}
	for _, fault := range other.Faults {
		blamed[fault.Partition] = map[drift]bool{}
	}
	for _, fault := range l.Faults {
		for i := 0; i < len(fault.Changes) && blamed[fault.Partition] != nil; i++ {
			blamed[fault.Partition][drift{fault.Changes[i].Rule, shape.KeyOf(fault.Changes[i].Column)}] = true
		}
	}
	for _, fault := range other.Faults {
		if known := blamed[fault.Partition]; len(known) > 0 {
			isKnown := func(c finding.Change) bool { return known[drift{c.Rule, shape.KeyOf(c.Column)}] }
			fault.Changes = slices.DeleteFunc(slices.Clone(fault.Changes), isKnown)
		}
		l.Blame(fault)
	}
}
