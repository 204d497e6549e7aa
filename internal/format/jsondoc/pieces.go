package jsondoc

import (
	"sync"

	"lakesweep/internal/column"
	"lakesweep/internal/format/input"
	"lakesweep/internal/format/pieces"
	"lakesweep/internal/format/text/stream"
)

// readAll scans every document, on each core that the crew can spare.
func readAll(t *stream.Text, _ int) (f *framer, whole bool, err error) {
	f = newCounter(t)
	return f, true, inPieces(t, t.Crew(), f, func(p *pieceFramer) (err error) {
		defer input.QuarantinePanic(&err)
		return p.lane.Run(p)
	})
}

// inPieces calls work on each goroutine that reads the text, with its share of the whole framer's work.
func inPieces(t *stream.Text, crew column.Crew, whole *framer, work func(*pieceFramer) error) error {
	source := t.Pieces()
	// Only a goroutine that waits for its turn needs them, which those of a small file never do.
	likely := sync.OnceValue(func() boundaries {
		opening := survey{framer: newFramer()}
		opening.disableCounting()
		_, _ = opening.run(source.Head[:min(len(source.Head), boundarySample)], false) // the whole framer will tell
		return boundariesOf(&opening)
	})
	return source.Read(crew, func(lane *pieces.Lane) error {
		return work(&pieceFramer{lane: lane, whole: whole, boundaries: likely})
	})
}

const (
	// boundarySample is how much of a text shows how its documents are laid out.
	boundarySample = 256 << 10
	// mostGuesses is how many places in a piece are tried as the start of a document.
	mostGuesses = 256
)

// pieceFramer implements pieces.Decoder. It leaves the whole framer as if that had scanned every piece itself.
type pieceFramer struct {
	lane       *pieces.Lane
	whole      *framer
	boundaries func() boundaries

	// ahead scans a piece before its turn, and counts in the twin of the whole framer's tree.
	ahead *framer
	twin  twin
	// It started at start, unless that is failed, in this state, and was done with so many bytes.
	start, used int
	from        arrayState

	// If keepsDocuments, those of the latest text are early and then late, and so many came before them.
	keepsDocuments bool
	early, late    [][]byte
	before         int64
}

// Prepare implements pieces.Decoder.
func (p *pieceFramer) Prepare(piece []byte, last bool) {
	p.start = failed
	for from, tries := 0, 0; p.ahead != nil && tries < mostGuesses; tries++ {
		start := p.boundaries().find(piece, from)
		if start == failed {
			return
		}
		f := p.ahead
		// What follows a boundary is never the first document.
		*f = framer{scanner: f.scanner, limit: f.limit, found: f.found, strict: true, count: 1}
		if p.boundaries().array {
			f.arrayState, f.framing.array = afterComma, true
		}
		p.from, p.late = f.arrayState, p.late[:0]
		p.twin.clear()
		used, err := f.feed(piece[start:], last)
		if err == nil && f.damage.count == 0 {
			p.start, p.used = start, used
			return
		}
		// That was in a nested array, or led to damage or a new path. All of those are for the whole framer.
		from = start + max(used, 1)
	}
}

// Frame implements pieces.Decoder.
func (p *pieceFramer) Frame(text []byte, last bool, prepared int) (used int, err error) {
	whole := p.whole
	p.before, p.early, whole.found = whole.count, p.early[:0], p.keeper(whole, &p.early)
	guessed := prepared != pieces.Unprepared && p.start != failed
	if guessed {
		whole.pauseAt = prepared + p.start
	}
	used, err = whole.feed(text, last)
	paused := guessed && err == nil && used == whole.pauseAt
	whole.pauseAt = 0
	if paused && p.wasRight() {
		p.adopt()
		used += p.used
	} else {
		p.late = p.late[:0]
		if paused {
			var more int
			more, err = whole.feed(text[used:], last)
			used += more
		}
	}
	if prepared != pieces.Unprepared {
		p.catchUp()
	}
	switch {
	case err != nil:
		return used, err
	case whole.stopped():
		return used, whole.damage.err()
	}
	return used, whole.limitDocument(len(text)-used, stream.MaxRecord)
}

// keeper returns what a framer should tell of its documents.
func (p *pieceFramer) keeper(f *framer, documents *[][]byte) func(start, end int) {
	if !p.keepsDocuments {
		return nil
	}
	return func(start, end int) { *documents = append(*documents, f.text[start:end]) }
}

// wasRight reports whether the whole framer, which has reached the guessed place, stands as was assumed.
func (p *pieceFramer) wasRight() bool {
	whole := p.whole
	return !whole.stopped() && !whole.skipping && whole.count > 0 && p.ahead.count > 1 &&
		whole.arrayState == p.from && whole.framing.array == p.ahead.framing.array && p.twin.standsFor(&whole.tree)
}

func (p *pieceFramer) adopt() {
	whole, ahead := p.whole, p.ahead
	whole.framing.add(ahead.framing)
	whole.framing.add(framing{together: whole.lineTaken && whole.arrayState == outside})
	whole.arrayState, whole.lineTaken = ahead.arrayState, ahead.lineTaken
	whole.count += ahead.count - 1
	whole.lines = whole.lines.Plus(ahead.lines)
	whole.offset += ahead.offset
	p.twin.addToOriginal()
}

// catchUp gives the framer that runs ahead the paths that are known by now, if there is memory for them.
func (p *pieceFramer) catchUp() {
	whole := &p.whole.tree
	if p.ahead != nil && p.twin.isCurrent(whole) {
		return
	}
	p.ahead, p.twin = nil, twin{}
	if p.lane.Try(whole.bytes) {
		p.ahead = newFramer()
		p.ahead.found = p.keeper(p.ahead, &p.late)
		p.twin = whole.copyInto(&p.ahead.tree)
	}
}

// Decode implements pieces.Decoder. Scanning has done all that a profile needs.
func (*pieceFramer) Decode() error { return nil }
