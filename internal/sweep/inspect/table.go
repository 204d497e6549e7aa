package inspect

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/partition"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
	"lakesweep/internal/sweep/evidence"
	"lakesweep/internal/sweep/spool"
	"lakesweep/internal/words"
)

// Table is what is in one table.
type Table struct {
	Name string `json:"name"`
	// Format is the kind of the table's log, or else the format of most of its files.
	Format string `json:"format"`
	// Version is the one of its log that was read.
	Version string `json:"version,omitempty"`
	// Keys are those of most of its partitions.
	Keys []string `json:"keys"`
	// FirstTime and LastTime are empty unless some keys are time.
	FirstTime string `json:"first_time,omitempty"`
	LastTime  string `json:"last_time,omitempty"`
	Totals
	// Formats is empty for a table with a log, whose files are seen only through its schema.
	Formats []Share `json:"formats"`
	Writers []Share `json:"writers"`
	// Layouts spell the keys of its folders, with * for a folder that names no key.
	Layouts []Share  `json:"layouts"`
	Columns []Column `json:"columns"`
	Shapes  []Shape  `json:"shapes"`

	// logTitle is empty unless the table has a log.
	logTitle string
}

// Share is how many of a table's files have one format, writer or layout.
type Share struct {
	Name  string `json:"name"`
	Files int64  `json:"files"`
}

// sharesOf puts the commonest first.
func sharesOf(files map[string]int64) []Share {
	shares := []Share{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		shares = append(shares, Share{name, files[name]})
	}
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(b.Files, a.Files) })
	return shares
}

// unknownFormat is that of a table none of whose files showed one.
const unknownFormat = "unknown"

// describer describes one table.
type describer struct {
	ctx       context.Context
	spool     *spool.Spool
	listed    *evidence.Table
	shapes    shapeHistory
	addUnread func(Unread)
	// missing counts the live files that are not there, and malformed those with documents that do not parse.
	missing, malformed int
}

func (d *describer) describe(timeline rules.Timeline, whole bool) Table {
	t := Table{Name: d.listed.Name, Format: unknownFormat, Totals: Totals{Listed: whole}}
	t.Keys = append([]string{}, rules.KeyNames(d.listed.Partitions)...)
	if times := timeline.Times; len(times) > 0 && len(times[0].Time) > 0 {
		t.FirstTime, t.LastTime = spellTime(times[0]), spellTime(times[len(times)-1])
	}
	log := d.listed.Log
	if log != nil {
		d.shapes.declared = log.Shape
	}
	for i, moment := range timeline.Times {
		d.addTime(&t, i, moment.Partitions)
	}
	d.addTime(&t, timeless, timeline.Timeless)
	t.Shapes, t.Columns = d.shapes.describe()
	t.Formats, t.Writers, t.Layouts = shareFiles(d.listed.Partitions)
	if len(t.Formats) > 0 {
		t.Format = t.Formats[0].Name
	}
	if log != nil {
		d.applyLog(&t)
	}
	if !whole || t.UnreadFiles > 0 {
		t.add(profile.UnknownRows)
	}
	return t
}

func (d *describer) applyLog(t *Table) {
	log := d.listed.Log
	t.Format, t.Version, t.logTitle, t.Formats = log.Format, log.Version, log.Title, []Share{}
	for i := range t.Shapes {
		t.Shapes[i].Format = log.Format
	}
	for _, file := range log.Missing {
		const message = "the table's log names this file, which is not there"
		d.addUnread(Unread{file.Path, t.Name, "missing", message})
		d.missing++
		t.Files++
		t.UnreadFiles++
	}
}

func spellTime(moment rules.Moment) string {
	keyPath := moment.Partitions[0].KeyPath
	if at := partition.Calendar(partition.Keys(keyPath)); at != nil {
		return partition.SpellCalendar(at)
	}
	return keyPath
}

func (d *describer) addTime(t *Table, time int, partitions []*profile.Partition) {
	documents := documentsOfTime{}
	for _, p := range partitions {
		if d.ctx.Err() != nil {
			return
		}
		collected := evidence.Of(p)
		t.Partitions++
		t.Files += collected.Files()
		t.Bytes += collected.Bytes()
		t.UnreadFiles += p.Unread
		d.shapes.addColumns(time, p)
		// Only text and files that state no count need their own records, which are slower to come by.
		if !slices.ContainsFunc(p.Groups, func(g profile.Group) bool { return g.Rows < 0 || g.Shape.Format.Text() }) {
			t.add(p.Rows())
			continue
		}
		d.spool.WithValues(func() {
			for _, file := range p.Readable() {
				d.addFile(t, p, file)
				documents.add(p, file)
			}
		})
	}
	d.shapes.addDocuments(time, &documents)
}

func (d *describer) addFile(t *Table, p *profile.Partition, file *profile.File) {
	t.add(file.Rows)
	if file.Rows < 0 {
		t.UncountedFiles++
	}
	if file.Contents == nil {
		return
	}
	if file.Contents.Sampled > 0 {
		t.SampledFiles++
	}
	for _, flaw := range file.Contents.Flaws {
		if flaw.Rule == finding.JSONMalformed && file.Shape.Format == shape.JSON {
			message := words.Count(flaw.Numbers["count"], "document") + " in it could not be parsed"
			d.addUnread(Unread{p.PathOf(file.Name), t.Name, profile.Corrupt, message})
			d.malformed++
		}
	}
}

func shareFiles(partitions []*profile.Partition) (formats, writers, layouts []Share) {
	byFormat, byWriter, byLayout := map[string]int64{}, map[string]int64{}, map[string]int64{}
	var layoutsSeen partition.Layouts
	for _, p := range partitions {
		layout, _ := layoutsSeen.Of(p.KeyPath)
		byLayout[layout] += evidence.Of(p).Files()
		for _, g := range p.Groups {
			byFormat[string(g.Shape.Format)] += g.Files
			if g.Writer != "" {
				byWriter[g.Writer] += g.Files
			}
		}
	}
	return sharesOf(byFormat), sharesOf(byWriter), sharesOf(byLayout)
}
