package rules

import (
	"slices"

	"lakesweep/internal/policy"
)

// Inquiry is what a check is given that reads rows, once every footer is known.
type Inquiry struct {
	Settings Settings
	Policy   *policy.Weigher
	// Tables of a lake that is being warmed have only a source.
	Tables []PairedTable
	// FetchRows asks for the differing rows themselves.
	FetchRows bool
}

// PairedTable is a table of a cutover, under the target's name.
type PairedTable struct {
	Name  string
	Pairs []Pair
}

// Examined is what came of an Inquiry.
type Examined struct {
	// Logs has one for each table.
	Logs  map[string]*Log
	Notes []string
	// Tolerances says which values that are not the same were taken to be.
	Tolerances []string
	// Trouble says why some differing rows could not be found.
	Trouble string
}

// AddNote adds a note, unless it is there already.
func (e *Examined) AddNote(note string) {
	if !slices.Contains(e.Notes, note) {
		e.Notes = append(e.Notes, note)
	}
}
