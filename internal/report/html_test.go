package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/net/html"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/shape"
)

// readPage returns a page's elements, except <code>, and its text.
func readPage(t *testing.T, page string) (elements []string, text string) {
	t.Helper()
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	var all strings.Builder
	for node := range root.Descendants() {
		if node.Type == html.ElementNode && node.Data != "code" {
			elements = append(elements, fmt.Sprint(node.Data, len(node.Attr)))
		} else if node.Type == html.TextNode && node.Parent.Data != "style" && node.Parent.Data != "script" {
			all.WriteString(node.Data)
		}
	}
	return elements, all.String()
}

// keepsNamesAsText checks that an awkward name gives the same page as a plain one.
func keepsNamesAsText(t *testing.T, page func(name string) string) {
	t.Helper()
	wantElements, plain := readPage(t, page("PLAIN"))
	for _, name := range awkwardNames {
		elements, text := readPage(t, page(name))
		if diff := cmp.Diff(wantElements, elements); diff != "" {
			t.Errorf("%q changes the page:\n%s", name, diff)
		}
		got, want := strings.Count(text, name), strings.Count(plain, "PLAIN")
		if got != want {
			t.Errorf("%q shows %d times, want %d", name, got, want)
		}
	}
}

func TestHTMLKeepsNamesAsText(t *testing.T) {
	keepsNamesAsText(t, func(name string) string {
		run := runNamed(name)
		run.Findings[0].Column = shape.Member("", name)
		return render(t, writeHTML, run)
	})
}

func TestHTMLHasWhatASignOffNeeds(t *testing.T) {
	run := driftedRun()
	page := render(t, writeHTML, run)
	_, text := readPage(t, page)
	mustContain(t, text,
		"Lakesweep: fail", "where dt>=2026-01-01", run.FilesDigest, run.PolicyDigest, "2026-04-01 02:00:01 UTC",
		"First failure: dt=2026-03-02", "30 failing, 105 with a warning, 135 clean",
		"6 columns, 3 changes", "Quantiles over time",
		"The file ends before its footer.", "stats of note in orders: no statistics")
	mustContain(t, page, `<div class="axis"><code>dt=0</code><code>dt=89</code>`)
	if strings.Contains(page, "ZgotmplZ") {
		t.Error("the template refused a value")
	}
	_, text = readPage(t, render(t, writeHTML, &outcome.Run{}))
	mustContain(t, text, "Lakesweep: incomplete", "None in what could be judged.")
}

func TestHTMLShowsOneFailureInAMillionPartitions(t *testing.T) {
	run := driftedRun()
	regions := strings.Fields("a b c d e f g h i j")
	oneFails := func(day int, region string) finding.Severity {
		if day == 365 && region == "c" {
			return finding.Fail
		}
		return finding.Unset
	}
	run.Details.(*fakeEvidence).partitions = dailyPartitions(100_000, regions, oneFails)
	page := render(t, writeHTML, run)
	// The legend has a failing cell too.
	if cells := strings.Count(page, `<i class="fail">`); len(page) > 200_000 || cells != 2 {
		t.Errorf("%d bytes, %d failing cells", len(page), cells)
	}
	mustContain(t, page, "1 failing, 999,999 clean", "First failure: <code>dt=2027-01-01")
}

func TestHTMLStaysSmallAndKeepsTheFailure(t *testing.T) {
	for _, name := range []string{"x", strings.Repeat(`"`, 1000)} {
		page := render(t, writeHTML, crowdedRun(name))
		if len(page) >= 2_000_000 {
			t.Errorf("%d bytes", len(page))
		}
		mustContain(t, page, "the_one_failure", "Findings <small>5,000</small>", "Quarantine <small>5,000</small>")
	}
}

func TestMapLanes(t *testing.T) {
	table := htmlTable{Table: outcome.Table{Name: "orders"}}
	lastFails := func(day int, region string) finding.Severity {
		if day == 1 && region == "10" {
			return finding.Fail
		}
		return finding.Unset
	}
	for name, c := range map[string]struct {
		partitions []outcome.PartitionStatus
		want       string
	}{
		"a lane for each value": {
			slices.Collect(dailyPartitions(2, []string{"10", "9"}, lastFails)),
			"[region=9 region=10] dt=2026-01-01[clean clean] dt=2026-01-02[clean fail]",
		},
		"too many values share a lane": {
			slices.Collect(dailyPartitions(2, strings.Fields("1 2 3 4 5 6 7 8 9 10 11 12 13 14"), lastFails)),
			"[] dt=2026-01-01[clean] dt=2026-01-02[fail]",
		},
		"no time": {
			[]outcome.PartitionStatus{
				{Path: "orders/k=a", Worst: finding.Warn, Unread: true},
				{Path: "orders/k=b", Worst: finding.Info},
			},
			"[] k=a[unread] k=b[info]",
		},
		"no partitions": {[]outcome.PartitionStatus{{Path: "orders"}}, "[] ./[clean]"},
	} {
		m := newHTMLMap(table, slices.Values(c.partitions))
		got := fmt.Sprint(m.Lanes)
		for _, column := range m.Columns {
			got += fmt.Sprintf(" %s%v", column.First, column.Cells)
		}
		if got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func treeRows(run *outcome.Run) (rows []string) {
	for _, row := range newHTMLPage(run).Schemas.Shown[0].Rows.Shown {
		rows = append(rows, fmt.Sprintf("%*s%s %v %d", row.Depth, "", row.Name, row.Changes, row.Folded))
	}
	return rows
}

func TestTreeMarksChangesWithTheirFindingsSeverity(t *testing.T) {
	want := []string{
		"id [] 0",
		"at [{timestamp.zone fail}] 0",
		"customer [] 0",
		" zip [] 0",
		" tier [{column.added warn}] 0",
		"legacy [{column.dropped info}] 0",
	}
	if diff := cmp.Diff(want, treeRows(driftedRun())); diff != "" {
		t.Error(diff)
	}
}

func TestTreeFoldsAWideTable(t *testing.T) {
	var wide []shape.Field
	for i := range 3000 {
		wide = append(wide, field(fmt.Sprint("c", i), "int64"))
	}
	run := driftedRun()
	evidence := run.Details.(*fakeEvidence)
	evidence.reference = shapeOf(slices.Insert(slices.Clone(wide), 2000, field("legacy", "string"))...)
	evidence.found = shapeOf(wide...)
	want := []string{" [] 2000", "legacy [{column.dropped info}] 0", " [] 1000"}
	if diff := cmp.Diff(want, treeRows(run)); diff != "" {
		t.Error(diff)
	}
}

func TestCurveKeepsASpikeAndSkipsGaps(t *testing.T) {
	same := func(value float64) float64 { return value }
	long := make([]float64, 100_000)
	long[54_321] = 77
	if path := curvePath(long, same); !strings.Contains(path, "V77") || len(path) > 2000 {
		t.Errorf("got %s", path)
	}
	if path := curvePath([]float64{1, math.NaN(), 2, 3}, same); path != "M0 1V1H100M200 2V2H300V3H400" {
		t.Errorf("got %s", path)
	}
}

func TestCurvesSurviveExtremeValues(t *testing.T) {
	extremes := [][]float64{{0, 0}, {-math.MaxFloat64, math.MaxFloat64}, {math.Inf(1), 1}, {math.NaN(), 5e-324}}
	for _, values := range extremes {
		steps := []outcome.TrendStep{{Values: values[:1]}, {Values: values[1:]}}
		curves := newHTMLTrend(&htmlMap{}, outcome.Trend{Points: []float64{0.5, 0.9}, Times: steps}).Curves()
		// "N", "I" and "-" would come from NaN, Inf and a point outside the box.
		if len(curves) != 1 || strings.ContainsAny(curves[0].Target, "NI-") {
			t.Errorf("%v: got %v", values, curves)
		}
	}
}

// chartOf returns 60 days of about 1,000 rows. If it is odd, the 40th has half and the 50th is missing.
func chartOf(isOdd bool) outcome.Chart {
	var chart outcome.Chart
	for day := range 60 {
		r := finding.Reading{Time: fmt.Sprint("day=", day), Unit: finding.RowsUnit, Value: float64(950 + day*day%100)}
		r.Low, r.High = 714, 1400
		chart.Points = append(chart.Points, outcome.ChartPoint{Reading: r})
	}
	if isOdd {
		chart.Points[40].Value, chart.Points[40].Odd = 500, true
		chart.Points[50].Missing, chart.Points[50].Odd = true, true
	}
	return chart
}

func TestHTMLMarksTheOddTimesThatHaveAFinding(t *testing.T) {
	run := driftedRun()
	run.Details.(*fakeEvidence).charts = []outcome.Chart{chartOf(true)}
	run.Findings = append(run.Findings,
		finding.Finding{Rule: finding.PartitionVolume, Severity: finding.Warn, Table: run.Tables[0].Name})
	page := render(t, writeHTML, run)
	for text, want := range map[string]bool{
		"<code>day=40</code> has 500 rows, where 714 to 1,400 were expected": true,
		`<path class="mark" d="M81 64h0"/>`:                                  true,
		"is missing":                                                         false,
	} {
		if strings.Contains(page, text) != want {
			t.Errorf("%s: want %t", text, want)
		}
	}
}

func TestHTMLDrawsAThousandTables(t *testing.T) {
	run := driftedRun()
	run.Details.(*fakeEvidence).charts = []outcome.Chart{chartOf(false)}
	run.Tables = nil
	for i := range 1000 {
		run.Tables = append(run.Tables, outcome.Table{Name: fmt.Sprint("table_", i)})
	}
	page := render(t, writeHTML, run)
	if charts := strings.Count(page, `<figure class="chart`); charts != 1000 || len(page) > htmlMaxBytes {
		t.Errorf("%d charts in %d bytes", charts, len(page))
	}
}
