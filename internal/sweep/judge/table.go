package judge

import (
	"cmp"
	"slices"
	"strings"

	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/cutover"
	"lakesweep/internal/rules/history"
	"lakesweep/internal/shape"
	"lakesweep/internal/state"
	"lakesweep/internal/sweep/evidence"
)

// Table is one table as the rules see it, and as they leave it.
type Table struct {
	Name string
	// Source is empty for a lake alone, as is a side of a cutover that lacks the table.
	Target, Source Side

	// Standing is the table as its history leaves it, which becomes its baseline if it
	// passed. It is nil if its history was not judged.
	Standing *rules.Baseline
	// Feed is when its new times came. It is nil if this run did not follow it.
	Feed *history.Feed
	// FailsOutOfScope means that a stored partition which this run did not list would fail.
	FailsOutOfScope bool

	// Log is the kind of log that the next run is to expect, or "" for none. It is nil if this run cannot tell.
	Log *string

	// DueShares holds, for each partition of a time with too many rows, the share of them that was surely due.
	DueShares map[*profile.Partition]float64
	// Backfills holds, by path, the shapes that partitions were given after their time.
	Backfills map[string]state.ShapeSet

	// pairing is nil for a lake alone.
	pairing *cutover.Table
	// mixed means that target files of an odd format were set aside.
	mixed         bool
	hasBackground bool
	compared      bool
	askedIfStale  bool
	hasNullCharts bool
	// heldToNothing means that the contract gives no columns for it.
	heldToNothing bool
	differences   differences
	// rowsChecked counts, by check, the rows that were compared with the source's.
	rowsChecked map[string]int64
}

// Side is a table in one lake.
type Side struct {
	// Name is the table's in this lake.
	Name     string
	Timeline rules.Timeline
	// partitions are in the order of time, with any background among them.
	partitions []*profile.Partition
}

// Listed yields the partitions that this run listed, in the order of time.
func (s *Side) Listed(yield func(*profile.Partition) bool) {
	for _, p := range s.partitions {
		if !isBackground(p) && !yield(p) {
			return
		}
	}
}

func isBackground(p *profile.Partition) bool {
	collected := evidence.Of(p)
	return collected != nil && collected.Background
}

// Sides returns the target and then the source.
func (t *Table) Sides() []*Side { return []*Side{&t.Target, &t.Source} }

func tablesOf(e *evidence.Evidence) (tables []*Table) {
	if e.Source == nil {
		for _, name := range e.Target.TableNames() {
			tables = append(tables, tableAlone(e.Target.Tables[name]))
		}
		return tables
	}
	for _, pair := range e.Pairs {
		tables = append(tables, tableOfPair(pair))
	}
	slices.SortStableFunc(tables, func(a, b *Table) int { return strings.Compare(a.Name, b.Name) })
	return tables
}

func tableAlone(collected *evidence.Table) *Table {
	table := &Table{Name: collected.Name, hasBackground: len(collected.Background) > 0}
	partitions := slices.Concat(collected.Partitions, collected.Background)
	if mixesFormats(partitions) {
		partitions = copyPartitions(partitions)
	}
	table.Target = Side{Name: collected.Name, Timeline: rules.NewTimeline(partitions), partitions: partitions}
	table.Target.Timeline.Access = collected.Access
	return table
}

func tableOfPair(pair *evidence.TablePair) *Table {
	table := &Table{Name: pair.Name, pairing: pair.Partitions}
	targets := pair.Target.Partitions
	if mixesFormats(targets) {
		targets = copyPartitions(targets)
		table.pairing = cutover.New(pair.Source.Partitions, targets, pair.Target.Access, pair.Partitions.Names)
	}
	table.Target = Side{Name: pair.Target.Name, Timeline: table.pairing.Target, partitions: targets}
	table.Source = Side{Name: pair.Source.Name, Timeline: table.pairing.Source, partitions: pair.Source.Partitions}
	return table
}

func mixesFormats(partitions []*profile.Partition) bool {
	var first shape.Format
	for _, p := range partitions {
		for i := range p.Groups {
			format := p.Groups[i].Shape.Format
			first = cmp.Or(first, format)
			if format != first {
				return true
			}
		}
	}
	return false
}

// copyPartitions lets the rules set a table's odd files aside, and leave the evidence as it was.
func copyPartitions(partitions []*profile.Partition) []*profile.Partition {
	copies := make([]*profile.Partition, len(partitions))
	for i, p := range partitions {
		copies[i] = new(*p)
		copies[i].Groups = slices.Clone(p.Groups)
	}
	return copies
}

// isListed reports whether every partition of a table was listed, in each lake.
func (in *inquiry) isListed(table *Table) bool {
	e := in.evidence
	return e.Target.Covers(table.Target.Name) && (e.Source == nil || e.Source.Covers(table.Source.Name))
}

// isRead reports whether, besides, each of its files has a result.
func (in *inquiry) isRead(table *Table) bool {
	return in.isListed(table) && evidence.Settled(table.Target.partitions) && evidence.Settled(table.Source.partitions)
}

// shapes yields the distinct shapes of a side.
func (s *Side) shapes(yield func(*shape.Shape) bool) {
	seen := map[*shape.Shape]bool{}
	for _, p := range s.partitions {
		for _, g := range p.Groups {
			if seen[g.Shape] {
				continue
			}
			seen[g.Shape] = true
			if !yield(g.Shape) {
				return
			}
		}
	}
}
