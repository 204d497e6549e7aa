package verdict

import (
	"fmt"
	"strings"
	"testing"

	"lakesweep/internal/finding"
	"lakesweep/internal/testenv"
)

func complete() Coverage {
	return Coverage{
		Collected: true,
		Listings:  []Listing{{Side: "target", Ended: true, Found: 2}, {Side: "source", Ended: true, Found: 2}},
		Files:     Files{Listed: 5, Read: 5},
		Tables: []Table{
			{Name: "a", Files: 2, Whole: true, Compared: true},
			{Name: "b", Files: 3, Whole: true, Compared: true},
		},
		Checks: []Check{{Name: "stats", Files: 4, Checked: 2}},
	}
}

func TestNoEvidenceIsIncomplete(t *testing.T) {
	var zero finding.Verdict
	if got := Decide(Coverage{}, nil, finding.Unset); got != zero || got.String() != "incomplete" {
		t.Errorf("got %s", got)
	}
}

func TestEachMissingFactKeepsARunFromPassing(t *testing.T) {
	if got := Decide(complete(), nil, finding.Fail); got != finding.Passed {
		t.Fatalf("complete coverage is %s", got)
	}
	for _, c := range []struct {
		spoil func(*Coverage)
		says  string
	}{
		{func(c *Coverage) { c.Collected = false }, "not listed and read to its end"},
		{func(c *Coverage) { c.Listings = nil }, "not listed and read to its end"},
		{func(c *Coverage) { c.Listings[1].Ended = false }, "not listed and read to its end"},
		{func(c *Coverage) { c.Listings[0].Unlisted.Add(Folder{Path: "c"}) }, "not listed and read to its end"},
		{func(c *Coverage) { c.Listings[1].Found = 0 }, "The source has no data files."},
		{func(c *Coverage) { c.Listings[0].Doubts = []string{"glue:GetTables was denied"} }, "glue:GetTables"},
		{func(c *Coverage) { c.Files.Read = 4 }, "1 file had not been read"},
		{func(c *Coverage) { c.Files.Read = 6 }, "6 were read"},
		{func(c *Coverage) { c.Files.Read, c.Files.Quarantined = 3, 2 }, "2 files could not be read"},
		{func(c *Coverage) { c.Tables[1].Compared = false }, `"b" was not compared`},
		{func(c *Coverage) { c.Tables = c.Tables[:1] }, "the tables account for 2"},
		{func(c *Coverage) { c.Checks[0].Checked = 0 }, "--check stats found nothing"},
		{func(c *Coverage) { c.Checks[0].Checked = 1 }, "could say nothing of 3 of the 4 files"},
		{func(c *Coverage) { c.Checks[0].Exhaustive = true }, "the values in 2 of the 4 files"},
		{func(c *Coverage) { c.Checks = []Check{{Name: "body", JSONColumn: true}} }, "--json-column body"},
		{func(c *Coverage) { c.Obstacles = []Shortfall{Because(NotRecorded, "no room")} }, "No room."},
	} {
		coverage := complete()
		c.spoil(&coverage)
		got, shortfalls := Decide(coverage, nil, finding.Fail), coverage.Shortfalls()
		if got != finding.Incomplete || len(shortfalls) != 1 || !strings.Contains(shortfalls[0].Sentence, c.says) {
			t.Errorf("got %s with %v, want incomplete with %q", got, shortfalls, c.says)
		}
	}
}

func TestAFailureOutranksAShortfall(t *testing.T) {
	for _, c := range []struct {
		coverage         Coverage
		severity, failOn finding.Severity
		want             finding.Verdict
	}{
		{Coverage{}, finding.Fail, finding.Unset, finding.Failed},
		{Coverage{}, finding.Warn, finding.Fail, finding.Incomplete},
		{complete(), finding.Warn, finding.Unset, finding.Passed},
		{complete(), finding.Warn, finding.Warn, finding.Failed},
		{complete(), finding.Info, finding.Warn, finding.Passed},
	} {
		if got := Decide(c.coverage, []finding.Finding{{Severity: c.severity}}, c.failOn); got != c.want {
			t.Errorf("a %s under --fail-on %s is %s, want %s", c.severity, c.failOn, got, c.want)
		}
	}
}

func TestUnlistedFoldersHideWhatTestingEachWouldHide(t *testing.T) {
	names := []string{"", "a", "a/b", "a/b/c", "a/bc", "ab", "b", "a/b/dt=1"}
	for _, path := range names {
		for _, own := range names {
			var unlisted Unlisted
			unlisted.Add(Folder{Table: own, Path: path})
			for _, table := range names {
				want := table == own || path == "" || strings.HasPrefix(table, path+"/")
				if got := unlisted.MayHide(table); got != want {
					t.Errorf("the folder %q of %q hides %q: %v", path, own, table, got)
				}
			}
		}
	}
}

func TestATableIsSeenWholeOnlyIfNothingCouldHideIt(t *testing.T) {
	coverage := complete()
	coverage.Tables[1].Whole = false
	coverage.Listings[1].Unlisted.Add(Folder{Table: "sales", Path: "sales"})
	for table, want := range map[string]bool{
		"a": true, "b": false, "gone": true, "sales": false, "sales/eu": false, "salesmen": true,
	} {
		if got := coverage.SawWhole(table); got != want {
			t.Errorf("%s: got %v", table, got)
		}
	}
	if new(Coverage).SawWhole("a") {
		t.Error("a run that listed nothing saw a table")
	}
}

func TestUnlistedFoldersDoNotCostEachTableThemAll(t *testing.T) {
	testenv.NotUnderRace(t)
	// A name this long cannot be joined to another on the stack, so each comparison of the two would be counted.
	name := func(i int) string { return fmt.Sprint(strings.Repeat("warehouse/", 5), i) }
	testenv.ExpectLinear(t, 200, func(n int) func() {
		return func() {
			coverage := Coverage{Listings: []Listing{{Ended: true}}}
			for i := range n {
				coverage.Listings[0].Unlisted.Add(Folder{Table: name(i), Path: name(i)})
			}
			for i := range 2 * n {
				if got := coverage.SawWhole(name(i) + "/eu"); got != (i >= n) {
					t.Fatalf("%s/eu was seen whole: %v", name(i), got)
				}
			}
		}
	})
}
