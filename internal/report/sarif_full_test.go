//go:build full

package report

import (
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/testenv"
)

func TestSARIFMeetsItsSchema(t *testing.T) {
	path := testenv.Root(".tools", "sarif", "sarif-2.1.0-rtm.5.json")
	if _, err := os.Stat(path); err != nil {
		testenv.Skip(t, "the SARIF schema is not installed; `task test:full` installs it")
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema := testenv.Must(compiler.Compile(path))
	validate := func(text string) error {
		return schema.Validate(testenv.Must(jsonschema.UnmarshalJSON(strings.NewReader(text))))
	}

	everyRule := driftedRun()
	for _, spec := range finding.Rules {
		f := finding.Finding{Rule: spec.Rule, Severity: spec.Default, Message: spec.When, Status: finding.Known}
		everyRule.Findings = append(everyRule.Findings, f)
	}
	runs := []*outcome.Run{{}, cleanRun(), everyRule}
	for _, name := range append([]string{"a b%zz", "é\xff\x00", "c:d", "//e"}, awkwardNames...) {
		alone := runNamed(name)
		alone.Contract = ""
		runs = append(runs, runNamed(name), alone)
	}
	for _, run := range runs {
		if err := validate(render(t, writeSARIF, run)); err != nil {
			t.Errorf("%q: %v", run.Target, err)
		}
	}
	if validate(strings.ReplaceAll(render(t, writeSARIF, everyRule), `"warning"`, `"warn"`)) == nil {
		t.Error("the schema accepts a level that SARIF does not have")
	}
}
