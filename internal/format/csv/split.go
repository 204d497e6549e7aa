package csv

import "bytes"

// syntax is how a file marks its cells.
type syntax struct {
	separator byte
	// backslashEscapes means that a quote within quotes is \", as Spark writes it.
	backslashEscapes bool
	// mayEscape means that the file's opening showed neither that nor the opposite.
	mayEscape bool
	// plainQuotes means that a quote is text like any other.
	plainQuotes bool
}

// splitter cuts text into rows. It takes any line end, spaces around quotes,
// and quotes within a cell that did not start with one.
type splitter struct {
	syntax
	text []byte
	// last means that the file ends with the text.
	last bool
	// at is the offset of the next row.
	at int

	// row is the latest row. Its cells are trimmed, and keep their escapes.
	row row
	// unclosed means that the file ended within quotes.
	unclosed bool
	// blankAbove means that a blank line stands before the next row.
	blankAbove bool
	// tableUntil is an offset before which no notes can start.
	tableUntil int
	// settledUntil is an offset before which quotes are not in doubt.
	settledUntil int
	// pauseAt, unless it is 0, stops a table's reading if a row ends there.
	pauseAt int
	// keepsSpaces asks for each row's untrimmed cells too.
	keepsSpaces bool
}

type row struct {
	cells      [][]byte
	untrimmed  []untrimmedCell
	start, end int
	// misquoted means that text followed a closing quote.
	misquoted bool
	// afterBlank means that a blank line stands before it.
	afterBlank bool
}

// untrimmedCell is all that stands between a cell's separators, or between its quotes.
type untrimmedCell struct {
	start, end int32
	quoted     bool
}

// rewind goes back to before the row, if one was found.
func (s *splitter) rewind(found bool) {
	if found {
		s.at, s.blankAbove = s.row.start, s.row.afterBlank
	}
}

// next moves to the next row that holds anything, and reports whether the text has a whole one.
func (s *splitter) next() bool {
	for s.nextOrNulls() {
		if s.row.width() > 0 {
			return true
		}
	}
	return false
}

// nextOrNulls is next, but also stops at a line of only separators or "", which is a row of nulls.
func (s *splitter) nextOrNulls() bool {
	for s.at < len(s.text) && s.split() {
		r := &s.row
		if len(r.cells) > 1 || len(bytes.TrimSpace(s.text[r.start:r.end])) > 0 {
			r.afterBlank, s.blankAbove = s.blankAbove, false
			return true
		}
		// Python on Windows may end each line with CR CR LF, which is not meant as a blank line.
		s.blankAbove = s.blankAbove || !bytes.HasSuffix(s.text[:r.end], []byte("\r\r\n"))
	}
	return false
}

// split reads one row, and reports whether the text holds all of it.
func (s *splitter) split() bool {
	text := s.text
	s.row = row{cells: s.row.cells[:0], untrimmed: s.row.untrimmed[:0], start: s.at}
	for i := s.at; ; i++ {
		spaces := i
		for i < len(text) && text[i] == ' ' && s.separator != ' ' {
			i++
		}
		// end is the offset of the closing quote, if the cell has one.
		start, end := i, -1
		if i < len(text) && text[i] == '"' && !s.plainQuotes {
			end = s.closingQuote(i + 1)
			if end < 0 {
				s.unclosed = s.last
				return false
			}
			i = end + 1
		}
		for i < len(text) && text[i] != s.separator && text[i] != '\n' && text[i] != '\r' {
			i++
		}
		cell := untrimmedCell{start: int32(spaces), end: int32(i)}
		if end >= 0 && len(bytes.TrimSpace(text[end+1:i])) == 0 {
			cell = untrimmedCell{start: int32(start + 1), end: int32(end), quoted: true}
		} else if end >= 0 {
			s.row.misquoted = true
		}
		if len(s.row.cells) <= MaxColumns {
			s.row.cells = append(s.row.cells, bytes.TrimSpace(text[cell.start:cell.end]))
			if s.keepsSpaces {
				s.row.untrimmed = append(s.row.untrimmed, cell)
			}
		}
		if i < len(text) && text[i] == s.separator {
			continue
		}
		if i+1 < len(text) && text[i] == '\r' && text[i+1] == '\n' {
			i++
		} else if !s.last && len(text)-i <= 2 && len(bytes.TrimLeft(text[i:], "\r")) == 0 {
			// The line's end may be yet to come, or turn out to be CR LF or CR CR LF.
			return false
		}
		s.at = min(i+1, len(text))
		s.row.end = s.at
		return true
	}
}

func (s *splitter) closingQuote(i int) int {
	for ; i < len(s.text); i++ {
		c := s.text[i]
		switch {
		case c == '\\' && s.backslashEscapes, c == '"' && i+1 < len(s.text) && s.text[i+1] == '"':
			i++
		case c == '"':
			return i
		}
	}
	return -1
}

// width counts the cells up to the last that holds anything.
func (r *row) width() int {
	n := len(r.cells)
	for n > 0 && len(r.cells[n-1]) == 0 {
		n--
	}
	return n
}

// filled counts the cells that hold anything.
func (r *row) filled() (n int) {
	for _, cell := range r.cells {
		if len(cell) > 0 {
			n++
		}
	}
	return n
}
