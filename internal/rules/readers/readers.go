// Package readers says what a table's types, and the changes that other rules found in it, mean for the
// readers that a run names. It holds the rule reader.breaks.
package readers

import (
	"fmt"
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/policy"
	"lakesweep/internal/policy/mapping"
	"lakesweep/internal/profile"
	"lakesweep/internal/reader"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
)

// Table is a table that every other rule has judged.
type Table struct {
	Name string
	// Listed holds the partitions of the lake, or of a cutover's target.
	Listed []*profile.Partition
	// Partitions holds those and any others that are known of that side.
	Partitions []*profile.Partition
	// Compare sets up a diff between two of its shapes.
	Compare func(from, to *shape.Shape) shape.Comparison
	// Against is the case in which a reader meets the changes of Faults, if not in the lake's own files.
	Against When
	// Shapes holds that side's shapes, and Earlier those of the source or the baseline that it was held to.
	Shapes, Earlier []*shape.Shape
	// Faults are what the other rules found.
	Faults []rules.Fault
	// Drift finds how the files differ among themselves, and is nil where Faults shows all of that.
	// A faithful copy of a drifting table has drift, and no fault.
	Drift func() []rules.Fault
	// Log and EarlierLog name the kind of log that each side has, if any.
	Log, EarlierLog string
	// Access is how a catalog says that the table is read, if one does.
	Access *shape.Access
}

// Result is what the readers make of one table.
type Result struct {
	// Log holds the faults of reader.breaks, and what was not measured.
	Log rules.Log
	// Answered holds the readers of which anything is known here.
	Answered map[*reader.Reader]bool
	// Effects holds all that a reader does other than read well, whether or not it fails the run.
	Effects map[Effect]bool

	readers reader.Set
	against When
	// troubled holds the columns that some reader reads badly in the lake's own files.
	troubled shape.ColumnSet
	names    *mapping.Names
	changes  map[finding.Identity]reader.Answers
	breaks   map[weighedColumn]*breakage
	// spellings holds each column that breaks a reader, whether or not another rule fails it.
	spellings map[shape.ColumnKey]*cause
}

// Annotate adds the readers' outcomes to a finding about columns or types.
func (r *Result) Annotate(f *finding.Finding) {
	answers := r.changes[f.Identity()]
	if f.Rule == finding.ReaderBreaks {
		answers = r.breaks[weighedColumn{f.Column, f.Severity}].answers
	}
	if answers == nil {
		return
	}
	notes := answers.Notes()
	if f.Rule == finding.TimestampZone || f.Rule == finding.TimestampInt96 {
		notes = append(notes, "Readers were measured in UTC only.")
	}
	isHarmful := answers.Has(reader.Nulls) || answers.Has(reader.Wrong) || answers.Has(reader.Fails)
	when := whenOf(f.Rule, r.against)
	if when != "" && isHarmful && !r.troubled.Covers(r.names.Key(mapping.Source, f.Column)) {
		f.ReadersWhen = string(when)
		notes = slices.Insert(notes, 0, "What follows holds only "+string(when)+".")
	}
	f.AddReaders(answers.Outcomes(), notes)
}

// Breaks reports whether a column breaks a reader, even if another rule's finding stands for that.
func (r *Result) Breaks(column string) bool {
	return slices.ContainsFunc(mapping.Sides[:], func(side mapping.Side) bool {
		return r.spellings[r.names.Key(side, column)] != nil
	})
}

// judging is the work on one table.
type judging struct {
	*Result
	table  *Table
	policy *policy.Weigher
	// failed holds the columns that another rule fails.
	failed shape.ColumnSet
	sites  sites
	layout layout
}

// Judge asks the readers about every type and every change of a table.
func Judge(readers reader.Set, weigher *policy.Weigher, table *Table) *Result {
	j := &judging{table: table, policy: weigher, failed: shape.ColumnSet{}, layout: layout{table: table}}
	j.Result = &Result{
		Answered:  map[*reader.Reader]bool{},
		Effects:   map[Effect]bool{},
		troubled:  shape.ColumnSet{},
		readers:   readers,
		against:   table.Against,
		names:     weigher.Mapping.In(table.Name),
		changes:   map[finding.Identity]reader.Answers{},
		breaks:    map[weighedColumn]*breakage{},
		spellings: map[shape.ColumnKey]*cause{},
	}
	j.askAboutTypes()
	j.askAboutChanges(table.Faults, mapping.Source, j.formatOf(true))
	j.askAboutDrift()
	j.askAboutEmptyFiles()
	j.dropNarrowerEffects()
	j.findFailedColumns()
	j.blameBreaks()
	return j.Result
}

// formatOf returns the one format in which old and new files would be read together, or "" if no such read
// was measured.
func (j *judging) formatOf(withEarlier bool) shape.Format {
	shapes, earlierLog := j.table.Shapes, ""
	if withEarlier {
		shapes, earlierLog = slices.Concat(shapes, j.table.Earlier), j.table.EarlierLog
	}
	differs := func(s *shape.Shape) bool { return s.Format != shapes[0].Format }
	if len(shapes) == 0 || j.table.Log != "" || earlierLog != "" || slices.ContainsFunc(shapes, differs) {
		return ""
	}
	return shapes[0].Format
}

// askAboutTypes finds the types that a reader cannot read in any file.
func (j *judging) askAboutTypes() {
	if j.table.Log != "" {
		j.skip("", j.readers, "a table with a log ("+j.table.Log+")")
		return
	}
	ofShape := map[*shape.Shape]*causes{}
	for _, p := range j.table.Listed {
		for _, g := range p.Groups {
			if ofShape[g.Shape] == nil {
				ofShape[g.Shape] = j.causesIn(g.Shape)
			}
			j.sites.add(rules.Fault{Partition: p, Shape: g.Shape}, ofShape[g.Shape])
		}
	}
}

func (j *judging) causesIn(s *shape.Shape) *causes {
	found := &causes{}
	if s.IsBlank() {
		return found
	}
	reads := func(r *reader.Reader) bool { return r.Reads(s.Format) }
	j.skip("", slices.DeleteFunc(slices.Clone(j.readers), reads), s.Format.Title()+" files")
	for path, field := range s.Columns() {
		answers := j.readers.Ask(reader.Alone(s.Format, reader.PlaceOf(path), field.Type))
		j.noteCoverage(answers, s.Format, path, "the type "+field.Type.String())
		j.noteEffects(answers, path, "")
		for _, a := range answers {
			if reason := a.FarDates(); reason != "" {
				j.skipOnce(path, reason)
			}
		}
		if answers.Break() {
			what := fmt.Sprintf("%s is %s.", path, field.Type)
			one := &cause{column: path, side: mapping.Target, to: field.Type.String(), what: what, isType: true}
			one.advice = "Write the column as a type that every reader takes, and rewrite these files; " +
				"or waive the finding once that reader's jobs have the setting."
			j.addCause(found, one, answers)
		}
	}
	return found
}

// askAboutDrift spares the work where no reader would have an answer.
func (j *judging) askAboutDrift() {
	format := j.formatOf(false)
	reads := func(r *reader.Reader) bool { return r.Reads(format) }
	if j.table.Drift != nil && len(j.table.Shapes) > 1 && slices.ContainsFunc(j.readers, reads) {
		j.askAboutChanges(j.table.Drift(), mapping.Target, format)
	}
}

// askAboutChanges is told the side whose names the changes use. The findings use the source's.
func (j *judging) askAboutChanges(faults []rules.Fault, side mapping.Side, format shape.Format) {
	type subject struct {
		rules.ListID
		shape *shape.Shape
	}
	ofSubject := map[subject]*causes{}
	for _, fault := range byShape(faults) {
		key := subject{fault.List(), fault.Shape}
		if ofSubject[key] == nil {
			ofSubject[key] = j.causesOf(fault, side, format)
		}
		j.sites.add(fault, ofSubject[key])
	}
}

// byShape turns each fault of some files into faults of their shapes, since a shape shows where a column stands.
func byShape(faults []rules.Fault) (all []rules.Fault) {
	for _, fault := range faults {
		if fault.Files.IsEmpty() || !slices.ContainsFunc(fault.Changes, isAboutColumns) {
			all = append(all, fault)
			continue
		}
		seen := map[*shape.Shape]bool{}
		for place, file := range fault.Partition.Readable() {
			if fault.Files.Has(place) && !seen[file.Shape] {
				seen[file.Shape] = true
				all = append(all, rules.Fault{Partition: fault.Partition, Shape: file.Shape, Changes: fault.Changes})
			}
		}
	}
	return all
}

func (j *judging) causesOf(fault rules.Fault, side mapping.Side, format shape.Format) *causes {
	found := &causes{}
	for i := range fault.Changes {
		c := &fault.Changes[i]
		if !isAboutColumns(*c) {
			continue
		}
		answers := j.readers.Ask(j.layout.questionOf(c, fault.Shape, format))
		if format != "" {
			j.noteCoverage(answers, format, c.Column, "this "+string(c.Rule))
		} else if j.table.Log == "" {
			j.skip("", j.readers, "changes between formats, or from a table with a log")
		}
		when := whenOf(c.Rule, "")
		if side == mapping.Source {
			id := c.Identity(j.table.Name)
			j.changes[id] = j.changes[id].Worse(answers)
			when = whenOf(c.Rule, j.against)
		}
		j.noteEffectsOfChange(answers, c.Column, when)
		// An excused change replaces the old files, and the calendar moves only dates that few tables have.
		// A type that breaks a reader alone is blamed where it is, so that a change away from it passes.
		if answers.BreakTogether() && !c.Excused && c.Rule != finding.TimestampCalendar {
			one := &cause{column: c.Column, side: side, from: c.From, to: c.To, what: describe(c)}
			if when != "" {
				one.what += " A reader meets that " + string(when) + "."
			}
			j.addCause(found, one, answers)
		}
	}
	return found
}

// Concerns reports whether a fault of another rule matters to Judge.
func Concerns(fault rules.Fault) bool {
	matters := func(c finding.Change) bool { return c.Column != "" || isAboutColumns(c) }
	return slices.ContainsFunc(fault.Changes, matters)
}

func (j *judging) findFailedColumns() {
	type weighing struct {
		rules.ListID
		waivers policy.WaiverMatches
	}
	weighed := map[weighing]bool{}
	for _, fault := range j.table.Faults {
		key := weighing{fault.List(), j.waiversOf(fault)}
		for i := 0; i < len(fault.Changes) && !weighed[key]; i++ {
			c := &fault.Changes[i]
			namesColumns := c.Column != "" || c.Rule == finding.ColumnReordered
			if namesColumns && j.policy.Weigh(j.table.Name, c, key.waivers).Severity == finding.Fail {
				j.failed.Add(j.names.Key(mapping.Source, c.Column))
			}
		}
		weighed[key] = true
	}
}

func (j *judging) waiversOf(fault rules.Fault) policy.WaiverMatches {
	return fault.Waivers(j.policy, j.table.Name)
}

// noteCoverage leaves out the readers that were not measured on the format at all, since a gap says that once.
func (j *judging) noteCoverage(answers reader.Answers, format shape.Format, column, subject string) {
	var unknown reader.Set
	for _, a := range answers {
		if a.Outcome() != reader.Unknown {
			j.Answered[a.Reader] = true
		} else if a.Reader.Reads(format) {
			unknown = append(unknown, a.Reader)
		}
	}
	j.skip(column, unknown, subject)
}

func (j *judging) skip(column string, readers reader.Set, subject string) {
	if len(readers) == 0 {
		return
	}
	j.skipOnce(column, fmt.Sprintf("what %s would do with %s was not measured", readers.Titles(), subject))
}

func (j *judging) skipOnce(column, reason string) {
	if gap := (finding.Gap{Check: "reader", Column: column, Reason: reason}); j.Log.Gaps[gap] == 0 {
		j.Log.Skip(gap, 1)
	}
}
