//go:build unix

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"lakesweep/internal/testenv"
	"lakesweep/internal/testenv/laketest"
)

var exampleWorkflow = testenv.Root("deploy", "github", "contract.yml")

type workflow struct {
	Env  map[string]string
	Jobs map[string]struct{ Steps []workflowStep }
}

type workflowStep struct {
	Name, If, Run string
	With          map[string]any
}

func readWorkflow(t *testing.T) (w workflow) {
	testenv.NoError(t, yaml.Unmarshal([]byte(readFile(exampleWorkflow)), &w))
	return w
}

// jobResult is what GitHub would be left with.
type jobResult struct {
	exit           int
	summary, sarif string
}

// runJob runs the workflow's commands in a checkout, as a runner would, but with the program that is built already.
func runJob(t *testing.T, checkout string) (result jobResult) {
	w, temp := readWorkflow(t), t.TempDir()
	program, _ := testenv.Build(t)
	summary, outputs := tempFile(t, "summary", ""), tempFile(t, "outputs", "")
	variables := append(os.Environ(), "RUNNER_TEMP="+temp, "GITHUB_STEP_SUMMARY="+summary, "GITHUB_OUTPUT="+outputs,
		"PATH="+filepath.Dir(program)+":"+os.Getenv("PATH"))
	for name, value := range w.Env {
		variables = append(variables, name+"="+value)
	}
	for _, step := range w.Jobs["contract"].Steps {
		runs, known := map[string]bool{
			"":                    result.exit == 0,
			"${{ !cancelled() }}": true,
			"${{ !cancelled() && steps.report.outputs.written == 'true' }}": readFile(outputs) == "written=true\n",
		}[step.If]
		upload, isUpload := step.With["sarif_file"].(string)
		switch {
		case !known:
			t.Fatalf("the test does not know the condition %q", step.If)
		case !runs || step.Name == "Install Lakesweep":
		case isUpload:
			result.sarif = readFile(strings.ReplaceAll(upload, "${{ runner.temp }}", temp))
		case step.Run != "":
			command := exec.Command("bash", "-e", "-c", step.Run)
			command.Dir, command.Env = checkout, variables
			output, _ := command.CombinedOutput() // the exit code says how it went
			t.Logf("%s:\n%s", step.Name, output)
			result.exit = max(result.exit, command.ProcessState.ExitCode())
		}
	}
	result.summary = readFile(summary)
	return result
}

const ordersContract = `apiVersion: v3.1.0
kind: DataContract
id: orders
version: 1.0.0
status: active
schema:
  - name: orders
    properties:
      - {name: id, physicalType: bigint}
      - {name: amount, physicalType: "decimal(18,4)"}
`

func TestTheExampleWorkflowGatesAChangeOnItsContract(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "make")
	contractPath := readWorkflow(t).Env["CONTRACT"]
	for name, c := range map[string]struct {
		file     []byte
		contract string
		exit     int
		summary  string
		// The one result has this rule, and is at this line of the contract.
		rule string
		line int
	}{
		"kept":        {laketest.Parquet(healthy, 3), ordersContract, 0, "proved for all 3 rows", "", 0},
		"broken":      {laketest.Parquet(narrowed, 3), ordersContract, 1, "`type.narrowed`", "type.narrowed", 10},
		"no contract": {laketest.Parquet(healthy, 3), "schema: [", 2, "nothing was checked", "", 0},
		"unreadable":  {[]byte("PAR1"), ordersContract, 3, "this is not a pass", "run.incomplete", 1},
	} {
		t.Run(name, func(t *testing.T) {
			checkout := t.TempDir()
			laketest.Write(t, filepath.Join(checkout, contractPath), []byte(c.contract))
			laketest.Write(t, filepath.Join(checkout, "f.parquet"), c.file)
			const makefile = "$(LAKE):\n\tmkdir -p $@ && cp f.parquet $@\n"
			laketest.Write(t, filepath.Join(checkout, "Makefile"), []byte(makefile))
			job := runJob(t, checkout)
			mustContain(t, job.summary, c.summary)
			if job.exit != c.exit || (job.sarif == "") != (c.exit == 2) {
				t.Fatalf("exit %d, and uploaded %q", job.exit, job.sarif)
			}
			if job.sarif != "" {
				wantOnlyResult(t, job.sarif, c.rule, contractPath, c.line)
			}
		})
	}
}

// wantOnlyResult wants no result at all if the rule is empty.
func wantOnlyResult(t *testing.T, sarif, rule, path string, line int) {
	var log struct {
		Runs []struct {
			Results []struct {
				RuleID    string
				Locations []struct {
					PhysicalLocation struct {
						ArtifactLocation struct{ URI string }
						Region           struct{ StartLine int }
					}
				}
			}
		}
	}
	testenv.NoError(t, json.Unmarshal([]byte(sarif), &log))
	results := 0
	for _, result := range log.Runs[0].Results {
		at := result.Locations[0].PhysicalLocation
		if result.RuleID != rule || at.ArtifactLocation.URI != path || at.Region.StartLine != line {
			t.Errorf("got %+v", result)
		}
		results++
	}
	if results != min(len(rule), 1) {
		t.Errorf("%d results in\n%s", results, sarif)
	}
}
