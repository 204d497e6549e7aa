package judge

import (
	"maps"
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/rules"
	"lakesweep/internal/verdict"
)

// judgeExamined adds what was found in the rows of each table.
func (in *inquiry) judgeExamined() {
	examined, report := &in.evidence.Examined, in.outcome.Report
	for _, name := range slices.Sorted(maps.Keys(examined.Logs)) {
		in.record(name, in.withoutKnownLosses(name, examined.Logs[name]))
	}
	report.Notes = slices.Concat(report.Notes, examined.Tolerances, examined.Notes)
	if examined.Trouble != "" {
		failed := verdict.Because(verdict.FollowUpFailed, "some differing rows were not found: %s", examined.Trouble)
		report.Coverage.Obstacles = append(report.Coverage.Obstacles, failed)
	}
	report.DifferingRows = in.evidence.DifferingRows
}

// noteLosses remembers the paths that the rules for JSON found dropped, since reading the rows finds them again.
func (in *inquiry) noteLosses(table string, log *rules.Log) {
	if !in.request.Checks.ReadRows() {
		return
	}
	isLoss := func(c finding.Change) bool { return c.Rule == finding.JSONDropped }
	for _, fault := range log.Faults {
		if slices.ContainsFunc(fault.Changes, isLoss) {
			in.losses[table] = append(in.losses[table], fault)
		}
	}
}

func (in *inquiry) withoutKnownLosses(table string, log *rules.Log) *rules.Log {
	known := in.losses[table]
	all := &rules.Log{Faults: known}
	all.AddNew(log)
	all.Faults = all.Faults[len(known):]
	return all
}
