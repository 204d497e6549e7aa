package report

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
)

// signedForms returns what a person reads in each report that can be signed, with single spaces and no markup.
func signedForms(t *testing.T, run *outcome.Run) map[string]string {
	t.Helper()
	_, body, _ := strings.Cut(render(t, writeHTML, run), "<body>")
	_, page := readPage(t, strings.ReplaceAll(body, "<", " <"))
	forms := map[string]string{
		"text":     renderText(t, run, Terminal{}),
		"Markdown": strings.NewReplacer("`", "", "*", "", "|", "").Replace(render(t, writeMarkdown, run)),
		"HTML":     page,
	}
	for name, text := range forms {
		forms[name] = strings.Join(strings.Fields(text), " ")
	}
	return forms
}

func mustHaveInOrder(t *testing.T, form, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		if !found {
			t.Fatalf("in %s, %q is missing or out of order:\n%.3000s", form, part, text)
		}
	}
}

// cutoverOf is a pass of some tables of ten rows, whose values were all proved.
func cutoverOf(tables int) *outcome.Run {
	run, proved := cleanRun(), []finding.Aspect{finding.Shapes, finding.Counts, finding.Values}
	run.Source, run.Tables, run.TableCount = "s3://lake/v1", nil, int64(tables)
	for i := range tables {
		name := fmt.Sprintf("t%04d", i)
		table := outcome.Table{Name: name, Rows: 10, SourceRows: new(outcome.Rows(10)), Proved: proved}
		run.Tables = append(run.Tables, table)
	}
	run.Proof = proofOf(10*int64(tables), proved...)
	return run
}

func TestTheTopIsTheVerdictTheProofTheTablesAndTheFindings(t *testing.T) {
	run := driftedRun()
	run.Tables[0].Rows = 2_699_990
	for form, text := range signedForms(t, run) {
		mustHaveInOrder(t, form, text, "1 failing finding.",
			"Shapes proved for 2,430,000 of 2,700,000 rows in scope", "270,000 rows in partitions that fail",
			"Counts proved for all 2,700,000 rows in scope", "Statistics not proved", "Values not proved",
			"1 file is in quarantine", "where dt>=2026-01-01", "stats of note in orders",
			"Source rows Target rows", "orders", "2,700,000 2,699,990 counts", "timestamp.zone")
		mustContain(t, text, "10 fewer")
	}
}

func TestAHeadlineClaimsNoMoreThanWasProved(t *testing.T) {
	rows := func(n int64) outcome.Amount { return outcome.Amount{Rows: n} }
	files := outcome.Amount{UncountedFiles: 2}
	for want, c := range map[string]outcome.Claim{
		"pass: proved for all 9 rows":                              {Proved: rows(9)},
		"warn: proved for all 9 rows, except in 2 columns":         {Proved: rows(9), ColumnsLeftOut: 2},
		"warn: proved for 6 of 9 rows":                             {Proved: rows(6), Accepted: rows(3)},
		"fail: proved for 8 of 9 rows":                             {Proved: rows(8), Failing: rows(1)},
		"warn: proved for none of 9 rows":                          {Uncompared: rows(9)},
		"warn: not proved, but accepted, for all 9 rows":           {Accepted: rows(9)},
		"warn: only sampled, in all 2 uncounted files":             {Sampled: files},
		"warn: proved for 9 rows, of 9 rows and 2 uncounted files": {Proved: rows(9), Uncompared: files},
		"warn: not proved":                                         {},
	} {
		run := cleanRun()
		c.Aspect, c.Checked = finding.Shapes, true
		run.Proof = &outcome.Proof{Listed: true, Claims: []outcome.Claim{c}}
		for _, part := range []outcome.Amount{c.Proved, c.Failing, c.Accepted, c.Sampled, c.Uncompared} {
			run.Proof.Total.Add(part)
		}
		worded := claimsOf(run)[0]
		if got := worded.Tone + ": " + worded.Headline; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAListingThatIsNotWholeProvesNothingOfAllRows(t *testing.T) {
	run := cutoverOf(2)
	run.Proof.Listed = false
	for form, text := range signedForms(t, run) {
		mustHaveInOrder(t, form, text, "proved for the 20 rows that could be listed", "All 2 tables 20 20 nothing")
	}
}

func TestATableSaysThatColumnsWereLeftOut(t *testing.T) {
	run := cutoverOf(2)
	run.Tables[1].Proved, run.Tables[1].ProvedInPart = run.Tables[1].Proved[:2], []finding.Aspect{finding.Values}
	run.Proof.Claims[3].ColumnsLeftOut = 1
	for form, text := range signedForms(t, run) {
		mustHaveInOrder(t, form, text, "Values proved for all 20 rows, except in 1 column",
			"t0001 10 10 shapes, counts, values†", "All 2 tables 20 20 shapes, counts, values†", inPartNote)
	}
}

func TestNothingThatLimitsAPassIsCutOff(t *testing.T) {
	const n = 1100
	run := cutoverOf(2 * n)
	var wanted []string
	for kind := range limitLabels {
		limit := outcome.Limit{Kind: kind, Summary: "many"}
		for i := range n {
			limit.Items = append(limit.Items, fmt.Sprintf("%s%04d", kind, i))
		}
		limit.Items = append(limit.Items, strings.Repeat("x", 5000)+string(kind))
		run.Limits, wanted = append(run.Limits, limit), append(wanted, limit.Items...)
	}
	for i := range n {
		run.Scope.Exclude = append(run.Scope.Exclude, fmt.Sprintf("excluded%04d", i))
		run.Tables[n+i].Proved = nil
		wanted = append(wanted, run.Scope.Exclude[i], run.Tables[n+i].Name)
	}
	for form, text := range signedForms(t, run) {
		shown := map[string]bool{}
		for word := range strings.FieldsSeq(text) {
			shown[strings.TrimRight(word, ",;")] = true
		}
		for _, item := range wanted {
			if !shown[item] {
				t.Fatalf("%s lacks %.40s", form, item)
			}
		}
		if cut := regexp.MustCompile(`and [\d,]+ more`).FindString(text); cut != "" {
			t.Errorf("%s says %q", form, cut)
		}
	}
	top, _, _ := strings.Cut(renderText(t, run, Terminal{}), "\nTable ")
	if lines := strings.Count(top, "\n"); lines > 24 {
		t.Errorf("the verdict and its limits take %d lines:\n%.3000s", lines, top)
	}
}

func TestEachTableOfACutoverIsShown(t *testing.T) {
	run := cutoverOf(40)
	run.Tables[39].Rows, run.Tables[39].Proved = 12, nil
	for form, text := range signedForms(t, run) {
		mustHaveInOrder(t, form, text, "t0039", "t0000", "30 other tables 300 300", "All 40 tables", inFull)
		for _, table := range run.Tables[:39] {
			mustContain(t, text, table.Name+" 10 10 shapes, counts, values")
		}
	}
}

func TestARunThatJudgedNothingProvesNothing(t *testing.T) {
	for form, text := range signedForms(t, &outcome.Run{}) {
		mustHaveInOrder(t, form, text, "this is not a pass", nothingProved, "The run did not finish.")
	}
}

func TestAStoredRunWithoutAProofClaimsNone(t *testing.T) {
	run := cleanRun()
	run.Proof = nil
	var text strings.Builder
	if err := NewVerification(run, nil).WriteText(&text, Terminal{}); err != nil {
		t.Fatal(err)
	}
	mustContain(t, text.String(), "does not say what it proved")
}
