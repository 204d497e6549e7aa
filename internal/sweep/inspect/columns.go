package inspect

import (
	"slices"

	"lakesweep/internal/shape"
)

// Column is a column, or a part of one.
type Column struct {
	// Name is empty for a list's element, a map's key and value, and a union's choices.
	Name     string `json:"name"`
	Type     string `json:"type"`
	Required bool   `json:"required"`
	// Path spells the column as findings and policies do.
	Path string `json:"path"`
	// Meaning is what the file says of the values beyond their type, such as duration(ms).
	Meaning string   `json:"meaning,omitempty"`
	Fields  []Column `json:"fields,omitempty"`
}

func columnsOf(parent string, container shape.Kind, fields []shape.Field) []Column {
	columns := make([]Column, len(fields))
	for i := range fields {
		f := &fields[i]
		path := shape.Child(parent, container, i, f.Name)
		columns[i] = Column{Name: f.Name, Type: f.Type.String(), Required: f.Required, Path: path, Meaning: f.Meaning}
		columns[i].Fields = columnsOf(path, f.Type.Kind, f.Fields)
	}
	return columns
}

// flatten lists columns, each followed by its fields.
func flatten(into []*Column, columns []Column) []*Column {
	for i := range columns {
		into = flatten(append(into, &columns[i]), columns[i].Fields)
	}
	return into
}

// Change is one way in which a shape differs from another.
type Change struct {
	Kind string `json:"change"`
	// Column is empty for a change of format, or of the order of the top-level columns.
	Column string `json:"column"`
	From   string `json:"from,omitempty"`
	To     string `json:"to,omitempty"`
}

// The kinds of change.
const (
	added       = "added"
	dropped     = "dropped"
	renamed     = "renamed"
	reordered   = "reordered"
	retyped     = "retyped"
	nullability = "nullability"
	meaning     = "meaning"
	reformatted = "format"
)

var kindsOfDrift = map[shape.Drift]string{
	shape.Added: added, shape.Dropped: dropped, shape.Renamed: renamed, shape.Recased: renamed,
	shape.Reordered: reordered, shape.Relaxed: nullability, shape.Tightened: nullability, shape.Reinterpreted: meaning,
}

// changesBetween compares to the letter, with none of the allowances that the rules make for text.
func changesBetween(before, after *shape.Shape) []Change {
	changes := []Change{}
	if before.Format != after.Format {
		changes = append(changes, Change{Kind: reformatted, From: string(before.Format), To: string(after.Format)})
	}
	// What one format cannot say is not held against the other.
	loosest := after.Format
	if before.Format == shape.JSON || before.Format.Text() && !loosest.Text() {
		loosest = before.Format
	}
	old, fields := plainFields(loosest, before.Fields), plainFields(loosest, after.Fields)
	spellOutNoMeaning(old)
	spellOutNoMeaning(fields)
	for _, d := range (shape.Comparison{}).Diff(old, fields) {
		change := Change{kindsOfDrift[d.Drift], d.Column, d.From, d.To}
		if d.Types != nil {
			change.Kind = retyped
		}
		changes = append(changes, change)
	}
	// A change of type may break two rules.
	return slices.Compact(changes)
}

// spellOutNoMeaning makes a meaning that comes or goes a difference, which to the rules it is not.
func spellOutNoMeaning(fields []shape.Field) {
	for i := range fields {
		if fields[i].Meaning == "" {
			fields[i].Meaning = "none"
		}
		spellOutNoMeaning(fields[i].Fields)
	}
}
