package jsondoc

import (
	"bytes"
	"fmt"
	"maps"
	"unicode/utf8"

	"lakesweep/internal/finding"
	"lakesweep/internal/format/text/stream"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
	"lakesweep/internal/words"
)

// damage counts the documents that did not parse, and describes the first of them.
type damage struct {
	count int64
	// line is 0 if the lines before the document were not counted.
	line, offset int64
	// linesLater is how far below the document's first line the problem showed.
	linesLater int64
	cause      profile.Cause
	names      profile.Names
	// atEnd means that the text ended within a document or an array.
	atEnd bool
}

// noteDamage counts the document at start as damaged, and reports whether it is the first.
func (f *framer) noteDamage(text []byte, start int) (first bool) {
	f.damage.count++
	if f.damage.count > 1 {
		return false
	}
	f.damage.line = f.lines.After(text[:start]).Next()
	f.damage.offset = f.offset + int64(start)
	return true
}

// noteFault records that the scanner failed on the document at start.
func (f *framer) noteFault(text []byte, start int) {
	if !f.noteDamage(text, start) {
		return
	}
	f.damage.cause, f.damage.names = f.fault.cause(text)
	f.damage.atEnd = f.fault.problem == cutShort
	if !f.damage.atEnd {
		f.damage.linesLater = stream.CountLines(text[start:f.fault.at])
	}
}

// noteUnclosedArray records that the text ends within its top-level array.
func (f *framer) noteUnclosedArray(text []byte) {
	if f.noteDamage(text, len(text)) {
		f.damage.cause = profile.JSONUnclosedArray
	}
	f.damage.atEnd = true
}

// flaw returns the damage of a file, or of one of its columns. Place says where the first is.
func (d *damage) flaw(column string, place profile.Numbers) profile.Flaw {
	facts := profile.Numbers{"count": d.count}
	maps.Copy(facts, place)
	if d.linesLater > 0 {
		facts["lines_later"] = d.linesLater
	}
	return profile.Flaw{Rule: finding.JSONMalformed, Column: column, Cause: d.cause, Numbers: facts, Names: d.names}
}

// err is for a reader of values, which cannot pass over damage.
func (d *damage) err() error {
	if d.atEnd {
		return profile.Truncated.Errorf("the file ends within the document at line %d", d.line)
	}
	return profile.Corrupt.Errorf("the document at line %d does not parse", d.line)
}

func (d *damage) placeInFile() profile.Numbers {
	if d.line == 0 {
		return profile.Numbers{"byte": d.offset}
	}
	return profile.Numbers{"line": d.line}
}

// commonMistakes are recorded whole. Of any other unexpected text, only the first character is.
var commonMistakes = []string{"NaN", "Infinity", "//", "/*", "```"}

// cause says why the scanner failed on a text.
func (f fault) cause(text []byte) (profile.Cause, profile.Names) {
	if f.problem == cutShort {
		return profile.JSONCutShort, nil
	}
	before, rest := text[:f.at], text[f.at:]
	if (rest[0] == '}' || rest[0] == ']') && bytes.HasSuffix(bytes.TrimRight(before, space), []byte(",")) {
		return profile.JSONTrailingComma, nil
	}
	first, _ := utf8.DecodeRune(rest)
	found := string(first)
	for _, mistake := range commonMistakes {
		if bytes.HasPrefix(rest, []byte(mistake)) {
			found = mistake
		}
	}
	return profile.JSONUnexpected, profile.Names{"found": found, "expected": string(f.expected)}
}

// limit says which limit a document broke.
func (f fault) limit() string {
	if f.problem == tooDeep {
		return fmt.Sprintf("nests more than %d deep", shape.MaxDepth)
	}
	return fmt.Sprintf("brings the file to more than %s paths", words.Number(MaxPaths))
}
