package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
)

// Lake is what was read of a table's files.
type Lake struct {
	Timeline rules.Timeline
	// StorageOf returns what a partition declares, or nil.
	StorageOf func(*profile.Partition) *Storage
	// HasNewerPartitions means that the table has newer partitions than those that were read.
	HasNewerPartitions bool
}

var unframed = []finding.Change{{
	Rule: finding.CatalogFileSchema, From: "one document a line", To: "other framing",
	Message: "The table's SerDe reads one document a line and these files are not written so: " +
		"queries fail on them or lose documents.",
	Advice: "Write each document on a line of its own.",
}}

// viewResult is what the rules find in all the files of one view.
type viewResult struct {
	changes []finding.Change
	// The matcher is nil if the columns were not compared.
	*matcher
}

// Files applies catalog.file_schema, catalog.file_extra and catalog.choice.
func (j *Judge) Files(log *rules.Log, lake Lake) {
	groups := j.groups(lake)
	results := map[fileView]viewResult{}
	for _, g := range groups {
		v, known := results[g.view]
		if !known {
			v = j.judgeView(log, g.view)
			results[g.view] = v
		}
		g.blame(log, v.changes)
		if !g.unframed.IsEmpty() && g.view.reading.Format() == shape.JSON {
			log.Blame(rules.Fault{Partition: g.fault.Partition, Files: g.unframed, Changes: unframed})
		}
	}
	if lake.HasNewerPartitions {
		Skip(log, "its newest partitions are out of scope, so a column that they lack would go unseen", 1)
	} else {
		j.lackingColumns(log, groups, results)
	}
	j.choices(log, groups)
	if slices.ContainsFunc(groups, func(g *fileGroup) bool { return g.view.shape.Format.Text() }) {
		Skip(log, "in text files, the size of numbers, the spelling of dates and the use of quotes "+
			"were not held to the table", 1)
	}
}

func (j *Judge) judgeView(log *rules.Log, view fileView) (v viewResult) {
	file, reading := view.shape, view.reading
	if reading.Format() == "" {
		return viewResult{}
	}
	if file.Format != reading.Format() {
		return viewResult{changes: []finding.Change{{
			Rule: finding.CatalogFileSchema, From: reading.FormatName(), To: file.Format.Title(),
			Message: fmt.Sprintf("The catalog declares %s, but these files are %s.", reading.FormatName(),
				file.Format.Title()),
		}}}
	}
	if len(j.declared) == 0 || len(file.Fields) == 0 {
		return viewResult{}
	}
	if file.Format == shape.CSV {
		var cellsAgree bool
		v.changes, cellsAgree = j.judgeDialect(log, file, reading)
		if !cellsAgree {
			return v
		}
	}
	access := reading.Access()
	f := matcher{
		format:     file.Format,
		positional: access.Positional(),
		unnamed:    file.Unnamed,
		keys:       j.keys,
		widening:   j.widening,
		strict:     !access.Survives(shape.Retype, j.Table.Partitioned()),
	}
	v.matcher = f.match(j.declared, mapKeys(file.Fields, reading))
	for _, m := range v.mismatches {
		if m.kind != lacking {
			v.changes = append(v.changes, m.inFiles(reading))
		}
	}
	return v
}

// mapKeys gives JSON keys the names of the columns that the SerDe maps them to.
func mapKeys(fields []shape.Field, reading *Storage) []shape.Field {
	columns := map[string]string{}
	for property, key := range reading.Properties {
		if column, is := strings.CutPrefix(property, keyMapping); is {
			columns[strings.ToLower(key)] = column
		}
	}
	dots := isTrue(reading.Properties[dottedKeys])
	if len(columns) == 0 && !dots || fields == nil {
		return fields
	}
	fields = slices.Clone(fields)
	for i := range fields {
		f := &fields[i]
		f.Name = cmp.Or(columns[strings.ToLower(f.Name)], f.Name)
		f.Fields = mapKeys(f.Fields, reading)
		if dots {
			f.Name = strings.ReplaceAll(f.Name, ".", "_")
		}
	}
	return fields
}

func (m mismatch) inFiles(reading *Storage) finding.Change {
	change := finding.Change{Rule: finding.CatalogFileSchema, Column: m.column, From: m.declared, To: m.found}
	switch {
	case m.kind == undeclared:
		change.Rule = finding.CatalogFileExtra
		change.Message = fmt.Sprintf("These files hold a column %s that the table does not declare, "+
			"so no query can see it.", m.column)
	case m.kind == misplaced:
		change.Message = fmt.Sprintf("These files hold %s where the table declares %s. "+
			"This is %s, so queries silently get one column's values under another's name.",
			m.found, m.declared, reading.reading())
	case m.widens:
		change.Message = fmt.Sprintf("The table declares %s as %s, but these files hold %s. "+
			"%s survives a wider type only in a partitioned table.",
			m.column, m.declared, m.found, reading.FormatName())
	default:
		change.Message = fmt.Sprintf("The table declares %s as %s, but these files hold %s, which does not fit: "+
			"queries fail on it or read null.", m.column, m.declared, m.found)
	}
	return change
}

// lackingColumns finds the declared columns that none of the newest files has.
// Older files may lack a column that was added since.
func (j *Judge) lackingColumns(log *rules.Log, groups []*fileGroup, results map[fileView]viewResult) {
	newest := slices.DeleteFunc(slices.Clone(groups), func(g *fileGroup) bool { return !g.newest })
	held, optional := map[string]bool{}, map[string]bool{}
	sampled := false
	counted := map[fileView]bool{}
	for _, g := range newest {
		v := results[g.view]
		if v.matcher == nil || slices.ContainsFunc(v.mismatches, func(m mismatch) bool { return m.kind == misplaced }) {
			return
		}
		sampled = sampled || g.sampled
		if !counted[g.view] {
			counted[g.view] = true
			for column := range v.present {
				held[column] = true
			}
		}
	}
	for view, v := range results {
		if v.matcher != nil && view.shape.Format == shape.JSON {
			for column, required := range v.present {
				optional[column] = optional[column] || !required
			}
		}
	}
	changes := map[fileView][]finding.Change{}
	for view := range counted {
		for _, m := range results[view].mismatches {
			if m.kind != lacking || held[m.column] {
				continue
			}
			change := finding.Change{
				Rule: finding.CatalogFileSchema, Column: m.column, From: m.declared,
				Message: fmt.Sprintf("The table declares %s, but none of its newest files has it, so it reads as null.",
					m.column),
				Advice: "Mend the job that writes these files, or remove the column from the table if it was retired.",
			}
			seenOptional, seen := optional[m.column]
			if seenOptional || sampled && !seen {
				change.Default = finding.Warn
				change.Message += " It may only be rare, since JSON leaves out what is null."
			}
			changes[view] = append(changes[view], change)
		}
	}
	for _, g := range newest {
		g.blame(log, changes[g.view])
	}
}
