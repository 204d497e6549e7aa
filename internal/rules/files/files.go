// Package files reports what each file shows by itself, such as a document that does not parse.
package files

import (
	"lakesweep/internal/finding"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/words"
)

// SampledFiles is the count, in Log.Checked, of files that were read only in part.
const SampledFiles = "sampled files"

// Inspect logs what each of a partition's files shows by itself. The flaws of a cutover's source
// are not reported, since the rewrite did not cause them and may cure them.
func Inspect(log *rules.Log, p *profile.Partition, checks ...Wording) {
	var groups flawGroups
	for place, file := range p.Records.All() {
		if file.Contents == nil {
			continue
		}
		logCoverage(log, file.Contents, checks)
		if p.Source {
			logSourceGaps(log, file.Contents.Flaws)
		}
		for _, flaw := range file.Contents.Flaws {
			if !p.Source || mattersInSource(flaw) {
				groups.add(flaw, file.Name, place)
			}
		}
	}
	for _, g := range groups.inOrder {
		change := DescribeFlaw(g.example, checks...)
		change.Message = p.PathOf(g.exampleFile) + ": " + change.Message
		if change.From == "" && change.To == "" {
			change.Measure = &finding.Measure{To: words.Count(g.times, "time")}
		}
		g.fault.Partition = p
		g.fault.Changes = []finding.Change{change}
		log.Faults = append(log.Faults, g.fault)
	}
}

// mattersInSource is true of a guessed encoding, since the names that the target is held to depend
// on it. So it is of a guess at which lines are rows, and of a file that its table's log misstates.
func mattersInSource(flaw profile.Flaw) bool {
	switch flaw.Cause {
	case profile.CSVNotUnicode, profile.CSVNotes, profile.CSVWordsFirst:
		return true
	case profile.CSVSecondHeader:
		return flaw.Numbers["declared"] == 0
	}
	return flaw.Rule == finding.TableLog
}

// logCoverage logs what was and was not checked in one file.
func logCoverage(log *rules.Log, contents *profile.Contents, checks []Wording) {
	for _, gap := range contents.Gaps {
		log.Skip(DescribeGap(gap, checks...), 1)
	}
	for check, n := range contents.Checked {
		log.Count(check, n)
	}
	if contents.Sampled > 0 {
		log.Count(SampledFiles, 1)
	}
}

// linesLeftOut names the lines of a CSV file that are not taken for rows.
var linesLeftOut = map[profile.Cause]string{
	profile.CSVNotes:          "notes below its table",
	profile.CSVFooter:         "a footer",
	profile.CSVTitle:          "a title",
	profile.CSVSecondHeader:   "a second header, such as units",
	profile.CSVRepeatedHeader: "its header again",
}

// logSourceGaps logs the flaws that hide a part of the source from the comparison.
func logSourceGaps(log *rules.Log, flaws []profile.Flaw) {
	const reason = "the source has documents that do not parse"
	for _, flaw := range flaws {
		if flaw.Rule == finding.JSONMalformed {
			log.Skip(finding.Gap{Check: profile.CheckJSON, Column: flaw.Column, Reason: reason}, 1)
		}
		if lines := linesLeftOut[flaw.Cause]; lines != "" {
			log.Skip(finding.Gap{Check: "csv", Reason: "lines were left out of a source file that has " + lines}, 1)
		}
	}
}

// flawGroup is the files that break one rule in one column.
type flawGroup struct {
	fault rules.Fault
	// example is the flaw of the file whose name sorts first, so that the order of reading changes nothing.
	example     profile.Flaw
	exampleFile string
	// times adds up how often the files break the rule.
	times int64
}

type groupKey struct {
	rule       finding.Rule
	column, to string
}

type flawGroups struct {
	inOrder []*flawGroup
	byKey   map[groupKey]*flawGroup
}

func (all *flawGroups) add(flaw profile.Flaw, file string, place int) {
	key := groupKey{flaw.Rule, flaw.Column, flaw.To}
	g := all.byKey[key]
	if g == nil {
		if all.byKey == nil {
			all.byKey = map[groupKey]*flawGroup{}
		}
		g = &flawGroup{exampleFile: file}
		all.byKey[key] = g
		all.inOrder = append(all.inOrder, g)
	}
	if file <= g.exampleFile {
		g.example, g.exampleFile = flaw, file
	}
	g.times += max(flaw.Numbers["count"], 1)
	g.fault.Files.Add(place)
}
