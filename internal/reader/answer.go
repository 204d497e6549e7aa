package reader

import (
	"fmt"
	"slices"
	"strings"

	"lakesweep/internal/shape"
	"lakesweep/internal/words"
)

// Outcome is what a reader does with its default settings. Reports spell it so.
type Outcome string

// The outcomes.
const (
	Fine    Outcome = "fine"
	Nulls   Outcome = "nulls"
	Unknown Outcome = "unknown"
	Wrong   Outcome = "wrong"
	Fails   Outcome = "fails"
)

// mildestFirst puts Unknown above all that does not break a reader, since it may.
var mildestFirst = []Outcome{Fine, Nulls, Unknown, Wrong, Fails}

// Breaks reports whether queries fail, or cannot be trusted.
func (o Outcome) Breaks() bool { return o == Wrong || o == Fails }

// Answer is what one reader does.
type Answer struct {
	Reader *Reader
	entry  *entry
	// ofType is set if the outcome is that of one type, whatever it is read with.
	ofType *shape.Type
	// losesDigits means that all that is wrong with that type is the end of a second's fraction.
	losesDigits bool
	// farType is set if the outcome is fine, but would not be with a far date in this type.
	farType *shape.Type
	// schema says what a schema is like that reads both sides well, if one does.
	schema string
}

// Outcome returns the worse of both orders of the files.
func (a Answer) Outcome() Outcome { return a.entry.outcome }

// IsOfOneType reports whether the outcome is that of one type, whatever it is read with.
func (a Answer) IsOfOneType() bool { return a.ofType != nil }

// LosesDigits reports whether all that is wrong is the end of a second's fraction.
func (a Answer) LosesDigits() bool { return a.losesDigits }

// FarDates says which values a fine outcome does not hold for, or returns "".
func (a Answer) FarDates() string {
	if a.farType == nil {
		return ""
	}
	return fmt.Sprintf("%s fails or is wrong on %s outside the years 1677 to 2262 (measured on 9999-12-31), "+
		"and the values were not checked for that", a.Reader, a.farType)
}

// Answers holds one for each reader of a Set.
type Answers []Answer

// Break reports whether any reader breaks. Losing digits counts only for nanoseconds, since most writers
// use microseconds or int96 however coarse their values are.
func (all Answers) Break() bool {
	return slices.ContainsFunc(all, func(a Answer) bool {
		return a.Outcome().Breaks() && (!a.losesDigits || a.ofType.Unit == shape.Nanos)
	})
}

// BreakTogether is Break, less the readers that break on one of the types alone.
func (all Answers) BreakTogether() bool {
	return slices.ContainsFunc(all, func(a Answer) bool { return a.Outcome().Breaks() && !a.IsOfOneType() })
}

// Has reports whether any reader has an outcome.
func (all Answers) Has(outcome Outcome) bool {
	return slices.ContainsFunc(all, func(a Answer) bool { return a.Outcome() == outcome })
}

// Worse returns each reader's worse answer, or on a tie the receiver's. The receiver may be nil.
func (all Answers) Worse(other Answers) Answers {
	worse := slices.Clone(other)
	for i, a := range all {
		if slices.Index(mildestFirst, a.Outcome()) >= slices.Index(mildestFirst, other[i].Outcome()) {
			worse[i] = a
		}
	}
	return worse
}

// Outcomes returns each reader's outcome, by its name.
func (all Answers) Outcomes() map[string]string {
	outcomes := make(map[string]string, len(all))
	for _, a := range all {
		outcomes[a.Reader.Name] = string(a.Outcome())
	}
	return outcomes
}

// Notes says in whole sentences what each reader does, and what would help. Readers that are fine share a note.
func (all Answers) Notes() []string {
	var sentences, fine []string
	var unknown Set
	for _, a := range all {
		switch a.Outcome() {
		case Fine:
			if a.farType != nil {
				sentences = append(sentences, "Though fine on dates near today, "+a.FarDates()+".")
			} else {
				fine = append(fine, a.Reader.String())
			}
		case Unknown:
			unknown = append(unknown, a.Reader)
		default:
			sentences = append(sentences, a.harm()+a.remedy())
		}
	}
	if len(fine) > 0 {
		sentences = append(sentences, "It is fine in "+words.And(fine)+".")
	}
	if len(unknown) > 0 {
		sentences = append(sentences, "It was not measured in "+unknown.Titles()+".")
	}
	return sentences
}

func (a Answer) harm() string {
	who := a.Reader.String()
	if a.entry.page != "" {
		who = fmt.Sprintf(`%s (going by %s and AWS's "%s")`, a.Reader.Title, a.Reader.basis(), a.entry.page)
	}
	unless := ""
	switch {
	case a.IsOfOneType() && a.entry.modest == Fine:
		unless = " on large values"
	case a.IsOfOneType():
		unless = " on any file that has " + a.ofType.String()
	case a.entry.modest == Fine:
		unless = " once a value does not fit both types"
	}
	switch {
	case a.losesDigits:
		return fmt.Sprintf("%s silently loses the last digits of a second in any %s that has them.", who, a.ofType)
	case a.Outcome() == Nulls:
		return fmt.Sprintf("%s returns nulls or leaves the column out%s.", who, unless)
	case a.Outcome() == Wrong:
		return fmt.Sprintf("%s silently returns wrong values%s.", who, unless)
	case a.entry.error == "":
		return fmt.Sprintf("%s fails%s.", who, unless)
	}
	return fmt.Sprintf(`%s fails%s (on a sample: %s).`, who, unless, a.entry.error)
}

func (a Answer) remedy() (text string) {
	var ways []string
	switch a.entry.withSetting {
	case Fine:
		ways = append(ways, a.entry.setting)
	case Nulls:
		text = fmt.Sprintf(" With %s it returns nulls instead.", a.entry.setting)
	}
	if a.schema != "" {
		ways = append(ways, "a schema that "+a.schema)
	}
	if len(ways) > 0 {
		text += " It reads every value with " + strings.Join(ways, ", or with ") + "."
	}
	return text
}
