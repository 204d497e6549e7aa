package inspect

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fatih/color"

	"lakesweep/internal/outcome"
	"lakesweep/internal/words"
)

// How much of a lake is shown without --all.
const (
	// mostInDetail is how many tables are each described. More get a line each.
	mostInDetail = 6
	mostListed   = 30
	mostCauses   = 4
	mostNotes    = 4
)

// WriteText writes the lake for a person.
func (l *Lake) WriteText(w io.Writer, view View) error {
	view.Width = max(cmp.Or(view.Width, usualWidth), leastWidth)
	p := &page{View: view}
	p.heading(l)
	listed := len(l.Tables) > mostInDetail && !p.All
	if listed {
		p.overview(l.Tables)
	} else {
		for i := range l.Tables {
			p.table(&l.Tables[i], roomFor(len(l.Tables)))
		}
	}
	p.unread(l)
	p.footer(l, listed)
	_, err := io.WriteString(w, p.text.String())
	return err
}

func (p *page) heading(l *Lake) {
	location := l.Location
	if p.Folder != "" {
		location = strings.TrimPrefix(location, p.Folder+string(filepath.Separator))
	}
	p.field("Lake", location, color.Bold)
	p.field("Scope", flagsOf(l.Scope))
	switch {
	case len(l.Tables) == 1:
		p.field("Holds", l.orMore("1 table"))
	case len(l.Tables) > 1:
		p.field("Holds", l.orMore(words.Count(len(l.Tables), "table"))+", "+l.phrase())
	case l.Complete() && l.Ignored > 0:
		p.field("Holds", "no data files, and "+words.Count(l.Ignored, "other file"))
	case l.Complete():
		p.field("Holds", "no data files")
	}
	reasons, more := first(p, l.Incomplete, mostNotes)
	label := "Incomplete"
	for _, reason := range reasons {
		p.field(label, reason, color.FgYellow)
		label = ""
	}
	p.more(more, "reason")
}

func flagsOf(scope outcome.StatedScope) string {
	var flags []string
	add := func(flag string, values ...string) {
		for _, value := range values {
			flags = append(flags, flag, words.ShellQuote(value))
		}
	}
	add("--table", scope.Tables...)
	add("--where", scope.Where...)
	add("--exclude", scope.Exclude...)
	if scope.Manifest != "" {
		add("--manifest", scope.Manifest)
	}
	if scope.TableDepth != nil {
		add("--table-depth", fmt.Sprint(*scope.TableDepth))
	}
	if scope.AsFolders {
		flags = append(flags, "--as-folders")
	}
	return strings.Join(flags, " ")
}

func (t *Totals) orMore(figure string) string {
	if t.Listed {
		return figure
	}
	return "at least " + figure
}

func (t *Totals) phrase() string {
	files, size := words.Count(t.Files, "file"), words.Bytes(t.Bytes)
	return fmt.Sprintf("%s, %s, %s", t.Count.phrase(), t.orMore(files), t.orMore(size))
}

func (c Count) phrase() string {
	switch {
	case c.Rows.Known():
		return words.Count(c.AtLeast, "row")
	case c.AtLeast > 0:
		return "at least " + words.Count(c.AtLeast, "row")
	}
	return "rows unknown"
}

// overview gives the largest tables a line each, in the order of their names.
func (p *page) overview(tables []Table) {
	largestFirst := func(a, b Table) int { return cmp.Compare(b.Bytes, a.Bytes) }
	shown, more := first(p, slices.SortedStableFunc(slices.Values(tables), largestFirst), mostListed)
	slices.SortFunc(shown, func(a, b Table) int { return strings.Compare(a.Name, b.Name) })
	rows := [][]string{{"TABLE", "FORMAT", "ROWS", "FILES", "SIZE", "SHAPES", "LATEST"}}
	for _, t := range shown {
		count, bound := words.Number(t.AtLeast), ""
		if !t.Rows.Known() {
			count = "≥" + count
		}
		if !t.Rows.Known() && t.AtLeast == 0 {
			count = "unknown"
		}
		if !t.Listed {
			bound = "≥"
		}
		format := t.Format
		if len(t.Formats) > 1 {
			format = "mixed"
		}
		rows = append(rows, []string{
			t.title(), format, count, bound + words.Number(t.Files), bound + words.Bytes(t.Bytes),
			words.Number(len(t.Shapes)), cmp.Or(dayOf(t.LastTime), "-"),
		})
	}
	p.line("")
	p.grid("", 0, rows, 2, 3, 4, 5)
	if more > 0 {
		p.line(p.paint("… "+words.Count(more, "more table")+", none larger than these", color.Faint))
	}
}

// dayOf leaves the time of day off a time that has one.
func dayOf(at string) string {
	day, _, _ := strings.Cut(at, "T")
	if _, err := time.Parse(time.DateOnly, day); err != nil {
		return at
	}
	return day
}

// unread gives each cause once, with the first path that it befell.
func (p *page) unread(l *Lake) {
	var causes []string
	paths := map[string][]string{}
	for _, u := range l.Unread {
		cause := fmt.Sprintf("%s: %s", u.Reason, u.Message)
		if paths[cause] == nil {
			causes = append(causes, cause)
		}
		paths[cause] = append(paths[cause], u.Path)
	}
	causes, _ = first(p, causes, mostCauses)
	if len(causes) > 0 {
		p.line("")
	}
	label, left := "Not read", l.UnreadCount
	for _, cause := range causes {
		shown, more := first(p, paths[cause], 1)
		if more > 0 {
			shown = []string{words.Some(shown, len(paths[cause]))}
		}
		for _, path := range shown {
			p.field(label, path)
			label = ""
		}
		p.field("", cause, color.Faint)
		left -= len(paths[cause])
	}
	p.more(left, "path")
}

func (p *page) footer(l *Lake, listed bool) {
	p.line("")
	notes, more := first(p, l.Notes, mostNotes)
	for _, note := range notes {
		p.field("Note", note)
	}
	p.more(more, "note")
	if l.UncountedFiles > 0 && !p.Counted {
		p.field("Rows", fmt.Sprintf("The rows of %s were not counted. --count-rows reads them whole.",
			words.Count(l.UncountedFiles, "file")))
	}
	switch {
	case listed:
		p.field("More", "--table NAME shows a table's keys, writers, columns and shapes. "+
			"--all or --format json shows everything.")
	case p.shortened:
		p.field("More", "--all or --format json shows what was left out.")
	}
	p.field("Cost", fmt.Sprintf("%.2f s, %s, %s, %s", l.Cost.Seconds,
		words.Count(l.Cost.Lists, "list request"), words.Count(l.Cost.Reads, "read"), words.Bytes(l.Cost.Bytes)))
}
