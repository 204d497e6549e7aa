package csv

import "bytes"

// longestOpenQuote is how far from the end of a piece of text a quote may open, and
// still be thought to close in the next piece.
const longestOpenQuote = 16 << 10

// settleQuotes takes quotes for text from here on, if the separator is a tab, they do not pair around
// whole cells, and the lines are even without them. Hive, MySQL and PostgreSQL write TSV with no quoting.
func (s *splitter) settleQuotes() {
	s.settledUntil = len(s.text)
	if !s.last {
		s.settledUntil -= longestOpenQuote
	}
	if s.separator != '\t' || s.plainQuotes || bytes.IndexByte(s.text[s.at:], '"') < 0 {
		return
	}
	if !quotesPair(*s) && !pairsWithEscapes(*s) {
		cells, _ := evenLines(*s)
		s.plainQuotes = cells > 1
	}
}

// quoteWindow is how much text settles the quotes, from a row that puts them in doubt.
const quoteWindow = 64 << 10

// doubtsQuotes reports whether the row that was found, or is still open, suggests that quotes are text after all.
func (s *splitter) doubtsQuotes(found bool) bool {
	switch {
	case s.separator != '\t' || s.plainQuotes:
		return false
	case found:
		return s.row.start >= s.settledUntil && (s.row.misquoted || s.row.end-s.row.start >= quoteWindow)
	}
	return s.at >= s.settledUntil && (s.unclosed || len(s.text)-s.at > quoteWindow)
}

// hasPlainLines reports whether the lines from the splitter's row on are the table's rows, if quotes are text.
func (t *table) hasPlainLines(s splitter) bool {
	s.at = s.row.start
	if len(s.text)-s.at >= quoteWindow {
		s.text, s.last = s.text[:s.at+quoteWindow], false
	}
	cells, lines := evenLines(s)
	return cells > 1 && cells >= t.minCells && (lines > 1 || s.last)
}

func quotesPair(s splitter) bool {
	s.row = row{}
	for s.next() {
		if s.row.misquoted {
			return false
		}
	}
	return !s.unclosed && len(s.text)-s.at <= longestOpenQuote
}

// evenLines counts the lines, and the cells that each has if quotes are text. Both are 0 unless all have as many.
func evenLines(s splitter) (cells, lines int) {
	s.row, s.plainQuotes = row{}, true
	for ; s.next(); lines++ {
		if cells > 0 && len(s.row.cells) != cells {
			return 0, 0
		}
		cells = len(s.row.cells)
	}
	return cells, lines
}
