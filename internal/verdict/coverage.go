package verdict

import (
	"slices"
	"strings"
)

// Coverage is what a run can show that it did. The zero value shows nothing.
type Coverage struct {
	// Collected means that listing and reading came to their end.
	Collected bool
	// Listings has one item for each lake that the run had to list.
	Listings []Listing
	Files    Files
	// Tables must account for every listed file. They are sorted by name.
	Tables []Table
	// Checks has one item for each check or column that the user asked for.
	Checks []Check
	// Obstacles are the things that went wrong. They explain a shortfall, but a
	// run needs none to fall short.
	Obstacles []Shortfall
}

// Listing is how far one lake was listed.
type Listing struct {
	// Side is "target" or "source".
	Side string
	// Ended means that the listing came to its end.
	Ended bool
	// Found counts the partitions, or the tables if only a catalog was listed.
	Found       int64
	CatalogOnly bool
	// Narrowed means that the user asked for only part of the lake.
	Narrowed bool
	// Unlisted holds the folders that could not be listed.
	Unlisted Unlisted
	// Doubts are the source's own reasons why its listing may lack something.
	Doubts []string
}

// Folder is a folder of a lake, and the table that its path suggests.
type Folder struct{ Table, Path string }

// Unlisted holds folders that could not be listed, by the tables that they may hide.
type Unlisted map[hidden]bool

// hidden is one table, or all that lie below a folder.
type hidden struct {
	name  string
	below bool
}

// Add notes a folder. The zero value is ready for it.
func (u *Unlisted) Add(f Folder) {
	if *u == nil {
		*u = Unlisted{}
	}
	(*u)[hidden{name: f.Table}], (*u)[hidden{name: f.Path, below: true}] = true, true
}

// MayHide reports whether some folder may hold part of a table.
func (u Unlisted) MayHide(table string) bool {
	for i := range len(table) {
		if table[i] == '/' && u[hidden{name: table[:i], below: true}] {
			return true
		}
	}
	return u[hidden{name: table}] || u[hidden{below: true}]
}

// Files counts the files of all listings.
type Files struct {
	Listed int64
	// Read counts those with a profile, whether from the file, the cache or the state.
	Read        int64
	Quarantined int64
}

// Table is how far the run got with one table, on both sides of a cutover.
type Table struct {
	Name string
	// Files counts its listed files.
	Files int64
	// Whole means that it was listed to the end, and the rules saw every file.
	Whole bool
	// Compared means that the run's question was put to it.
	Compared bool
}

// Check is how much of the scope an optional check covered.
type Check struct {
	// Name is that of a --check, or of a --json-column.
	Name       string
	JSONColumn bool
	// Files counts the files that it should have checked, and Checked those that it could say something of.
	Files, Checked int64
	// Exhaustive means that it may leave out no file. Any other check may leave out half.
	Exhaustive bool
}

// Complete reports whether the coverage is enough for a pass.
func (c *Coverage) Complete() bool { return len(c.Shortfalls()) == 0 }

// SawWhole reports whether the run saw all of a table, or saw that there is none.
// Only then may it change what the state knows of that table.
func (c *Coverage) SawWhole(table string) bool {
	byName := func(t Table, name string) int { return strings.Compare(t.Name, name) }
	if i, found := slices.BinarySearchFunc(c.Tables, table, byName); found {
		return c.Tables[i].Whole
	}
	misses := func(l Listing) bool { return !l.Ended || l.Unlisted.MayHide(table) }
	return len(c.Listings) > 0 && !slices.ContainsFunc(c.Listings, misses)
}
