package contract

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"lakesweep/internal/policy"
	"lakesweep/internal/shape"
	"lakesweep/internal/words"
)

// rootTable is the physicalName of the table at a lake's root.
const rootTable = "."

// Binding says which part of a contract each of a lake's tables is held to.
type Binding struct {
	// Tables lacks the tables that the contract does not cover.
	Tables map[string]*Table
	// Missing names the contract's tables that the lake lacks.
	Missing []string

	missing map[string]*Table
}

// LakeName returns the last part of a lake's path or URL.
func LakeName(location string) string {
	if strings.Contains(location, "://") {
		location, _, _ = strings.Cut(location, "?")
	}
	return path.Base(strings.ReplaceAll(location, `\`, "/"))
}

// Bind pairs a lake's tables with the contract's, by path or else by its last
// part; the lake's own name stands for a table at its root. A contract of one
// table that names none of them covers them all.
func (c *Contract) Bind(lake string, tables []string) *Binding {
	b := &Binding{Tables: map[string]*Table{}, missing: map[string]*Table{}}
	lastPart := func(table string) string {
		if table == rootTable {
			table = lake
		}
		return strings.ToLower(path.Base(table))
	}
	// Each round is looser than the one before, and leaves alone what that one paired.
	unused := slices.Clone(c.Tables)
	for _, spell := range []func(string) string{strings.Clone, strings.ToLower} {
		unused = b.pair(tables, unused, spell, func(declared string) []string { return []string{spell(declared)} })
	}
	unused = b.pair(tables, unused, lastPart, lastParts)
	switch {
	case len(c.Tables) == 1 && len(b.Tables) == 0:
		for _, name := range tables {
			b.Tables[name] = c.Tables[0]
		}
	case slices.Equal(tables, []string{""}) && len(b.Tables) == 1:
		// The lake is one of the contract's tables, so the others are not expected in it.
	default:
		for _, t := range unused {
			b.Missing = append(b.Missing, t.path())
			b.missing[t.path()] = t
		}
	}
	return b
}

// lastParts returns the folders that a declared name may end in. A contract may name a table as database.table.
func lastParts(declared string) (folders []string) {
	for rest, more := strings.ToLower(path.Base(declared)), true; more; _, rest, more = strings.Cut(rest, ".") {
		folders = append(folders, rest)
	}
	return folders
}

// pair binds each table that is still unbound to the first candidate whose path, or else
// whose name, may mean the table as spell gives it. It returns the candidates left over.
func (b *Binding) pair(
	tables []string, candidates []*Table, spell func(table string) string, meanings func(declared string) []string,
) []*Table {
	meant := map[string]*Table{}
	for _, declared := range []func(*Table) string{(*Table).path, func(t *Table) string { return t.Name }} {
		for _, t := range candidates {
			for _, folder := range meanings(declared(t)) {
				if t.FileShape == nil && meant[folder] == nil {
					meant[folder] = t
				}
			}
		}
	}
	used := map[*Table]bool{}
	for _, name := range tables {
		t := meant[spell(cmp.Or(name, rootTable))]
		if t != nil && b.Tables[name] == nil {
			b.Tables[name] = t
			used[t] = true
		}
	}
	return slices.DeleteFunc(candidates, func(t *Table) bool { return used[t] })
}

func (t *Table) path() string { return strings.Trim(cmp.Or(t.PhysicalName, t.Name), "/") }

// Line returns where the contract declares a table's column, or else the nearest thing that holds it. It is 0 if
// the contract has no such table, or no text.
func (b *Binding) Line(table, column string) int {
	t := cmp.Or(b.Tables[table], b.missing[table])
	if t == nil {
		return 0
	}
	for column != "" && t.Lines[shape.KeyOf(column)] == 0 {
		column = column[:max(strings.LastIndexAny(column, ".[{"), 0)]
	}
	return t.Lines[shape.KeyOf(column)]
}

// Mismatch explains a binding that covers no table.
func (b *Binding) Mismatch() string {
	return fmt.Sprintf("the contract names none of the lake's tables: it has %s; "+
		"give each table's folder as its physicalName", words.List(b.Missing, 5))
}

// Critical returns the columns that are keys or critical data elements, for the policy.
func (b *Binding) Critical() (columns []policy.Column) {
	for _, name := range slices.Sorted(maps.Keys(b.Tables)) {
		for columnPath, column := range b.Tables[name].All() {
			if column.Critical {
				columns = append(columns, policy.Column{Table: &name, Name: columnPath})
			}
		}
	}
	return columns
}
