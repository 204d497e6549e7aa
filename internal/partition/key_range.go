package partition

import (
	"slices"
	"strings"
	"time"
)

// keyRange is the values of one key from low to high.
type keyRange struct {
	key, low, high string
	kind           valueKind
}

// valueKind is the same for values that CompareValues puts in one order.
type valueKind struct {
	number bool
	// dateParts is zero for what is no date.
	dateParts int
}

func rangeOf(key, value string) keyRange {
	if allDigits(value) || numberPattern.MatchString(value) {
		return keyRange{key, value, value, valueKind{number: true}}
	}
	return keyRange{key, value, value, valueKind{dateParts: len(parseDate(value))}}
}

// rangesOf returns a range of one value for each key that a condition can name.
func rangesOf(keys []Key) (ranges []keyRange) {
	for _, key := range keys {
		if key.Name == "" || strings.ContainsAny(key.Name, "<>=!") {
			continue
		}
		value := key.Value
		if key.Null {
			value = hiveNull
		}
		ranges = append(ranges, rangeOf(key.Name, value))
	}
	hasPlainFolder := slices.ContainsFunc(keys, func(key Key) bool { return key.Name == "" })
	if at := Calendar(keys); hasPlainFolder && at != nil {
		ranges = append(ranges, rangeOf(TimeKey, SpellCalendar(at)))
	}
	return ranges
}

// SpellCalendar gives as many parts as the time has: 2026, 2026-03, 2026-03-01, 2026-03-01T05 and so on.
func SpellCalendar(at Time) string {
	parts := min(len(at), len(calendarUnits))
	return at.Instant().Format(time.RFC3339)[:len("2026")+len("-03")*(parts-1)]
}

func rangeConditions(ranges []keyRange) (where []Condition) {
	for _, r := range ranges {
		if r.low == r.high {
			where = append(where, Condition{r.key, "=", r.low})
		} else {
			where = append(where, Condition{r.key, ">=", r.low}, Condition{r.key, "<=", r.high})
		}
	}
	return where
}

func spell(conditions []Condition) (texts []string) {
	for _, c := range conditions {
		texts = append(texts, c.String())
	}
	return texts
}
