package csv

import (
	"bytes"

	"lakesweep/internal/format/text/stream"
)

// findRows checks the rows in a piece of text, and returns where each starts.
func (r *reader) findRows(s *splitter, where locator) (starts []int32, err error) {
	s.settleQuotes()
	err = r.eachRow(s, where, func(row *row) error {
		starts = append(starts, int32(row.start))
		r.multiline = r.multiline || stream.CountLines(s.text[row.start:row.end]) > 1
		return nil
	})
	return starts, err
}

// take adds some of the rows that were found, spread evenly.
func (r *reader) take(s *splitter, starts []int32, want int) {
	for i := range stream.Spread(len(starts), want) {
		s.at = int(starts[i])
		s.split()
		r.add(&s.row)
	}
}

// sample adds a sample of the rows, given the text's opening, and reports whether it was all of them.
func (r *reader) sample(text []byte, last bool, sample int) (whole bool, err error) {
	s := &splitter{syntax: r.syntax, text: text, last: last, at: r.start}
	starts, err := r.findRows(s, lineLocator(text, stream.Lines{}))
	if err != nil {
		return false, err
	}
	if plan, found := r.text.Plan(sample, len(starts), s.at); found && !last {
		return false, r.text.Windows(plan, r.sampleWindow)
	}
	seekable := r.text.Seekable() != nil
	if last || len(starts) >= sample && !seekable {
		r.take(s, starts, sample)
		return last && len(starts) <= sample, nil
	}
	// A file that is hardly larger than its sample is better read to its end.
	if seekable {
		sample *= 3
	}
	return r.readInOrder(int64(sample), nil)
}

// maxTries is how many of a window's line ends may prove to lie within quotes.
const maxTries = 16

// sampleWindow samples a window from its first line end that is not within quotes.
func (r *reader) sampleWindow(w stream.Window) error {
	s := &splitter{syntax: r.syntax, text: w.Text, last: w.Last, at: min(r.start, len(w.Text))}
	for from, tries := 0, 0; w.Offset > 0; tries++ {
		skipped := bytes.IndexAny(w.Text[from:], "\r\n")
		if skipped < 0 || tries == maxTries {
			return nil
		}
		from += skipped + 1
		s.at = from
		s.settleQuotes()
		if r.atRowStart(*s) {
			break
		}
	}
	starts, err := r.findRows(s, func(offset int) position { return position{offset: w.Offset + int64(offset)} })
	r.take(s, starts, w.Want)
	return err
}

// atRowStart reports whether a splitter stands at a row's start, and not within quotes.
// It does if the rows that follow all fit the table, and leave no quote open.
func (r *reader) atRowStart(s splitter) bool {
	// With no quote ahead, only a cell as long as the window could hold these lines.
	if bytes.IndexByte(s.text[s.at:], '"') < 0 && !r.multiline {
		return true
	}
	for s.next() {
		if s.last && r.atNotes(&s) {
			return true
		}
		if s.row.misquoted || !r.fits(&s.row) {
			return false
		}
	}
	return !s.unclosed
}
