package judge

import (
	"maps"
	"slices"

	"lakesweep/internal/reader"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/history"
	"lakesweep/internal/rules/readers"
	"lakesweep/internal/shape"
	"lakesweep/internal/state"
	"lakesweep/internal/sweep/evidence"
	"lakesweep/internal/words"
)

// readerInquiry is what --reader adds to an inquiry. Both maps are by table.
type readerInquiry struct {
	// faults holds what the other rules found, until judgeReaders has used it.
	faults  map[string][]rules.Fault
	results map[string]*readers.Result
}

func (in *inquiry) keepForReaders(table string, log *rules.Log) {
	if len(in.request.Readers) == 0 || in.readers.results != nil {
		return
	}
	if in.readers.faults == nil {
		in.readers.faults = map[string][]rules.Fault{}
	}
	for _, fault := range log.Faults {
		if readers.Concerns(fault) {
			in.readers.faults[table] = append(in.readers.faults[table], fault)
		}
	}
}

// judgeReaders comes after every other rule, since it speaks only of the columns that they let pass.
func (in *inquiry) judgeReaders() {
	if len(in.request.Readers) == 0 {
		return
	}
	in.readers.results = map[string]*readers.Result{}
	for _, table := range in.outcome.Tables {
		if in.mustStop() {
			break
		}
		result := readers.Judge(in.request.Readers, in.policy, in.forReaders(table))
		in.readers.results[table.Name] = result
		in.record(table.Name, &result.Log)
	}
	in.readers.faults = nil
}

func (in *inquiry) forReaders(table *Table) *readers.Table {
	seen := &readers.Table{
		Name:       table.Name,
		Listed:     slices.Collect(table.Target.Listed),
		Partitions: table.Target.partitions,
		Shapes:     slices.Collect(table.Target.shapes),
		Earlier:    slices.Collect(table.Source.shapes),
		Faults:     in.readers.faults[table.Name],
		Log:        logOf(in.evidence.Target, table.Target.Name),
		EarlierLog: logOf(in.evidence.Source, table.Source.Name),
		Access:     table.Target.Timeline.Access,
	}
	seen.Compare = func(from, to *shape.Shape) shape.Comparison {
		return in.settings.Comparison(from, to, table.Target.Timeline.Keys, seen.Access)
	}
	if in.request.IsCutover() {
		seen.Against = readers.WithSource
	} else if in.request.Contract != nil {
		seen.Against = readers.WithContract
	}
	baseline := in.previous.Baseline(table.Name).Shape
	if baseline != nil && in.heldToHistory() {
		seen.Earlier = []*shape.Shape{baseline}
	}
	if table.compared && (in.previous != nil || !in.heldToHistory()) {
		seen.Drift = func() []rules.Fault { return in.driftOf(table) }
	}
	return seen
}

func (in *inquiry) heldToHistory() bool { return !in.request.IsCutover() && in.request.Contract == nil }

func logOf(lake *evidence.Lake, table string) string {
	if lake == nil || lake.Survey.Logs[table] == nil {
		return ""
	}
	return lake.Survey.Logs[table].Title
}

// driftOf follows a table's own files through time. A source, a contract or a state may have
// accepted how they differ, but a reader meets them all.
func (in *inquiry) driftOf(table *Table) []rules.Fault {
	timeline := table.Target.Timeline
	timeline.Accepts, timeline.WaiversMatching = in.accepts(table.Name), in.waiversIn(table.Name)
	timeline.Backfilled = nil
	log := &rules.Log{}
	rules.JudgeByFileTimes(log, in.settings, timeline, func(timeline rules.Timeline) {
		history.Judge(log, in.settings, timeline, nil)
	})
	return log.Faults
}

// addReaders gives the report's findings their readers' outcomes.
func (in *inquiry) addReaders() {
	findings := in.outcome.Report.Findings
	for i := range findings {
		if result := in.readers.results[findings[i].Table]; result != nil {
			result.Annotate(&findings[i])
		}
	}
}

// answered returns the readers of which anything is known, in any table.
func (r *readerInquiry) answered() map[*reader.Reader]bool {
	answered := map[*reader.Reader]bool{}
	for _, result := range r.results {
		maps.Copy(answered, result.Answered)
	}
	return answered
}

// readersChecked says which readers anything is known of, if any.
func (in *inquiry) readersChecked() []string {
	answered := in.readers.answered()
	var names []string
	for _, r := range in.request.Readers {
		if answered[r] {
			names = append(names, r.String())
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{"the columns' types and changes, against what was measured of " + words.And(names)}
}

// sawReadersMended reports whether the run asked about every reader that a finding of
// reader.breaks names as broken, and its column now breaks none.
func (s *Sight) sawReadersMended(f *state.OpenFinding) bool {
	result := s.readers.results[f.Table]
	for name, was := range f.Readers {
		isAsked := slices.Contains(s.request.Readers.Names(), name)
		if reader.Outcome(was).Breaks() && !isAsked {
			return false
		}
	}
	return result == nil && !s.outcome.Stopped || result != nil && !result.Breaks(f.Column)
}
