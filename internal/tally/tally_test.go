package tally_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"lakesweep/internal/finding"
	"lakesweep/internal/policy"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/rulestest"
	"lakesweep/internal/tally"
)

// twoDays has three files of two shapes on its first day, and one on its second.
func twoDays(t *testing.T) (first, second *profile.Partition) {
	t.Helper()
	lake := rulestest.Lake(t, "dt=9/a 1 x:int", "dt=9/b 1 x:int", "dt=9/c 1 y:int", "dt=10/a 1 x:int")
	ranked := rules.NewTimeline(lake).Partitions()
	return ranked[0], ranked[1]
}

func tallyOf(p *policy.Policy, faults ...rules.Fault) (*tally.Tally, []finding.Finding) {
	totals := tally.New(p.Weigher())
	totals.Add("t", &rules.Log{Faults: faults})
	findings := totals.Findings()
	slices.SortFunc(findings, func(a, b finding.Finding) int { return strings.Compare(string(a.Rule), string(b.Rule)) })
	return totals, findings
}

func changes(broken ...finding.Rule) (list []finding.Change) {
	for _, rule := range broken {
		list = append(list, finding.Change{Rule: rule, Column: "x", Message: "It changed."})
	}
	return list
}

func TestAPartitionCountsOnceForAFinding(t *testing.T) {
	first, second := twoDays(t)
	_, findings := tallyOf(policy.Default(),
		rules.Fault{Partition: second, Shape: second.Groups[0].Shape, Changes: changes(finding.ColumnDropped)},
		rules.Fault{Partition: first, Shape: first.Groups[0].Shape, Changes: changes(finding.ColumnDropped)},
		rules.Fault{
			Partition: first,
			Files:     rules.FilesIn(rules.Run{First: 2, End: 3}),
			Changes:   changes(finding.ColumnDropped, finding.TypeChanged),
		},
	)
	var got []string
	for _, f := range findings {
		got = append(got, fmt.Sprintf("%s %d %d %s %s %s",
			f.Rule, f.Files, f.Partitions, f.FirstPartition, f.LastPartition, f.Examples))
	}
	want := []string{
		"column.dropped 4 2 dt=9 dt=10 [dt=9/a dt=9/b dt=9/c dt=10/a]",
		"type.changed 1 1 dt=9 dt=9 [dt=9/c]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFindingHasTheEarliestMessageAndTheWorstFitInAnyOrder(t *testing.T) {
	first, second := twoDays(t)
	faults := []rules.Fault{
		{
			Partition: first,
			Changes:   []finding.Change{{Rule: finding.TypeNarrowed, Message: "Early.", Fit: finding.Fits}},
		},
		{Partition: second, Changes: []finding.Change{{Rule: finding.TypeNarrowed, Fit: finding.Overflows}}},
	}
	for range 2 {
		_, findings := tallyOf(policy.Default(), faults...)
		const want = "Early. The source's statistics show values that do not fit, first in dt=10."
		if len(findings) != 1 || findings[0].Message != want {
			t.Errorf("got %+v", findings)
		}
		slices.Reverse(faults)
	}
}

func TestExamplesAreTheFirstTenInNaturalOrder(t *testing.T) {
	var files []string
	for i := 30; i > 0; i-- {
		files = append(files, fmt.Sprintf("f%d 1 x:int", i))
	}
	p := rulestest.Lake(t, files...)[0]
	fault := rules.Fault{Partition: p, Shape: p.Groups[0].Shape, Changes: changes(finding.ColumnAdded)}
	_, findings := tallyOf(policy.Default(), fault)
	got := strings.Join(findings[0].Examples, " ")
	if findings[0].Files != 30 || got != "f1 f2 f3 f4 f5 f6 f7 f8 f9 f10" {
		t.Errorf("got %d files, and the examples %s", findings[0].Files, got)
	}
}

func TestAFindingSaysWhatThePolicyDid(t *testing.T) {
	rule := finding.ColumnAdded
	for want, p := range map[string]*policy.Policy{
		"":                               {Rules: map[finding.Rule]finding.Severity{rule: finding.Off}},
		"warn: It changed.":              {},
		"info: It changed. Waived: new.": {Waivers: []policy.Waiver{{Rule: rule, Reason: "new"}}},

		"info: It changed. Waived: no reason given.": {Waivers: []policy.Waiver{{Rule: rule}}},

		"fail: It changed. The policy makes this column critical.": {Critical: []policy.Column{{Name: "x"}}},
		"warn: It changed. Its waiver expired on 2020-01-01.": {
			Waivers: []policy.Waiver{{Rule: rule, Expires: "2020-01-01", Expired: true}},
		},
	} {
		_, findings := tallyOf(p, rules.Fault{Changes: changes(rule)})
		var got string
		for _, f := range findings {
			got += fmt.Sprintf("%s: %s", f.Severity, f.Message)
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDetailsOfFilesAndPartitions(t *testing.T) {
	first, second := twoDays(t)
	x, y := first.Groups[0].Shape, first.Groups[1].Shape
	third := rules.FilesIn(rules.Run{First: 2, End: 3})
	totals, _ := tallyOf(policy.Default(),
		rules.Fault{Partition: first, Shape: x, Changes: changes(finding.TypeWidened)},
		rules.Fault{Partition: first, Shape: y, Changes: changes(finding.ColumnDropped)},
		rules.Fault{Partition: first, Files: third, Changes: changes(finding.PageCount)},
		rules.Fault{Partition: second, Changes: changes(finding.PartitionExtra)},
	)
	for severity, want := range map[finding.Severity]int64{finding.Info: 4, finding.Warn: 2, finding.Fail: 1} {
		if got := totals.FailingFiles("t", severity); got != want {
			t.Errorf("got %d files at %s or worse, want %d", got, severity, want)
		}
	}
	var got []string
	for fault := range totals.Faults() {
		got = append(got, fmt.Sprint(fault.Path, " ", fault.Finding.Rule))
	}
	if !slices.Equal(got, []string{"dt=9/c column.dropped", "dt=9/c page.count", "dt=10/ partition.extra"}) {
		t.Errorf("got the faults %q", got)
	}
	if worst := totals.Worst("t"); worst[first] != finding.Fail || worst[second] != finding.Warn {
		t.Errorf("got the worst severities %v", worst)
	}
	if s, p := totals.WorstShape("t"); s != y || p != first {
		t.Errorf("got the gravest shape %v in %v", s, p)
	}
}

func TestGapsAndCountsAddUpAcrossLogs(t *testing.T) {
	totals := tally.New(policy.Default().Weigher())
	for _, table := range []string{"b", "a", "b"} {
		var log rules.Log
		log.Skip(finding.Gap{Check: "stats", Reason: "why"}, 2)
		log.Count("stats", 5)
		totals.Add(table, &log)
	}
	var got []string
	for _, gap := range totals.Gaps() {
		got = append(got, fmt.Sprint(gap.Table, " ", gap.Count))
	}
	if !slices.Equal(got, []string{"a 2", "b 4"}) || totals.Checked("stats") != 15 {
		t.Errorf("got the gaps %q and %d comparisons", got, totals.Checked("stats"))
	}
}
