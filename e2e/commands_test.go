//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lakesweep/internal/testenv"
)

func TestWrongRequestsNameTheirCause(t *testing.T) {
	t.Parallel()
	lake := healthyLake(t, 2, 1)
	link := tempPath(t, "link")
	if err := os.Symlink(lake, link); err != nil {
		t.Fatal(err)
	}
	for cause, args := range map[string][]string{
		"Usage":                 {},
		`unknown command "swep`: {"swep"},
		"takes one lake":        {"sweep"},
		"--source":              {"sweep", lake, "--sorce", lake},
		"--source is empty":     {"sweep", lake, "--source", ""},
		"the same lake":         {"sweep", lake, "--source", link},
		"take it for data":      {"sweep", lake, "--out", link + "/report.json"},
		".json":                 {"sweep", lake, "--out", tempPath(t, "report.txt")},
		"new needs --state":     {"sweep", lake, "--fail-on", "new"},
		"needs --state":         {"sweep", lake, "--incremental"},
		"dya":                   {"sweep", lake, "--where", "dya>1"},
		"type.narowed":          {"sweep", lake, "--policy", tempFile(t, "p.yaml", "rules: {type.narowed: warn}")},
		"amuont":                {"sweep", lake, "--policy", tempFile(t, "p.yaml", "critical: [amuont]")},
		"nothing":               {"sweep", lake, "--check", "quantiles", "--column", "nothing"},
		"no.such":               {"rules", "no.such"},
		"tcsh":                  {"completion", "tcsh"},
		"--state is needed":     {"history"},
	} {
		p := coordinator(t, args...).wantExit(2, cause)
		if p.stdout.String() != "" {
			t.Errorf("%q printed %s", args, &p.stdout)
		}
	}
}

func TestAnEmptyLakeIsIncomplete(t *testing.T) {
	t.Parallel()
	mustContain(t, sweep(t, t.TempDir()).wantReport("incomplete").Incomplete[0], "no data files")
}

func TestAColumnThatHoldsNoDocumentsIsIncomplete(t *testing.T) {
	t.Parallel()
	run := coordinator(t, "sweep", engineLake("pyarrow"), "--json-column", "quantity").wantExit(3, "in no file")
	mustNotContain(t, run.output(), "the JSON documents in")
}

func TestVariablesStandForFlags(t *testing.T) {
	t.Parallel()
	with := func(args []string, variables ...string) *process {
		args = append([]string{"sweep", faultyLake(t, 4, 1)}, args...)
		return coordinatorWith(t, append(variables, "LAKESWEEP_FORMAT=json"), args...)
	}
	report := with(nil, "LAKESWEEP_WHERE=day>0\nday!=2").wantReport("pass")
	if report.Files.Listed != 2 {
		t.Errorf("%+v", report.Files)
	}
	with([]string{"--where", "day>0"}, "LAKESWEEP_WHERE=day!=2").wantReport("fail", oneFault)
	with(nil, "LAKESWEEP_TABLE_DEPTH=deep").wantExit(2, "LAKESWEEP_TABLE_DEPTH")
}

func TestFailOnWarn(t *testing.T) {
	t.Parallel()
	lake := healthyLake(t, 2, 1)
	putParquet(t, lake, "day=02/f", healthy+"; note string")
	sweep(t, lake).wantReport("pass", "warn column.added note x1")
	sweep(t, lake, "--fail-on", "warn").wantReport("fail", "warn column.added note x1")
}

func TestHelpVersionAndCompletion(t *testing.T) {
	t.Parallel()
	coordinator(t, "--version").wantExit(0, "coordinator version ")
	worker(t, "--help").wantExit(0, "Examples:")
	for command := range strings.FieldsSeq("inspect sweep contract compat warm history verify catalog rules") {
		coordinator(t, command, "--help").wantExit(0, "Examples:")
	}
	coordinator(t, "rules", "timestamp.zone").wantExit(0, "To do")
	coordinator(t, "completion", "bash").wantExit(0, "complete ")
	coordinator(t, "__complete", "sweep", "--check", "").wantExit(0, "quantiles\n")
	coordinator(t, "__complete", "sweep", "--check", "stats,").wantExit(0, "stats,pages\n")
	coordinator(t, "__complete", "rules", "type.n").wantExit(0, "type.narrowed\t")
}

func TestTheHeadStartComesBeforeTheLargestLibrary(t *testing.T) {
	t.Parallel()
	run := coordinatorWith(t, []string{"GODEBUG=inittrace=1"}, "--version")
	run.wantExit(0, "coordinator version ")
	_, later, _ := strings.Cut(run.stderr.String(), "init lakesweep/internal/headstart ")
	if !strings.Contains(later, "/service/glue/schemas ") {
		t.Errorf("packages initialise in this order:\n%s", &run.stderr)
	}
}

func TestWrittenWaiversCoverThisFailureAndNoOther(t *testing.T) {
	t.Parallel()
	lake := faultyLake(t, 7, 2)
	waivers := tempPath(t, "waivers.yaml")
	putParquet(t, lake, "day=06/f0", narrowed)
	sweep(t, lake, "--out", waivers).wantReport("fail", "fail type.narrowed amount x2")
	sweep(t, lake, "--policy", waivers).wantReport("pass", "info type.narrowed amount x2")
	putParquet(t, lake, "day=04/f0", narrowed)
	sweep(t, lake, "--policy", waivers).wantReport("fail", oneFault, "info type.narrowed amount x2")
}

func TestOneFaultFitsAScreen(t *testing.T) {
	t.Parallel()
	lake := healthyLake(t, 2, 1)
	for day := range 300 {
		putParquet(t, lake, fmt.Sprintf("day=%d/f", day+2), narrowed)
	}
	text := coordinator(t, "sweep", lake).wantExit(1).stdout.String()
	mustContain(t, text, "amount: decimal(18,4) → decimal(17,4)", "300 files", "first day=2", "laketest", "To do")
	if lines := strings.Count(text, "\n"); lines > 24 || !strings.HasPrefix(text, "FAIL") {
		t.Errorf("%d lines:\n%s", lines, text)
	}
}

func TestTheREADMEShowsRealOutput(t *testing.T) {
	t.Parallel()
	readme := readFile(testenv.Root("README.md"))
	policy := filepath.Join(t.TempDir(), "mapping.yaml")
	run := func(target, flags string, code int) string {
		line := "sweep testdata/migration/" + target + " --source testdata/migration/old " + flags
		mustContain(t, readme, "go run ./cmd/coordinator "+line)
		args := strings.Fields(line)
		args[slices.Index(args, "mapping.yaml")] = policy
		command := coordinatorCommand(t, args...)
		command.Dir = testenv.Root()
		return launch(t, command).wantExit(code).stdout.String()
	}
	run("new", "--out mapping.yaml", 1)
	_, proposed, _ := strings.Cut(readFile(policy), "\nmapping:")
	mustContain(t, readme, "mapping:"+strings.TrimSuffix(proposed, "waivers: []\n")+"```")
	run("new", "--policy mapping.yaml --check rows", 0)
	// The lines from "Listed" on differ from run to run.
	stable, _, _ := strings.Cut(run("faulty", "--policy mapping.yaml --check rows", 1), "Listed")
	mustContain(t, readme, stable)
}
