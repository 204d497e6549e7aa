package tally

import (
	"iter"
	"maps"
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
)

// The methods in this file may be called only after Findings.

// whole reports whether the blame is of a partition as a whole, not of certain files.
func (b blame) whole() bool { return b.shape == nil && b.files.IsEmpty() }

func atLeast(severity finding.Severity, blames []blame) []blame {
	return slices.DeleteFunc(slices.Clone(blames), func(b blame) bool { return b.causeSet.worst < severity })
}

// Faults yields each file or partition that has a warning or a failure, once for each.
func (t *Tally) Faults() iter.Seq[outcome.Fault] {
	return func(yield func(outcome.Fault) bool) {
		for _, table := range slices.Sorted(maps.Keys(t.tables)) {
			for p, blames := range t.tables[table].byPartition() {
				if !yieldFaults(table, p, atLeast(finding.Warn, blames), yield) {
					return
				}
			}
		}
	}
}

func yieldFaults(table string, p *profile.Partition, blames []blame, yield func(outcome.Fault) bool) bool {
	fault := outcome.Fault{Side: outcome.Target, Table: table}
	if p != nil && p.Source {
		fault.Side = outcome.Source
	}
	each := func(b blame) bool {
		for _, c := range b.causeSet.causes {
			fault.Finding = &c.finding
			if c.ruling.Severity >= finding.Warn && !yield(fault) {
				return false
			}
		}
		return true
	}
	folder := &profile.Partition{Path: table}
	if p != nil {
		folder = p
	}
	fault.Path = folder.Name() + "/"
	for _, b := range blames {
		if b.whole() && !each(b) {
			return false
		}
	}
	for file, b := range blamedFiles(p, blames) {
		fault.Path = p.PathOf(file.Name)
		fault.Writer = file.Writer
		if !each(b) {
			return false
		}
	}
	return true
}

// Worst returns the highest severity in each of a table's partitions that has a finding.
func (t *Tally) Worst(table string) map[*profile.Partition]finding.Severity {
	worst := map[*profile.Partition]finding.Severity{}
	if tally := t.tables[table]; tally != nil {
		for _, b := range tally.blames {
			worst[b.partition] = max(worst[b.partition], b.causeSet.worst)
		}
	}
	return worst
}

// WorstShape returns the earliest of a table's shapes that has a finding of the highest severity, and its partition.
func (t *Tally) WorstShape(table string) (*shape.Shape, *profile.Partition) {
	var gravest blame
	if tally := t.tables[table]; tally != nil {
		for _, b := range tally.blames {
			if b.shape != nil && (gravest.causeSet == nil || b.causeSet.worst > gravest.causeSet.worst) {
				gravest = b
			}
		}
	}
	return gravest.shape, gravest.partition
}

// FailingFiles counts a table's target files that have a finding of at least this severity.
func (t *Tally) FailingFiles(table string, severity finding.Severity) (files int64) {
	tally := t.tables[table]
	if tally == nil {
		return 0
	}
	for p, blames := range tally.byPartition() {
		if p != nil && !p.Source {
			files += countBlamed(p, atLeast(severity, blames))
		}
	}
	return files
}

func countBlamed(p *profile.Partition, blames []blame) (files int64) {
	if slices.ContainsFunc(blames, blame.whole) {
		return p.Read()
	}
	if slices.ContainsFunc(blames, func(b blame) bool { return !b.files.IsEmpty() }) {
		seen := ""
		for file := range blamedFiles(p, blames) {
			if file.Name != seen {
				seen = file.Name
				files++
			}
		}
		return files
	}
	shapes := map[*shape.Shape]bool{}
	for _, b := range blames {
		shapes[b.shape] = true
	}
	for _, g := range p.Groups {
		if shapes[g.Shape] {
			files += g.Files
		}
	}
	return files
}
