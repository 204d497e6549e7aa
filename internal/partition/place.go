package partition

import (
	"slices"
	"strings"
)

// Place is all that is known of where some rows lie. A condition covers it only if it
// holds for every row that may be there, so a day does not cover its month.
type Place struct {
	// Keys are those that all of the rows share.
	Keys []Key
	// Period is nil if the rows have no time.
	Period Time
	// Dates names the keys that hold a date which may be anywhere in Period.
	Dates []string
	// KeyPath spells it as a partition's folders would.
	KeyPath string
}

// PlaceOf returns the place of one partition's rows.
func PlaceOf(keyPath string) *Place {
	keys := Keys(keyPath)
	period := PeriodOf(keys)
	// A time of midnight may be an hour's own, so only a date is cut to its grain.
	if grain := period.Grain(); grain > 0 && len(period.Time) <= dayGrain {
		period.Time = period.Time[:grain]
	}
	return &Place{Keys: keys, Period: period.Time, KeyPath: keyPath}
}

// Widened returns the place of rows that share some keys and a period, which may be nil.
// Finer holds the time keys that tell more than the period does.
func Widened(shared, finer []Key, period Time) *Place {
	place := &Place{Period: period}
	var folders []string
	for _, key := range shared {
		if key.Name != "" {
			place.Keys, folders = append(place.Keys, key), append(folders, key.Folder())
		}
	}
	for _, key := range finer {
		if parseDate(key.Value) != nil {
			place.Dates = append(place.Dates, key.Name)
		}
	}
	if period != nil && (len(finer) > 0 || len(folders) < len(shared)) {
		folders = append(folders, TimeKey+"="+SpellCalendar(period))
	}
	place.KeyPath = strings.Join(folders, "/")
	return place
}

// span returns the stretch of time that a condition must hold throughout, or nil if it tests one value.
func (p *Place) span(c Condition) Time {
	bound := c.calendar()
	isNamed := func(name string) bool { return strings.EqualFold(name, c.Key) }
	switch {
	case bound == nil:
		return nil
	case isNamed(TimeKey) || slices.ContainsFunc(p.Dates, isNamed):
		return p.Period
	}
	for _, key := range p.Keys {
		if date := parseDate(key.Value); isNamed(key.Name) && len(date) < grainOfDate(bound, notTime) {
			return date
		}
	}
	return nil
}

func (p *Place) coveredBy(c Condition) bool {
	span := p.span(c)
	if span == nil {
		return c.Test(p.Keys) == Holds
	}
	bound := c.calendar()
	before, after := !span.End().After(bound.Instant()), !span.Instant().Before(bound.End())
	atMost, atLeast := !span.End().After(bound.End()), !span.Instant().Before(bound.Instant())
	switch c.Operator {
	case "<":
		return before
	case ">":
		return after
	case "<=":
		return atMost
	case ">=":
		return atLeast
	case "=":
		return atMost && atLeast
	}
	return before || after
}

func (p *Place) isOrderedBy(c Condition) bool {
	return p.span(c) != nil || keyed(p.Keys).isOrderedBy(c)
}

// Site is what an Index tests conditions on: a *Place, or what At returns.
type Site interface {
	coveredBy(Condition) bool
	// isOrderedBy is false if the site lacks the condition's key, or has a null for it.
	isOrderedBy(Condition) bool
}

// At returns a partition as Condition.Test sees it, which takes a month to meet a condition on one of its days.
func At(keyPath string) Site { return keyed(Keys(keyPath)) }

type keyed []Key

func (k keyed) coveredBy(c Condition) bool { return c.Test(k) == Holds }

func (k keyed) isOrderedBy(c Condition) bool {
	return k.coveredBy(Condition{c.Key, "<=", c.Value}) || k.coveredBy(Condition{c.Key, ">", c.Value})
}
