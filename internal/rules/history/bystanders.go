package history

import (
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
)

func hasRows(t rules.Timeline) bool {
	holdsRows := func(m rules.Moment) bool { return rules.RowsOf(m.Partitions) != 0 }
	return slices.ContainsFunc(t.Times, holdsRows) || rules.RowsOf(t.Timeless) != 0
}

// takesPart leaves out the files that say nothing of how the table was at their time: backfills,
// and files with no rows, whose types writers often have to guess.
func (h *history) takesPart(p *profile.Partition, g *profile.Group) bool {
	if g.Shape.Format == shape.JSON || g.Rows == 0 && h.hasRows {
		return false
	}
	return h.Backfilled == nil || !h.Backfilled(p, g.Shape)
}

const mayBeBackfill = " A backfill of older partitions would look the same; a --state from before it tells them apart."

// backfillRules are those that a backfill in today's shape breaks, or makes the files after it break.
var backfillRules = []finding.Rule{
	finding.ColumnDropped, finding.ColumnRenamed, finding.TypeNarrowed, finding.TypeChanged, finding.TimestampZone,
}

// mentionBackfills adds to the faults that lie where today's shape came, went and came back.
func (h *history) mentionBackfills(faults []rules.Fault) {
	timed := slices.DeleteFunc(slices.Clone(h.periods), func(s *period) bool { return s.timeless })
	if len(timed) == 0 {
		return
	}
	today := timed[len(timed)-1].groups[0].shape
	differs := func(s *period) bool {
		return !slices.ContainsFunc(s.groups, func(c fileGroup) bool { return c.shape == today })
	}
	first := h.groups[today][0].period
	if !slices.ContainsFunc(timed[first.index:], differs) {
		return
	}
	// Faults share their lists of changes, and so do the reworded ones.
	reworded := map[rules.ListID][]finding.Change{}
	for i, fault := range faults {
		if fault.Partition.Rank < first.partitions[0].Rank {
			continue
		}
		if reworded[fault.List()] == nil {
			reworded[fault.List()] = withMention(fault.Changes)
		}
		faults[i].Changes = reworded[fault.List()]
	}
}

func withMention(changes []finding.Change) []finding.Change {
	changes = slices.Clone(changes)
	for i := range changes {
		if slices.Contains(backfillRules, changes[i].Rule) {
			changes[i].Message += mayBeBackfill
		}
	}
	return changes
}
