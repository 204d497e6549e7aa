package sweep_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/google/go-cmp/cmp"

	"lakesweep/internal/format/parquet/readtest"
	"lakesweep/internal/outcome"
	"lakesweep/internal/sweep/sweeptest"
)

// putNumbers writes rows whose columns all count up from some number.
func putNumbers(r *sweeptest.Rig, path string, first, rows int, columns ...string) {
	var fields []arrow.Field
	for _, name := range columns {
		fields = append(fields, readtest.Column(name, arrow.PrimitiveTypes.Int64))
	}
	spell := func(i int) string {
		var members []string
		for _, name := range columns {
			members = append(members, fmt.Sprintf("%q: %d", name, first+i))
		}
		return "{" + strings.Join(members, ", ") + "}"
	}
	r.Put(path, readtest.Write(r.T, fields, readtest.RowsOf(rows, spell), 100))
}

// faithfulCopy has a table of two partitions, with 10 and 20 rows.
func faithfulCopy(t *testing.T) *sweeptest.Rig {
	r := sweeptest.New(t)
	for _, side := range []string{"source", "target"} {
		putNumbers(r, side+"/t/k=a/f", 0, 10, "id", "n")
		putNumbers(r, side+"/t/k=b/f", 0, 20, "id", "n")
	}
	return r
}

// proofGist is a run's verdict, a line for each aspect that it checked, and the kinds of its limits. It also
// holds each claim to account for every row.
func proofGist(t *testing.T, run *outcome.Run) string {
	t.Helper()
	lines := []string{run.Verdict.String()}
	for _, c := range run.Proof.Claims {
		line, total := string(c.Aspect), outcome.Amount{}
		names := []string{"proved", "failing", "accepted", "sampled", "uncompared"}
		for i, part := range []outcome.Amount{c.Proved, c.Failing, c.Accepted, c.Sampled, c.Uncompared} {
			total.Add(part)
			if part.UncountedFiles > 0 {
				line += fmt.Sprintf(" %s=%d+%df", names[i], part.Rows, part.UncountedFiles)
			} else if part.Rows > 0 {
				line += fmt.Sprintf(" %s=%d", names[i], part.Rows)
			}
		}
		if total != run.Proof.Total || !c.Checked && c.Uncompared != total {
			t.Errorf("%+v does not add up to %+v", c, run.Proof.Total)
		}
		if c.ColumnsLeftOut > 0 {
			line += fmt.Sprint(" less=", c.ColumnsLeftOut)
		}
		if c.Checked {
			lines = append(lines, line)
		}
	}
	for _, limit := range run.Limits {
		lines = append(lines, string(limit.Kind))
	}
	return strings.Join(lines, "; ")
}

func TestACutoverClaimsOnlyWhatItProved(t *testing.T) {
	changeValues := func(r *sweeptest.Rig) { putNumbers(r, "target/t/k=a/f", 1, 10, "id", "n") }
	loseARow := func(r *sweeptest.Rig) { putNumbers(r, "target/t/k=a/f", 0, 9, "id", "n") }
	dropColumn := func(r *sweeptest.Rig) {
		putNumbers(r, "target/t/k=a/f", 0, 10, "id")
		putNumbers(r, "target/t/k=b/f", 0, 20, "id")
	}
	for name, c := range map[string]struct {
		change       func(*sweeptest.Rig)
		check        string
		policy, want string
	}{
		"footers alone": {changeValues, "", "", "pass; shapes proved=30; counts proved=30"},
		"faithful":      {nil, "rows", "", "pass; shapes proved=30; counts proved=30; values proved=30"},
		"statistics": {
			changeValues, "stats", "", "fail; shapes proved=30; counts proved=30; statistics proved=20 failing=10",
		},
		"values differ": {
			changeValues, "rows", "", "fail; shapes proved=30; counts proved=30; values proved=20 failing=10",
		},
		"waived": {
			changeValues, "rows", "waivers: [{rule: rows.differ, reason: meant}]",
			"pass; shapes proved=30; counts proved=30; values proved=20 accepted=10; waivers",
		},
		"values off": {
			changeValues, "rows", "rules: {rows.differ: off}",
			"pass; shapes proved=30; counts proved=30; values proved=20 accepted=10; rules",
		},
		"counts off": {
			loseARow, "", "rules: {partition.rows: off}", "pass; shapes proved=30; counts proved=20 accepted=10; rules",
		},
		"shapes off": {
			dropColumn, "", "rules: {column.dropped: off}", "pass; shapes accepted=30; counts proved=30; rules",
		},
		"a column ignored": {
			nil, "rows", "rows: {ignore: [n]}",
			"pass; shapes proved=30; counts proved=30; values proved=30 less=1; gaps",
		},
		"a column dropped by the mapping": {
			dropColumn, "rows", "mapping: {dropped: [n]}",
			"pass; shapes proved=30 less=1; counts proved=30; values proved=30 less=1; mapping; gaps",
		},
		"a table only in the target": {
			func(r *sweeptest.Rig) { putNumbers(r, "target/u/k=a/f", 0, 5, "other") }, "", "",
			"pass; shapes proved=30 uncompared=5; counts proved=30 accepted=5; warnings",
		},
		"a table only in the source": {
			func(r *sweeptest.Rig) { putNumbers(r, "source/u/k=a/f", 0, 5, "other") },
			"", "rules: {partition.missing: off}",
			"pass; shapes proved=30 uncompared=5; counts proved=30 accepted=5; rules",
		},
		"quarantine": {
			func(r *sweeptest.Rig) { r.Put("target/t/k=a/g.parquet", []byte("PAR1")) }, "rows", "",
			"incomplete; shapes proved=20 uncompared=10+1f; counts proved=20 uncompared=10+1f; " +
				"values proved=20 uncompared=10+1f; quarantine; gaps",
		},
	} {
		// Batches of one file leave the comparing to the coordinator.
		for _, batchFiles := range []int{0, 1} {
			r := faithfulCopy(t)
			if c.change != nil {
				c.change(r)
			}
			checks := sweeptest.WithChecks(strings.Fields(c.check)...)
			run := r.Sweep(sweeptest.Cutover, sweeptest.WithPolicy(c.policy), checks,
				func(s *sweeptest.Sweep) { s.Fleet.BatchFiles = batchFiles })
			if got := proofGist(t, run); got != c.want {
				t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
			}
		}
	}
}

func TestALakeAloneProvesOnlyShapes(t *testing.T) {
	r := faithfulCopy(t)
	expect := func(want string, options ...sweeptest.Option) {
		t.Helper()
		if got := proofGist(t, r.Sweep(options...)); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
	expect("pass; shapes proved=30", sweeptest.WithChecks("stats"))
	expect("pass; shapes proved=10", sweeptest.Where("k=a"))
	expect("pass; shapes proved=30", sweeptest.Stateful)
	expect("pass; shapes proved=30; carried", sweeptest.Stateful, sweeptest.Incremental)

	r.Put("target/events/k=a/f.json", []byte(strings.Repeat(`{"a": 1}`+"\n", 100)))
	expect("pass; shapes proved=30 sampled=0+1f; sample; uncounted", sweeptest.WithPolicy("json: {sample: 10}"))
	const ofOneTable = "[{name: t, properties: [{name: id, logicalType: integer}, {name: n, logicalType: integer}]}]"
	expect("pass; shapes proved=30 uncompared=100; gaps", sweeptest.WithContract(ofOneTable))
}

func TestEachTableHasItsSourcesRows(t *testing.T) {
	r := faithfulCopy(t)
	putNumbers(r, "source/lost/k=a/f", 0, 4, "a")
	putNumbers(r, "target/extra/k=a/f", 0, 5, "b")
	putNumbers(r, "source/old/k=a/f", 0, 7, "c", "n")
	putNumbers(r, "target/new/k=a/f", 0, 6, "c", "n")
	policy := sweeptest.WithPolicy("{mapping: {tables: {old: new}}, rows: {ignore: [n]}}")
	var got []string
	for _, table := range r.Sweep(sweeptest.Cutover, policy, sweeptest.WithChecks("rows")).Tables {
		got = append(got, fmt.Sprintf("%s>%s %d %d %v %v",
			table.SourceName, table.Name, *table.SourceRows, table.Rows, table.Proved, table.ProvedInPart))
	}
	want := []string{
		">extra 0 5 [] []", ">lost 4 0 [] []", "old>new 7 6 [shapes] []", ">t 30 30 [shapes counts] [values]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
