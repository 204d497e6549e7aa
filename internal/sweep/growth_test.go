package sweep_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"lakesweep/internal/finding"
	"lakesweep/internal/sweep/sweeptest"
	"lakesweep/internal/testenv"
)

// repeated fills in a pattern for each number below n.
func repeated(n int, pattern, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		day := time.Date(2015, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		parts[i] = strings.NewReplacer("$N", fmt.Sprint(i), "$DAY", day).Replace(pattern)
	}
	return strings.Join(parts, separator)
}

// putEach writes a Parquet file for each number below n.
func putEach(r *sweeptest.Rig, n int, path, columns string) {
	for file := range strings.SplitSeq(repeated(n, path+"|"+columns, "\n"), "\n") {
		path, columns, _ := strings.Cut(file, "|")
		r.PutParquet(path, columns)
	}
}

type flags = []sweeptest.Option

func waivedDays(where string) func(*sweeptest.Rig, int) flags {
	return func(r *sweeptest.Rig, n int) flags {
		putEach(r, n+1, "source/dt=$DAY/a", "id int64; n int64")
		putEach(r, n+1, "target/dt=$DAY/a", "id int64")
		waivers := repeated(n, "- {rule: column.dropped, reason: day $N, where: "+where+"}\n", "")
		return flags{sweeptest.Cutover, sweeptest.WithPolicy("waivers:\n" + waivers)}
	}
}

func retyped(r *sweeptest.Rig, n int, before, after string) {
	r.PutParquet(before, repeated(n, "c$N int64", ";"))
	r.PutParquet(after, repeated(n, "c$N int32", ";"))
}

// Each lake has two inputs that grow with n, and breaks one rule.
var growingLakes = map[string]struct {
	rule  finding.Rule
	build func(r *sweeptest.Rig, n int) flags
}{
	"waivers and partitions": {finding.ColumnDropped, waivedDays("dt=$DAY")},
	"ranges and partitions":  {finding.ColumnDropped, waivedDays("[time>=$DAY, time<=$DAY]")},
	"overlapping ranges":     {finding.ColumnDropped, waivedDays("dt>=$DAY")},
	"waivers, critical columns and changes": {finding.TypeNarrowed, func(r *sweeptest.Rig, n int) flags {
		retyped(r, n, "target/dt=1/a", "target/dt=2/a")
		return flags{sweeptest.WithPolicy(fmt.Sprintf("{critical: [%s], waivers: [%s]}",
			repeated(n, "c$N", ","), repeated(n, "{rule: type.narrowed, column: c$N}", ",")))}
	}},
	"tables and critical columns": {finding.TypeNarrowed, func(r *sweeptest.Rig, n int) flags {
		putEach(r, n, "target/t$N/dt=1/a", "id int64")
		putEach(r, n, "target/t$N/dt=2/a", "id int32")
		return flags{sweeptest.WithPolicy("critical: [" + repeated(n, "{table: t$N, column: id}", ",") + "]")}
	}},
	"narrowed columns and statistics": {finding.TypeNarrowed, func(r *sweeptest.Rig, n int) flags {
		retyped(r, n, "source/a", "target/a")
		return flags{sweeptest.Cutover, sweeptest.WithChecks("stats")}
	}},
	"a source's shapes": {finding.TypeChanged, func(r *sweeptest.Rig, n int) flags {
		putEach(r, n, "source/a$N", "id int64; c$N int64")
		putEach(r, n, "source/b$N", "id string; c$N string")
		r.PutParquet("target/a", "id boolean")
		return flags{sweeptest.Cutover}
	}},
	"extra partitions": {finding.PartitionExtra, func(r *sweeptest.Rig, n int) flags {
		putEach(r, n, "source/shop=a$N/a", "id int64")
		putEach(r, n, "target/shop=b$N/a", "id int64")
		return flags{sweeptest.Cutover}
	}},
	"JSON paths": {finding.JSONAdded, func(r *sweeptest.Rig, n int) flags {
		for day, members := range []string{`"a$N":1`, `"a$N":1`, `"a$N":1,"b$N":1`, `"a$N":1,"b$N":1`} {
			document := "{" + repeated(n, members, ",") + "}\n"
			r.Put(fmt.Sprintf("target/dt=%d/a.json", day), []byte(strings.Repeat(document, 12)))
		}
		return nil
	}},
}

func TestWorkDoesNotGrowWithTheProductOfTwoInputs(t *testing.T) {
	testenv.NotUnderRace(t)
	for name, lake := range growingLakes {
		t.Run(name, func(t *testing.T) {
			testenv.ExpectLinear(t, 100, func(n int) func() {
				r := sweeptest.New(t)
				options := lake.build(r, n)
				return func() {
					run := r.Sweep(options...)
					if !slices.ContainsFunc(run.Findings, func(f finding.Finding) bool { return f.Rule == lake.rule }) {
						t.Errorf("no %s in %.300v", lake.rule, fmt.Sprint(sweeptest.Gist(run)))
					}
				}
			})
		})
	}
}
