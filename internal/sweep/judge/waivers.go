package judge

import (
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/policy"
	"lakesweep/internal/rules"
)

// proposeWaivers gives each warning and failure the waivers that --out FILE.yaml writes.
func (in *inquiry) proposeWaivers() {
	byTable := map[string]map[finding.Identity][]finding.Proposal{}
	isRename := in.proposeMapping()
	findings := in.outcome.Report.Findings
	for i := range findings {
		f := &findings[i]
		if f.Severity < finding.Warn {
			continue
		}
		if in.standsForUncomparedTable(f) {
			f.Unwaivable = "it would leave the table compared with nothing"
			continue
		}
		if isRename(f) {
			f.Unwaivable = "the column seems to have been renamed, and a waiver would leave it uncompared"
			continue
		}
		if byTable[f.Table] == nil && !in.mustStop() {
			byTable[f.Table] = in.tally.Propose(in.ctx, f.Table, in.keyPathsOf(f.Table))
		}
		if byTable[f.Table] == nil && in.mustStop() {
			f.Unwaivable = "the run was stopped first"
		}
		f.Proposals = byTable[f.Table][f.Identity()]
	}
}

// standsForUncomparedTable reports whether a finding is all that is said of a table
// that has no partner in the source or the contract, or none of whose partitions has.
func (in *inquiry) standsForUncomparedTable(f *finding.Finding) bool {
	if f.Rule != finding.PartitionMissing && f.Rule != finding.PartitionExtra {
		return false
	}
	table := in.tables[f.Table]
	hasBothSides := func(pair rules.Pair) bool { return len(pair.Source) > 0 && len(pair.Target) > 0 }
	return table == nil || table.pairing == nil || !slices.ContainsFunc(table.pairing.Pairs, hasBothSides)
}

func (in *inquiry) keyPathsOf(name string) (keyPaths []string) {
	table := in.tables[name]
	if table == nil {
		return nil
	}
	for _, p := range slices.Concat(table.Target.partitions, table.Source.partitions) {
		keyPaths = append(keyPaths, p.KeyPath)
	}
	return keyPaths
}

func (in *inquiry) noteWaiversUsed(table string, log *rules.Log) {
	if in.usage == nil {
		return
	}
	// Faults share their lists of changes, so each list is looked up once.
	naming := map[rules.ListID][]*policy.Candidates{}
	for _, fault := range log.Faults {
		key := fault.List()
		if _, known := naming[key]; !known {
			naming[key] = in.usage.Naming(table, fault.Changes)
		}
		if len(naming[key]) > 0 {
			in.usage.Use(naming[key], fault.Site())
		}
	}
}

// nameUnusedWaivers is for a run that compared everything, since only then is a waiver known to be idle.
func (in *inquiry) nameUnusedWaivers() {
	if report := in.outcome.Report; in.usage != nil && report.Coverage.Complete() {
		report.UnusedWaivers = in.usage.Unused()
	}
}
