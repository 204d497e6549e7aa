// Package csv infers the columns of a CSV or TSV file, from its header and a sample of its rows,
// and reads its values.
package csv

import (
	"bytes"
	"cmp"
	"math"

	"lakesweep/internal/format/text/stream"
	"lakesweep/internal/profile"
	"lakesweep/internal/textfile"
	"lakesweep/internal/words"
)

// MaxColumns is the most that a spreadsheet holds.
const MaxColumns = 16_384

// Options say how to read a file.
type Options struct {
	// Suggested is the separator that the file's name suggests; its rows may show another.
	Suggested byte
	// Sample is how many rows to read, or profile.SampleAll.
	Sample int
	// CountsRows takes a row of the table's full width for data, though it may be a total or a second header.
	CountsRows bool
	// LateEscapes is for a second reading, after ErrLateEscapes.
	LateEscapes bool

	// These are what a policy settled. Each is told from the text if it is zero.
	separator     byte
	header, units profile.Header
	encoding      *textfile.Encoding
}

// Settle takes on a policy's settings, and has the text decoded if they name an encoding.
func (o *Options) Settle(t *stream.Text, settings *profile.CSVSettings) error {
	o.separator, o.header, o.units = settings.Separator, settings.Header, settings.Units
	if settings.Encoding == "" {
		return nil
	}
	declared, err := textfile.EncodingNamed(settings.Encoding)
	if err == nil {
		o.encoding = t.Declare(declared)
	}
	return err
}

// Read profiles a sample of a text's rows.
func Read(t *stream.Text, options Options) (profile.Profile, error) {
	r, text, last, err := open(t, options)
	if err != nil {
		return profile.Profile{}, err
	}
	var whole bool
	if options.Sample == profile.SampleAll {
		whole, err = r.readInOrder(math.MaxInt64, t.Crew())
	} else {
		whole, err = r.sample(text, last, options.Sample)
	}
	if err != nil {
		return profile.Profile{}, err
	}
	return r.finish(whole), nil
}

// open tells a text's syntax and header from its opening, which it returns too.
func open(t *stream.Text, options Options) (r *reader, text []byte, last bool, err error) {
	text, last, err = t.Opening()
	if err != nil {
		return nil, nil, false, err
	}
	o := sniff(text, last, options)
	// Very long rows need more text before the syntax can be told.
	for size := 2 * len(text); len(o.rows) < 2 && !last && size <= stream.MaxRecord; size *= 2 {
		text, last, err = t.Peek(size)
		if err != nil {
			return nil, nil, false, err
		}
		o = sniff(text, last, options)
	}
	if err := o.validate(text, last); err != nil {
		return nil, nil, false, err
	}
	h := o.heading(options)
	r = &reader{table: newTable(&o, h, options), text: t, start: o.dataStart(h)}
	r.encoding = cmp.Or(options.encoding, textfile.UTF8)
	if t.UTF16 {
		r.encoding = textfile.UTF16LE
	}
	return r, text, last, nil
}

// validate refuses a file with no rows, or with too many columns.
func (o *opening) validate(text []byte, last bool) error {
	switch {
	case len(o.rows) == 0 && !last:
		return profile.TooLarge.Errorf("its first row is larger than %s", words.Bytes(stream.MaxRecord))
	case len(o.rows) == 0 && bytes.IndexByte(text, '"') >= 0:
		return profile.Truncated.Errorf("a quote in its first row is never closed")
	case len(o.rows) == 0:
		return profile.Empty.Errorf("it holds only separators")
	}
	for _, r := range o.rows {
		if len(r.cells) > MaxColumns {
			return profile.TooLarge.Errorf("it has more than %s columns", words.Number(MaxColumns))
		}
	}
	return nil
}

// reader feeds a table with rows from a text.
type reader struct {
	*table
	text *stream.Text
	// start is where the data starts.
	start int
	// multiline means that a cell was seen to hold a line end.
	multiline bool
}

// eachRow visits the rows of data in the splitter's text, until visit fails. It leaves the splitter
// before any row that only more text can explain, so where a text is cut changes nothing.
func (t *table) eachRow(s *splitter, where locator, visit func(*row) error) error {
	s.tableUntil = 0
	for s.pauseAt == 0 || s.at != s.pauseAt {
		found := s.nextOrNulls()
		needsEscapes, sure := t.needsEscapes(s, found)
		if needsEscapes && sure {
			return ErrLateEscapes
		}
		if needsEscapes {
			s.rewind(found)
			return nil
		}
		if s.doubtsQuotes(found) {
			if !s.last && len(s.text)-s.row.start < quoteWindow {
				s.rewind(found)
				return nil
			}
			if t.hasPlainLines(*s) {
				s.rewind(found)
				s.plainQuotes, s.unclosed = true, false
				continue
			}
		}
		if !found {
			break
		}
		if t.stopsAtNotes(s, where) || t.stopsAtFooter(s) {
			return nil
		}
		isData, err := t.check(s, where)
		if isData {
			err = visit(&s.row)
		}
		if err != nil {
			return err
		}
	}
	if s.unclosed {
		return profile.Truncated.Errorf("a quote in the row at %s is never closed", where(s.at))
	}
	return nil
}
