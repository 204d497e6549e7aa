package stream

import (
	"bytes"
	"cmp"
)

// Lines counts the line ends of a text that comes in pieces: LF, or in text without any, CR.
// Where the text is cut changes nothing.
type Lines struct{ feeds, returns int64 }

// After returns the count with a further piece.
func (l Lines) After(text []byte) Lines {
	l.feeds += int64(bytes.Count(text, []byte{'\n'}))
	if l.feeds == 0 {
		l.returns += int64(bytes.Count(text, []byte{'\r'}))
	}
	return l
}

// Plus returns the count with that of further pieces.
func (l Lines) Plus(more Lines) Lines { return Lines{l.feeds + more.feeds, l.returns + more.returns} }

// Next returns the number of the line that follows, from 1.
func (l Lines) Next() int64 { return cmp.Or(l.feeds, l.returns) + 1 }

// CountLines counts the line ends in a text by itself.
func CountLines(text []byte) int64 { return Lines{}.After(text).Next() - 1 }
