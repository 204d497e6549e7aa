package csv

import (
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/format/text/stream"
	"lakesweep/internal/profile"
)

// Notes are a file's last lines, if they follow a blank line and none has the table's width.

// maxNotes is the most bytes that are taken for notes.
const maxNotes = 16 << 10

// atNotes reports whether the splitter's row starts notes, as far as its text goes.
func (t *table) atNotes(s *splitter) bool {
	r := &s.row
	if !r.afterBlank || t.fits(r) || r.start < s.tableUntil || len(s.text)-r.start > maxNotes {
		return false
	}
	ahead := *s
	ahead.row = row{}
	for ahead.nextOrNulls() {
		if t.fits(&ahead.row) {
			s.tableUntil = ahead.at
			return false
		}
	}
	return true
}

// stopsAtNotes records the notes that end a file. If more text is to come, it leaves
// the splitter before them, since the table may yet go on.
func (t *table) stopsAtNotes(s *splitter, where locator) bool {
	if !t.atNotes(s) {
		return false
	}
	if s.last {
		t.addFlaw(finding.CSVDialect, profile.CSVNotes, where(s.row.start).facts())
	} else {
		s.rewind(true)
	}
	return true
}

// stopsAtFooter leaves the splitter before a row that ends the table, unless the text that is to come says otherwise.
func (t *table) stopsAtFooter(s *splitter) bool {
	if s.last || t.ended || !t.isFooter(&s.row) || !t.endsTable(*s) {
		return false
	}
	s.rewind(true)
	return true
}

// endsTable reports whether nothing but empty rows and notes follow the splitter's row, as far as its text goes.
func (t *table) endsTable(s splitter) bool {
	if len(s.text)-s.at > stream.ChunkSize {
		return false
	}
	s.row = row{}
	if s.next() {
		return t.atNotes(&s)
	}
	return !s.unclosed
}

// withoutNotes leaves the notes out of a whole file's rows, before its table is known.
// They are narrower than the two rows above them, which tells them from a table below a title.
func withoutNotes(rows []row) []row {
	for i := 2; i < len(rows); i++ {
		cells := len(rows[i-1].cells)
		if !rows[i].afterBlank || len(rows[i-2].cells) != cells {
			continue
		}
		asWide := func(r row) bool { return len(r.cells) == cells }
		if !slices.ContainsFunc(rows[i:], asWide) && usualCells(rows[i:]) < cells {
			return rows[:i]
		}
	}
	return rows
}
