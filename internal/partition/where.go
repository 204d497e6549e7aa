package partition

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// TimeKey is the key of a condition that stands for whichever keys give a table's time.
const TimeKey = "time"

// Condition is one comparison of a partition key, such as dt>=2026-03-01.
type Condition struct {
	Key, Operator string
	// Value has any relative date resolved.
	Value string
}

var (
	conditionPattern = regexp.MustCompile(`^\s*([^<>=!]*[^<>=!\s])\s*(<=|>=|!=|<>|==|=|<|>)\s*([^<>=\s].*?)\s*$`)
	relativePattern  = regexp.MustCompile(`^(?i)today(?:\s*([+-])\s*(\d{1,5})\s*([dw]))?$`)
	andPattern       = regexp.MustCompile(`(?i)\s+and\s+`)
)

// ParseWhere reads one condition, or several joined by "and". The date of now,
// in UTC, is what "today" means.
func ParseWhere(text string, now time.Time) ([]Condition, error) {
	parts := andPattern.Split(text, -1)
	if slices.ContainsFunc(parts, func(part string) bool { return !conditionPattern.MatchString(part) }) {
		// The "and" is part of a value, such as "Trinidad and Tobago".
		parts = []string{text}
	}
	var conditions []Condition
	for _, part := range parts {
		c, err := parseCondition(part, now)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, c)
	}
	return conditions, nil
}

// ParseWheres reads the conditions of several texts, all of which must hold.
func ParseWheres(texts []string, now time.Time) (all []Condition, err error) {
	for _, text := range texts {
		conditions, err := ParseWhere(text, now)
		if err != nil {
			return nil, err
		}
		all = append(all, conditions...)
	}
	return all, nil
}

var operatorSynonyms = map[string]string{"==": "=", "<>": "!="}

func parseCondition(text string, now time.Time) (Condition, error) {
	m := conditionPattern.FindStringSubmatch(text)
	if m == nil {
		return Condition{}, fmt.Errorf(
			"%q is no condition: write a key, one of = != < <= > >=, and a value, as in dt>=2026-03-01", text)
	}
	key, operator, value := m[1], m[2], m[3]
	switch {
	case isQuoted(value):
		value = value[1 : len(value)-1]
	case relativePattern.MatchString(value):
		value = resolveRelativeDate(value, now)
	case strings.HasPrefix(strings.ToLower(value), "today"):
		return Condition{}, fmt.Errorf("%q: write a relative date as today, today-7d or today-2w", text)
	case strings.ContainsAny(value, "<>="):
		return Condition{}, fmt.Errorf(
			`%q holds more than one comparison: join conditions with "and", or quote the value`, text)
	}
	return Condition{Key: key, Operator: cmp.Or(operatorSynonyms[operator], operator), Value: unescape(value)}, nil
}

func isQuoted(value string) bool {
	return len(value) > 1 && (value[0] == '\'' || value[0] == '"') && value[len(value)-1] == value[0]
}

func resolveRelativeDate(value string, now time.Time) string {
	m := relativePattern.FindStringSubmatch(value)
	sign, count, unit := m[1], m[2], m[3]
	days, _ := strconv.Atoi(sign + count) // a plain "today" gives 0
	if strings.EqualFold(unit, "w") {
		days *= 7
	}
	return now.UTC().AddDate(0, 0, days).Format(time.DateOnly)
}

// String spells the condition so that ParseWhere reads it back.
func (c Condition) String() string {
	value := strings.ReplaceAll(c.Value, "%", "%25")
	if value == "" || strings.ContainsAny(value, `<>='" `) || strings.HasPrefix(strings.ToLower(value), "today") {
		value = "'" + strings.NewReplacer("<", "%3C", ">", "%3E", "=", "%3D").Replace(value) + "'"
	}
	return c.Key + c.Operator + value
}

// Answer is the result of testing a condition on a partition.
type Answer uint8

// The answers.
const (
	// NoKey means that the partition lacks the condition's key.
	NoKey Answer = iota
	Holds
	Fails
)

// Test applies the condition to a partition's keys.
func (c Condition) Test(keys []Key) Answer { return c.test(keys, true) }

// RulesOut reports whether the condition fails for every partition below a
// folder that has these keys so far.
func (c Condition) RulesOut(keys []Key) bool { return c.test(keys, false) == Fails }

func (c Condition) test(keys []Key, allKeysKnown bool) Answer {
	if strings.EqualFold(c.Key, TimeKey) {
		at, bound := Calendar(keys), c.calendar()
		if at != nil && bound != nil {
			order := compareCoarsely(at, bound)
			// A month's folder may hold days on either side of the bound.
			if order == 0 && !allKeysKnown && len(at) < len(bound) {
				return Holds
			}
			return c.answer(order)
		}
		if slices.ContainsFunc(keys, func(k Key) bool { return k.Null && rankName(k.Name) <= day }) {
			return c.answerNull()
		}
	}
	i := slices.IndexFunc(keys, func(k Key) bool { return strings.EqualFold(k.Name, c.Key) })
	switch {
	case i < 0:
		return NoKey
	case keys[i].Null:
		return c.answerNull()
	}
	return c.answer(CompareValues(keys[i].Value, c.Value))
}

func (c Condition) calendar() Time {
	if len(c.Value) == 4 && allDigits(c.Value) {
		return Time(numbers(c.Value)).orNil()
	}
	return parseDate(c.Value)
}

func (c Condition) wantsNull() bool {
	return strings.EqualFold(c.Value, hiveNull) || strings.EqualFold(c.Value, "null")
}

// answerNull leaves a null value out of every range, as SQL does.
func (c Condition) answerNull() Answer {
	if c.Operator == "=" && c.wantsNull() || c.Operator == "!=" && !c.wantsNull() {
		return Holds
	}
	return Fails
}

// answer takes the order of a partition's value and the condition's.
func (c Condition) answer(order int) Answer {
	var holds bool
	switch c.Operator {
	case "=":
		holds = order == 0
	case "!=":
		holds = order != 0
	case "<":
		holds = order < 0
	case "<=":
		holds = order <= 0
	case ">":
		holds = order > 0
	case ">=":
		holds = order >= 0
	}
	if holds {
		return Holds
	}
	return Fails
}
