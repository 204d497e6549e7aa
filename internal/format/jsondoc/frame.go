package jsondoc

import (
	"bytes"
	"math"

	"lakesweep/internal/finding"
	"lakesweep/internal/format/text/stream"
	"lakesweep/internal/profile"
	"lakesweep/internal/words"
)

// arrayState is where a framer stands in the file's top-level array, if there is one.
type arrayState uint8

const (
	outside arrayState = iota
	afterBracket
	afterElement
	afterComma
)

// framing is the ways in which a file is not one document a line.
type framing struct {
	// array means that the documents are the elements of an array.
	array bool
	// together means that a line holds several documents.
	together bool
	// multiline means that a document spans several lines.
	multiline bool
}

func (f framing) flaw() profile.Flaw {
	cause := profile.JSONMultiline
	if f.array {
		cause = profile.JSONInArray
	} else if f.together {
		cause = profile.JSONRunTogether
	}
	return profile.Flaw{Rule: finding.JSONFraming, Cause: cause}
}

func (f *framing) add(other framing) {
	*f = framing{f.array || other.array, f.together || other.together, f.multiline || other.multiline}
}

// framer finds the documents in a text that comes piece by piece, and scans them.
type framer struct {
	scanner
	framing    framing
	arrayState arrayState
	// lineTaken means that a document ended on the current line.
	lineTaken bool
	// skipping is set after damage. It lasts until a document that is indented by no more than indent.
	skipping bool
	indent   int

	// lines and offset count what was fed before the current piece.
	lines  stream.Lines
	offset int64
	// count is the valid documents so far; feeding stops at limit.
	count, limit int64
	damage       damage
	// strict stops feeding at the first document that does not parse.
	strict bool
	// pauseAt, unless it is 0, stops feeding if a document starts there in the current piece.
	pauseAt int
	// found, if set, is told where each valid document lies in the current piece.
	found func(start, end int)
}

func newFramer() *framer { return &framer{limit: math.MaxInt64} }

// newCounter returns a framer whose paths are charged to a text's memory.
func newCounter(t *stream.Text) *framer {
	f := newFramer()
	f.lease = t.Lease()
	return f
}

func (f *framer) stopped() bool { return f.count >= f.limit || f.strict && f.damage.count > 0 }

// feed scans the whole documents in a piece, and returns how many bytes it is done with.
func (f *framer) feed(text []byte, last bool) (used int, err error) {
	for stuck := false; !stuck && err == nil; {
		if f.skipping {
			used = f.skipDamage(text, used, last)
			if f.skipping {
				break
			}
		}
		f.text = text
		f.multiline = false
		var c byte
		c, used = f.peek(used)
		f.lineTaken = f.lineTaken && !f.multiline
		if used == len(text) {
			if last && f.arrayState != outside {
				f.noteUnclosedArray(text)
				f.arrayState = outside
			}
			break
		}
		switch {
		case f.punctuation(c):
			used++
		case f.stopped(), used == f.pauseAt && used > 0:
			stuck = true
		default:
			used, stuck, err = f.next(text, used, last)
		}
	}
	f.lines = f.lines.After(text[:used])
	f.offset += int64(used)
	return used, err
}

// punctuation takes the brackets and commas of a top-level array.
func (f *framer) punctuation(c byte) bool {
	switch {
	case c == '[' && f.arrayState == outside && (f.framing.array || f.count == 0):
		f.arrayState = afterBracket
		f.framing.array = true
	case c == ',' && f.arrayState == afterElement:
		f.arrayState = afterComma
	case c == ']' && (f.arrayState == afterElement || f.arrayState == afterBracket):
		f.arrayState = outside
	default:
		return false
	}
	return true
}

// next scans the document at start. It is stuck if that needs more text.
func (f *framer) next(text []byte, start int, last bool) (used int, stuck bool, err error) {
	end := failed
	if f.arrayState == afterElement {
		f.fail(start, profile.ExpectCommaOrBracket)
	} else {
		end = f.document(text, start)
		if end != failed && text[start] != '{' {
			end = f.requireOwnLine(text, start, end, last)
		}
	}
	switch {
	case end != failed:
		f.accept(start, end)
		return end, false, nil
	case f.fault.problem == cutShort && !last:
		return start, true, nil
	case f.fault.problem == tooDeep || f.fault.problem == tooManyPaths:
		line := f.lines.After(text[:start]).Next()
		return start, true, profile.TooLarge.Errorf("the document at line %d %s", line, f.fault.limit())
	}
	f.noteFault(text, start)
	f.skipping = true
	f.indent = start - len(bytes.TrimRight(text[:start], " \t"))
	if f.arrayState != outside {
		f.arrayState = afterComma
	}
	return start + 1, f.strict, nil
}

// requireOwnLine rejects a value other than an object unless it stands by itself, since
// a line of prose may start with a number.
func (f *framer) requireOwnLine(text []byte, start, end int, last bool) int {
	multiline := f.multiline
	f.multiline = false
	_, after := f.peek(end)
	if after == len(text) && last || after < len(text) && f.arrayState != outside || f.multiline {
		f.multiline = multiline
		return end
	}
	f.pass(text, start, -1)
	return f.fail(after, profile.ExpectEndOfLine)
}

func (f *framer) accept(start, end int) {
	if f.arrayState == outside {
		f.framing.add(framing{together: f.lineTaken, multiline: f.multiline})
	} else {
		f.arrayState = afterElement
	}
	f.lineTaken = true
	f.count++
	if f.found != nil {
		f.found(start, end)
	}
	f.flushIfLarge()
}

// lookBehind is how much of a piece is kept, so that the next can see what stands before a brace.
const lookBehind = 256

// skipDamage finds the next brace that starts a line or follows a document.
func (f *framer) skipDamage(text []byte, from int, last bool) int {
	for i := from; ; i++ {
		skipped := bytes.IndexByte(text[i:], '{')
		if skipped < 0 {
			break
		}
		i += skipped
		before := bytes.TrimRight(text[from:i], " \t")
		if len(before) == 0 {
			continue
		}
		c := before[len(before)-1]
		if (c == '\n' || c == '\r') && i-from-len(before) <= f.indent || c == '}' && f.framing.together {
			f.skipping = false
			f.lineTaken = false
			return i
		}
	}
	if last {
		return len(text)
	}
	return max(from, len(text)-lookBehind)
}

// pieceSize is how much text is scanned at once, unless a document needs more.
const pieceSize = 1 << 20

// drain feeds a text until it ends or the framer stops, and reports whether it ended.
func (f *framer) drain(t *stream.Text, maxDocument int) (ended bool, err error) {
	for want := pieceSize; ; {
		text, last, err := t.Peek(want)
		if err != nil {
			return false, err
		}
		used, err := f.feed(text, last)
		t.Discard(used)
		left := len(text) - used
		if err != nil || last || f.stopped() {
			return last && left == 0, err
		}
		if err := f.limitDocument(left, maxDocument); err != nil {
			return false, err
		}
		want = min(max(pieceSize, 2*left), maxDocument)
	}
}

// limitDocument refuses a document that is not whole after so many bytes, if those are the most.
func (f *framer) limitDocument(size, most int) error {
	if size < most {
		return nil
	}
	return profile.TooLarge.Errorf("the document at line %d is larger than %s",
		f.lines.Next(), words.Bytes(int64(most)))
}
