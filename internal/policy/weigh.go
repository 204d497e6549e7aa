package policy

import (
	"cmp"
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/partition"
	"lakesweep/internal/shape"
)

// Waiver turns the findings that it matches into information. A nil or empty
// part matches anything.
type Waiver struct {
	Rule          finding.Rule
	Table, Column *string
	From, To      string
	Where         []partition.Condition
	Reason        string
	// Expires is its last day, if it has one.
	Expires string
	Expired bool
}

// Weigher applies a policy, in a time that does not grow with its waivers or its critical
// columns. It is not safe for concurrent use.
type Weigher struct {
	*Policy
	waivers waiverIndex
	// critical holds the critical columns by table.
	critical map[string]shape.ColumnSet
	// criticalIn holds the same as they were typed, and mappedCritical by their common keys, for each table met.
	criticalIn     map[string][]string
	mappedCritical map[string]shape.ColumnSet
}

// Weigher indexes the policy, which must not change afterwards.
func (p *Policy) Weigher() *Weigher {
	w := &Weigher{Policy: p, waivers: newWaiverIndex(p.Waivers), critical: map[string]shape.ColumnSet{}}
	w.criticalIn, w.mappedCritical = map[string][]string{}, map[string]shape.ColumnSet{}
	for _, column := range p.Critical {
		table := tableKey(column.Table)
		if w.critical[table] == nil {
			w.critical[table] = shape.ColumnSet{}
		}
		w.critical[table].Add(shape.KeyOf(column.Name))
		w.criticalIn[table] = append(w.criticalIn[table], column.Name)
	}
	return w
}

// WaiversMatching tests a table's partition, given as a path such as dt=1/region=eu, against
// the waivers' conditions. The path is parsed only if some waiver has a condition.
func (p *Weigher) WaiversMatching(table, keyPath string) WaiverMatches {
	if len(p.waivers.inPartitions) == 0 {
		return ""
	}
	return p.waivers.matching(table, partition.At(keyPath))
}

// WaiversCovering is WaiversMatching for a cutover, where a waiver must cover all of a place.
func (p *Weigher) WaiversCovering(table string, place *partition.Place) WaiverMatches {
	if len(p.waivers.inPartitions) == 0 {
		return ""
	}
	return p.waivers.matching(table, place)
}

// Ruling is what the policy decides about one change.
type Ruling struct {
	Severity finding.Severity
	Critical bool
	// Waiver is the one that matched. If it has expired, it changed nothing.
	Waiver *Waiver
}

// Weigh decides how severe a change is. A waiver outranks a critical column, which outranks
// `rules`, which outranks the default.
func (p *Weigher) Weigh(table string, change *finding.Change, partitionMatches WaiverMatches) Ruling {
	spec, _ := change.Rule.Spec()
	ruling := Ruling{Severity: cmp.Or(p.Rules[change.Rule], change.Default, spec.Default)}
	if change.Excused {
		return Ruling{Severity: min(ruling.Severity, finding.Info)}
	}
	// Rows that fail anyway stay one finding, whichever columns differ in each pair.
	inCriticalRows := change.CriticalDoubt != "" && ruling.Severity < finding.Fail
	if inCriticalRows || !spec.NotAChange && p.isCritical(table, change) {
		ruling = Ruling{Severity: finding.Fail, Critical: true}
	}
	if ruling.Severity == finding.Off || len(p.Waivers) == 0 {
		return ruling
	}
	ruling.Waiver = p.findWaiver(table, change, partitionMatches)
	if ruling.Waiver != nil && !ruling.Waiver.Expired {
		return Ruling{Severity: finding.Info, Waiver: ruling.Waiver}
	}
	return ruling
}

// IsCritical reports whether a table's column is critical, or lies within or above one that is.
func (p *Weigher) IsCritical(table, column string) bool {
	return p.isCritical(table, &finding.Change{Column: column})
}

func (p *Weigher) isCritical(table string, change *finding.Change) bool {
	if len(p.Critical) == 0 || change.Column == "" {
		return false
	}
	if p.isCriticalWhenMapped(table, change) {
		return true
	}
	changed := shape.KeyOf(change.Column)
	return slices.ContainsFunc([]string{anything, shape.Fold(table)}, func(name string) bool {
		// A finding names the topmost column, which may be above the critical one.
		return p.critical[name].Covers(changed) || p.critical[name].HasWithin(changed)
	})
}

// ColumnID is equal for the spellings of one Column.
type ColumnID struct {
	table  string
	column shape.ColumnKey
}

// ID returns the column's id.
func (c Column) ID() ColumnID { return ColumnID{tableKey(c.Table), shape.KeyOf(c.Name)} }
