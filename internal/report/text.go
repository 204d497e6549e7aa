package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/fatih/color"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/words"
)

// However large the lake, the text stays short: the worst findings in detail,
// some more on one line each, and a count of the rest.
const (
	textDetailedFindings = 8
	textOneLineItems     = 20
	textListItems        = 5
	textLimitItems       = 10
)

// WriteText writes the report for a terminal or a log.
func WriteText(w io.Writer, run *outcome.Run, terminal Terminal) error {
	p := &page{Terminal: terminal}
	limits, grid := limitsOf(run, textLimitItems), newTableGrid(run)
	p.heading(run)
	if run.Command == "warm" {
		p.proof(nil, limits)
		grid = &tableGrid{}
	} else {
		p.line("")
		if run.Proof == nil {
			p.line(nothingProved)
		}
		p.proof(claimsOf(run), limits)
	}
	if run.Command == "catalog" {
		p.wholeList("Checked", run.Checked)
	}
	p.tables(grid, grid.Top)
	p.findings(run)
	p.quarantine(run)
	p.inFull(limits, grid)
	p.line("")
	p.footer(run)
	return p.writeTo(w)
}

func (p *page) heading(run *outcome.Run) {
	summary := verdictPhrase(run)
	if run.Command == "warm" && run.Verdict == finding.Passed {
		summary = "The cache holds every file. Nothing was judged."
	}
	p.line("%s  %s", p.verdict(run.Verdict), summary)
	for _, lake := range lakeFacts(run) {
		p.field(lake.Name, p.shortPath(lake.Value))
	}
}

// size writes how much there was to read, and what was looked at.
func (p *page) size(run *outcome.Run) {
	if run.Command == "catalog" {
		p.field("Catalog", sizePhrase(run))
		return
	}
	p.wholeList("Checked", run.Checked)
	p.field("Lake", sizePhrase(run))
	if run.Scope.TableDepth != nil {
		p.field("Tables", fmt.Sprintf("at depth %d", *run.Scope.TableDepth))
	}
	files := countsPhrase(slices.Insert(fileCounts(run.Files), 0, count{run.Files.Listed, "listed"})...)
	fallbacks := countsPhrase(count{run.Tiers.DuckDB, "to DuckDB"}, count{run.Tiers.Arrow, "to Arrow"})
	if fallbacks != "" {
		files += "; fell back: " + fallbacks
	}
	p.field("Files", files)
	p.field("JSON paths", countsPhrase(
		count{run.RequiredAdded, "required added"},
		count{run.RequiredDropped, "required dropped"},
		count{run.Retyped, "retyped"},
	))
}

func (p *page) findings(run *outcome.Run) {
	detailed := map[*finding.Finding]bool{}
	shown := keepWorst(run.Findings, textDetailedFindings+textOneLineItems)
	for i, f := range worstFirst(shown) {
		detailed[f] = i < textDetailedFindings && f.Severity > finding.Info
	}
	shownExamples := map[string]bool{}
	for i := range shown {
		f := &shown[i]
		newTable := i == 0 || f.Table != shown[i-1].Table
		if newTable || detailed[f] || detailed[&shown[i-1]] {
			p.line("")
		}
		if newTable && (f.Table != "" || run.TableCount > 1) {
			p.line("%s", p.paint("Table "+tablePhrase(f.Table), color.Bold, color.Underline))
		}
		p.headline(f, detailed[f])
		if detailed[f] {
			p.detail(f, shownExamples)
		}
	}
	more := len(run.Findings) - len(shown)
	if more > 0 {
		all := run.FindingCounts
		p.line("\n%s not shown, of %s in all. --out FILE.csv lists every file at fault.", words.Count(more, "finding"),
			countsPhrase(count{all.Fail, "fail"}, count{all.Warn, "warn"}, count{all.Info, "info"}))
	}
}

func changePhrase(f *finding.Finding) string {
	types := f.From + f.To
	if f.From != "" && f.To != "" {
		types = f.From + " → " + f.To
	}
	if f.Column != "" && types != "" {
		return f.Column + ": " + types
	}
	return f.Column + types
}

func (p *page) headline(f *finding.Finding, detailed bool) {
	var remarks []string
	if f.Status != "" {
		remarks = append(remarks, f.Status)
	}
	extent := extentPhrase(f)
	if !detailed && extent != "" {
		remarks = append(remarks, extent)
	}
	if !detailed && len(f.Readers) > 0 {
		remarks = append(remarks, readersPhrase(f))
	}
	// Without types the message is shown, and it gives the waiver's reason.
	if f.Waiver != "" && hasChange(f) {
		remarks = append(remarks, "waived: "+f.Waiver)
	}
	parts := []string{
		string(p.paint(f.Severity.String(), color.Bold, severityColours[f.Severity])),
		string(p.paint(string(f.Rule), color.Bold)),
	}
	if change := changePhrase(f); change != "" {
		parts = append(parts, boundedText(change, maxTextWidth))
	}
	if !detailed && !hasChange(f) {
		parts = append(parts, boundedText(f.Summary(), maxTextWidth))
	}
	if len(remarks) > 0 {
		parts = append(parts, string(p.faint("("+strings.Join(remarks, "; ")+")")))
	}
	p.line("%s", styled(strings.Join(parts, "  ")))
}

// detail writes the lines below a headline. It leaves out an example that an earlier finding has shown.
func (p *page) detail(f *finding.Finding, shownExamples map[string]bool) {
	say := func(label, value string) {
		if value != "" {
			// Advice may be a command to copy, so nothing here is clipped as short as a name is.
			p.line("      %s %s", p.faint(fmt.Sprintf("%-10s", label)), styled(boundedText(value, 4*maxTextWidth)))
		}
	}
	p.line("      %s", styled(boundedText(f.Summary(), 2*maxTextWidth)))
	for _, note := range f.ReaderNotes {
		say("Reader", note)
	}
	reach := extentPhrase(f)
	if f.FirstPartition != "" && f.FirstPartition != "." {
		separator := ": "
		if f.Partitions > 1 {
			separator = ", first "
		}
		reach += separator + f.FirstPartition
	}
	say("Reach", reach)
	for _, r := range earlierReadings(f) {
		say("Earlier", readingPhrase(r))
	}
	if len(f.Examples) > 0 && f.Examples[0] != f.FirstPartition && !shownExamples[f.Examples[0]] {
		shownExamples[f.Examples[0]] = true
		say("Example", f.Examples[0])
	}
	for _, cause := range firstExamples(f.Attribution) {
		say("Cause", causePhrase(cause))
	}
	say("Written by", words.List(f.Writers, 2))
	say("To do", f.Advice)
}

func (p *page) quarantine(run *outcome.Run) {
	if run.Files.Quarantined == 0 {
		return
	}
	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(run.QuarantineReasons)) {
		reasons = append(reasons, words.Number(run.QuarantineReasons[reason])+" "+string(reason))
	}
	p.line("\n%s  %s", p.paint("Quarantine", color.Bold, color.FgYellow), strings.Join(reasons, ", "))
	// The examples are shared among the reasons, so that the commonest does not hide the others.
	perReason := max(textListItems/max(len(reasons), 1), 1)
	seen := map[string]int{}
	shown := slices.DeleteFunc(slices.Clone(run.Quarantine), func(q outcome.Quarantined) bool {
		seen[string(q.Reason)]++
		return seen[string(q.Reason)] > perReason
	})
	for _, q := range shown {
		where := q.Path
		if run.Source != "" {
			where = string(q.Side) + " " + where
		}
		p.line("      %s: %s: %s", where, string(q.Reason), q.Message)
	}
	if run.Files.Quarantined > int64(len(shown)) {
		p.line("      %s", quarantineExamples(run))
	}
	p.line("      %s Restore or remove these files, or leave out what is not data with --exclude.", p.faint("To do"))
}

// footer writes what was fixed, what was read, and what the run cost.
func (p *page) footer(run *outcome.Run) {
	var fixed []string
	for i := range run.Fixed {
		f := &run.Fixed[i]
		fixed = append(fixed, strings.Join(strings.Fields(fmt.Sprint(f.Rule, " ", f.Table, " ", changePhrase(f))), " "))
	}
	p.list("Fixed", fixed, textListItems)
	p.wholeList("Note", shortened(notesOf(run), textLimitItems))
	p.size(run)
	if !run.ListedAt.IsZero() {
		p.field("Listed", utcPhrase(run.ListedAt)+", in run "+run.RunID)
	}
	p.field("Cost", costPhrase(run.Cost))
}
