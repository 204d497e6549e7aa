package judge

import (
	"cmp"
	"fmt"

	"lakesweep/internal/finding"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/history"
	"lakesweep/internal/rules/structure"
	"lakesweep/internal/shape"
	"lakesweep/internal/source"
	"lakesweep/internal/sweep/evidence"
	"lakesweep/internal/sweep/request"
	"lakesweep/internal/verdict"
	"lakesweep/internal/words"
)

// judgeLogs reports what listing each table by its log showed.
func (in *inquiry) judgeLogs() {
	for _, table := range in.outcome.Tables {
		in.followLog(table)
		for _, lake := range in.evidence.Lakes() {
			side := &table.Target
			if lake.IsSource {
				side = &table.Source
			}
			if listed := lake.Survey.Logs[side.Name]; listed != nil {
				in.record(table.Name, in.faultsOfLog(lake, side.Name, listed))
			}
		}
	}
}

// followLog blames a table that an earlier run read by its log, and that is now a plain folder.
// Its dead files would otherwise pass for live ones.
func (in *inquiry) followLog(table *Table) {
	target := in.evidence.Target
	if listed := target.Survey.Logs[table.Target.Name]; listed != nil {
		table.Log = &listed.Title
		return
	}
	if in.previous == nil || in.previous.Tables[table.Name] == nil {
		return
	}
	had := in.previous.Tables[table.Name].Log
	// A manifest is swept as plain files, and a log in quarantine leaves no file to read.
	if had == "" || target.Survey.Selective || rules.FilesWithRows(table.Target.partitions...) == 0 {
		return
	}
	changes := structure.LogGone(had)
	in.record(table.Name, &rules.Log{Faults: []rules.Fault{{Changes: changes}}})
	if in.waives(table.Name, &profile.Partition{}, &changes[0]) {
		table.Log = new("")
	}
}

// judgeReplacedColumns blames the columns that a table's schema dropped and added again since the
// baseline. The files that were not written since then hold nothing for them.
func (q historyQuestion) judgeReplacedColumns(log *rules.Log, table *Table, baseline *shape.Shape) {
	listed := q.evidence.Target.Survey.Logs[table.Name]
	if listed == nil || listed.Shape == nil || baseline == nil {
		return
	}
	changes := history.Replaced(baseline, listed.Shape)
	if len(changes) == 0 {
		return
	}
	found := &rules.Log{}
	for p := range table.Target.Listed {
		was := q.previous.Partitions[evidence.Of(p).Key()]
		if was != nil && was.First != "" && was.First == p.FirstFile() {
			found.Blame(rules.Fault{Partition: p, Changes: changes})
		}
	}
	log.AddNew(found)
}

func (in *inquiry) faultsOfLog(lake *evidence.Lake, table string, listed *source.Log) *rules.Log {
	log := &rules.Log{}
	blameLogged(log, lake, listed.Missing, structure.FileMissing)
	blameLogged(log, lake, listed.Misstated, structure.DeleteFileMisstated)
	if listed.Elsewhere != "" {
		isCutoverTarget := in.request.IsCutover() && !lake.IsSource
		log.Blame(rules.Fault{Changes: structure.PointsElsewhere(listed.Elsewhere, isCutoverTarget)})
	}
	// The files that a source no longer uses are not owed, and are no concern of the cutover.
	if orphans := listed.Orphans; orphans.Count > 0 && !lake.IsSource {
		log.Blame(rules.Fault{
			Partition: &profile.Partition{Path: table, Records: namesOnly(orphans.First)},
			Files:     rules.FilesIn(rules.Run{End: int32(orphans.Count)}),
			Changes:   structure.Orphans(orphans.Count, orphans.Bytes),
		})
	}
	return log
}

// uncountedLiveRows keeps a cutover from passing while rows that were deleted by their values are not known.
func (in *inquiry) uncountedLiveRows() (shortfalls []verdict.Shortfall) {
	if !in.request.IsCutover() || !in.request.CountsRows() {
		return nil
	}
	for _, lake := range in.evidence.Lakes() {
		for _, name := range lake.TableNames() {
			table := lake.Tables[name]
			if table.Log != nil && rules.RowsOf(table.Partitions) == profile.UnknownRows {
				const format = "in the %s, the live rows of %s could not be counted, so they were not compared"
				shortfall := verdict.Because(verdict.NothingChecked, format, lake.Side(), cmp.Or(name, "the table"))
				shortfalls = append(shortfalls, shortfall)
			}
		}
	}
	return shortfalls
}

// noteVersions says which version of each table with a log was read.
func (in *inquiry) noteVersions(lake *evidence.Lake) {
	var versions []string
	for _, name := range lake.TableNames() {
		if log := lake.Tables[name].Log; log != nil && log.Version != "" {
			version := fmt.Sprintf("%s (%s, version %s)", cmp.Or(name, "the table"), log.Title, log.Version)
			versions = append(versions, version)
		}
	}
	switch {
	case len(versions) == 0:
	case in.request.Purpose == request.Describe: // inspect gives each with its table
	case in.request.IsCutover():
		in.note("Read by its log in the %s: %s", lake.Side(), words.List(versions, 5))
	default:
		in.note("Read by its log: %s", words.List(versions, 5))
	}
}

// blameLogged blames files that have no record of their own, by partition.
func blameLogged(log *rules.Log, lake *evidence.Lake, files []source.LoggedFile, changes []finding.Change) {
	paths := map[source.LoggedFile][]string{}
	for _, file := range files {
		partition := source.LoggedFile{Partition: file.Partition, KeyPath: file.KeyPath}
		paths[partition] = append(paths[partition], file.Path)
	}
	for p, paths := range paths {
		log.Blame(rules.Fault{
			Partition: &profile.Partition{
				Path: p.Partition, KeyPath: p.KeyPath, Source: lake.IsSource, Records: namesOnly(paths),
			},
			Files:   rules.FilesIn(rules.Run{End: int32(len(paths))}),
			Changes: changes,
		})
	}
}

// namesOnly returns records of files that were not read, so that a finding can name them.
func namesOnly(paths []string) profile.Files {
	files := make(profile.Files, len(paths))
	for i, path := range paths {
		files[i].Name, files[i].Shape = profile.FromRoot+path, shape.Blank
	}
	return files
}
