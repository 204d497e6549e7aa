// Package judge is a sweep's second step. It applies the rules to the evidence, and
// comes to a report with its verdict. It asks nothing of any service or clock, and
// changes neither the request nor the previous run.
package judge

import (
	"context"
	"fmt"
	"slices"

	"lakesweep/internal/check"
	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/policy"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/structure"
	"lakesweep/internal/shape"
	"lakesweep/internal/state"
	"lakesweep/internal/sweep/evidence"
	"lakesweep/internal/sweep/previous"
	"lakesweep/internal/sweep/request"
	"lakesweep/internal/tally"
	"lakesweep/internal/verdict"
)

// Outcome is a judged run: its report, and what the state is to learn from it.
type Outcome struct {
	Report *outcome.Run
	// Tables are sorted by name.
	Tables []*Table
	// Vanished holds what became of the stored partitions that this run found gone.
	Vanished map[state.PartitionKey]Vanished
	// AcceptedLosses holds the partitions whose loss of rows the policy accepts.
	AcceptedLosses map[state.PartitionKey]bool
	// Stopped means that judging was cut short, so the state must learn nothing from it.
	Stopped bool
	// Open holds the findings that the state is left with. It is nil until the run is committed.
	Open []state.OpenFinding

	inquiry *inquiry
}

// question is what a run asks of each table: is it consistent with its history, does
// it match its source, or does it meet its contract?
type question interface {
	// ask puts the question to one table, and reports whether enough was read to answer it.
	ask(table *Table) (compared bool)
	// finish judges what no one table shows, such as a table that is gone.
	finish()
	// checked says in a report what was compared.
	checked() string
	// schemas implements outcome.Details.
	schemas(table *Table) (reference, found *shape.Shape)
}

// inquiry is what every question works with.
type inquiry struct {
	ctx      context.Context
	request  *request.Request
	evidence *evidence.Evidence
	// previous is nil without a state.
	previous *previous.Run
	settings rules.Settings
	// policy is the request's, with any critical columns that a contract adds.
	policy *policy.Weigher
	tally  *tally.Tally
	// usage is nil unless the run can tell which waivers match nothing.
	usage *policy.Usage
	// goneTimes is filled by vanishedTimes.
	goneTimes map[tableTime]bool
	// losses is filled by noteLosses, for each table.
	losses map[string][]rules.Fault
	// lowered holds the usual severity of each rule that the policy lowered for some change.
	lowered map[finding.Rule]finding.Severity
	// sameFiles holds the notes of sameFilesNotes, which the report and its limits both give.
	sameFiles []string
	// tables holds Outcome.Tables by name.
	tables  map[string]*Table
	outcome *Outcome
	readers readerInquiry
}

// Judge returns what a run comes to. Last is nil without a state. Its only error is
// a bad request, such as a column that the user named and the lake does not have.
// Once the context ends, it leaves the remaining tables and pairs uncompared.
func Judge(ctx context.Context, req *request.Request, e *evidence.Evidence, last *previous.Run) (*Outcome, error) {
	in := newInquiry(req, e, last)
	in.ctx = ctx
	if err := in.checkNamedTables(); err != nil {
		return nil, err
	}
	asked, err := in.question()
	if err != nil {
		return nil, err
	}
	for _, table := range in.outcome.Tables {
		table.compared = !in.mustStop() && asked.ask(table)
	}
	asked.finish()
	if req.Purpose == request.Judge && !in.mustStop() {
		in.judgeAnswers()
		in.judgeExamined()
		in.judgeTableFormats()
		in.judgeLogs()
		if err := in.checkNamedColumns(); err != nil {
			return nil, err
		}
	}
	in.judgeCatalog()
	in.judgeReaders()
	in.writeReport(asked)
	in.nameUnusedWaivers()
	return in.outcome, nil
}

func newInquiry(req *request.Request, e *evidence.Evidence, last *previous.Run) *inquiry {
	report := req.Heading
	in := &inquiry{request: req, evidence: e, previous: last, settings: req.Settings(), tables: map[string]*Table{}}
	in.outcome = &Outcome{Report: &report, Tables: tablesOf(e), inquiry: in}
	in.lowered = map[finding.Rule]finding.Severity{}
	in.outcome.Vanished = map[state.PartitionKey]Vanished{}
	in.outcome.AcceptedLosses = map[state.PartitionKey]bool{}
	for _, table := range in.outcome.Tables {
		in.tables[table.Name] = table
	}
	in.usePolicy(in.withPresentNames(req.Policy))
	return in
}

// mustStop reports whether the next step is to be skipped, and if so makes the run incomplete.
func (in *inquiry) mustStop() bool {
	if !in.outcome.Stopped && in.ctx.Err() != nil {
		in.outcome.Stopped = true
		coverage := &in.outcome.Report.Coverage
		coverage.Obstacles = append(coverage.Obstacles, Unfinished(in.ctx))
	}
	return in.outcome.Stopped
}

// Unfinished says that a context ended before all that was read had been judged.
func Unfinished(ctx context.Context) verdict.Shortfall {
	return verdict.Because(verdict.EndedEarly, "not all that was read was judged: %v", context.Cause(ctx))
}

// usePolicy starts an empty tally.
func (in *inquiry) usePolicy(p *policy.Policy) {
	in.policy = p.Weigher()
	in.tally = tally.New(in.policy)
	if len(p.Waivers) > 0 && in.request.Purpose == request.Judge && in.request.WholeLake() {
		in.usage = p.Usage()
	}
	in.tally.ProposeWaivers = in.request.ProposeWaivers
}

func (in *inquiry) question() (question, error) {
	switch {
	case in.request.Purpose != request.Judge:
		return noQuestion{in}, nil
	case in.request.IsCutover():
		return newCutoverQuestion(in), nil
	case in.request.Contract != nil:
		return newContractQuestion(in)
	}
	return historyQuestion{lakeAlone{in}}, nil
}

// weigh returns the severity that the policy gives a change in one table's partition.
func (in *inquiry) weigh(table string, p *profile.Partition, change *finding.Change) finding.Severity {
	return in.policy.Weigh(table, change, in.policy.WaiversMatching(table, p.KeyPath)).Severity
}

// waives reports whether a waiver accepts a change. Only that lets the state forget a loss:
// a milder severity may be that of one run by hand.
func (in *inquiry) waives(table string, p *profile.Partition, change *finding.Change) bool {
	return in.policy.Waives(table, change, in.policy.WaiversMatching(table, p.KeyPath))
}

// accepts returns whether the policy lets a change in one of a table's partitions pass.
func (in *inquiry) accepts(table string) structure.Accepts {
	return func(p *profile.Partition, change *finding.Change) bool {
		return in.weigh(table, p, change) < finding.Fail
	}
}

// fails reports whether a finding of this severity fails the run.
func (in *inquiry) fails(severity finding.Severity) bool {
	return verdict.Fails(severity, in.request.Heading.FailOn)
}

// record adds a table's log to the findings, less its faults outside the run's scope.
func (in *inquiry) record(name string, log *rules.Log) {
	table := in.tables[name]
	if table != nil && table.hasBackground {
		log.Faults = slices.DeleteFunc(log.Faults, func(fault rules.Fault) bool {
			if fault.Partition == nil || !isBackground(fault.Partition) {
				return false
			}
			fails := func(c finding.Change) bool { return in.fails(in.weigh(name, fault.Partition, &c)) }
			table.FailsOutOfScope = table.FailsOutOfScope || slices.ContainsFunc(fault.Changes, fails)
			return true
		})
	}
	if table != nil && table.pairing != nil && (len(in.policy.Waivers) > 0 || in.request.ProposeWaivers) {
		table.pairing.Locate(log)
	}
	if table != nil {
		in.noteDifferences(table, log)
		table.noteChecked(log)
	}
	in.noteWaiversUsed(name, log)
	in.tally.Add(name, log)
	in.keepForReaders(name, log)
}

// inspectFiles logs what each listed file shows by itself.
func (in *inquiry) inspectFiles(log *rules.Log, side *Side) {
	for p := range side.Listed {
		if evidence.Of(p).HasNotes {
			check.All.Inspect(log, p)
		}
	}
}

func (in *inquiry) note(format string, args ...any) {
	report := in.outcome.Report
	report.Notes = append(report.Notes, verdict.Sentence(fmt.Sprintf(format, args...)))
}

// noQuestion stands in where a run only reads: to fill the cache, or to draft a contract.
type noQuestion struct{ *inquiry }

func (q noQuestion) ask(table *Table) bool { return q.isRead(table) }

func (noQuestion) finish() {}

func (noQuestion) checked() string { return "" }

func (noQuestion) schemas(*Table) (reference, found *shape.Shape) { return nil, nil }
