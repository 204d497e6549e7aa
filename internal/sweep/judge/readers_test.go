package judge_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/sweep/sweeptest"
)

func wantReaders(t *testing.T, f finding.Finding, want map[string]string, phrases ...string) {
	t.Helper()
	if diff := cmp.Diff(want, f.Readers); diff != "" {
		t.Errorf("%s (-want +got)\n%s", f.Rule, diff)
	}
	for _, phrase := range phrases {
		if !strings.Contains(f.Message, phrase) {
			t.Errorf("%q is not in %q", phrase, f.Message)
		}
	}
}

func widenedLake(t *testing.T) *sweeptest.Rig {
	r := sweeptest.New(t)
	r.PutDays("target", 6, 7, "id int32")
	r.PutDays("target", 8, 9, "id int64")
	return r
}

const widening, breaksID = "info type.widened id x1", "fail reader.breaks id x1"

func TestAMessageGivesTheReadersErrorAndItsRemedy(t *testing.T) {
	r := widenedLake(t)
	run := r.Expect(r.Sweep(sweeptest.WithReaders("duckdb", "spark")), "fail", breaksID, widening)
	for _, f := range run.Findings {
		wantReaders(t, f, map[string]string{"duckdb": "fails", "spark": "fails"},
			"id went from int32 to int64", "Conversion Error", "union_by_name=true", "a schema that declares int64")
		if len(f.ReaderNotes) != 2 || strings.Contains(f.Summary(), "DuckDB") {
			t.Errorf("the notes are %q, beside %q", f.ReaderNotes, f.Summary())
		}
	}
	wantReaders(t, r.Expect(r.Sweep(), "pass", widening).Findings[0], nil)
}

func TestReadersOfALakeThatIsHeldToAContract(t *testing.T) {
	r := widenedLake(t)
	duckdb := sweeptest.WithReaders("duckdb")
	anyInteger := sweeptest.WithContract("[{name: target, properties: [{name: id, logicalType: integer}]}]")
	r.Expect(r.Sweep(anyInteger), "pass")
	r.Expect(r.Sweep(anyInteger, duckdb), "fail", breaksID)

	text := sweeptest.WithContract("[{name: target, properties: [{name: id, logicalType: string}]}]")
	run := r.Expect(r.Sweep(text, duckdb), "fail", "fail type.changed id x2", "fail type.changed id x2")
	wantReaders(t, run.Findings[0], map[string]string{"duckdb": "fails"})
}

func TestABrokenReaderStaysOpenUntilARunSeesItMended(t *testing.T) {
	r := widenedLake(t)
	night := func(readers ...string) *outcome.Run {
		return r.Sweep(sweeptest.Stateful, sweeptest.Incremental, sweeptest.WithReaders(readers...))
	}
	isBreak := func(f finding.Finding) bool { return f.Rule == finding.ReaderBreaks }
	// A baseline that has accepted the change does not mend the old files.
	r.Expect(night(), "pass", widening)
	for _, status := range []string{finding.New, finding.Known} {
		run := r.Expect(night("duckdb"), "fail", breaksID, widening)
		if run.Findings[0].Status != status || run.Files.Carried != 4 {
			t.Errorf("it is %s, with %+v", run.Findings[0].Status, run.Files)
		}
	}
	r.PutDays("target", 6, 7, "id int64")
	for _, others := range [][]string{nil, {"pyarrow"}} {
		if run := night(others...); slices.ContainsFunc(run.Fixed, isBreak) {
			t.Errorf("a run about %q calls it fixed", others)
		}
	}
	if run := r.Expect(night("duckdb"), "pass"); !slices.ContainsFunc(run.Fixed, isBreak) {
		t.Errorf("only these are fixed: %+v", run.Fixed)
	}
}

func TestWhatWasNotMeasuredIsUnknownAndNotChecked(t *testing.T) {
	for name, steps := range map[string][]string{
		"CSV files": {`target/dt=1/f.csv = a\n1\n`, `target/dt=2/f.csv = a,b\n1,2\n`},
		"a table with a log": {
			"source/t/dt=1/f: id int32", "target/t/dt=1/f: id int64",
			"delta: target/t with id long; dt string", "commit: dt=1/f",
		},
	} {
		s := newScenario(t)
		for _, line := range append(steps, "reader: duckdb") {
			s.apply(parseStep(line))
		}
		run := s.rig.Sweep(s.options()...)
		if run.Verdict != finding.Passed || len(run.Findings) != 1 {
			t.Fatalf("%s: %q", name, sweeptest.Gist(run))
		}
		wantReaders(t, run.Findings[0], map[string]string{"duckdb": "unknown"}, "not measured in DuckDB")
		says := func(gap outcome.Gap) bool { return gap.Check == "reader" && strings.Contains(gap.Reason, name) }
		if !slices.ContainsFunc(run.NotChecked, says) || strings.Contains(strings.Join(run.Checked, " "), "DuckDB") {
			t.Errorf("%s: checked %q, and not %+v", name, run.Checked, run.NotChecked)
		}
	}
}
