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

func TestTheTopOfAPassSaysWhatWasFoundForEachReader(t *testing.T) {
	const together = "when one query reads source and target files together"
	for name, c := range map[string]struct{ steps, top, messages []string }{
		"a lake with nothing to find": {
			steps: []string{"reader: duckdb", "target/f: id int64"},
			top:   []string{"nothing in the lake breaks DuckDB.", "not by values, encodings, codecs"},
		},
		"a format that was not measured": {
			steps: []string{"reader: duckdb", `target/f.csv = a\n1\n`},
			top:   []string{"Nothing is known of the lake in DuckDB."},
		},
		"a mapped column": {
			steps: []string{
				"reader: duckdb", "policy: {mapping: {dropped: [flag]}}",
				"source/f: id int64; flag boolean", "target/f: id int64",
			},
			top:      []string{"nothing in the target breaks DuckDB.", "fails on flag, but only " + together},
			messages: []string{"holds only " + together},
		},
		"a waived break": {
			steps: []string{
				"reader: duckdb", "policy: {waivers: [{rule: reader.breaks, column: id, reason: declared}]}",
				"target/dt=1/f: id int32", "target/dt=2/f: id int64",
			},
			top: []string{"Not all of the lake is read well by DuckDB.", "fails on id, which the policy accepts."},
		},
		"digits that are lost": {
			steps: []string{"reader: trino", "target/f: at timestamp(us, utc)"},
			top:   []string{"is wrong on at, but only in the last digits of a second."},
		},
		"int96 alone": {
			steps: []string{"reader: pyarrow", "target/f: at int96"},
			top:   []string{"int96 outside the years 1677 to 2262"},
		},
		"int96 beside another type": {
			steps:    []string{"reader: pyarrow", "target/dt=1/f: at int96", "target/dt=2/f: at timestamp(us, local)"},
			messages: []string{"int96 outside the years 1677 to 2262"},
		},
		"a wider type in a file of no rows": {
			steps: []string{"reader: duckdb", "target/a 0: id int64", "target/b: id int32"},
			top:   []string{"files of no rows was not measured"},
		},
	} {
		s := newScenario(t)
		for _, line := range c.steps {
			s.apply(parseStep(line))
		}
		run := s.rig.Sweep(s.options()...)
		if run.Verdict != finding.Passed {
			t.Errorf("%s: %q", name, sweeptest.Gist(run))
		}
		var top, messages []string
		for _, limit := range run.Limits {
			top = append(top, limit.Items...)
		}
		for _, f := range run.Findings {
			messages = append(messages, f.Message)
		}
		wantPhrases(t, name, top, c.top)
		wantPhrases(t, name, messages, c.messages)
	}
}

func wantPhrases(t *testing.T, name string, sentences, phrases []string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(sentences, "\n"), phrase) {
			t.Errorf("%s: %q is not in %q", name, phrase, sentences)
		}
	}
}

func TestABreakWithinTheTargetIsNotSaidToNeedTheSource(t *testing.T) {
	r := widenedLake(t)
	r.PutDays("source", 6, 9, "id int32")
	run := r.Sweep(sweeptest.Cutover, sweeptest.WithReaders("duckdb"))
	var sentences []string
	for _, limit := range run.Limits {
		sentences = append(sentences, limit.Items...)
	}
	for _, f := range run.Findings {
		sentences = append(sentences, f.Message)
	}
	wantPhrases(t, "the report", sentences, []string{"Not all of the target is read well", "fails on id."})
	if text := strings.Join(sentences, "\n"); strings.Contains(text, "only when") {
		t.Error(text)
	}
}
