package readers

import (
	"fmt"
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/policy/mapping"
	"lakesweep/internal/reader"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/schema"
	"lakesweep/internal/shape"
)

// askAboutEmptyFiles holds the files of no rows to those with rows. The other rules pass over them, since
// they have no values, but an engine takes its schema from whichever file it meets first.
func (j *judging) askAboutEmptyFiles() {
	if j.table.Log != "" || len(j.table.Shapes) < 2 {
		return
	}
	counts := schema.CountShapes(j.table.Partitions)
	counted := schema.Counted(counts)
	var references []*shape.Shape
	ofShape := map[*shape.Shape]*causes{}
	for _, p := range j.table.Listed {
		for _, g := range p.Groups {
			if counted[g.Shape] || g.Shape.Format.Text() || len(counts) == 0 {
				continue
			}
			if references == nil {
				references = schema.Merges(shape.Widening{}, counts)
			}
			if ofShape[g.Shape] == nil {
				ofShape[g.Shape] = j.causesOfEmpty(references, g.Shape)
			}
			j.sites.add(rules.Fault{Partition: p, Shape: g.Shape}, ofShape[g.Shape])
		}
	}
}

func (j *judging) causesOfEmpty(references []*shape.Shape, empty *shape.Shape) *causes {
	found := &causes{}
	for _, reference := range references {
		if reference.Format != empty.Format {
			j.skip("", j.readers, "files of no rows in another format")
			continue
		}
		comparison := j.table.Compare(reference, empty)
		for _, c := range schema.Changes(comparison, comparison.Diff(reference.Fields, empty.Fields)) {
			answers := j.readers.Ask(j.layout.questionOf(&c, empty, empty.Format).WithoutNewRows(c.To))
			j.noteCoverage(answers, empty.Format, c.Column, "this column's difference in files of no rows")
			// Nulls are right for a column that no row has. Otherwise they lose values, and no other rule says so.
			losesValues := answers.Has(reader.Nulls) && c.Rule != finding.ColumnAdded
			if !answers.BreakTogether() && !losesValues {
				continue
			}
			harmful := slices.DeleteFunc(slices.Clone(answers), func(a reader.Answer) bool {
				return a.Outcome() == reader.Nulls && !losesValues
			})
			j.noteEffectsOfChange(harmful, c.Column, "")
			j.addCause(found, &cause{
				column: c.Column, side: mapping.Target, from: c.From, to: c.To, what: describeEmpty(&c),
				advice: "Delete the files that have no rows, or write them with the table's columns.",
			}, answers)
		}
	}
	return found
}

func describeEmpty(c *finding.Change) string {
	what := fmt.Sprintf("have %s for %s, where the others have %s", c.To, c.Column, c.From)
	switch c.Rule {
	case finding.ColumnAdded:
		what = "have the column " + c.Column + ", which the others lack"
	case finding.ColumnDropped:
		what = "lack the column " + c.Column
	case finding.ColumnReordered:
		what = "have their columns in another order"
	}
	return "Files of no rows " + what + ", and a reader may take its schema from them."
}
