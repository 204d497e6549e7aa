//go:build unix

package e2e

import (
	"strings"
	"testing"

	"lakesweep/internal/testenv"
)

func TestARunReadBackFromTheStateSaysWhatItProved(t *testing.T) {
	t.Parallel()
	lake := func(name string) string { return testenv.Root("testdata", "migration", name) }
	policy := tempFile(t, "policy.yaml", `
mapping: {names: snake_case, tables: {legacy_orders: orders}, columns: [{from: custNo, to: customer_id}]}
rows: {ignore: [custNo]}
waivers: [{rule: rows.differ, reason: one refund was corrected}]`)
	state := tempPath(t, "state")
	report := coordinator(t, "sweep", lake("faulty"), "--source", lake("old"), "--check", "rows",
		"--policy", policy, "--state", state).wantExit(0).stdout.String()
	paragraphs := strings.Split(report, "\n\n")
	proof := paragraphs[1]
	mustContain(t, readFile(testenv.Root("docs", "cutover.md")), proof+"\n\n"+paragraphs[2])
	mustContain(t, proof, "proved for 80 of 120 rows, except in 1 column", "one refund", "custNo")

	coordinator(t, "verify", "--state", state).wantExit(0, proof)
	coordinator(t, "history", "--state", state).wantExit(0, "shapes,counts*")
}
