// Package reader says what a query engine does with a type, or with files whose columns differ.
// Every answer comes from the tables in measured/, which `task readers -- --update` writes.
package reader

import (
	"slices"
	"sync"

	"lakesweep/internal/shape"
	"lakesweep/internal/words"
)

// Reader is an engine that --reader can name.
type Reader struct {
	Name, Title string
	// follows is the reader whose entries stand wherever this one has none.
	follows string
	// usesCatalog means that a table's SerDe properties can change how it finds a column.
	usesCatalog bool
	table       func() *table
}

// All lists the readers, in the order of messages.
var All = Set{
	newReader(Reader{Name: "spark", Title: "Spark"}),
	newReader(Reader{Name: "trino", Title: "Trino", usesCatalog: true}),
	newReader(Reader{Name: "athena", Title: "Athena", usesCatalog: true, follows: "trino"}),
	newReader(Reader{Name: "duckdb", Title: "DuckDB"}),
	newReader(Reader{Name: "pyarrow", Title: "pyarrow"}),
}

// newReader leaves the table unread until it is asked, so that other runs do not pay for it.
func newReader(r Reader) *Reader {
	r.table = sync.OnceValue(func() *table { return load(r.follows, r.Name) })
	return &r
}

// String names the reader with the version that was measured.
func (r *Reader) String() string {
	if r.follows != "" {
		return r.Title + " (going by " + r.basis() + ")"
	}
	return r.Title + " " + r.table().version
}

func (r *Reader) basis() string { return Named(r.follows)[0].String() }

// Set is some readers, in the order of All.
type Set []*Reader

// Named returns the readers that have these names.
func Named(names ...string) Set {
	return slices.DeleteFunc(slices.Clone(All), func(r *Reader) bool { return !slices.Contains(names, r.Name) })
}

// Names lists the readers as --reader takes them.
func (s Set) Names() (names []string) {
	for _, r := range s {
		names = append(names, r.Name)
	}
	return names
}

// Titles lists the readers in a sentence.
func (s Set) Titles() string {
	var titles []string
	for _, r := range s {
		titles = append(titles, r.Title)
	}
	return words.And(titles)
}

// Ask returns each reader's answer.
func (s Set) Ask(q Question) Answers {
	answers := make(Answers, len(s))
	for i, r := range s {
		answers[i] = r.ask(q)
	}
	return answers
}

func (r *Reader) ask(q Question) Answer {
	t := r.table()
	// A type that fails alone fails whatever it is read with.
	for _, one := range q.types {
		if alone := t.find(Alone(q.format, q.place, one)); alone.outcome == Fails {
			return Answer{Reader: r, entry: alone, ofType: &one}
		}
	}
	if q.ByCatalog && r.usesCatalog {
		return Answer{Reader: r, entry: unmeasured}
	}
	found := t.find(q)
	// The outcome is then that of the other order, and it was measured with rows on both sides.
	if q.rowless != "" && found.fineFirst == q.rowless {
		return Answer{Reader: r, entry: unmeasured}
	}
	answer := Answer{Reader: r, entry: found, ofType: q.alone, schema: q.schemaOf(found.fineFirst)}
	types := q.changed
	if q.alone != nil {
		types = []shape.Type{*q.alone}
	}
	for _, one := range types {
		isClock := one.Unit != 0 || one.Kind == shape.Int96
		if isClock && found.isWrongInPart() && t.find(Alone(q.format, q.place, one)).isWrongInPart() {
			answer.ofType, answer.losesDigits = &one, true
		}
		if isClock && found.outcome == Fine && t.find(far(q.format, q.place, one)).outcome.Breaks() {
			answer.farType = &one
		}
	}
	return answer
}
