package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
)

// junitMaxCases caps each kind of test case, since CI systems refuse huge reports.
const junitMaxCases = 2000

type junitTotals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitTotals
	Skipped    int             `xml:"skipped,attr"`
	Timestamp  string          `xml:"timestamp,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// writeJUnit writes a test case for each finding, quarantined file and clean
// table, and one that is an error unless the run judged everything.
func writeJUnit(w io.Writer, run *outcome.Run) error {
	suite := newJUnitSuite(run)
	findings, moreFindings := capList(worstFirst(run.Findings), junitMaxCases)
	quarantine, moreQuarantined := capList(run.Quarantine, junitMaxCases)
	clean, moreClean := capList(junitCleanTables(run), junitMaxCases)

	complete := junitCase{Class: "lakesweep", Name: "everything in scope was judged", Output: verdictPhrase(run)}
	leftOut := countsPhrase(
		count{int64(moreFindings), "findings"},
		count{int64(moreQuarantined), "quarantined files"},
		count{int64(moreClean), "clean tables"},
	)
	if leftOut != "" {
		complete.Output += " This report leaves out a further " + leftOut + "."
	}
	reasons, _ := capList(incompleteReasons(run), junitMaxCases)
	if len(reasons) > 0 {
		complete.Error = &junitProblem{"incomplete", junitText(reasons[0]), junitText(reasons...)}
	}
	suite.add(complete)
	for _, f := range findings {
		suite.add(junitFinding(run, f))
	}
	for _, q := range quarantine {
		suite.add(junitCase{
			Class: "quarantine." + string(cmp.Or(q.Side, outcome.Target)),
			Name:  junitText(q.Path),
			Error: &junitProblem{string(q.Reason), junitText(q.Message), junitText(q.Message)},
		})
	}
	for _, table := range clean {
		c := junitCase{Class: junitText(tablePhrase(table)), Name: "no finding"}
		if complete.Error != nil {
			c.Skipped = &junitProblem{Message: "nothing was found, but the run is incomplete"}
		}
		suite.add(c)
	}

	all := junitSuites{junitTotals: suite.junitTotals, Suite: suite}
	all.Name = "lakesweep"
	text, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

func newJUnitSuite(run *outcome.Run) junitSuite {
	suite := junitSuite{
		Timestamp:  run.StartedAt.UTC().Format("2006-01-02T15:04:05"),
		Properties: []junitProperty{{"verdict", run.Verdict.String()}},
	}
	suite.Name = junitText("lakesweep " + run.Target)
	suite.Time = fmt.Sprintf("%.3f", run.Cost.Seconds)
	for _, f := range slices.Concat(lakeFacts(run), listingFacts(run), runFacts(run)) {
		name := strings.ReplaceAll(strings.ToLower(f.Name), " ", "_")
		suite.Properties = append(suite.Properties, junitProperty{name, junitText(f.Value)})
	}
	return suite
}

func (s *junitSuite) add(c junitCase) {
	s.Cases = append(s.Cases, c)
	s.Tests++
	switch {
	case c.Error != nil:
		s.Errors++
	case c.Failure != nil:
		s.Failures++
	case c.Skipped != nil:
		s.Skipped++
	}
}

func junitCleanTables(run *outcome.Run) (clean []string) {
	found := map[string]bool{}
	for i := range run.Findings {
		found[run.Findings[i].Table] = true
	}
	for _, table := range run.Tables {
		if !found[table.Name] {
			clean = append(clean, table.Name)
		}
	}
	return clean
}

func junitFinding(run *outcome.Run, f *finding.Finding) junitCase {
	// The name is the finding's identity, so that CI can follow it from run to run.
	name := strings.TrimSpace(string(f.Rule) + " " + f.Column)
	if hasChange(f) {
		name += fmt.Sprintf(" (%s → %s)", cmp.Or(f.From, "absent"), cmp.Or(f.To, "absent"))
	}
	lines := []string{f.Severity.String() + ": " + f.Message}
	for _, detail := range findingFacts(f) {
		lines = append(lines, detail.Name+": "+detail.Value)
	}
	c := junitCase{Class: junitText(tablePhrase(f.Table)), Name: junitText(name)}
	if run.Fails(f) {
		c.Failure = &junitProblem{string(f.Rule), junitText(f.Message), junitText(lines...)}
	} else {
		c.Output = junitText(lines...)
	}
	return c
}

// junitText joins lines of text from a lake, and spells out the control characters that XML cannot hold.
func junitText(lines ...string) string {
	safe := make([]string, len(lines))
	for i, line := range lines {
		safe[i] = boundedText(line, 1000)
	}
	return strings.Join(safe, "\n")
}
