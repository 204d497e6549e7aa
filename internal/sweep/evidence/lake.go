package evidence

import (
	"maps"
	"slices"

	"lakesweep/internal/outcome"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
	"lakesweep/internal/source"
	"lakesweep/internal/sweep/spool"
	"lakesweep/internal/verdict"
)

// Lake is one side of a sweep, as far as it was listed.
type Lake struct {
	IsSource bool
	Tables   map[string]*Table
	Survey   source.Survey
	// Listed means that the listing came to its end.
	Listed bool
	// Unlisted holds the folders that could not be listed. Only AddUnlisted adds to it.
	Unlisted []UnlistedFolder

	// hidden holds the same folders, by the tables that they may hide.
	hidden verdict.Unlisted
	index  index
	// leftOut counts the partitions in the index that are out of scope.
	leftOut int
	spool   *spool.Spool
	// names holds the partitions' paths.
	names arena
	// formats holds the few that the source has declared, after the empty one.
	formats []shape.Format
}

// UnlistedFolder is a folder that could not be listed, and why.
type UnlistedFolder struct {
	verdict.Folder
	Why *profile.Unreadable
	// BrokenLog means that Path is the part of its table's log that could not be read.
	BrokenLog bool
}

// Table is one table of one lake.
type Table struct {
	Name string
	// Access is how the table is read, if its source says so.
	Access *shape.Access
	// Log is nil unless the table was listed by its log.
	Log *source.Log
	// Partitions are those that this run listed.
	Partitions []*profile.Partition
	// Background holds the stored partitions outside this run's scope. They give
	// the listed ones a history, and are never blamed or counted.
	Background []*profile.Partition

	lake *Lake
}

func newLake(records *spool.Spool, isSource bool) *Lake {
	return &Lake{IsSource: isSource, Tables: map[string]*Table{}, spool: records, formats: []shape.Format{""}}
}

// Side names the lake in a report.
func (l *Lake) Side() outcome.Side { return outcome.SideOf(l.IsSource) }

// Listing says how far the lake was listed.
func (l *Lake) Listing() verdict.Listing {
	return verdict.Listing{
		Side:     string(l.Side()),
		Ended:    l.Listed,
		Found:    int64(l.index.size() - l.leftOut),
		Unlisted: l.hidden,
		Doubts:   l.Survey.Incomplete,
	}
}

// AddUnlisted notes a folder that could not be listed.
func (l *Lake) AddUnlisted(folder UnlistedFolder) {
	l.Unlisted = append(l.Unlisted, folder)
	l.hidden.Add(folder.Folder)
}

// Covers reports whether every partition of a table has been listed.
func (l *Lake) Covers(table string) bool { return l.Listed && !l.hidden.MayHide(table) }

// WouldHaveListedTable reports whether the listing would have shown a table, were it there.
func (l *Lake) WouldHaveListedTable(scope source.Scope, table string) bool {
	return l.Covers(table) && !l.Survey.Selective && scope.IncludesTable(table)
}

// TableNames returns the names of the lake's tables, sorted.
func (l *Lake) TableNames() []string { return slices.Sorted(maps.Keys(l.Tables)) }

// Find returns the listed partition with this path, or nil.
func (l *Lake) Find(path string) *Partition {
	p, _ := l.index.probe(path)
	if p != nil && p.leftOut {
		return nil
	}
	return p
}

// All yields the listed partitions in the order in which they came.
func (l *Lake) All(yield func(*Partition) bool) {
	l.index.all(func(p *Partition) bool { return p.leftOut || yield(p) })
}

// EndListing takes what a listing noticed beside the files. A table with a log exists even if it has no file.
func (l *Lake) EndListing(survey source.Survey, whole bool) {
	l.Survey, l.Listed = survey, whole
	for name, log := range survey.Logs {
		table := l.table(name)
		table.Log = log
		for _, p := range table.Partitions {
			p.PairBy = log.PairBy
		}
	}
}

func (l *Lake) table(name string) *Table {
	if l.Tables[name] == nil {
		l.Tables[name] = &Table{Name: name, lake: l}
	}
	return l.Tables[name]
}

func (l *Lake) add(piece *source.Piece) *Partition {
	table := l.table(piece.Table.Name)
	// Batches read this while the listing goes on.
	if table.Log == nil && piece.Table.Log != nil {
		table.Log = piece.Table.Log
	}
	p := l.index.add(piece.Path)
	p.init(table, l.names.keep(piece.Path), piece.KeyPath)
	if !slices.Contains(l.formats, piece.Table.Format) {
		l.formats = append(l.formats, piece.Table.Format)
	}
	p.format = uint8(slices.Index(l.formats, piece.Table.Format))
	table.Access = piece.Table.Access
	table.Partitions = append(table.Partitions, &p.Partition)
	return p
}

// Detached returns an empty partition of the table that is not among the listed ones.
func (t *Table) Detached(path, keyPath string) *Partition {
	p := &Partition{}
	p.init(t, path, keyPath)
	if t.Log != nil {
		p.PairBy = t.Log.PairBy
	}
	return p
}
