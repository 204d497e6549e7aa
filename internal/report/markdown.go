package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/words"
)

// markdownMaxBytes leaves room in a GitHub comment, which holds 65,536 characters. Only
// what limits a pass can make a page longer, and it leaves the rest half of this.
const markdownMaxBytes = 60_000

// markdownMaxItems caps each list. If very long names still make the page too large, it is halved.
const markdownMaxItems = 40

// markdownTables is how many of a cutover's tables may follow the findings, beside those that limit a pass.
const markdownTables = 100

var markdownIcons = map[finding.Verdict]string{finding.Passed: "✅", finding.Failed: "❌", finding.Incomplete: "⚠️"}

// writeMarkdown writes a pull request's comment or a job summary.
func writeMarkdown(w io.Writer, run *outcome.Run) error {
	page := &markdownPage{run: run, findings: worstFirst(run.Findings), limit: markdownMaxItems}
	page.grid = newTableGrid(run)
	page.write()
	for page.isTooLong() && page.limit > 0 {
		page.limit /= 2
		page.write()
	}
	_, err := page.WriteTo(w)
	return err
}

type markdownPage struct {
	bytes.Buffer
	run      *outcome.Run
	findings []*finding.Finding
	limits   []limit
	grid     *tableGrid
	// limit caps each list of findings or files.
	limit int
	// uncut is the size of the part that no cap applies to.
	uncut int
}

func (p *markdownPage) isTooLong() bool {
	return p.Len() > markdownMaxBytes && p.Len()-p.uncut > markdownMaxBytes/2
}

func (p *markdownPage) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// write replaces the page's text.
func (p *markdownPage) write() {
	run := p.run
	p.Reset()
	p.limits = limitsOf(run, p.limit)
	p.line("## %s Lakesweep: %s\n", markdownIcons[run.Verdict], run.Verdict)
	p.line("**%s**\n", verdictPhrase(run))
	p.facts(lakeFacts(run))
	p.proof()
	p.tables(p.grid.Top)
	p.findingTable("Findings", p.findings)
	p.findingDetails()
	p.quarantine()
	p.findingTable("Fixed since the last run", worstFirst(run.Fixed))
	before := p.Len()
	p.inFull()
	if run.ExitVerdict() == finding.Passed {
		p.uncut = p.Len() - before
	}
	p.list("### Notes", shortened(notesOf(run), max(p.limit, 1)))
	p.line("<details><summary>About this run</summary>\n")
	p.facts(slices.Concat([]fact{proseFact("Lake", sizePhrase(run))}, listingFacts(run), runFacts(run)))
	p.list("Checked:", shortened(run.Checked, max(p.limit, 1)))
	p.line("</details>")
}

// inFull writes what the top had no room for.
func (p *markdownPage) inFull() {
	folded, rest := foldedLimits(p.limits), p.grid.rest(markdownTables*p.limit/markdownMaxItems)
	if len(folded)+len(rest) > 0 {
		p.line("### %s\n", inFull)
	}
	for _, l := range folded {
		p.list("#### "+l.Label, l.Items)
	}
	p.tables(rest)
}

var markdownTones = map[string]string{"pass": "✅", "warn": "⚠️", "fail": "❌", "none": "➖"}

func (p *markdownPage) proof() {
	if p.run.Proof == nil {
		p.line("%s\n", nothingProved)
	} else {
		p.line("| | What was proved | |\n|---|---|---|")
		for _, c := range claimsOf(p.run) {
			p.line("| %s %s | **%s** | %s |", markdownTones[c.Tone], c.Name, c.Headline, c.Detail)
		}
		p.line("")
	}
	for _, l := range p.limits {
		for _, item := range l.Top() {
			p.line("- **%s:** %s", l.Label, markdownWhole(item))
		}
	}
	p.line("")
	if p.run.Command == "catalog" {
		p.list("Checked:", p.run.Checked)
	}
}

func (p *markdownPage) tables(rows []tableRow) {
	if len(rows) == 0 {
		return
	}
	p.line("| Table | %s | Proved for every row | Gravest finding | |", strings.Join(p.grid.Headings, " | "))
	p.line("|---|--:|--:|---|---|---|")
	for _, row := range rows {
		name := markdownCode(words.Clip(row.Title(), 100))
		if row.Sums > 0 {
			name = "*" + row.Name + "*"
		}
		figures := strings.Join(p.grid.Figures(row), " | ")
		p.line("| %s | %s | %s | %s | %s |", name, figures, row.ProvedPhrase(), row.Worst, row.Remark())
	}
	p.line("")
	note := footnoteOf(rows)
	if note != "" {
		p.line("%s\n", note)
	}
}

func (p *markdownPage) facts(facts []fact) {
	for _, f := range facts {
		escape := markdownProse
		if f.Literal {
			escape = markdownCode
		}
		p.line("- **%s:** %s", f.Name, escape(f.Value))
	}
	p.line("")
}

func (p *markdownPage) list(heading string, items []string) {
	if len(items) == 0 {
		return
	}
	p.line("%s\n", heading)
	for _, item := range items {
		p.line("- %s", markdownWhole(item))
	}
	p.line("")
}

func (p *markdownPage) findingTable(title string, findings []*finding.Finding) {
	if len(findings) == 0 {
		return
	}
	p.line("### %s (%s)\n", title, words.Number(len(findings)))
	p.line("| Severity | Rule | Table | Column | Change | Files | Starts at |\n|---|---|---|---|---|--:|---|")
	findings, more := capList(findings, max(p.limit, 1))
	for _, f := range findings {
		severity := f.Severity.String()
		if p.run.Fails(f) {
			severity = "**" + severity + "**"
		}
		if f.Waiver != "" {
			severity += ", waived"
		} else if f.Status == "new" {
			severity += ", new"
		}
		change := ""
		if hasChange(f) {
			change = cmp.Or(markdownCode(f.From), "absent") + " → " + cmp.Or(markdownCode(f.To), "absent")
		}
		p.line("| %s | %s | %s | %s | %s | %s | %s |",
			severity, markdownCode(string(f.Rule)), markdownCode(f.Table), markdownCode(f.Column),
			change, words.Number(f.Files), markdownCode(f.FirstPartition))
	}
	if more > 0 {
		p.line("\nThese are the gravest %s of %s.", words.Number(len(findings)), words.Number(len(findings)+more))
	}
	p.line("")
}

func (p *markdownPage) findingDetails() {
	findings, _ := capList(p.findings, p.limit)
	if len(findings) == 0 {
		return
	}
	open := ""
	if p.run.Verdict == finding.Failed && len(findings) <= 5 {
		open = " open"
	}
	p.line("<details%s><summary>What happened, and what to do</summary>\n", open)
	for _, f := range findings {
		title := f.Severity.String() + " " + markdownCode(string(f.Rule))
		if f.Column != "" {
			title += " on " + markdownCode(f.Column)
		}
		if f.Table != "" {
			title += " in " + markdownCode(f.Table)
		}
		p.line("#### %s\n\n%s\n", title, markdownProse(f.Summary()))
		p.facts(append(readerFacts(f), findingFacts(f)...))
	}
	p.line("</details>\n")
}

func (p *markdownPage) quarantine() {
	if len(p.run.Quarantine) == 0 {
		return
	}
	p.line("### Quarantine (%s)\n", words.Number(p.run.Files.Quarantined))
	p.line("| File | Side | Reason | Why |\n|---|---|---|---|")
	files, _ := capList(p.run.Quarantine, p.limit/2)
	for _, q := range files {
		p.line("| %s | %s | %s | %s |", markdownCode(q.Path), q.Side, q.Reason, markdownProse(q.Message))
	}
	if int64(len(files)) < p.run.Files.Quarantined {
		p.line("\n%s", quarantineExamples(p.run))
	}
	p.line("")
}

var (
	// markdownPlain matches a word that no dialect takes for markup, a link, a mention or an emoji.
	markdownPlain = regexp.MustCompile(`^([\pL\pM\pN.,;()'"=%/+?…→-]|[\pL\pN]_[\pL\pN]|\d:\d)*:?$`)
	// markdownOpener matches a first word that would start a list or draw a rule.
	markdownOpener = regexp.MustCompile(`^([-+=]+|\d+[.)])$`)
)

// markdownProse is markdownWhole for a sentence that may be clipped.
func markdownProse(text string) string { return markdownWhole(words.Clip(text, 1000)) }

// markdownWhole keeps a sentence as text, by setting as code the words that might be read as markup.
func markdownWhole(text string) string {
	parts := strings.Fields(words.Printable(text))
	for i, word := range parts {
		isLink := strings.Contains(strings.ToLower(word), "www.")
		opensBlock := i == 0 && markdownOpener.MatchString(word)
		if isLink || opensBlock || !markdownPlain.MatchString(word) {
			parts[i] = markdownSpan(word)
		}
	}
	return strings.Join(parts, " ")
}

// markdownCode sets a name as code, in a table or out of one.
func markdownCode(text string) string { return markdownSpan(boundedText(text, 200)) }

func markdownSpan(text string) string {
	if text == "" {
		return ""
	}
	if !strings.ContainsAny(text, "`|<\\") && text == strings.TrimSpace(text) {
		return "`" + text + "`"
	}
	// Dialects differ on these between backticks, but all read an entity as text.
	var escaped strings.Builder
	for _, c := range text {
		if strings.ContainsRune("`|<>\\&*_~[]$:@!.", c) {
			fmt.Fprintf(&escaped, "&#%d;", c)
		} else {
			escaped.WriteRune(c)
		}
	}
	return "<code>" + escaped.String() + "</code>"
}
