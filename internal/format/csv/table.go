package csv

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"lakesweep/internal/finding"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
	"lakesweep/internal/textfile"
	"lakesweep/internal/words"
)

// table is what a file's rows have shown so far.
type table struct {
	syntax
	// names are the header's cells as written, or nil.
	names [][]byte
	// minCells is how many cells a row should have.
	minCells int
	columns  []column
	// rows counts the rows that were added.
	rows int64
	// firstColumnTyped means that the first column holds numbers or dates, not words.
	firstColumnTyped bool
	// encoding is the file's. The text is UTF-8 by now, unless the file is in Windows-1252.
	encoding *textfile.Encoding
	// notUnicode means that some row or name should have been UTF-8, and was not.
	notUnicode bool
	// keepsTotals is Options.CountsRows, and lateEscapes is Options.LateEscapes.
	keepsTotals, lateEscapes bool
	// ended means that the table's footer has been met.
	ended bool
	// nonconforming means that it has a flaw of that rule.
	nonconforming bool
	profile       profile.Profile
}

func newTable(o *opening, h heading, options Options) *table {
	t := &table{syntax: o.syntax, minCells: o.cells, columns: make([]column, o.cells)}
	t.keepsTotals, t.lateEscapes = options.CountsRows, options.LateEscapes
	if h.header != nil {
		t.minCells = h.header.width()
		t.columns = make([]column, len(h.header.cells))
		for _, name := range h.header.cells {
			t.names = append(t.names, bytes.Clone(name))
		}
	}
	first := o.columnsBelow(h.title)[0].counts
	t.firstColumnTyped = first[integer]+first[float]+first[date]+first[timestamp] >= max(first[text], 1)
	if h.title > 0 {
		t.addFlaw(finding.CSVDialect, profile.CSVTitle, profile.Numbers{"rows": int64(h.title)})
	}
	if h.units > 0 {
		flaw := profile.Flaw{Rule: finding.CSVDialect, Cause: profile.CSVSecondHeader}
		if options.units == profile.HeaderPresent {
			flaw.Numbers = profile.Numbers{"declared": 1}
		}
		if h.title > 0 {
			flaw.To = "a second header" // Else it would be taken for the title's flaw again.
		}
		t.profile.AddFlaw(flaw)
	}
	if h.mayBeUnits {
		t.profile.AddFlaw(profile.Flaw{Rule: finding.CSVDialect, To: "words first", Cause: profile.CSVWordsFirst})
	}
	return t
}

func (t *table) addFlaw(rule finding.Rule, cause profile.Cause, facts profile.Numbers) {
	t.profile.AddFlaw(profile.Flaw{Rule: rule, Cause: cause, Numbers: facts})
	t.nonconforming = t.nonconforming || rule == finding.FileNonconforming
}

// fits reports whether a row has the table's cells.
func (t *table) fits(r *row) bool { return len(r.cells) >= t.minCells && r.width() <= len(t.columns) }

// check reports whether the splitter's row is data. It records what is odd about the row.
func (t *table) check(s *splitter, where locator) (isData bool, err error) {
	r := &s.row
	t.noteEncoding(s.text[r.start:r.end])
	switch {
	case t.ended:
		return false, nil
	case r.width() > len(t.columns):
		return false, profile.Corrupt.Errorf(
			"the row at %s has %s, but the table has %s; a separator may lack its quotes",
			where(r.start), words.Count(r.width(), "cell"), words.Count(len(t.columns), "column"))
	case t.isFooter(r) && t.endsTable(*s):
		t.ended = true
		t.addFlaw(finding.CSVDialect, profile.CSVFooter, where(r.start).facts())
		return false, nil
	case len(r.cells) < t.minCells && s.last && r.end == len(s.text) && !bytes.ContainsAny(s.text[r.end-1:], "\r\n"):
		return false, profile.Truncated.Errorf("the file ends within the row at %s", where(r.start))
	case r.width() == 0: // A row of nulls need not have every separator.
	case len(r.cells) < t.minCells && !t.nonconforming:
		facts := where(r.start).facts()
		facts["cells"] = int64(len(r.cells))
		facts["columns"] = int64(t.minCells)
		t.addFlaw(finding.FileNonconforming, profile.CSVShortRow, facts)
	case t.minCells > 1 && slices.EqualFunc(r.cells, t.names, bytes.Equal):
		if !t.nonconforming {
			t.addFlaw(finding.FileNonconforming, profile.CSVRepeatedHeader, where(r.start).facts())
		}
		return false, nil
	}
	return true, nil
}

func (t *table) noteEncoding(text []byte) {
	t.notUnicode = t.notUnicode || t.encoding != textfile.Windows1252 && !utf8.Valid(text)
}

// isFooter recognises a spreadsheet's total, and the last line of a table pasted from psql or Markdown.
func (t *table) isFooter(r *row) bool {
	if t.keepsTotals && t.fits(r) {
		return false
	}
	first := r.cells[0]
	if len(r.cells) == 1 {
		isRowCount := bytes.HasPrefix(first, []byte("(")) && bytes.HasSuffix(first, []byte("rows)"))
		if isRowCount || string(first) == "```" {
			return true
		}
	}
	isLabel := isOneOf(bytes.TrimSuffix(first, []byte(":")), "total", "totals", "sum", "grand total")
	return isLabel && (t.firstColumnTyped || r.filled() < t.minCells)
}

func (t *table) add(r *row) {
	t.rows++
	for i, cell := range r.cells[:min(len(r.cells), len(t.columns))] {
		t.columns[i].add(cell)
	}
}

// finish returns the file's profile, with a shape that is not yet pooled.
func (t *table) finish(whole bool) profile.Profile {
	layout := shape.Layout{Format: shape.CSV, Unnamed: t.names == nil}
	var spelled spelling
	for i := range t.columns {
		c := &t.columns[i]
		name := t.name(i)
		typ, unsure := c.infer(!whole)
		if t.names != nil && i >= t.minCells && typ.Kind == shape.Null && !unsure {
			continue // A separator at the end of each row does not make a column.
		}
		if unsure {
			t.profile.AddGap(profile.Gap{Check: "csv", Column: shape.Member("", name), Cause: profile.CSVTypeUnsure})
		}
		if typ.Numeric() {
			spelled |= c.spelling
		}
		layout.Fields = append(layout.Fields, shape.Field{Name: name, Type: typ})
	}
	if spelled&thousands != 0 {
		t.addFlaw(finding.CSVDialect, profile.CSVThousands, nil)
	}
	if t.notUnicode {
		t.profile.AddFlaw(profile.Flaw{Rule: finding.CSVDialect, To: "not Unicode", Cause: profile.CSVNotUnicode})
	}
	layout.Dialect = t.dialect(spelled)
	t.profile.Shape = shape.New(layout)
	t.profile.Rows = t.rows
	if !whole {
		t.profile.Rows = profile.UnknownRows
		t.profile.EnsureContents().Sampled = max(t.rows, 1)
	}
	return t.profile
}

func (t *table) dialect(numbers spelling) shape.Dialect {
	dialect := shape.Dialect{Encoding: t.encoding.Name, LateEscapes: t.lateEscapes}
	if t.notUnicode {
		dialect.Encoding = textfile.Windows1252.Name
	}
	if len(t.columns) > 1 {
		dialect.Separator = string(t.separator)
	}
	if numbers&decimalComma != 0 {
		dialect.DecimalMark = ","
	} else if numbers&decimalPoint != 0 {
		dialect.DecimalMark = "."
	}
	return dialect
}

func (t *table) name(i int) string {
	if t.names == nil || len(t.names[i]) == 0 {
		return "_col" + strconv.Itoa(i)
	}
	name := t.names[i]
	t.noteEncoding(name)
	if t.encoding == textfile.Windows1252 || !utf8.Valid(name) {
		name = textfile.Windows1252.Decode(name)
	}
	if t.plainQuotes {
		return string(name)
	}
	return strings.NewReplacer(`""`, `"`, `\"`, `"`).Replace(string(name))
}
