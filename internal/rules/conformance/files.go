package conformance

import (
	"fmt"

	"lakesweep/internal/finding"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/jsondrift"
	"lakesweep/internal/shape"
	"lakesweep/internal/words"
)

func relaxed(column, evidence string) finding.Change {
	_, from, to := shape.NullabilityDrift(true)
	return finding.Change{
		Rule: finding.NullabilityRelaxed, Column: column, From: from, To: to,
		Message: fmt.Sprintf("The contract requires %s, but %s.", column, evidence),
		Advice:  "Mend the rows that lack it, and declare it NOT NULL in the writer.",
	}
}

// checkFiles checks what can differ between files of one shape: their nulls, and the paths of JSON.
func (c *checker) checkFiles(p *profile.Partition) {
	var faults []rules.Fault
	indexOf := map[finding.Identity]int{}
	// The change is worded only for the first file that shows it.
	blame := func(place int, id finding.Identity, change func() finding.Change) {
		if _, known := indexOf[id]; !known {
			indexOf[id] = len(faults)
			faults = append(faults, rules.Fault{Partition: p, Changes: []finding.Change{change()}})
		}
		faults[indexOf[id]].Files.Add(place)
	}
	for place, file := range p.Readable() {
		s, nulls := observed(file)
		if s == nil {
			continue
		}
		match := c.match(s)
		if s.Format == shape.JSON {
			for _, change := range match.older {
				blame(place, change.Identity(""), func() finding.Change { return change })
			}
		}
		for _, column := range match.unproven {
			count, known := nulls(column.inFile)
			if known && count <= 0 {
				continue
			}
			id := finding.Identity{Rule: finding.NullabilityRelaxed, Column: column.inContract}
			blame(place, id, func() finding.Change {
				return nullsChange(column.inContract, p.PathOf(file.Name), count, s.Format)
			})
		}
	}
	c.log.Faults = append(c.log.Faults, faults...)
}

func nullsChange(column, file string, count int64, format shape.Format) finding.Change {
	switch {
	case count > 0 && format == shape.JSON:
		const evidence = "in %s it is null or absent %s among the documents that were read"
		return relaxed(column, fmt.Sprintf(evidence, file, words.Count(count, "time")))
	case count > 0:
		return relaxed(column, fmt.Sprintf("%s has %s in it", file, words.Count(count, "null")))
	}
	evidence := fmt.Sprintf("it is optional in %s, which has no statistics to show that it holds no null", file)
	change := relaxed(column, evidence)
	change.Advice = "Declare it NOT NULL in the writer, or have the writer keep statistics."
	return change
}

// observed returns a file's columns and its counts of nulls, or nil if it has no rows.
func observed(file *profile.File) (*shape.Shape, func(path string) (count int64, known bool)) {
	contents := file.Contents
	if contents == nil {
		contents = &profile.Contents{}
	}
	docs := contents.Docs[""]
	switch {
	case file.Rows == 0:
	case file.Shape.Format != shape.JSON:
		return file.Shape, contents.Stats.Nulls
	case docs != nil && docs.Documents() > 0:
		absent := map[string]int64{}
		countAbsent(absent, "", &docs.Root)
		return jsondrift.DocumentShape(docs), func(path string) (int64, bool) { return absent[path], true }
	}
	return nil, nil
}
