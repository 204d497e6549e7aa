package judge

import (
	"slices"

	"lakesweep/internal/badrequest"
	"lakesweep/internal/contract"
	"lakesweep/internal/finding"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/conformance"
	"lakesweep/internal/rules/jsondrift"
	"lakesweep/internal/rules/structure"
	"lakesweep/internal/shape"
)

// contractQuestion asks whether each table meets its part of a contract.
type contractQuestion struct {
	lakeAlone
	binding *contract.Binding
	// listedAll means that a table in scope which was not listed is not in the lake.
	listedAll bool
}

// newContractQuestion pairs the lake's tables with the contract's, and makes the contract's keys critical.
func newContractQuestion(in *inquiry) (question, error) {
	target := in.evidence.Target
	names := target.TableNames()
	// A table that the scope left empty still has its part of the contract.
	for name := range target.Survey.Keys {
		if target.Tables[name] == nil {
			names = append(names, name)
		}
	}
	binding := in.request.Contract.Bind(contract.LakeName(in.request.Heading.Target), names)
	sound := in.evidence.Finished && len(target.Unlisted) == 0 && len(target.Survey.Incomplete) == 0 && len(names) > 0
	if sound && len(binding.Tables) == 0 {
		return nil, badrequest.Errorf("--contract: %s", binding.Mismatch())
	}

	in.outcome.Report.ContractLine = binding.Line
	stricter := *in.policy.Policy
	stricter.Critical = slices.Concat(stricter.Critical, binding.Critical())
	in.usePolicy(&stricter)
	return contractQuestion{lakeAlone{in}, binding, sound}, nil
}

func (q contractQuestion) ask(table *Table) bool {
	declared := q.binding.Tables[table.Name]
	table.heldToNothing = declared == nil || declared.Columns == nil
	return q.askWith(table, func(log *rules.Log, timeline rules.Timeline) rules.Baseline {
		var now rules.Baseline
		rules.JudgeByFileTimes(log, q.settings, timeline, func(timeline rules.Timeline) {
			conformance.Judge(log, q.settings, declared, timeline)
			now.Shape = conformance.NewestShape(timeline)
		})
		// A contract says nothing of values, so a run that asks about them is held to the table's history.
		q.judgeColumnsOverTime(log, table, q.seriesOf(table))
		askedOfValues := q.request.Checks.History(log, q.settings, timeline)
		if askedOfValues || len(q.request.JSONColumns) > 0 {
			now.Docs = jsondrift.History(log, q.settings, timeline, q.previous.Baseline(table.Name).Docs)
		}
		return now
	})
}

func (q contractQuestion) finish() {
	for _, name := range q.binding.Missing {
		if q.listedAll && q.evidence.Target.WouldHaveListedTable(q.request.Scope, name) {
			q.record(name, conformance.MissingTable())
		}
	}
	// A table with a log is listed even if it has no file.
	for _, table := range q.outcome.Tables {
		isEmpty := len(table.Target.partitions) == 0 && q.binding.Tables[table.Name] != nil
		if isEmpty && q.listedAll && q.request.WholeLake() {
			q.record(table.Name, conformance.MissingTable())
		}
	}
	q.lakeAlone.finish()
}

func (contractQuestion) checked() string {
	return "every file's columns and types, against the contract"
}

func (q contractQuestion) schemas(table *Table) (reference, found *shape.Shape) {
	found, _ = q.tally.WorstShape(table.Name)
	if declared := q.binding.Tables[table.Name]; declared != nil {
		reference = conformance.Shape(q.settings, declared, table.Target.Timeline, found)
	}
	return reference, found
}

func acceptsNothing(*profile.Partition, *finding.Change) bool { return false }

// DraftContract describes each of the lake's tables as a contract would.
func (o *Outcome) DraftContract() (drafts []*contract.Table, err error) {
	records := o.inquiry.evidence.Spool
	records.WithValues(func() {
		for _, table := range o.Tables {
			// This sets aside the files of another format, which one contract cannot describe too.
			structure.Judge(&rules.Log{}, table.Target.partitions, acceptsNothing)
			drafts = append(drafts, conformance.Draft(table.Name, table.Target.Timeline))
		}
	})
	return drafts, records.Err()
}
