package csv

import (
	"bytes"
	"errors"
	"math"
	"regexp"
	"unicode/utf8"

	values "lakesweep/internal/column"
	"lakesweep/internal/format/jsondoc"
	"lakesweep/internal/format/text/stream"
	"lakesweep/internal/profile"
	"lakesweep/internal/textfile"
)

// ReadRows reads the rows of a text. They are the rows that Read counts.
func ReadRows(t *stream.Text, options Options, picks []values.Pick, crew values.Crew, consume values.Consumer) error {
	options.LateEscapes = len(picks) > 0 && picks[0].LateEscapes
	whole, _, _, err := open(t, options)
	if err != nil {
		return err
	}
	err = whole.inPieces(crew, math.MaxInt64, func(p *pieceReader) error {
		p.early, p.late = &keptRows{}, &keptRows{}
		r, own := &rowReader{pieceReader: p, columns: make([]pickedColumn, len(picks))}, p.first.blank()
		r.builder.Columns = make([]values.Vector, len(picks))
		for i := range picks {
			r.columns[i] = own.pick(&picks[i], &r.builder.Columns[i])
		}
		return consume(func(visit func(*values.Batch) error) error {
			r.builder.Visit = visit
			return p.lane.Run(r)
		})
	})
	if errors.Is(err, ErrLateEscapes) {
		// Rows have been handed over already, so it is too late to start again.
		return profile.Unsupported.Errorf("%v", err)
	}
	return err
}

// rowReader takes the values out of the rows that its pieceReader finds.
type rowReader struct {
	*pieceReader
	columns []pickedColumn
	builder values.Builder
}

// Decode implements pieces.Decoder.
func (r *rowReader) Decode() error {
	batch := values.RowMemory(len(r.early.text), max(r.early.longest, r.late.longest))
	if err := r.lane.Need(r.early.memory() + r.late.memory() + batch); err != nil {
		return err
	}
	r.builder.First = r.before
	for _, kept := range []*keptRows{r.early, r.late} {
		cells := kept.cells
		for _, row := range kept.rows {
			for i := range r.columns {
				c := &r.columns[i]
				if err := c.add(r.textOf(kept.text, cells[:row.cells], c)); err != nil {
					return err
				}
			}
			if err := r.builder.EndRow(int(row.size)); err != nil {
				return err
			}
			cells = cells[row.cells:]
		}
	}
	return r.builder.Flush()
}

// pickedColumn is a place in each row, and the vector that takes the cells there.
type pickedColumn struct {
	place    int
	vector   *values.Vector
	isNumber bool
	// documents is nil unless the cells are to be read as JSON.
	documents *jsondoc.Values
	// unescaped holds the last cell that had escapes.
	unescaped []byte
}

func (t *table) pick(pick *values.Pick, v *values.Vector) pickedColumn {
	c := pickedColumn{place: pick.Index, vector: v, isNumber: pick.Type.Numeric()}
	// A shape leaves out the empty columns after the last name, which moves any that are not empty.
	for i := pick.Index; pick.Index >= t.minCells && i < len(t.names); i++ {
		if t.name(i) == pick.Name {
			c.place = i
		}
	}
	if pick.Type.Nested() {
		c.documents = jsondoc.ValuesIn(v, pick)
	} else {
		v.Form, v.DecimalComma = values.Text, pick.DecimalComma
	}
	return c
}

// textOf returns a column's cell among those of a row: in UTF-8, with its spaces, and without its escapes.
func (r *rowReader) textOf(text []byte, cells []untrimmedCell, c *pickedColumn) []byte {
	if c.place >= len(cells) {
		return nil
	}
	t, cell := r.first, cells[c.place]
	text = text[cell.start:cell.end]
	if cell.quoted && (bytes.IndexByte(text, '"') >= 0 || t.backslashEscapes) {
		c.unescaped = t.appendUnescaped(c.unescaped[:0], text)
		text = c.unescaped
	}
	if t.encoding == textfile.Windows1252 || r.notUnicode && !utf8.Valid(text) {
		return textfile.Windows1252.Decode(text)
	}
	return text
}

func (s syntax) appendUnescaped(out, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		if i+1 < len(text) {
			c, next := text[i], text[i+1]
			if c == '"' && next == '"' || c == '\\' && s.backslashEscapes && (next == '"' || next == '\\') {
				i++
			}
		}
		out = append(out, text[i])
	}
	return out
}

func (c *pickedColumn) add(text []byte) error {
	switch {
	case len(text) == 0 || string(text) == `\N`:
		c.vector.AddSlot(values.Null)
		return nil
	case c.documents != nil:
		return c.documents.Add(text)
	case c.isNumber:
		text = ungrouped(text, c.vector.DecimalComma)
	}
	c.vector.AddSlot(values.Value)
	c.vector.AppendBytes(text)
	return nil
}

// ungrouped takes the marks out of a number whose digits are grouped in thousands.
func ungrouped(text []byte, hasDecimalComma bool) []byte {
	point, group := '.', byte(',')
	if hasDecimalComma {
		point, group = ',', '.'
	}
	mayBeGrouped := false
	for _, c := range text {
		mayBeGrouped = mayBeGrouped || c == group || c == '\'' || c >= utf8.RuneSelf
	}
	if !mayBeGrouped {
		return text
	}
	whole, fraction, _ := bytes.Cut(bytes.TrimSpace(text), []byte{byte(point)})
	whole = bytes.TrimLeft(whole, "+-")
	if !groupedDigits.Match(whole) || leadingDigits(fraction) < len(fraction) {
		return text
	}
	return bytes.Map(func(r rune) rune {
		if r >= '0' && r <= '9' || r == point || r == '-' || r == '+' {
			return r
		}
		return -1
	}, text)
}

var groupedDigits = regexp.MustCompile(`^[1-9]\d{0,2}([.,\x{a0}\x{202f}']\d{3})+$`)
