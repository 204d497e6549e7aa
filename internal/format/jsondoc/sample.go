package jsondoc

import (
	"lakesweep/internal/format/text/stream"
)

// survey is where the documents lie in one piece of text.
type survey struct {
	*framer
	text  []byte
	spans [][2]int32
}

func (s *survey) run(text []byte, last bool) (used int, err error) {
	s.text = text
	s.found = func(start, end int) { s.spans = append(s.spans, [2]int32{int32(start), int32(end)}) }
	return s.feed(text, last)
}

// take counts some of the documents, spread evenly.
func (s *survey) take(into *framer, want int) {
	for i := range stream.Spread(len(s.spans), want) {
		if into.document(s.text[:s.spans[i][1]], int(s.spans[i][0])) != failed {
			into.count++
			into.flushIfLarge()
		}
	}
	into.framing.add(s.framing)
}

// readSample surveys the opening, which for a small file is all that is needed.
func readSample(t *stream.Text, sample int) (f *framer, whole bool, err error) {
	text, last, err := t.Opening()
	if err != nil {
		return nil, false, err
	}
	opening := survey{framer: newCounter(t)}
	used, err := opening.run(text, last)
	if err != nil || last && len(opening.spans) <= sample {
		return opening.framer, true, err
	}
	f = newCounter(t)
	if plan, found := t.Plan(sample, len(opening.spans), used); found && !last {
		return f, false, readWindows(t, plan, &opening, f)
	}
	if len(opening.spans) >= sample && (last || t.Seekable() == nil) {
		opening.take(f, sample)
		f.damage = opening.damage
		return f, false, nil
	}
	// A file that is hardly larger than its sample is better read to its end.
	f.limit = int64(sample)
	if t.Seekable() != nil {
		f.limit *= 3
	}
	whole, err = f.drain(t, stream.MaxRecord)
	return f, whole, err
}

// readWindows adds a sample from each of a plan's windows to f.
func readWindows(t *stream.Text, plan stream.Plan, opening *survey, f *framer) error {
	boundaries := boundariesOf(opening)
	f.damage = opening.damage
	suspect := false
	err := t.Windows(plan, func(w stream.Window) error {
		s := boundaries.survey(w)
		s.take(f, w.Want)
		if s.damage.count > 0 && f.damage.count == 0 {
			suspect = true
			f.damage = s.damage
			f.damage.line = 0
		}
		return nil
	})
	if err != nil || !suspect || f.damage.offset > maxSearch {
		return err
	}
	// Only reading from the start tells the line, and that the window was read rightly.
	check := newFramer()
	check.disableCounting()
	check.strict = true
	check.found = func(_, end int) {
		if check.offset+int64(end) > f.damage.offset {
			check.limit = 0
		}
	}
	_, err = check.drain(t, stream.MaxRecord)
	f.damage = check.damage
	return err
}

// maxSearch is how far into a sampled file the line of a damaged document is looked for.
const maxSearch = 256 << 20
