package report

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/testenv"
)

func sarifOf(t *testing.T, run *outcome.Run) sarifRun {
	t.Helper()
	var log sarifLog
	testenv.NoError(t, json.Unmarshal([]byte(render(t, writeSARIF, run)), &log))
	return log.Runs[0]
}

func TestSARIFHasAResultForEachFindingAndForAnIncompleteRun(t *testing.T) {
	log := sarifOf(t, driftedRun())
	var got []string
	for _, r := range log.Results {
		if rule := log.Tool.Driver.Rules[r.RuleIndex]; rule.ID != r.RuleID || rule.Help.Text == "" {
			t.Errorf("%s has the rule %+v", r.RuleID, rule)
		}
		address := r.Locations[0].Physical.Artifact.URI
		got = append(got, fmt.Sprint(r.Level, " ", r.RuleID, " ", address, " ", r.Suppressions))
	}
	want := []string{
		"error run.incomplete s3/lake/v2 []",
		"error timestamp.zone s3/lake/v2/orders []",
		"warning column.added s3/lake/v2/orders []",
		"note column.dropped s3/lake/v2/orders [{external accepted retired}]",
	}
	if diff := cmp.Diff(want, got); diff != "" || log.Invocations[0].Successful {
		t.Errorf("%s%+v", diff, log.Invocations)
	}
}

func TestSARIFHasNoErrorOnlyForAPass(t *testing.T) {
	if log := sarifOf(t, cleanRun()); log.Results == nil || len(log.Results) > 0 || !log.Invocations[0].Successful {
		t.Errorf("a pass gives %+v", log)
	}
	strict := cleanRun()
	strict.FailOn, strict.Findings = finding.Warn, driftedFindings()[1:2]
	strict.Decide()
	for _, run := range []*outcome.Run{{}, strict} {
		if results := sarifOf(t, run).Results; len(results) != 1 || results[0].Level != "error" {
			t.Errorf("%s gives %+v", run.Verdict, results)
		}
	}
}

func TestASARIFFingerprintOutlastsItsFilesAndIsNoOthers(t *testing.T) {
	later := driftedRun()
	later.Findings[0].Message, later.Findings[0].Files, later.Findings[0].Examples = "Reworded.", 99, nil
	before, after := sarifOf(t, driftedRun()).Results[1], sarifOf(t, later).Results[1]
	if diff := cmp.Diff(before.Fingerprints, after.Fingerprints); diff != "" {
		t.Error(diff)
	}
	crowded := sarifOf(t, crowdedRun("x"))
	distinct := map[string]bool{}
	for _, r := range crowded.Results {
		distinct[r.Fingerprints["primaryLocationLineHash"]] = true
	}
	if len(distinct) != sarifMaxResults || crowded.Results[1].Locations[0].Logical[1].Name != "the_one_failure" {
		t.Errorf("%d fingerprints, and first %+v", len(distinct), crowded.Results[1])
	}
}

func TestSARIFKeepsNamesAsText(t *testing.T) {
	const name = "{0} [a](b) \x1b[2J"
	result := sarifOf(t, runNamed(name)).Results[1]
	mustContain(t, result.Message.Text, `{{0}} [a]\(b)`)
	mustContain(t, result.Message.Markdown, "`{{0}}` `[a](b)`")
	hasEscape := strings.Contains(result.Message.Text+result.Message.Markdown, "\x1b")
	if hasEscape || result.Locations[0].Logical[1].Name != name {
		t.Errorf("got %+v", result)
	}
}

func TestSARIFAddressesAreWithinTheRepository(t *testing.T) {
	root := testenv.Must(filepath.EvalSymlinks(t.TempDir()))
	for _, folder := range []string{".git", "jobs"} {
		testenv.NoError(t, os.Mkdir(filepath.Join(root, folder), 0o777))
	}
	t.Chdir(filepath.Join(root, "jobs"))
	for location, want := range map[string]string{
		filepath.Join(root, "jobs", "a b#.yaml"): "jobs/a%20b%23.yaml",
		filepath.Join(root, "c.yaml"):            "c.yaml",
		"az://container/lake?sig=secret":         "az/container/lake",
		root + "-other":                          "file://" + filepath.ToSlash(root) + "-other",
	} {
		if got := sarifAddress(location); got.String() != want {
			t.Errorf("%s is at %s, want %s", location, &got, want)
		}
	}
}
