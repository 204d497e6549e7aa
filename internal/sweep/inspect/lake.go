// Package inspect says what a sweep found in a lake, and judges nothing.
// The JSON keys are an interface: add, never rename.
package inspect

import (
	"context"
	"fmt"
	"slices"
	"time"

	"lakesweep/internal/outcome"
	"lakesweep/internal/partition"
	"lakesweep/internal/profile"
	"lakesweep/internal/sweep/evidence"
	"lakesweep/internal/sweep/judge"
	"lakesweep/internal/verdict"
	"lakesweep/internal/words"
)

// Lake is what is in a lake.
type Lake struct {
	Location string              `json:"lake"`
	Scope    outcome.StatedScope `json:"scope"`
	ListedAt time.Time           `json:"listed_at,omitzero"`
	Totals
	// Ignored counts the files that are not data, such as _SUCCESS.
	Ignored int64   `json:"ignored_files"`
	Tables  []Table `json:"tables"`
	// Incomplete says why this is not all of the lake.
	Incomplete []string `json:"incomplete"`
	// Unread names the first of the files and folders at fault, and UnreadCount counts them all.
	Unread      []Unread     `json:"unread"`
	UnreadCount int          `json:"unread_count"`
	Notes       []string     `json:"notes,omitempty"`
	Cost        outcome.Cost `json:"cost"`
}

// Totals is the size of a lake or a table.
type Totals struct {
	Count
	Files      int64 `json:"files"`
	Bytes      int64 `json:"bytes"`
	Partitions int64 `json:"partitions"`
	// Listed is false if a folder may hold more, so that the other totals are only what was found.
	Listed bool `json:"fully_listed"`
	// UnreadFiles are among Files, as are those that were read without a count of their rows.
	UnreadFiles    int64 `json:"unread_files"`
	UncountedFiles int64 `json:"uncounted_files"`
	// SampledFiles are the text files whose columns come from only some of their rows.
	SampledFiles int64 `json:"sampled_files"`
}

// Count is a number of rows.
type Count struct {
	// Rows is unknown unless every file was found, read and counted. AtLeast sums those that were.
	Rows    outcome.Rows `json:"rows"`
	AtLeast int64        `json:"rows_at_least"`
}

func (c *Count) add(rows int64) {
	c.merge(Count{outcome.Rows(rows), max(rows, 0)})
}

func (c *Count) merge(other Count) {
	c.Rows = outcome.Rows(profile.AddRows(int64(c.Rows), int64(other.Rows)))
	// A footer may state any number, and a sum that overflows must not fall.
	c.AtLeast = max(c.AtLeast, c.AtLeast+other.AtLeast)
}

func (t *Totals) merge(other Totals) {
	t.Count.merge(other.Count)
	t.Files, t.Bytes, t.Partitions = t.Files+other.Files, t.Bytes+other.Bytes, t.Partitions+other.Partitions
	t.UnreadFiles += other.UnreadFiles
	t.UncountedFiles += other.UncountedFiles
	t.SampledFiles += other.SampledFiles
}

// Unread is a file or a folder that could not be read, or not all of it.
type Unread struct {
	Path    string         `json:"path"`
	Table   string         `json:"table"`
	Reason  profile.Reason `json:"reason"`
	Message string         `json:"message"`
}

// mostNamed keeps a lake whose every file is denied from filling the memory.
const mostNamed = 1000

func (l *Lake) addUnread(u Unread) {
	l.UnreadCount++
	if len(l.Unread) < mostNamed {
		l.Unread = append(l.Unread, u)
	}
}

// Complete reports whether everything in scope was read.
func (l *Lake) Complete() bool { return len(l.Incomplete) == 0 }

// Describe sums up a sweep that asked no question. Once the context ends it leaves out the remaining tables.
func Describe(ctx context.Context, swept *judge.Outcome) *Lake {
	run := swept.Report
	l := &Lake{
		Location: run.Target, Scope: run.Scope, ListedAt: run.ListedAt, Ignored: run.Files.Ignored,
		Tables: []Table{}, Incomplete: []string{}, Unread: []Unread{}, Notes: run.Notes, Cost: run.Cost,
	}
	for _, shortfall := range run.Coverage.Shortfalls() {
		// A sweep cannot pass a lake that has no data, but that is an answer to what is in it.
		if shortfall.Cause != verdict.NothingFound {
			l.Incomplete = append(l.Incomplete, shortfall.Sentence)
		}
	}
	if collected := swept.Evidence(); collected != nil {
		l.addQuarantine(run)
		l.addTables(ctx, collected, swept.Tables)
	}
	if !l.Complete() {
		l.add(profile.UnknownRows)
	}
	slices.SortStableFunc(l.Unread, func(a, b Unread) int { return partition.Compare(a.Path, b.Path) })
	return l
}

func (l *Lake) addQuarantine(run *outcome.Run) {
	for fault := range run.Details.Faults() {
		if why := fault.Quarantined; why != nil {
			l.addUnread(Unread{fault.Path, fault.Table, why.Reason, why.Message})
		}
	}
}

func (l *Lake) addTables(ctx context.Context, collected *evidence.Evidence, tables []*judge.Table) {
	lake := collected.Target
	// A source does not say which of its tables a doubt is about.
	sure := len(lake.Survey.Incomplete) == 0
	l.Listed = sure && lake.Listed && len(lake.Unlisted) == 0
	var missing, malformed int
	for _, table := range tables {
		d := describer{ctx: ctx, spool: collected.Spool, listed: lake.Tables[table.Name], addUnread: l.addUnread}
		described := d.describe(table.Target.Timeline, sure && lake.Covers(table.Name))
		if ctx.Err() != nil {
			l.Listed = false
			l.fallShort("not every table that was read is described: %v", context.Cause(ctx))
			break
		}
		l.Tables = append(l.Tables, described)
		l.merge(described.Totals)
		missing, malformed = missing+d.missing, malformed+d.malformed
	}
	if missing > 0 {
		l.fallShort("%s that a table's log names could not be found", words.Count(missing, "file"))
	}
	if malformed > 0 {
		l.fallShort("some documents in %s could not be read", words.Count(malformed, "JSON file"))
	}
	if err := collected.Spool.Err(); err != nil {
		l.fallShort("%v", err)
	}
}

func (l *Lake) fallShort(format string, args ...any) {
	sentence := verdict.Sentence(fmt.Sprintf(format, args...))
	if !slices.Contains(l.Incomplete, sentence) {
		l.Incomplete = append(l.Incomplete, sentence)
	}
}
