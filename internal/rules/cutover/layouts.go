package cutover

import (
	"fmt"
	"slices"
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/partition"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/jsondrift"
	"lakesweep/internal/shape"
	"lakesweep/internal/words"
)

// CompareLayouts logs that the sides are partitioned differently, and any key that the target lost.
func (t *Table) CompareLayouts(log *rules.Log) {
	if !t.repartitioned {
		return
	}
	source, target := t.sides[0], t.sides[1]
	from, to := rules.SpellLayout(source.layout), rules.SpellLayout(target.layout)
	message := fmt.Sprintf("The source lies under %s and the target under %s, so they were compared %s.",
		from, to, t.howPaired())
	change := finding.Change{Rule: finding.PartitionLayout, From: from, To: to, Message: message}
	log.Blame(rules.Fault{Changes: []finding.Change{change}})
	t.skipUnnamedFolders(log)
	for _, name := range rules.KeyNames(source.partitions) {
		if !t.keepsInFolders(name) {
			t.blameLostKey(log, name)
		}
	}
}

func (t *Table) howPaired() string {
	var by []string
	if t.grain > 0 {
		by = append(by, partition.GrainNames[t.grain])
	}
	for _, key := range t.shared {
		by = append(by, t.sides[0].spell(key))
	}
	if len(by) == 0 {
		return "as whole tables"
	}
	return "by " + words.List(by, len(by))
}

// keepsInFolders reports whether the target's keys tell all that one of the source's does.
func (t *Table) keepsInFolders(name string) bool {
	source, target := t.sides[0], t.sides[1]
	key := source.keyOf(name)
	switch {
	case isDerived(strings.ToLower(name), source.partitions):
		return true
	case t.grain > 0 && source.timeKeys[key] > 0:
		return source.timeKeys[key] <= target.grain
	}
	grain := partition.GrainGiving(name)
	return target.has(key) || grain > 0 && grain <= target.grain && source.grain > 0
}

func (t *Table) blameLostKey(log *rules.Log, name string) {
	source, target := t.sides[0], t.sides[1]
	isKey := func(f shape.Field) bool { return target.keyOf(f.Name) == source.keyOf(name) }
	lacks := func(fields []shape.Field) bool { return !slices.ContainsFunc(fields, isKey) }
	column := shape.Member("", name)
	message := "The source's folders held " + column + ", and the target has it neither as a key nor as a column."
	if t.grain > 0 && source.timeKeys[source.keyOf(name)] > 0 {
		const format = "The source's folders held %s, but the target's give only the %s, and its files lack the column."
		message = fmt.Sprintf(format, column, partition.GrainNames[target.grain])
	}
	dropped := []finding.Change{{Rule: finding.ColumnDropped, Column: column, Message: message}}
	rules.BlameShapes(log, target.partitions, func(s *shape.Shape) []finding.Change {
		if s.Format != shape.JSON && lacks(s.Fields) {
			return dropped
		}
		return nil
	})
	jsondrift.BlameDocs(log, target.partitions, dropped, lacks)
}
