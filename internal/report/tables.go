package report

import (
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/profile"
	"lakesweep/internal/words"
)

// topTables is how many tables come before the findings. The others are added up there.
const topTables = 10

// tableRow is one table, or the sum of several.
type tableRow struct {
	outcome.Table
	Worst finding.Severity
	// Sums is how many tables it adds up, or 0 if it is one. Its name is then not from the lake.
	Sums int
}

// tableGrid is a run's tables, those that most need a look first.
type tableGrid struct {
	// Headings are those of the figures, which stand between a table's name and what was proved.
	Headings []string
	// Top accounts for every table. All has each by itself, unless Top does already.
	Top, All []tableRow

	figures func(*tableRow) []string
	run     *outcome.Run
}

func newTableGrid(run *outcome.Run) *tableGrid {
	g := &tableGrid{Headings: []string{"Partitions", "Rows"}, run: run}
	g.figures = func(t *tableRow) []string { return []string{words.Number(t.Partitions), rowsPhrase(t.Rows)} }
	if run.Source != "" {
		g.Headings = []string{"Source rows", "Target rows"}
		g.figures = func(t *tableRow) []string { return []string{rowsPhrase(t.sourceRows()), rowsPhrase(t.Rows)} }
	}
	worst := map[string]finding.Severity{}
	for i := range run.Findings {
		f := &run.Findings[i]
		worst[f.Table] = max(worst[f.Table], f.Severity)
	}
	rows := make([]tableRow, len(run.Tables))
	for i, table := range run.Tables {
		rows[i] = tableRow{Table: table, Worst: worst[table.Name]}
	}
	slices.SortStableFunc(rows, func(a, b tableRow) int { return slices.Compare(b.urgency(), a.urgency()) })
	g.Top = rows
	// A sum in place of one or two tables would save nothing.
	if len(rows) > topTables+2 {
		g.Top, g.All = slices.Concat(rows[:topTables], sumsOfAlike(rows[topTables:])), rows
	}
	if len(rows) > 1 {
		all := sumOf(rows, "All "+words.Count(len(rows), "table"))
		if run.Proof != nil {
			all.Proved, all.ProvedInPart = run.Proof.ForEveryRow()
		}
		g.Top = append(slices.Clip(g.Top), all)
	}
	return g
}

// Figures returns a row's cells under the headings.
func (g *tableGrid) Figures(row tableRow) []string { return g.figures(&row) }

// rest returns, of a cutover, the tables that the top only adds up. If they are more than a
// limit, it returns only those that limit a pass.
func (g *tableGrid) rest(limit int) []tableRow {
	if len(g.All) == 0 || g.run.Source == "" {
		return nil
	}
	rest := g.All[topTables:]
	if len(rest) <= limit {
		return rest
	}
	return g.limitingAPass(rest)
}

// limitingAPass returns those of some tables of which a cutover that passed proved less than was asked.
func (g *tableGrid) limitingAPass(rows []tableRow) []tableRow {
	if g.run.Source == "" || g.run.Proof == nil || g.run.ExitVerdict() != finding.Passed {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(rows), func(t tableRow) bool { return !t.fallsShortOf(g.run.Proof) })
}

// fallsShortOf leaves the columns that were left out to the limits, which name them.
func (t *tableRow) fallsShortOf(proof *outcome.Proof) bool {
	proved := slices.Concat(t.Proved, t.ProvedInPart)
	return slices.ContainsFunc(proof.Claims, func(c outcome.Claim) bool {
		return c.Checked && !slices.Contains(proved, c.Aspect)
	})
}

// footnoteOf explains the mark in some rows. It is empty if they have none.
func footnoteOf(rows []tableRow) string {
	if slices.ContainsFunc(rows, func(t tableRow) bool { return len(t.ProvedInPart) > 0 }) {
		return inPartNote
	}
	return ""
}

func (t *tableRow) sourceRows() outcome.Rows {
	if t.SourceRows == nil {
		return profile.UnknownRows
	}
	return *t.SourceRows
}

func (t *tableRow) isUnequal() bool {
	return t.SourceRows != nil && (*t.SourceRows != t.Rows || !t.Rows.Known() || t.UnreadFiles > 0)
}

func (t *tableRow) urgency() []int {
	unequal := 0
	if t.isUnequal() {
		unequal = 1
	}
	inPart := len(t.ProvedInPart)
	return []int{int(t.Worst / finding.Fail), unequal, -len(t.Proved) - inPart, inPart, int(t.Worst)}
}

// sumsOfAlike adds up the tables of which the same was proved. Those with unequal
// sides are kept apart, since one's loss and another's gain could add up to nothing.
func sumsOfAlike(rows []tableRow) (sums []tableRow) {
	var keys []string
	alike := map[string][]tableRow{}
	for _, row := range rows {
		key := row.ProvedPhrase()
		if row.isUnequal() {
			key += " unequal"
		}
		if alike[key] == nil {
			keys = append(keys, key)
		}
		alike[key] = append(alike[key], row)
	}
	for _, key := range keys {
		first, name := alike[key][0], words.Count(len(alike[key]), "other table")
		if first.isUnequal() {
			name += " whose sides may differ"
		}
		sum := sumOf(alike[key], name)
		sum.Proved, sum.ProvedInPart = first.Proved, first.ProvedInPart
		sums = append(sums, sum)
	}
	return sums
}

func sumOf(rows []tableRow, name string) tableRow {
	sum := tableRow{Table: outcome.Table{Name: name}, Sums: len(rows)}
	add := func(a, b outcome.Rows) outcome.Rows { return outcome.Rows(profile.AddRows(int64(a), int64(b))) }
	var source outcome.Rows
	for i := range rows {
		row := &rows[i]
		sum.Rows, source = add(sum.Rows, row.Rows), add(source, row.sourceRows())
		sum.Partitions += row.Partitions
		sum.UnreadFiles += row.UnreadFiles
		sum.Worst = max(sum.Worst, row.Worst)
	}
	sum.SourceRows = &source
	return sum
}

// ProvedPhrase says what holds for every row of the table.
func (t tableRow) ProvedPhrase() string { return provedPhrase(t.Proved, t.ProvedInPart, ", ") }

// Remark says what the figures do not show at a glance.
func (t tableRow) Remark() string {
	source := t.sourceRows()
	switch {
	case t.UnreadFiles > 0:
		return words.Count(t.UnreadFiles, "file") + " unread"
	case !source.Known() || !t.Rows.Known() || source == t.Rows:
		return ""
	case t.Rows < source:
		return words.Number(int64(source-t.Rows)) + " fewer"
	}
	return words.Number(int64(t.Rows-source)) + " extra"
}

// Title is the table's name, after the source's if that is another.
func (t tableRow) Title() string {
	if t.SourceName != "" {
		return t.SourceName + " → " + tablePhrase(t.Name)
	}
	return tablePhrase(t.Name)
}
