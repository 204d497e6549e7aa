package mapping

import (
	"fmt"
	"slices"
	"strings"

	"lakesweep/internal/shape"
	"lakesweep/internal/words"
)

// Audit holds a mapping to what the lakes have: no two things may get one name, and each entry must match something.
type Audit struct {
	mapping *Mapping
	// matched holds the entries that name something. Of equal entries, only the last is looked up.
	matched map[*Entry]bool
	// excused holds, for each side, the keys of the tables of which too little was seen to say what they lack.
	excused [2]map[string]bool
	// columns and tables hold some names, for a suggestion.
	columns [2][]string
	tables  []string
}

const mostSuggestions = 10_000

// NewAudit returns an audit that has seen nothing.
func (m *Mapping) NewAudit() *Audit {
	return &Audit{mapping: m, matched: map[*Entry]bool{}, excused: [2]map[string]bool{{}, {}}}
}

// SeeTables takes note of the names of one side's tables.
func (a *Audit) SeeTables(side Side, tables []string) error {
	m := a.mapping
	byKey := map[string]string{}
	for _, table := range tables {
		name, entry := table, (*Entry)(nil)
		if side == Source {
			name, entry = m.TargetTable(table), m.RenameOf(table)
			a.matched[entry], a.tables = true, append(a.tables, table)
		}
		other, taken := byKey[m.TableKey(name)]
		if taken && foldTable(other) != foldTable(table) {
			const format = "the policy's mapping gives the %s's tables %q and %q one name, %q"
			return fmt.Errorf(format, side, other, table, m.TargetTable(name))
		}
		byKey[m.TableKey(name)] = table
	}
	return nil
}

// SeeColumns takes note of the columns of one file, or of a table's partition keys.
func (a *Audit) SeeColumns(table string, side Side, fields []shape.Field) error {
	names := a.mapping.In(table)
	if names == nil {
		return nil
	}
	return a.seeFields(names, side, "", shape.Struct, fields)
}

// SeePath takes note of a path within a column's JSON documents, whose keys may clash as they like.
func (a *Audit) SeePath(table string, side Side, path string) {
	if names := a.mapping.In(table); names != nil {
		a.match(names, side, path)
	}
}

// SeeUnlisted takes note of the places in a text's fields that may hold keys which no shape lists:
// the strings of CSV, and JSON's maps and unions. An entry about what lies within one may be right.
func (a *Audit) SeeUnlisted(table string, side Side, format shape.Format, fields []shape.Field) {
	if names := a.mapping.In(table); names != nil && format.Text() {
		a.seeUnlisted(names, side, format, "", shape.Field{Type: shape.Type{Kind: shape.Struct}, Fields: fields})
	}
}

func (a *Audit) seeUnlisted(n *Names, side Side, format shape.Format, path string, f shape.Field) {
	kind := f.Type.Kind
	if kind == shape.Map || kind == shape.Union || kind == shape.String && format == shape.CSV {
		a.matchWithin(n, side, shape.KeyOf(path))
		return
	}
	for i, field := range f.Fields {
		a.seeUnlisted(n, side, format, shape.Child(path, kind, i, field.Name), field)
	}
}

func (a *Audit) matchWithin(n *Names, side Side, parent shape.ColumnKey) {
	for _, s := range n.scopes {
		for _, e := range slices.Concat(s.own.Columns, s.own.Dropped, s.own.Added) {
			if path := [...]string{e.From, e.To}[side]; parent.Covers(shape.KeyOf(path)) {
				a.match(n, side, path)
			}
		}
	}
}

func (a *Audit) seeFields(n *Names, side Side, parent string, container shape.Kind, fields []shape.Field) error {
	byKey := map[shape.ColumnKey]string{}
	for i := range fields {
		f := &fields[i]
		path := shape.Child(parent, container, i, f.Name)
		a.match(n, side, path)
		key := n.Key(side, path)
		other, taken := byKey[key]
		// Names that differ only in letter case are a finding, with a mapping or without.
		if taken && !strings.EqualFold(other, path) && (n.Renames(path) || n.Renames(other)) {
			const format = "the policy's mapping gives the %s's columns %s and %s%s one name, %s, so one of them " +
				"would not be compared: give each a name of its own under `columns`, or list one under `dropped`"
			return fmt.Errorf(format, side, other, path, inTable(n.Table), n.TargetPath(path))
		}
		byKey[key] = path
		if err := a.seeFields(n, side, path, f.Type.Kind, f.Fields); err != nil {
			return err
		}
	}
	return nil
}

func inTable(name string) string {
	if name == "" {
		return ""
	}
	return fmt.Sprintf(" in the table %q", name)
}

func (a *Audit) match(n *Names, side Side, path string) {
	// An entry for every table matches even where one for this table outranks it.
	for _, s := range n.scopes {
		one := &Names{mapping: n.mapping, scopes: []*scope{s}}
		a.matched[one.declaration(side, path)] = true
		if side == Source {
			a.matched[one.find(renames, path)] = true
		}
	}
	if len(a.columns[side]) < mostSuggestions {
		a.columns[side] = append(a.columns[side], path)
	}
}

// Excuse says that one side of a table has no file in scope, so that it may have any column.
func (a *Audit) Excuse(table string, side Side) {
	a.excused[side][foldTable(table)], a.excused[side][everyTable] = true, true
}

// Unmatched returns an error that names an entry which matched nothing, if there is one.
// Hidden says whether the run's scope may have kept a table of some name out of sight, or for nil any table.
func (a *Audit) Unmatched(hidden func(table *string) bool) error {
	m := a.mapping
	for _, e := range m.Tables {
		if !a.matched[m.RenameOf(e.From)] && !hidden(&e.From) {
			const format = "the policy's mapping renames the table %q (line %d), which the source does not have%s"
			return fmt.Errorf(format, e.From, e.Line, words.Suggest(e.From, a.tables))
		}
	}
	for _, list := range []struct {
		verb    string
		side    Side
		entries []Entry
		kind    func(*scope) map[shape.ColumnKey]*Entry
	}{
		{"renames", Source, m.Columns, renames},
		{"drops", Source, m.Dropped, dropped},
		{"adds", Target, m.Added, added},
	} {
		for e := range slices.Values(list.entries) {
			path := [...]string{e.From, e.To}[list.side]
			matched := a.matched[list.kind(m.scopeOf(&e))[shape.KeyOf(path)]]
			if !matched && !a.excused[list.side][m.scopeKey(&e)] && !hidden(e.Table) {
				return a.nowhere(list.verb, list.side, path, &e)
			}
		}
	}
	return nil
}

func (a *Audit) nowhere(verb string, side Side, path string, e *Entry) error {
	where, hint := "the "+side.String(), words.Suggest(path, a.columns[side])
	if e.Table != nil {
		where += fmt.Sprintf(" of the table %q", *e.Table)
		if a.mapping.RenameOf(*e.Table) != nil {
			hint = "; `table` takes the target's name"
		}
	}
	return fmt.Errorf("the policy's mapping %s %q (line %d), which is nowhere in %s%s", verb, path, e.Line, where, hint)
}
