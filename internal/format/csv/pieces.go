package csv

import (
	"bytes"
	"cmp"
	"errors"
	"math"

	values "lakesweep/internal/column"
	"lakesweep/internal/format/input"
	"lakesweep/internal/format/pieces"
	"lakesweep/internal/format/text/stream"
	"lakesweep/internal/profile"
	"lakesweep/internal/words"
)

var errEnough = errors.New("enough rows have been read")

// readInOrder adds up to limit rows from the start, and reports whether those were all.
func (r *reader) readInOrder(limit int64, crew values.Crew) (whole bool, err error) {
	err = r.inPieces(crew, limit, func(p *pieceReader) (err error) {
		defer input.QuarantinePanic(&err)
		return p.lane.Run(p)
	})
	if errors.Is(err, errEnough) {
		return false, nil
	}
	return true, err
}

// inPieces calls work on each goroutine that reads the text, with its share of the reader's work.
func (r *reader) inPieces(crew values.Crew, limit int64, work func(*pieceReader) error) error {
	whole := &progress{table: r.table, limit: limit, splitter: splitter{syntax: r.syntax, at: r.start}}
	if r.separator == '\t' {
		s := &whole.splitter
		var err error
		s.text, s.last, err = r.text.Peek(stream.ChunkSize)
		if err != nil {
			return err
		}
		s.settleQuotes()
	}
	first, from := r.blank(), whole.standing()
	return r.text.Pieces().Read(crew, func(lane *pieces.Lane) error {
		return work(&pieceReader{lane: lane, whole: whole, first: first, from: from})
	})
}

// blank returns a table with the same columns, which has seen no row.
func (t *table) blank() *table {
	blank := *t
	blank.columns, blank.rows, blank.profile = make([]column, len(t.columns)), 0, profile.Profile{}
	return &blank
}

// progress is a table, and how far into its text it has come.
type progress struct {
	*table
	splitter splitter
	// lines counts those before the splitter's text. Limit is how many rows are wanted.
	lines stream.Lines
	limit int64
}

// standing is all that bears on how the rows that follow are read.
type standing struct{ plainQuotes, blankAbove, ended, nonconforming bool }

func (p *progress) standing() standing {
	return standing{p.splitter.plainQuotes, p.splitter.blankAbove, p.ended, p.nonconforming}
}

// advance takes the splitter's rows. They are added to the table's columns, unless they are to be kept.
func (p *progress) advance(kept *keptRows) error {
	s := &p.splitter
	s.keepsSpaces = kept != nil
	return p.eachRow(s, lineLocator(s.text, p.lines), func(row *row) error {
		switch {
		case p.rows == p.limit:
			return errEnough
		case kept != nil:
			p.rows++
			kept.add(row)
		default:
			p.add(row)
		}
		return nil
	})
}

// pieceReader implements pieces.Decoder. It leaves the whole table as if that had read every piece itself.
type pieceReader struct {
	lane  *pieces.Lane
	whole *progress
	// first is the table before any row. Nobody changes it.
	first *table

	// ahead reads a piece before its turn, from start on, unless that is 0. It assumes that things stand as in from.
	ahead progress
	start int
	from  standing

	// Unless these are nil, they hold the rows of the latest text, and so many came before them.
	early, late *keptRows
	before      int64
	// notUnicode is the whole table's, after that text.
	notUnicode bool
}

// Prepare implements pieces.Decoder.
func (p *pieceReader) Prepare(piece []byte, last bool) {
	a := &p.ahead
	*a = progress{table: p.first.blank(), splitter: splitter{syntax: p.first.syntax, text: piece}, limit: math.MaxInt64}
	a.splitter.plainQuotes, a.ended, a.nonconforming = p.from.plainQuotes, p.from.ended, p.from.nonconforming
	p.start = a.likelyRowStart(a.splitter)
	if p.start == 0 {
		return
	}
	a.splitter.at, a.splitter.last = p.start, last
	p.late.reset(piece)
	// Whatever is odd is left to the whole table, which knows its line.
	err := a.advance(p.late)
	if err != nil || a.profile.Contents != nil || a.splitter.plainQuotes != p.from.plainQuotes {
		p.start = 0
		return
	}
	a.lines = a.lines.After(piece[p.start:a.splitter.at])
}

const (
	// mostGuesses is how many of a piece's line ends may prove to lie within quotes.
	mostGuesses = 1024
	// A line end is taken for a row's once so many rows after it fit the table, or those in so many bytes.
	provingRows, provingBytes = 4, 4 << 10
)

// likelyRowStart returns the end of a row near the start of a splitter's text, or 0.
// It lies a few rows in, since reading from within quotes often falls back into step.
func (t *table) likelyRowStart(s splitter) (fallback int) {
	for from, tries := 0, 0; tries < mostGuesses; tries++ {
		skipped := bytes.IndexAny(s.text[from:], "\r\n")
		if skipped < 0 {
			break
		}
		from += skipped + 1
		s.at = from
		end, fits := 0, true
		for rows := 0; rows < provingRows && s.at-from < provingBytes && (fits || fallback == 0) && s.next(); rows++ {
			end, fits = s.at, fits && !s.row.misquoted && t.fits(&s.row)
		}
		if fits && end > 0 {
			return end
		}
		fallback = cmp.Or(fallback, end)
	}
	return fallback
}

// Frame implements pieces.Decoder.
func (p *pieceReader) Frame(text []byte, last bool, prepared int) (used int, err error) {
	whole := p.whole
	s := &whole.splitter
	s.text, s.last, p.before = text, last, whole.rows
	p.early.reset(text)
	// The heading is passed over only with what follows it, which may belong to its line end.
	if s.at > 0 && len(text) < s.at+len("\r\n") && !last {
		p.late.reset(nil)
		return 0, nil
	}
	guessed := prepared != pieces.Unprepared && p.start > 0
	if guessed {
		s.pauseAt = prepared + p.start
	}
	err = whole.advance(p.early)
	paused := guessed && err == nil && s.at == s.pauseAt
	s.pauseAt = 0
	adopted := paused && whole.standing() == p.from
	if paused && !adopted {
		err = whole.advance(p.early)
	}
	used = s.at
	whole.lines = whole.lines.After(text[:used])
	if adopted {
		whole.adopt(&p.ahead)
		used = prepared + p.ahead.splitter.at
	} else {
		p.late.reset(nil)
	}
	s.at, s.settledUntil = 0, max(s.settledUntil-used, 0)
	p.from, p.notUnicode = whole.standing(), whole.notUnicode
	p.from.blankAbove = false
	if err == nil && len(text)-used >= stream.MaxRecord {
		err = profile.TooLarge.Errorf("the row at line %d is larger than %s; a quote may never be closed",
			whole.lines.Next(), words.Bytes(stream.MaxRecord))
	}
	return used, err
}

func (p *progress) adopt(later *progress) {
	p.rows += later.rows
	p.lines = p.lines.Plus(later.lines)
	p.notUnicode = p.notUnicode || later.notUnicode
	p.splitter.blankAbove = later.splitter.blankAbove
	for i := range p.columns {
		p.columns[i].merge(&later.columns[i])
	}
}

// Decode implements pieces.Decoder. Framing has done all that a profile needs.
func (*pieceReader) Decode() error { return nil }
