package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fatih/color"

	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
	"lakesweep/internal/words"
)

// room is how many of each thing are shown of one table.
type room struct{ columns, shapes, changes, shares int }

func roomFor(tables int) room {
	if tables == 1 {
		return room{columns: 50, shapes: 6, changes: 5, shares: 4}
	}
	return room{columns: 12, shapes: 3, changes: 3, shares: 2}
}

func (t *Table) title() string { return cmp.Or(t.Name, ".") }

func (p *page) table(t *Table, most room) {
	p.line("")
	p.field("Table", cmp.Or(t.Name, ". (the lake's own folder)"), color.Bold)
	switch {
	case t.logTitle != "" && t.Version != "":
		p.field("Format", t.logTitle+", version "+t.Version)
	case t.logTitle != "":
		p.field("Format", t.logTitle)
	default:
		p.field("Format", cmp.Or(p.shares(t.Formats, most.shares, formatTitle), t.Format))
	}
	p.field("Size", t.phrase())
	if t.UnreadFiles > 0 {
		p.field("", words.Count(t.UnreadFiles, "file")+" not read", color.FgYellow)
	}
	if len(t.Layouts) > 1 || len(t.Layouts) == 1 && t.Layouts[0].Name != "" {
		keys := p.shares(t.Layouts, most.shares, rules.SpellLayout)
		if len(t.Layouts) == 1 && !strings.Contains(keys, "*") {
			keys = strings.Join(t.Keys, "/")
		}
		p.field("Partitions", t.orMore(words.Number(t.Partitions))+", by "+keys)
	}
	p.field("Time", span(t.FirstTime, t.LastTime))
	p.writers(t, most.shares)
	p.columns(t, most.columns)
	if len(t.Shapes) > 1 {
		p.shapes(t, most)
	}
}

func formatTitle(name string) string { return cmp.Or(shape.Format(name).Title(), name) }

func span(first, last string) string {
	if first == last {
		return first
	}
	return first + " to " + last
}

// shares names one thing, or several with their files.
func (p *page) shares(all []Share, most int, spell func(string) string) string {
	if len(all) == 1 {
		return spell(all[0].Name)
	}
	shown, _ := first(p, all, most)
	var parts []string
	for _, share := range shown {
		parts = append(parts, fmt.Sprintf("%s (%s)", spell(share.Name), words.Count(share.Files, "file")))
	}
	return words.Some(parts, len(all))
}

func (p *page) writers(t *Table, most int) {
	shown, more := first(p, t.Writers, most)
	label := "Written by"
	for _, writer := range shown {
		if writer.Files < t.Files {
			writer.Name += " (" + words.Count(writer.Files, "file") + ")"
		}
		p.field(label, writer.Name)
		label = ""
	}
	p.more(more, "writer")
}

func (p *page) columns(t *Table, most int) {
	if len(t.Columns) == 0 {
		return
	}
	heading := words.Number(len(t.Columns))
	current := slices.IndexFunc(t.Shapes, func(s Shape) bool { return s.Current })
	if len(t.Shapes) > 1 {
		heading += ", as in shape " + words.Number(current+1)
	}
	if current >= 0 && shape.Format(t.Shapes[current].Format).Text() {
		heading += ", inferred"
		if t.SampledFiles > 0 {
			heading += " from a sample of the rows"
		}
	}
	p.field("Columns", heading)

	all := flatten(nil, t.Columns)
	shown, more := first(p, all, most)
	nested := 0
	if more > 0 {
		// One deep column must not hide all the others.
		nested, all = len(all)-len(t.Columns), all[:0]
		for i := range t.Columns {
			all = append(all, &t.Columns[i])
		}
		shown, more = first(p, all, most)
	}
	rows := make([][]string, len(shown))
	for i, c := range shown {
		rows[i] = []string{c.Path, strings.TrimSpace(c.Type + " " + c.Meaning), ""}
		if c.Required {
			rows[i][2] = "required"
		}
	}
	p.grid("", labelWidth, rows)
	p.more(more, "column")
	p.more(nested, "nested field")
}

// shapes shows the first shape, the current one and the latest.
func (p *page) shapes(t *Table, most room) {
	p.field("Shapes", words.Number(len(t.Shapes))+", each compared with the one before")
	_, hidden := first(p, t.Shapes, most.shapes)
	skipped := 0
	for i, s := range t.Shapes {
		if i > 0 && i <= hidden && !s.Current {
			skipped++
			continue
		}
		p.more(skipped, "shape")
		skipped = 0
		where := span(t.within(s.FirstPartition), t.within(s.LastPartition))
		if where == "" {
			where = "such as " + t.within(s.Example)
		}
		summary := fmt.Sprintf("%s, %s: %s", words.Count(s.Files, "file"), words.Count(s.ColumnCount, "column"), where)
		p.field(fmt.Sprintf("%*s", labelWidth-2, words.Number(i+1)), summary)
		changes, more := first(p, s.Changes, most.changes)
		for _, change := range changes {
			p.field("", "  "+change.String(), changeColours[change.Kind]...)
		}
		p.more(more, "change")
	}
}

// within shortens a path in the lake to one in the table. It is empty for the table's own folder.
func (t *Table) within(path string) string {
	if path == t.title() {
		return ""
	}
	return strings.TrimPrefix(path, t.Name+"/")
}

var changeColours = map[string][]color.Attribute{added: {color.FgGreen}, dropped: {color.FgRed}}

func (c Change) String() string {
	switch c.Kind {
	case added:
		return fmt.Sprintf("+ %s %s", c.Column, c.To)
	case dropped:
		return fmt.Sprintf("- %s %s", c.Column, c.From)
	case reformatted:
		return fmt.Sprintf("~ %s → %s", formatTitle(c.From), formatTitle(c.To))
	case reordered:
		if c.Column == "" {
			return "~ the columns are in another order"
		}
		return fmt.Sprintf("~ %s: its fields are in another order", c.Column)
	case renamed:
		return fmt.Sprintf("~ %s: now spelled %s", c.Column, c.To)
	}
	return fmt.Sprintf("~ %s: %s → %s", c.Column, c.From, c.To)
}
