package csv

import (
	"bytes"
	"slices"

	"lakesweep/internal/profile"
)

const (
	// sniffRows is how many rows decide a file's syntax and header.
	sniffRows = 100
	// maxTitleRows is how many rows may stand above a header.
	maxTitleRows = 20
)

// separators are those that are tried, after the one that the file's name suggests.
const separators = ",\t;|\x01"

// opening is a file's first rows, as one syntax reads them.
type opening struct {
	syntax
	rows []row
	// cells is the usual number of cells in a row.
	cells int
	// regularRows counts the rows with that many, and typedCells their cells that hold a value other than text.
	regularRows, typedCells int
}

// readOpening splits the first rows of a text with one syntax.
func readOpening(text []byte, last bool, with syntax) opening {
	o := opening{syntax: with}
	s := splitter{syntax: with, text: text, last: last}
	for len(o.rows) < sniffRows && s.next() {
		r := s.row
		r.cells = slices.Clone(r.cells)
		o.rows = append(o.rows, r)
	}
	if last && s.at == len(text) {
		o.rows = withoutNotes(o.rows)
	}
	o.cells = usualCells(o.rows)
	for _, r := range o.rows {
		if len(r.cells) == o.cells && !r.misquoted {
			o.regularRows++
			o.typedCells += r.typedCells()
		}
	}
	return o
}

// usualCells returns the number of cells that most rows have. In a tie it is the greater.
func usualCells(rows []row) (usual int) {
	counts := map[int]int{}
	for _, r := range rows {
		n := len(r.cells)
		counts[n]++
		if counts[n] > counts[usual] || counts[n] == counts[usual] && n > usual {
			usual = n
		}
	}
	return usual
}

// typedCells counts the cells that hold a number, a boolean, a date or a timestamp.
func (r *row) typedCells() (n int) {
	for _, cell := range r.cells {
		if class, _ := classify(cell); class != text && class != null {
			n++
		}
	}
	return n
}

// beats prefers the syntax that splits the rows at all, then the one that splits
// them most evenly, then the one that finds the most typed cells.
func (o *opening) beats(other *opening) bool {
	rank := func(o *opening) []int {
		return []int{min(o.cells, 2), o.regularRows, o.typedCells, o.cells}
	}
	return slices.Compare(rank(o), rank(other)) > 0
}

// separatorsToTry lists the likeliest first. A policy settles the separator, as does Excel's first line `sep=;`.
func separatorsToTry(text []byte, options Options) []byte {
	switch {
	case options.separator != 0:
		return []byte{options.separator}
	case len(text) > 5 && bytes.EqualFold(text[:4], []byte("sep=")) && (text[5] == '\r' || text[5] == '\n'):
		return text[4:5]
	}
	tried := []byte{options.Suggested}
	for _, separator := range []byte(separators) {
		if separator != options.Suggested && bytes.IndexByte(text[:min(len(text), 64<<10)], separator) >= 0 {
			tried = append(tried, separator)
		}
	}
	return tried
}

// syntaxesWith lists the ways in which a text with this separator may use quotes.
func syntaxesWith(text []byte, last bool, separator byte, hasEscapedQuote bool) []syntax {
	syntaxes := []syntax{{separator: separator}}
	if hasEscapedQuote {
		syntaxes = append(syntaxes, syntax{separator: separator, backslashEscapes: true})
	}
	for _, with := range syntaxes {
		s := splitter{syntax: with, text: text, last: last}
		s.settleQuotes()
		if !s.plainQuotes {
			return syntaxes
		}
	}
	return []syntax{{separator: separator, plainQuotes: true}}
}

// sniff finds the syntax that reads a text best.
func sniff(text []byte, last bool, options Options) (best opening) {
	hasEscapedQuote := bytes.Contains(text, escapedQuote)
	for _, separator := range separatorsToTry(text, options) {
		for _, with := range syntaxesWith(text, last, separator, hasEscapedQuote) {
			o := readOpening(text, last, with)
			if best.separator == 0 || o.beats(&best) {
				best = o
			}
		}
	}
	// The first rows may have had no quote within quotes.
	best.mayEscape = !best.backslashEscapes
	if best.mayEscape && hasEscapedQuote {
		withEscapes := countMisquoted(text, last, syntax{separator: best.separator, backslashEscapes: true})
		without := countMisquoted(text, last, best.syntax)
		best.backslashEscapes, best.mayEscape = withEscapes < without, withEscapes == without
	}
	if options.LateEscapes {
		best.backslashEscapes, best.mayEscape = true, false
	}
	if len(best.rows) == 0 && options.header == profile.HeaderAbsent {
		best.takeNulls(text, last)
	}
	return best
}

// takeNulls makes a file of only separators a table of nulls, whose first row gives its width.
func (o *opening) takeNulls(text []byte, last bool) {
	s := splitter{syntax: o.syntax, text: text, last: last}
	if s.nextOrNulls() {
		o.rows, o.cells = []row{s.row}, len(s.row.cells)
	}
}

// countMisquoted counts the rows whose quotes make no sense in a syntax.
func countMisquoted(text []byte, last bool, with syntax) (n int) {
	s := splitter{syntax: with, text: text, last: last}
	for s.next() {
		if s.row.misquoted {
			n++
		}
	}
	if s.unclosed {
		n++
	}
	return n
}
