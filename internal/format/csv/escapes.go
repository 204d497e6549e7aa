package csv

import (
	"bytes"
	"errors"
)

// ErrLateEscapes means that a text must be read again with Options.LateEscapes. Going on from
// the row that showed it would not do, since a \\ in an earlier row then stands for one backslash.
var ErrLateEscapes = errors.New("a backslash escapes a quote, past the rows that were to show the syntax")

var escapedQuote = []byte(`\"`)

// needsEscapes reports whether the row that was found, or is never closed, is broken unless a
// backslash escapes a quote. It is not sure if the text ends before the row would.
func (t *table) needsEscapes(s *splitter, found bool) (needed, sure bool) {
	isBroken := found && (s.row.misquoted || s.row.width() > len(t.columns)) || !found && s.unclosed
	if !isBroken || !s.mayEscape || s.plainQuotes {
		return false, true
	}
	end := len(s.text)
	if found {
		end = s.row.end
	}
	if !bytes.Contains(s.text[s.row.start:end], escapedQuote) {
		return false, true
	}
	again := splitter{syntax: s.syntax, text: s.text, last: s.last, at: s.row.start}
	again.backslashEscapes = true
	if !again.split() {
		return !s.last && len(s.text)-s.row.start < quoteWindow, false
	}
	return !again.row.misquoted && t.fits(&again.row), true
}

// pairsWithEscapes reports whether the quotes ahead pair around whole cells, if a backslash may escape one.
func pairsWithEscapes(s splitter) bool {
	s.backslashEscapes = true
	return s.mayEscape && bytes.Contains(s.text[s.at:], escapedQuote) && quotesPair(s)
}
