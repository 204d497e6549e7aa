package cutover

import (
	"cmp"
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/policy/mapping"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/jsondrift"
	"lakesweep/internal/rules/schema"
	"lakesweep/internal/shape"
)

// Excuse marks the changes that the mapping declares, and those that only give an old
// partition the source's present schema, as a rewrite through a table's definition does.
func (t *Table) Excuse(log *rules.Log) {
	// Faults share their lists of changes, with other tables too, so each list is copied, once.
	copies := map[rules.ListID][]finding.Change{}
	for i, fault := range log.Faults {
		list := fault.List()
		if copies[list] == nil {
			copies[list] = t.present.excuse(fault.Changes)
		}
		log.Faults[i].Changes = copies[list]
	}
}

// presentSchema is the source's schema at its last time. Each part is worked out on first use.
type presentSchema struct {
	times []rules.Moment
	names *mapping.Names
	// types holds the types that each column has.
	types     map[shape.ColumnKey][]shape.Type
	documents *documentPaths
	// mapped holds the paths of JSON files by the keys that both sides know.
	mapped map[shape.ColumnKey]bool
}

func (s *presentSchema) excuse(changes []finding.Change) []finding.Change {
	changes = slices.Clone(changes)
	for i := range changes {
		switch {
		case s.names.Foresees(&changes[i]):
			changes[i].Excused, changes[i].Advice = true, "Nothing: the policy's mapping declares it."
		case s.explains(&changes[i]):
			changes[i].Excused = true
			changes[i].Advice = "Nothing: the rewrite gave old partitions the table's present schema."
		case changes[i].Rule == finding.ColumnDropped:
			changes[i].Advice = "Copy the column. If the rewrite meant to rename or drop it, " +
				"say so in the policy's mapping: --out FILE.yaml proposes the renames."
		}
	}
	return changes
}

func (s *presentSchema) explains(change *finding.Change) bool {
	switch change.Rule {
	case finding.ColumnAdded:
		return len(s.typesOf(s.names.KeyOfNew(change.Column))) > 0 || s.hasPath(change.Column)
	case finding.JSONAdded:
		return s.hasPath(change.Column)
	case finding.TypeWidened, finding.TimestampUnit:
		return s.hasNewType(change)
	case finding.TypeChanged:
		// It may be a safe widening that the policy's list lacks.
		types := change.Types
		return types != nil && shape.Widening{}.Wider(types.From, types.To) && s.hasNewType(change)
	}
	return false
}

func (s *presentSchema) hasNewType(change *finding.Change) bool {
	column := s.names.Key(mapping.Source, change.Column)
	return change.Types != nil && slices.Contains(s.typesOf(column), change.Types.To)
}

func (s *presentSchema) typesOf(column shape.ColumnKey) []shape.Type {
	if s.types == nil {
		s.types = map[shape.ColumnKey][]shape.Type{}
		var last []schema.ShapeCount
		for i := len(s.times) - 1; i >= 0 && len(last) == 0; i-- {
			last = schema.CountShapes(s.times[i].Partitions)
		}
		for _, count := range last {
			for path, field := range count.Shape.Columns() {
				key := s.names.Key(mapping.Source, path)
				s.types[key] = append(s.types[key], field.Type)
			}
		}
	}
	return s.types[column]
}

// hasPath reports whether the JSON documents of the last time with rows have values at a path.
func (s *presentSchema) hasPath(path string) bool {
	if s.documents == nil {
		s.documents = newDocumentPaths(s.lastWithRows())
	}
	return s.documents.has(shape.KeyOf(path)) || s.names != nil && s.mappedPaths()[s.names.KeyOfNew(path)]
}

func (s *presentSchema) mappedPaths() map[shape.ColumnKey]bool {
	if s.mapped != nil {
		return s.mapped
	}
	s.mapped = map[shape.ColumnKey]bool{}
	if last := s.lastWithRows(); rules.HoldsJSON(last) {
		for path := range cmp.Or(jsondrift.ShapeOf(last), shape.Blank).Columns() {
			s.mapped[s.names.Key(mapping.Source, path)] = s.documents.has(shape.KeyOf(path))
		}
	}
	return s.mapped
}

func (s *presentSchema) lastWithRows() []*profile.Partition {
	for _, moment := range slices.Backward(s.times) {
		if rules.RowsOf(moment.Partitions) != 0 {
			return moment.Partitions
		}
	}
	return nil
}

// documentPaths finds paths in JSON files and, for --json-column, in the documents within a column.
// Merging documents decodes every file's record, so it is done only where the shapes leave room for the path.
type documentPaths struct {
	partitions []*profile.Partition
	inFiles    map[shape.ColumnKey]bool
	// leaves holds each spelling of each leaf column.
	leaves map[shape.ColumnKey][]*leafColumn
}

type leafColumn struct {
	name string
	// paths is nil until a path below this column is asked for.
	paths map[shape.ColumnKey]bool
}

func newDocumentPaths(partitions []*profile.Partition) *documentPaths {
	d := &documentPaths{partitions: partitions, leaves: map[shape.ColumnKey][]*leafColumn{}}
	if rules.HoldsJSON(partitions) {
		d.inFiles = jsondrift.Paths(partitions, "")
	}
	seen := map[string]bool{}
	for _, count := range schema.CountShapes(partitions) {
		for name, field := range count.Shape.Columns() {
			if !field.Type.Nested() && !seen[name] {
				seen[name] = true
				key := shape.KeyOf(name)
				d.leaves[key] = append(d.leaves[key], &leafColumn{name: name})
			}
		}
	}
	return d
}

func (d *documentPaths) has(path shape.ColumnKey) bool {
	for above := range path.Lineage {
		for _, leaf := range d.leaves[above] {
			if leaf.paths == nil {
				leaf.paths = jsondrift.Paths(d.partitions, leaf.name)
			}
			if leaf.paths[path] {
				return true
			}
		}
	}
	return d.inFiles[path]
}
