//go:build unix && full

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"lakesweep/internal/outcome"
	"lakesweep/internal/testenv"
)

// withPeers runs a module with the Python that has DuckDB and pyarrow, and returns what it prints.
func withPeers(t *testing.T, args ...string) []byte {
	python := testenv.Root(".tools", "peers", "bin", "python")
	if _, err := os.Stat(python); err != nil {
		testenv.Skip(t, "DuckDB and pyarrow are not installed; `task test:full` installs them")
	}
	var errors strings.Builder
	command := exec.CommandContext(t.Context(), python, append([]string{"-B", "-m"}, args...)...)
	command.Dir, command.Stderr = testenv.Root(), &errors
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s%s", err, output, &errors)
	}
	return output
}

func TestTheBuiltInEntriesAreThoseOfTheRealReaders(t *testing.T) {
	t.Parallel()
	mustContain(t, string(withPeers(t, "tools.readers", "duckdb", "pyarrow")), "duckdb ", "pyarrow ", " agrees on ")
}

// This holds the names of the samples to what Lakesweep makes of the files themselves.
func TestASweepOfEachMeasuredPairFindsItsEntry(t *testing.T) {
	t.Parallel()
	lake := tempPath(t, "lake")
	var cases map[string]string
	testenv.NoError(t, json.Unmarshal(withPeers(t, "tools.readers.lake", lake), &cases))
	entries := readFile(testenv.Root("internal", "reader", "measured", "pyarrow.tsv"))
	if len(cases) != strings.Count(entries, "\n")-2 {
		t.Fatalf("there are %d cases", len(cases))
	}
	answered := map[string]bool{}
	// A report holds only so many findings.
	for digit := range strings.SplitSeq("0123456789", "") {
		var run outcome.Run
		p := sweep(t, lake, "--table", "t*"+digit, "--reader", "pyarrow").wantExit(1)
		testenv.NoError(t, json.Unmarshal([]byte(p.stdout.String()), &run))
		for _, f := range run.Findings {
			answered[f.Table] = true
			if !strings.Contains(entries, "\n"+cases[f.Table]+"\t"+f.Readers["pyarrow"]) || f.Readers == nil {
				t.Errorf("%q: %s of %s has %v", cases[f.Table], f.Rule, f.Column, f.Readers)
			}
		}
	}
	for table, name := range cases {
		if isPair := !strings.HasSuffix(name, "\t"); isPair && !answered[table] {
			t.Errorf("%q has no finding", name)
		}
	}
}
