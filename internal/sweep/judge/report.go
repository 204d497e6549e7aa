package judge

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"lakesweep/internal/check"
	"lakesweep/internal/outcome"
	"lakesweep/internal/policy"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/files"
	"lakesweep/internal/source"
	"lakesweep/internal/sweep/evidence"
	"lakesweep/internal/sweep/request"
	"lakesweep/internal/words"
)

// mostQuarantined bounds the report's own list. Its details have them all.
const mostQuarantined = 1000

// writeReport fills in the report, and decides it.
func (in *inquiry) writeReport(asked question) {
	report := in.outcome.Report
	report.Findings = in.tally.Findings()
	if in.request.ProposeWaivers {
		in.proposeWaivers()
	} else {
		in.pointToMapping()
	}
	in.addReaders()
	report.NotChecked = in.tally.Gaps()
	report.Details = details{in, asked}
	in.countFiles()
	in.countTables()
	for fault := range in.quarantined {
		report.Quarantine = append(report.Quarantine, *fault.Quarantined)
		if len(report.Quarantine) == mostQuarantined {
			break
		}
	}
	in.addNotes()
	in.sayWhatWasChecked(asked)
	report.Coverage = in.coverage()
	report.Decide()
	in.prove()
	in.stateLimits()
}

func (in *inquiry) countFiles() {
	report, e := in.outcome.Report, in.evidence
	report.Files, report.Tiers, report.Cost = e.Counts.Files, e.Counts.Tiers, e.Counts.Cost
	report.QuarantineReasons = e.Counts.QuarantineReasons
	report.Files.Pending = report.Files.Listed - report.Files.Judged() - report.Files.Quarantined
	for _, lake := range e.Lakes() {
		report.Files.Ignored += lake.Survey.Ignored
		report.Cost.Lists += lake.Survey.Requests
	}
	if e.Declared != nil {
		report.Cost.Lists += e.Declared.Requests
	}
	report.ListedAt = e.ListedAt
	if !e.ListedAt.IsZero() {
		report.FilesDigest = e.FilesDigest()
	}
}

func (in *inquiry) countTables() {
	report, e := in.outcome.Report, in.evidence
	report.Tables, report.Rows = countLake(e.Target)
	if in.request.Purpose == request.AuditCatalog {
		report.Tables, report.Rows = countDeclared(e.Declared), profile.UnknownRows
	}
	report.TableCount = int64(len(report.Tables))
	if e.Source != nil {
		_, rows := countLake(e.Source)
		report.SourceRows = &rows
		in.addSourceRows()
	}

	byName := map[string]*outcome.Table{}
	for i := range report.Tables {
		table := &report.Tables[i]
		byName[table.Name] = table
		table.FailingFiles = min(in.tally.FailingFiles(table.Name, report.FailOn), table.Files)
		report.PartitionCount += table.Partitions
	}
	for _, f := range report.Findings {
		if table := byName[f.Table]; table != nil {
			table.Add(f.Rule)
		}
	}
}

// addSourceRows gives each table its source's rows, and adds those that only the source has.
func (in *inquiry) addSourceRows() {
	report := in.outcome.Report
	places := map[string]int{}
	for i, table := range report.Tables {
		places[table.Name] = i
		// Until the tables are paired, nothing is known of a table's source.
		report.Tables[i].SourceRows = new(outcome.Rows(profile.UnknownRows))
	}
	for _, pair := range in.evidence.Pairs {
		at, inTarget := places[pair.Name]
		if !inTarget || in.evidence.Target.Tables[pair.Name] != pair.Target {
			at, report.Tables = len(report.Tables), append(report.Tables, outcome.Table{Name: pair.Name})
		}
		table := &report.Tables[at]
		table.SourceRows = new(outcome.Rows(rules.RowsOf(pair.Source.Partitions)))
		if pair.Source.Name != pair.Name {
			table.SourceName = pair.Source.Name
		}
		for _, p := range pair.Source.Partitions {
			table.UnreadFiles += p.Unread
		}
	}
	slices.SortStableFunc(report.Tables, func(a, b outcome.Table) int { return strings.Compare(a.Name, b.Name) })
}

func countLake(lake *evidence.Lake) ([]outcome.Table, outcome.Rows) {
	tables := []outcome.Table{}
	var lakeRows int64
	for _, name := range lake.TableNames() {
		partitions := lake.Tables[name].Partitions
		rows := rules.RowsOf(partitions)
		table := outcome.Table{Name: name, Partitions: int64(len(partitions)), Rows: outcome.Rows(rows)}
		if log := lake.Tables[name].Log; log != nil {
			table.Format, table.Version = log.Format, log.Version
		}
		for _, p := range partitions {
			table.Files += p.Read()
			table.UnreadFiles += p.Unread
		}
		tables = append(tables, table)
		lakeRows = profile.AddRows(lakeRows, rows)
	}
	return tables, outcome.Rows(lakeRows)
}

func countDeclared(declared *source.Declarations) []outcome.Table {
	tables := []outcome.Table{}
	if declared == nil {
		return tables
	}
	for _, name := range slices.Sorted(maps.Keys(declared.Partitions)) {
		table := outcome.Table{Name: name, Partitions: declared.Partitions[name], Rows: profile.UnknownRows}
		tables = append(tables, table)
	}
	return tables
}

func (in *inquiry) addNotes() {
	report, e := in.outcome.Report, in.evidence
	if in.previous != nil {
		for _, err := range in.previous.Damaged {
			in.note("Some stored profiles could not be used: %v", err)
		}
	}
	for _, lake := range e.Lakes() {
		in.noteVersions(lake)
		report.Notes = append(report.Notes, listingNotes(lake)...)
	}
	in.sameFiles = in.sameFilesNotes()
	report.Notes = slices.Concat(report.Notes, in.sameFiles, e.Notes)
	if e.Declared != nil {
		report.Notes = append(report.Notes, e.Declared.Notes...)
	}
	if in.previous != nil && in.previous.ID == "" && e.Source == nil && report.Files.Judged() > 0 {
		in.note("The state has no earlier run of this lake with this --table-depth, " +
			"so these files were held only to each other")
	}
}

func (in *inquiry) sayWhatWasChecked(asked question) {
	report := in.outcome.Report
	if declared := in.evidence.Declared; declared != nil {
		report.Checked = append(report.Checked, declared.Checked...)
	}
	if in.request.Purpose != request.Judge || report.Files.Judged() == 0 {
		return
	}
	report.Checked = append(report.Checked, asked.checked())
	report.Checked = append(report.Checked, in.readersChecked()...)
	for _, one := range in.request.Checks {
		if n := in.tally.Checked(one.Name); n > 0 {
			report.Checked = append(report.Checked, fmt.Sprintf("%s (%s)", in.covers(one), words.Count(n, one.Unit)))
		}
	}
	for _, column := range in.request.JSONColumns {
		if n := in.tally.Checked(profile.JSONColumnCount(column)); n > 0 {
			documents := fmt.Sprintf("the JSON documents in %s (%s)", column, words.Count(n, "file"))
			report.Checked = append(report.Checked, documents)
		}
	}
	size := in.settings.Request.Sample
	if size != profile.SampleAll && (len(in.request.JSONColumns) > 0 || in.holdsText()) {
		sampled := in.tally.Checked(files.SampledFiles)
		report.Sample = &outcome.Sample{Size: size, Files: sampled, Rarest: policy.RarestShareSeen(size)}
	}
}

// covers says what a check looked at. One that should leave out nothing does not claim so if it did.
func (in *inquiry) covers(one *check.Check) string {
	if one.Exhaustive {
		if covered := in.coverageOf(one); covered.Checked < covered.Files {
			return "only some of the values"
		}
	}
	return one.Covers
}

func (in *inquiry) holdsText() bool {
	isText := func(g profile.Group) bool { return g.Shape.Format.Text() }
	for _, table := range in.outcome.Tables {
		for _, side := range table.Sides() {
			for p := range side.Listed {
				if slices.ContainsFunc(p.Groups, isText) {
					return true
				}
			}
		}
	}
	return false
}
