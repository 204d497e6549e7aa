package sweep_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"lakesweep/internal/finding"
	"lakesweep/internal/format/parquet/readtest"
	"lakesweep/internal/outcome"
	"lakesweep/internal/report"
	"lakesweep/internal/sweep/sweeptest"
	"lakesweep/internal/testenv"
)

var byRowsAndStats = sweeptest.WithChecks("rows", "stats")

func messageOf(run *outcome.Run, rule finding.Rule, severity finding.Severity) string {
	for _, f := range run.Findings {
		if f.Rule == rule && f.Severity == severity {
			return f.Message
		}
	}
	return ""
}

func TestAWaiverMustCoverAllOfAPair(t *testing.T) {
	const march = "time>=2026-03-01 and time<=2026-03-31"
	// Each near miss holds for the target's partition, and not for all rows that may be lost.
	for _, c := range []struct{ source, target, covers, nearMisses string }{
		{"dt=2026-03-01", "month=2026-03", "month=2026-03,time=2026-03,time<2026-04-01,time!=2026-04-01," + march,
			"time=2026-03-01,time<=2026-03-30,time>=2026-03-02,month=2026-03-01"},
		{"month=2026-03", "dt=2026-03-01", "time=2026,dt>=2026-03-01,dt=2026-03," + march,
			"dt=2026-03-01,time<=2026-03-01,dt!=2026-03-15"},
		{"month=2026-03", "year=2026/month=3/day=1", "year=2026 and month=3", "day=1"},
		{"month=2026-03", "month=2026-03", "time=2026-03", "time=2026-03-01"},
		{"dt=2026-03-01", "dt=2026-03-01/r=eu", "dt=2026-03-01,time=2026-03-01", "r=eu,r!=us"},
		{"dt=2026-03-01/r=eu", "r=eu/2026/03/01/09", "r=eu and time=2026-03-01", "time=2026-03-01T09"},
		{"r=eu", "r=eu/dt=2026-03-01", "r=eu", "time=2026-03-01"},
		{"", "r=eu", "", "r=eu"},
	} {
		r := sweeptest.New(t)
		putNumbers(r, strings.ReplaceAll("source/t/"+c.source+"/f", "//", "/"), 0, 3, "id")
		putNumbers(r, "target/t/"+c.target+"/f", 0, 2, "id")
		totals := []finding.Rule{finding.RowsDiffer, finding.PartitionRows, finding.StatsRange}
		expect := func(wheres string, severity finding.Severity, says string) {
			for where := range strings.FieldsFuncSeq(wheres, func(r rune) bool { return r == ',' }) {
				policy := "waivers:"
				for _, rule := range totals {
					policy += "\n- {rule: " + string(rule) + ", where: '" + where + "'}"
				}
				run := r.Sweep(sweeptest.Cutover, byRowsAndStats, sweeptest.WithPolicy(policy))
				for _, rule := range totals {
					if !strings.Contains(messageOf(run, rule, severity), says) {
						t.Errorf("%s to %s where %s: no %s %s in %q", c.source, c.target, where, severity, rule,
							sweeptest.Gist(run))
					}
				}
			}
		}
		expect(c.covers, finding.Info, "Waived")
		expect(c.nearMisses, finding.Fail, "A waiver does not apply")

		var proposed bytes.Buffer
		run := r.Sweep(sweeptest.Cutover, byRowsAndStats, sweeptest.ProposingWaivers)
		testenv.NoError(t, testenv.Must(report.FormatOf("waivers.yaml")).Write(&proposed, run))
		run = r.Sweep(sweeptest.Cutover, byRowsAndStats, sweeptest.WithPolicy(proposed.String()))
		if run.Verdict != finding.Passed || len(run.UnusedWaivers) > 0 {
			t.Errorf("%s to %s: %q after\n%s", c.source, c.target, sweeptest.Gist(run), &proposed)
		}
	}
}

func TestAWaiverOfADayLeavesItsMonthsShape(t *testing.T) {
	r := sweeptest.New(t)
	r.PutParquet("source/month=2026-03/f", "id int64; n int64")
	r.PutParquet("target/month=2026-03/f", "id int64")
	verdicts := map[string]finding.Verdict{"time=2026-03-01": finding.Failed, "time=2026": finding.Passed}
	for where, want := range verdicts {
		policy := sweeptest.WithPolicy("waivers: [{rule: column.dropped, where: " + where + "}]")
		if run := r.Sweep(sweeptest.Cutover, policy); run.Verdict != want {
			t.Errorf("%s: %q", where, sweeptest.Gist(run))
		}
	}
}

func TestRowsOfACriticalColumnFail(t *testing.T) {
	const key, first = "\nrows: {key: [id]}", `{"id": 1, "x": 1, "y": 1}`
	const second = `{"id": 2, "x": 2, "y": 2}`
	r := sweeptest.New(t)
	put := func(path, rows string) {
		var fields []arrow.Field
		for _, name := range []string{"id", "x", "y"} {
			fields = append(fields, readtest.Column(name, arrow.PrimitiveTypes.Int64))
		}
		r.Put(path, readtest.Write(t, fields, "["+rows+"]", 10))
	}
	put("source/f", first+","+second)
	for name, c := range map[string]struct{ rows, policy, says string }{
		"faithful":       {second + "," + first, "", ""},
		"changed":        {first + `, {"id": 2, "x": 9, "y": 2}`, "", "values in x critical."},
		"changed by key": {first + `, {"id": 2, "x": 9, "y": 2}`, key, "values in x critical."},
		"another column": {first + `, {"id": 2, "x": 2, "y": 9}`, key, ""},
		"swapped":        {`{"id": 1, "x": 2, "y": 1}, {"id": 2, "x": 1, "y": 9}`, "", "without rows.key"},
		"lost":           {first, "", "lost or added"},
		"another key":    {first + `, {"id": 3, "x": 2, "y": 2}`, key, "lost or added"},
		"waived":         {first, "\nwaivers: [{rule: rows.differ}]", ""},
	} {
		put("target/f", c.rows)
		for _, severity := range []string{"warn", "off"} {
			policy := "critical: [x]\nrules: {partition.rows: warn, rows.differ: " + severity + "}" + c.policy
			run := r.Sweep(sweeptest.Cutover, sweeptest.WithChecks("rows"), sweeptest.WithPolicy(policy))
			message := messageOf(run, finding.RowsDiffer, finding.Fail)
			if (run.Verdict == finding.Passed) != (c.says == "") || !strings.Contains(message, c.says) {
				t.Errorf("%s, %s: %q: %s", name, severity, sweeptest.Gist(run), message)
			}
		}
	}
}

func TestUnnamedFoldersThatWereNotComparedAreALimit(t *testing.T) {
	for _, c := range []struct {
		source, target string
		leftOut        int
	}{
		{"2026/03/01/09/", "dt=2026-03-01/", 1},
		{"2026-03-01/", "", 1},
		{"2026-03-01/", "2026-03/", 1},
		{"", "17/", 1},
		{"2026/03/01/", "dt=2026-03-01/", 0},
		{"2026/03/01/09/", "dt=2026-03-01/hour=9/", 0},
		{"17/", "17/", 0},
	} {
		r := sweeptest.New(t)
		putNumbers(r, "source/t/"+c.source+"f", 0, 3, "id")
		putNumbers(r, "target/t/"+c.target+"f", 0, 3, "id")
		run := r.Sweep(sweeptest.Cutover, sweeptest.WithChecks("rows"))
		said := 0
		for _, limit := range run.Limits {
			said += strings.Count(strings.Join(limit.Items, "\n"), "folders without a key")
		}
		if run.Verdict != finding.Passed || said != c.leftOut {
			t.Errorf("%s to %s: %q, with the limits %v", c.source, c.target, sweeptest.Gist(run), run.Limits)
		}
	}
}
