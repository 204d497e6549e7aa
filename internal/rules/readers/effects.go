package readers

import (
	"maps"

	"lakesweep/internal/finding"
	"lakesweep/internal/policy/mapping"
	"lakesweep/internal/reader"
)

// When is the only case in which an outcome holds. It is empty for any read of the lake's files.
type When string

// The cases. Each follows the word "only".
const (
	WithSource   When = "when one query reads source and target files together"
	WithContract When = "when these files are read with others that have the contract's columns"
	oldDates     When = "for dates before 1582 and timestamps before 1900"
	finestDigits When = "in the last digits of a second"
)

// Effect is something that a reader does with a column, other than read it well.
type Effect struct {
	Reader  *reader.Reader
	Outcome reader.Outcome
	When    When
	Column  string
}

// IsOfLake reports whether a reader meets the effect in the lake's own files, or a cutover's target's.
func (e Effect) IsOfLake() bool { return e.When != WithSource && e.When != WithContract }

// whenOf returns the case in which a rule's change reaches a reader, given what the files were held to.
func whenOf(rule finding.Rule, against When) When {
	switch {
	case rule == finding.ColumnDuplicate || rule == finding.ReaderBreaks:
		return ""
	case rule == finding.TimestampCalendar && against == "":
		return oldDates
	}
	return against
}

func (j *judging) noteEffects(answers reader.Answers, column string, when When) {
	for _, a := range answers {
		effect := Effect{Reader: a.Reader, Outcome: a.Outcome(), When: when, Column: column}
		if a.LosesDigits() && when == "" {
			effect.When = finestDigits
		}
		if a.Outcome() == reader.Nulls || a.Outcome().Breaks() {
			j.Effects[effect] = true
		}
	}
}

// noteEffectsOfChange leaves what one of the lake's types does alone to be noted where that type is.
func (j *judging) noteEffectsOfChange(answers reader.Answers, column string, when When) {
	for i, a := range answers {
		if !a.IsOfOneType() || when != "" {
			j.noteEffects(answers[i:i+1], column, when)
		}
	}
}

// dropNarrowerEffects keeps an outcome from being said to hold only in one case, if the lake's own files cause it too.
func (j *judging) dropNarrowerEffects() {
	always := map[Effect]bool{}
	for e := range j.Effects {
		if e.When == "" {
			key := j.names.Key(mapping.Target, e.Column)
			j.troubled.Add(key)
			always[Effect{Reader: e.Reader, Outcome: e.Outcome, Column: string(key)}] = true
		}
	}
	maps.DeleteFunc(j.Effects, func(e Effect, _ bool) bool {
		key := j.names.Key(mapping.Source, e.Column)
		return !e.IsOfLake() && always[Effect{Reader: e.Reader, Outcome: e.Outcome, Column: string(key)}]
	})
}
