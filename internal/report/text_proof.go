package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fatih/color"

	"lakesweep/internal/finding"
	"lakesweep/internal/words"
)

var toneColours = map[string]color.Attribute{
	"pass": color.FgGreen, "warn": color.FgYellow, "fail": color.FgRed, "none": color.Reset,
}

// proof writes what was proved and what was not, and then what qualifies that.
func (p *page) proof(claims []claim, limits []limit) {
	for _, c := range claims {
		headline := p.paint(c.Headline, toneColours[c.Tone], color.Bold)
		p.line("%s %s; %s", p.paint(fmt.Sprintf("%-11s", c.Name), color.Bold), headline, c.Detail)
	}
	for _, l := range limits {
		p.wholeList(l.Label, l.Top())
	}
}

// wholeList writes items under a label, however many and however long.
func (p *page) wholeList(label string, items []string) {
	for _, item := range items {
		p.line("%s %s", p.faint(fmt.Sprintf("%-11s", label)), styled(words.Printable(item)))
		label = ""
	}
}

// textTables is how many of a cutover's tables may follow the findings, beside those that limit a pass.
const textTables = 50

// inFull writes what the top had no room for.
func (p *page) inFull(limits []limit, grid *tableGrid) {
	folded, rest := foldedLimits(limits), grid.rest(textTables)
	if len(folded)+len(rest) == 0 {
		return
	}
	p.line("\n%s", p.paint(inFull, color.Bold, color.Underline))
	for _, l := range folded {
		p.wholeList(l.Label, l.Items)
	}
	p.tables(grid, rest)
}

// textNameWidth keeps one long name from pushing every table's figures off the screen.
const textNameWidth = 60

func (p *page) tables(grid *tableGrid, rows []tableRow) {
	if len(rows) == 0 {
		return
	}
	cells := [][]string{slices.Concat([]string{"Table"}, grid.Headings, []string{"Proved for every row"})}
	for _, row := range rows {
		name := boundedText(row.Title(), textNameWidth)
		cells = append(cells, slices.Concat([]string{name}, grid.Figures(row), []string{row.ProvedPhrase()}))
	}
	widths := make([]int, len(cells[0]))
	for _, line := range cells {
		for i, cell := range line {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	aligned := func(line []string) string {
		return fmt.Sprintf("%-*s  %*s  %*s  %-*s",
			widths[0], line[0], widths[1], line[1], widths[2], line[2], widths[3], line[3])
	}
	p.line("\n%s", p.faint(strings.TrimSpace(aligned(cells[0]))))
	for i, row := range rows {
		parts := []string{aligned(cells[i+1])}
		if row.Worst > finding.Info {
			parts = append(parts, string(p.paint(row.Worst.String(), color.Bold, severityColours[row.Worst])))
		}
		p.line("%s", styled(strings.Join(append(parts, row.Remark()), "  ")))
	}
	note := footnoteOf(rows)
	if note != "" {
		p.line("%s", p.faint(note))
	}
}
