package stream

import (
	"bufio"
	"bytes"
	"io"

	"lakesweep/internal/textfile"
)

// Declare takes the text to be in an encoding, unless its first bytes showed it to be Unicode.
// It returns the text's encoding. Call it before Discard.
func (t *Text) Declare(encoding *textfile.Encoding) *textfile.Encoding {
	switch {
	case t.UTF16:
		return textfile.UTF16LE
	case t.origin > 0:
		return textfile.UTF8
	case encoding != textfile.UTF8 && encoding != textfile.Windows1252:
		// In Shift_JIS, for one, the second byte of a character may look like a separator.
		t.transcode(encoding)
	}
	return encoding
}

// transcode starts the text again, through a decoder.
func (t *Text) transcode(encoding *textfile.Encoding) {
	if t.remaining > 0 {
		// A decoder asks for 4 KiB at a time, and each would be a request.
		readSize := min(t.remaining, compressedReadSize)
		t.from, t.codecMemory = bufio.NewReaderSize(t.from, int(readSize)), readSize
	}
	t.from, t.remaining = encoding.NewReader(io.MultiReader(bytes.NewReader(t.buffer), t.from)), -1
	t.buffer, t.ended = nil, false
}
