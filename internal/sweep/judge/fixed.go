package judge

import (
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
	"lakesweep/internal/state"
	"lakesweep/internal/sweep/evidence"
	"lakesweep/internal/sweep/previous"
	"lakesweep/internal/sweep/request"
)

// Sight is how much of what the state knew a run looked at. A finding that is
// absent has been fixed only if the run could have found it.
type Sight struct {
	*inquiry
	// unseenIn holds the findings of the partitions that the run did not see whole.
	unseenIn map[finding.ID]bool
	// placed holds the findings that some stored partition has.
	placed map[finding.ID]bool
	// lastUnseen says, for each table, when any such partition was last seen whole. lastAbsent
	// says it of those that did not even stand in the table's history.
	lastUnseen, lastAbsent map[string]int64
}

// Sight is for a run with a state.
func (o *Outcome) Sight() *Sight {
	s := &Sight{inquiry: o.inquiry, lastUnseen: map[string]int64{}, lastAbsent: map[string]int64{}}
	inBackground := map[string]bool{}
	for _, table := range s.evidence.Target.Tables {
		for _, p := range table.Background {
			inBackground[p.Path] = true
		}
	}
	placed, unseen := map[finding.Set]bool{}, map[finding.Set]bool{}
	for _, was := range s.previous.Partitions {
		placed[was.Findings] = true
		if was.Retired || s.SawWhole(was) {
			continue
		}
		unseen[was.Findings] = true
		s.lastUnseen[was.Table] = max(s.lastUnseen[was.Table], was.LastSeen)
		if !inBackground[was.Path] {
			s.lastAbsent[was.Table] = max(s.lastAbsent[was.Table], was.LastSeen)
		}
	}
	s.placed, s.unseenIn = membersOf(placed), membersOf(unseen)
	return s
}

func membersOf(sets map[finding.Set]bool) map[finding.ID]bool {
	members := map[finding.ID]bool{}
	for set := range sets {
		for id := range set.All {
			members[id] = true
		}
	}
	return members
}

// SawWhole reports whether the run read all of a stored partition, or saw that it is gone.
func (s *Sight) SawWhole(was *previous.Partition) bool {
	if p := s.evidence.LakeOf(was.PartitionKey).Find(was.Path); p != nil {
		return p.SeenWhole()
	}
	return s.evidence.WouldHaveListed(s.request.Scope, &was.PartitionRecord)
}

// CouldFind reports whether the run would have found an earlier finding, were it still there.
func (s *Sight) CouldFind(f *state.OpenFinding) bool {
	coverage := &s.outcome.Report.Coverage
	if !s.request.Scope.Tables.Admit(f.Table) {
		return false
	}
	if s.request.Purpose == request.AuditCatalog {
		return coverage.Complete() && s.AskedAbout(f)
	}
	if !s.AskedAbout(f) || !coverage.SawWhole(f.Table) {
		return false
	}
	missedSince := func(last map[string]int64) bool {
		seenAt, missed := last[f.Table]
		return missed && seenAt >= f.FoundAt
	}
	id := f.Identity().ID()
	switch {
	case f.Rule == finding.TableStale && s.tables[f.Table] != nil:
		return s.tables[f.Table].askedIfStale
	case f.Rule == finding.PartitionGap && !s.includesGaps(f):
		return false
	case !s.placed[id]:
		return s.evidence.Target.WouldHaveListedTable(s.request.Scope, f.Table) && !missedSince(s.lastUnseen)
	case s.request.IsCutover():
		return !s.unseenIn[id]
	}
	// In a history a partition is at fault only beside the others, so those must be there too.
	return !s.unseenIn[id] && !missedSince(s.lastAbsent)
}

// AskedAbout reports whether the run applied a finding's rule to its column at all.
func (s *Sight) AskedAbout(f *state.OpenFinding) bool {
	req := s.request
	covers := func(name string) bool { return shape.KeyOf(name).Covers(shape.KeyOf(f.Column)) }
	switch {
	case f.Rule == finding.StatsNullRate || f.Rule == finding.StatsConstant:
		isWatched := req.WatchesCritical() && s.policy.IsCritical(f.Table, f.Column)
		return isWatched || req.Policy.Rules[f.Rule] != finding.Off && req.Checks.CanFind(f.Rule)
	case req.Policy.Rules[f.Rule] == finding.Off, !req.Checks.CanFind(f.Rule):
		return false
	case f.Rule == finding.ReaderBreaks && !s.sawReadersMended(f):
		return false
	case f.Contract != "" && f.Contract != req.Heading.Contract:
		return false
	case len(req.Columns) > 0 && req.Checks.TakesColumnsFor(f.Rule):
		return slices.ContainsFunc(req.Columns, covers)
	}
	return !slices.ContainsFunc(f.JSONColumns, covers) || slices.ContainsFunc(req.JSONColumns, covers)
}

// FindingsIn returns the findings of each of a table's partitions that has any, those that are gone too.
func (o *Outcome) FindingsIn(table string) map[state.PartitionKey]finding.Set {
	sets := map[state.PartitionKey]finding.Set{}
	for p, set := range o.inquiry.tally.FindingsIn(table) {
		sets[keyOf(p)] = set
	}
	return sets
}

func keyOf(p *profile.Partition) state.PartitionKey {
	if collected := evidence.Of(p); collected != nil {
		return collected.Key()
	}
	return state.PartitionKey{Path: p.Path}
}
