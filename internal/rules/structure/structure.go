// Package structure checks that a table has one layout of folders, one format and no duplicate column names.
package structure

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/partition"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
)

// Accepts reports whether the policy lets a change in a partition pass.
type Accepts func(*profile.Partition, *finding.Change) bool

// Judge applies the rules that need nothing to compare the table with. Where a file of
// another format fails the table it is set aside, since its columns would add only noise.
// Where the policy accepts it, it stays to be compared. Judge reports whether any was set aside.
func Judge(log *rules.Log, partitions []*profile.Partition, accepts Accepts) (setAside bool) {
	// A log may lawfully keep one table's files under several sets of keys.
	if len(partitions) > 0 && partitions[0].PairBy == nil {
		inconsistentLayouts(log, partitions)
	}
	duplicates(log, partitions)
	usual := usualFormat(partitions)
	isOdd := func(g profile.Group) bool { return g.Shape.Format != usual }
	for _, p := range partitions {
		if slices.ContainsFunc(p.Groups, isOdd) && !blameOtherFormats(log, p, usual, accepts) {
			p.KeepOnlyFormat(usual)
			setAside = true
		}
	}
	return setAside
}

// Formats lists the formats of a table's files, the usual one first.
func Formats(partitions []*profile.Partition) []shape.Format {
	formats := []shape.Format{usualFormat(partitions)}
	for _, p := range partitions {
		for i := range p.Groups {
			if format := p.Groups[i].Shape.Format; !slices.Contains(formats, format) {
				formats = append(formats, format)
			}
		}
	}
	return formats
}

// usualFormat returns the format of most files. In a tie it is that of the first file.
func usualFormat(partitions []*profile.Partition) (usual shape.Format) {
	type count struct {
		files int64
		// in is the first partition that has the format, and first its first file there.
		in    int
		first string
	}
	counts := map[shape.Format]*count{}
	for i, p := range partitions {
		for k := range p.Groups {
			g := &p.Groups[k]
			usual = g.Shape.Format
			c := counts[usual]
			if c == nil {
				c = &count{in: i, first: p.FirstOf(g)}
				counts[usual] = c
			} else if c.in == i {
				c.first = min(c.first, p.FirstOf(g))
			}
			c.files += g.Files
		}
	}
	for format, c := range counts {
		best := counts[usual]
		if cmp.Or(cmp.Compare(best.files, c.files), cmp.Compare(c.in, best.in), cmp.Compare(c.first, best.first)) < 0 {
			usual = format
		}
	}
	return usual
}

func blameOtherFormats(log *rules.Log, p *profile.Partition, usual shape.Format, accepts Accepts) (accepted bool) {
	filesOf := map[shape.Format]rules.FileSet{}
	for place, file := range p.Readable() {
		if format := file.Shape.Format; format != usual {
			files := filesOf[format]
			files.Add(place)
			filesOf[format] = files
		}
	}
	accepted = true
	for format, files := range filesOf {
		change := finding.Change{
			Rule: finding.FileFormat, From: string(usual), To: string(format),
			Message: fmt.Sprintf("These files are %s in a table of %s files.", format.Title(), usual.Title()),
		}
		if !accepts(p, &change) {
			change.Message += " A table has one reader, so they were not compared."
			accepted = false
		}
		log.Blame(rules.Fault{Partition: p, Files: files, Changes: []finding.Change{change}})
	}
	return accepted
}

func inconsistentLayouts(log *rules.Log, partitions []*profile.Partition) {
	withRows, isEmpty := partitions, func(p *profile.Partition) bool { return p.Rows() == 0 }
	if slices.ContainsFunc(partitions, isEmpty) {
		withRows = slices.DeleteFunc(slices.Clone(partitions), isEmpty)
	}
	var layouts partition.Layouts
	// A run folder is no key, but engines that do not look into it miss its rows.
	layoutOf := func(p *profile.Partition) string {
		layout, _ := layouts.Of(p.KeyPath)
		if p.InRunFolder != nil {
			layout = strings.TrimPrefix(layout+strings.Repeat("/*", p.InRunFolder.Runs), "/")
		}
		return layout
	}
	usual := rules.UsualLayout(withRows, layoutOf)
	changes := map[string][]finding.Change{}
	for _, p := range withRows {
		layout := layoutOf(p)
		if layout == usual {
			continue
		}
		if changes[layout] == nil {
			from, to := rules.SpellLayout(usual), rules.SpellLayout(layout)
			changes[layout] = []finding.Change{{
				Rule: finding.PartitionInconsistent, From: from, To: to,
				Message: fmt.Sprintf("Most of the table lies under %s, but these rows lie under %s. "+
					"Engines refuse such a table or skip them.", from, to),
			}}
		}
		log.Blame(rules.Fault{Partition: p, Changes: changes[layout]})
	}
}

// duplicates blames files in which two siblings have one name.
func duplicates(log *rules.Log, partitions []*profile.Partition) {
	rules.BlameShapes(log, partitions, func(s *shape.Shape) (changes []finding.Change) {
		for _, column := range s.Duplicates() {
			changes = append(changes, finding.Change{
				Rule: finding.ColumnDuplicate, Column: column,
				Message: fmt.Sprintf("%s has a sibling of the same name, ignoring case.", column),
			})
		}
		return changes
	})
}

// TableFormat is the fault of a folder whose table format keeps its own list of live files.
func TableFormat(format string) rules.Fault {
	return rules.Fault{Changes: []finding.Change{{
		Rule: finding.TableFormat, To: format,
		Message: fmt.Sprintf("This folder holds a table in the %s format. "+
			"Its metadata was ignored, so files that the table no longer uses were checked and counted too.", format),
	}}}
}
