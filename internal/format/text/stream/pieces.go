package stream

import "lakesweep/internal/format/pieces"

// Pieces returns all that has not been discarded. The text cannot be peeked at afterwards.
func (t *Text) Pieces() pieces.Source {
	// A small file then needs no buffer but the text's own, which is no larger than it.
	_, last, err := t.Peek(t.file.PieceSize)
	source := pieces.Source{Head: t.buffer[t.start:], Ended: last || err != nil, Broken: err, Stored: t.stored}
	if t.remaining < 0 {
		source.Decoded = t.from
	}
	return source
}
