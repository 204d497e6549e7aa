package report

import (
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/partition"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
	"lakesweep/internal/testenv"
	"lakesweep/internal/verdict"
)

// awkwardNames would each be markup, a link or a formula in some format.
var awkwardNames = []string{
	"<script>alert(1)</script>", "a|b", "=1+1", `"><img src=x onerror=alert(1)>`, "]]></failure>",
	"`tick`", "[a](b)", "**bold**", "_x_", "@team", "#12", ":smile:", "$x$", `back\|slash`, "&lt;",
	"</details>", "www.example.com", "~~x~~",
}

// fakeEvidence gives every table the same evidence.
type fakeEvidence struct {
	charts           []outcome.Chart
	faults           []outcome.Fault
	faultsErr        error
	partitions       iter.Seq[outcome.PartitionStatus]
	reference, found *shape.Shape
	trends           []outcome.Trend
}

func (e *fakeEvidence) Faults() iter.Seq2[outcome.Fault, error] {
	return func(yield func(outcome.Fault, error) bool) {
		for _, fault := range e.faults {
			if !yield(fault, nil) {
				return
			}
		}
		if e.faultsErr != nil {
			yield(outcome.Fault{}, e.faultsErr)
		}
	}
}

func (e *fakeEvidence) Partitions(string) iter.Seq[outcome.PartitionStatus] { return e.partitions }
func (e *fakeEvidence) Schemas(string) (_, _ *shape.Shape)                  { return e.reference, e.found }
func (e *fakeEvidence) Trends(string) []outcome.Trend                       { return e.trends }
func (e *fakeEvidence) Charts(string) []outcome.Chart                       { return slices.Clone(e.charts) }

func render(t *testing.T, write func(io.Writer, *outcome.Run) error, run *outcome.Run) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out, run); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func field(name, spelling string, fields ...shape.Field) shape.Field {
	return shape.Field{Name: name, Type: testenv.Must(shape.ParseType(spelling)), Fields: fields}
}

func shapeOf(fields ...shape.Field) *shape.Shape {
	return shape.New(shape.Layout{Format: shape.Parquet, Fields: fields})
}

// worstOf gives the worst severity in a partition.
type worstOf func(day int, region string) finding.Severity

// dailyPartitions yields a partition of the table "orders" for each day from 1 January 2026 and each region.
func dailyPartitions(days int, regions []string, worst worstOf) iter.Seq[outcome.PartitionStatus] {
	return func(yield func(outcome.PartitionStatus) bool) {
		for day := range days {
			date := time.Date(2026, 1, 1+day, 0, 0, 0, 0, time.UTC)
			folder := "orders/dt=" + date.Format(time.DateOnly) + "/region="
			for _, region := range regions {
				status := outcome.PartitionStatus{
					Path: folder + region, Time: partition.Time{date.Unix()}, Files: 1, Worst: worst(day, region),
				}
				if !yield(status) {
					return
				}
			}
		}
	}
}

// cleanRun is a sweep that passed.
func cleanRun() *outcome.Run {
	started := time.Date(2026, 4, 1, 2, 0, 0, 0, time.UTC)
	run := &outcome.Run{
		RunID:          "20260401T020000Z-5c1e",
		Version:        "1.0.0",
		Command:        "sweep",
		Target:         "s3://lake/v2",
		FailOn:         finding.Fail,
		StartedAt:      started,
		ListedAt:       started.Add(time.Second),
		Rows:           2_700_000,
		Files:          outcome.Files{Listed: 270, Read: 200, Cached: 70},
		Tiers:          outcome.Tiers{Native: 200},
		PartitionCount: 270,
		TableCount:     1,
		Tables:         []outcome.Table{{Name: "orders", Partitions: 270, Files: 270, Rows: 2_700_000}},
		Findings:       []finding.Finding{},
		Quarantine:     []outcome.Quarantined{},
		Checked:        []string{"Each file's shape."},
		Cost:           outcome.Cost{Seconds: 1.25, Lists: 1, Reads: 200, Bytes: 3 << 20},
		PolicyDigest:   strings.Repeat("a1", 32),
		FilesDigest:    strings.Repeat("b2", 32),
	}
	run.Coverage = verdict.Coverage{
		Collected: true,
		Listings:  []verdict.Listing{{Side: "target", Ended: true, Found: 270}},
		Files:     verdict.Files{Listed: 270, Read: 270},
		Tables:    []verdict.Table{{Name: "orders", Files: 270, Whole: true, Compared: true}},
	}
	run.Tables[0].Proved = []finding.Aspect{finding.Shapes}
	run.Proof = proofOf(2_700_000, finding.Shapes)
	run.Decide()
	return run
}

// proofOf proves some aspects for all of some rows, and checks no other.
func proofOf(rows int64, aspects ...finding.Aspect) *outcome.Proof {
	proof := &outcome.Proof{Total: outcome.Amount{Rows: rows}, Listed: true}
	for _, aspect := range finding.Aspects {
		claim := outcome.Claim{Aspect: aspect, Uncompared: proof.Total}
		if slices.Contains(aspects, aspect) {
			claim = outcome.Claim{Aspect: aspect, Checked: true, Proved: proof.Total}
		}
		proof.Claims = append(proof.Claims, claim)
	}
	return proof
}

// driftedRun is a cutover whose region "eu" goes wrong on 2 March, with a file in quarantine.
func driftedRun() *outcome.Run {
	run := cleanRun()
	run.Source = "s3://lake/v1"
	run.SourceRows = new(outcome.Rows(2_700_000))
	run.Labels = map[string]string{"service": "checkout"}
	run.Scope.Where = []string{"dt>=2026-01-01"}
	run.Files.Listed, run.Files.Quarantined = 271, 1
	run.Tables[0].FailingFiles = 27
	run.FallShort(verdict.Because(verdict.FilesQuarantined, "1 file is in quarantine"))
	run.Quarantine = []outcome.Quarantined{{
		Path:    "orders/dt=2026-01-05/region=us/part-7",
		Side:    outcome.Source,
		Reason:  profile.Truncated,
		Message: "The file ends before its footer.",
	}}
	run.QuarantineReasons = map[profile.Reason]int64{profile.Truncated: 1}
	gap := finding.Gap{Check: "stats", Column: "note", Reason: "no statistics"}
	run.NotChecked = []outcome.Gap{{Gap: gap, Table: "orders", Count: 3}}
	run.Limits = []outcome.Limit{{Kind: outcome.LimitGaps, Items: []string{"stats of note in orders: no statistics"}}}
	run.Proof = proofOf(2_700_000, finding.Shapes, finding.Counts)
	run.Proof.Claims[0].Proved.Rows, run.Proof.Claims[0].Failing.Rows = 2_430_000, 270_000
	run.Tables[0].SourceRows, run.Tables[0].Proved = run.SourceRows, []finding.Aspect{finding.Counts}
	run.Findings = driftedFindings()
	run.Details = driftedEvidence()
	run.Decide()
	return run
}

// driftedFindings returns a failure, a new warning and a waived finding.
func driftedFindings() []finding.Finding {
	findings := []finding.Finding{
		{
			Rule: finding.TimestampZone, Severity: finding.Fail, Column: "at", From: "timestamp(us, utc)", To: "int96",
			Message: "The zone is gone.",
		},
		{
			Rule: finding.ColumnAdded, Severity: finding.Warn, Column: "customer.tier", To: "string",
			Message: "A column is new.", Status: "new",
		},
		{
			Rule: finding.ColumnDropped, Severity: finding.Info, Column: "legacy", From: "string",
			Message: "A column is gone.", Waiver: "retired",
		},
	}
	for i := range findings {
		f := &findings[i]
		spec, _ := f.Rule.Spec()
		f.Advice = spec.Advice
		f.Table = "orders"
		f.Files, f.Partitions = 27, 27
		f.Examples = []string{"orders/dt=2026-03-02/region=eu/part-0"}
		f.Writers = []string{"parquet-mr 1.13"}
		f.FirstPartition, f.LastPartition = "orders/dt=2026-03-02/region=eu", "orders/dt=2026-03-31/region=eu"
	}
	return findings
}

// driftedEvidence covers 90 days. Warnings start on day 45, and on day 60 "eu" fails and the p99 of amount rises.
func driftedEvidence() *fakeEvidence {
	trend := outcome.Trend{Column: "amount", Points: []float64{0.5, 0.99}}
	for day := range 90 {
		median := 40 + math.Sin(float64(day))
		p99 := median * 9
		if day >= 60 {
			p99 = median * 13
		}
		trend.Times = append(trend.Times, outcome.TrendStep{
			Partition: fmt.Sprint("orders/dt=", day, "/region=ap"),
			Values:    []float64{median, p99},
			Source:    []float64{median, median * 9},
		})
	}
	worst := func(day int, region string) finding.Severity {
		switch {
		case day >= 60 && region == "eu":
			return finding.Fail
		case day >= 45:
			return finding.Warn
		}
		return finding.Unset
	}
	return &fakeEvidence{
		partitions: dailyPartitions(90, []string{"ap", "eu", "us"}, worst),
		reference: shapeOf(
			field("id", "int64"),
			field("at", "timestamp(us, utc)"),
			field("customer", "struct", field("zip", "string")),
			field("legacy", "string"),
		),
		found: shapeOf(
			field("id", "int64"),
			field("at", "int96"),
			field("customer", "struct", field("zip", "string"), field("tier", "string")),
		),
		trends: []outcome.Trend{trend},
	}
}

// runNamed is a failed run in which everything that a user can name has this name.
func runNamed(name string) *outcome.Run {
	names := []string{name}
	run := cleanRun()
	run.Target, run.Source, run.Contract = name, name, name
	run.Labels = map[string]string{name: name}
	run.Scope = outcome.StatedScope{Where: names, Exclude: names, Manifest: name}
	run.Coverage.Obstacles = []verdict.Shortfall{{Sentence: name}}
	run.Checked, run.Notes = names, []string{"See " + name}
	run.Tables[0].Name, run.Tables[0].SourceName = name, name
	run.Limits = []outcome.Limit{
		{Kind: outcome.LimitWaivers, Items: names},
		{Kind: outcome.LimitGaps, Summary: name, Items: slices.Repeat(names, limitLines)},
	}
	run.NotChecked = []outcome.Gap{{Gap: finding.Gap{Check: "stats", Column: name, Reason: name}, Table: name}}
	run.Quarantine = []outcome.Quarantined{{Path: name, Side: outcome.Target, Reason: profile.Corrupt, Message: name}}
	run.Findings = []finding.Finding{{
		Rule: finding.TypeChanged, Severity: finding.Fail,
		Table: name, Column: name, From: name, To: name, Message: name, Advice: name, Waiver: name,
		Examples: names, FirstPartition: name, Writers: names, Attribution: []finding.Cause{{Path: name}},
	}}
	run.Fixed = run.Findings
	failing := outcome.PartitionStatus{Path: name, Time: partition.Time{1}, Worst: finding.Fail}
	step := outcome.TrendStep{Partition: name, Values: []float64{1}}
	run.Details = &fakeEvidence{
		faults:     []outcome.Fault{{Table: name, Path: name, Writer: name, Finding: &run.Findings[0]}},
		partitions: slices.Values([]outcome.PartitionStatus{failing}),
		reference:  shapeOf(field(name, "int64")),
		found:      shapeOf(field(name, "string")),
		trends:     []outcome.Trend{{Column: name, Points: []float64{0.5}, Times: []outcome.TrendStep{step}}},
	}
	run.Decide()
	return run
}

// crowdedRun has 5,000 of everything under this name. Only its last finding fails.
func crowdedRun(name string) *outcome.Run {
	const n = 5000
	run := runNamed(name)
	run.Findings = slices.Repeat(run.Findings, n)
	run.Quarantine = slices.Repeat(run.Quarantine, n)
	run.Notes = slices.Repeat(run.Notes, n)
	run.Files.Quarantined = n
	run.Limits[1].Summary, run.Limits[1].Items = "5,000 gaps", slices.Repeat([]string{name}, n)
	run.Tables = slices.Repeat(run.Tables, n)
	run.TableCount = n
	for i := range run.Findings {
		run.Findings[i].Severity = finding.Warn
	}
	run.Decide()
	run.Findings[n-1].Severity = finding.Fail
	run.Findings[n-1].Column = "the_one_failure"
	run.Verdict = finding.Failed
	return run
}

func mustContain(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}
