package reader

import (
	"embed"
	"strings"

	"lakesweep/internal/shape"
)

// Each file holds a version, a header, and then an entry a line, without its empty last fields.
//
//go:embed measured/*.tsv
var measured embed.FS

// entry is what one reader did with one or two sample files.
type entry struct {
	outcome Outcome
	// fineFirst is the side whose schema reads both files well.
	fineFirst string
	// modest is the outcome with values that fit both types, and withSetting that with the setting.
	modest, withSetting Outcome
	setting             string
	// page is the part of AWS's documentation that the entry follows.
	page  string
	error string
}

// isWrongInPart reports whether only some values are wrong. For a time, those are the ones with a fraction.
func (e *entry) isWrongInPart() bool { return e.outcome == Wrong && e.modest == Fine }

var unmeasured = &entry{outcome: Unknown}

type table struct {
	version string
	entries map[key]*entry
	formats map[shape.Format]bool
}

// load reads some readers' files into one table. A later entry replaces an earlier one.
func load(names ...string) *table {
	t := &table{entries: map[key]*entry{}, formats: map[shape.Format]bool{}}
	for _, name := range names {
		// The files are built in, and a test reads every one.
		text, _ := measured.ReadFile("measured/" + name + ".tsv")
		for i, line := range strings.Split(strings.TrimSpace(string(text)), "\n") {
			if i == 0 {
				t.version = strings.TrimSpace(line)
			} else if i > 1 {
				t.add(strings.TrimSpace(line))
			}
		}
	}
	return t
}

func (t *table) add(line string) {
	var f [11]string
	copy(f[:], strings.Split(line, "\t"))
	format, one, other, fineFirst := shape.Format(f[0]), f[2], f[3], f[5]
	q := questionOf(format, Place(f[1]), one, other)
	e := &entry{outcome: Outcome(f[4]), modest: Outcome(f[6]), setting: f[7], withSetting: Outcome(f[8])}
	e.page, e.error = f[9], f[10]
	switch fineFirst {
	case "":
	case one:
		e.fineFirst = q.sides[0]
	case other:
		e.fineFirst = q.sides[1]
	}
	t.entries[q.key()], t.formats[format] = e, true
}

// questionOf returns the question that two samples answer, with its sides in their order.
func questionOf(format shape.Format, place Place, one, other string) Question {
	first, err := shape.ParseType(one)
	if err != nil {
		return Edited(format, place, Edit{one, other})
	}
	second, err := shape.ParseType(other)
	if err != nil {
		return Alone(format, place, first)
	}
	return Retyped(format, place, second, first)
}

func (t *table) find(q Question) *entry {
	if found := t.entries[q.key()]; found != nil {
		return found
	}
	return unmeasured
}

// Reads reports whether the reader was measured on a format at all.
func (r *Reader) Reads(format shape.Format) bool { return r.table().formats[format] }
