package partition

import (
	"cmp"
	"slices"
	"strings"
)

// Clock works out which keys of one layout are time, and then gives each partition's time.
type Clock struct {
	keys []clockKey
	// order is what TimeKeys returns, or nil if that must be worked out again.
	order []int
}

// clockKey is what a key's name and values suggest.
type clockKey struct {
	rank int
	// These say whether some value was a date, some other had a number, and some other had none.
	sawDate, sawNumber, sawWord bool
	// dayFirst marks a key with a value such as 25-03-2026.
	dayFirst bool
	// Neighbours mostly share a value, so the last that was observed and the last that was read are kept.
	observed, read string
	readAs         Time
}

// isTime holds if the name says so and the values are not all words, or if the values are all dates.
func (k *clockKey) isTime() bool {
	if k.rank != notTime {
		return k.sawDate || k.sawNumber || !k.sawWord
	}
	return k.sawDate && !k.sawNumber && !k.sawWord
}

// unit takes a key that only its values show to be time for a day.
func (k *clockKey) unit() int {
	if k.rank == notTime {
		return day
	}
	return k.rank
}

// NewClock returns a clock for partitions with these keys. Show it every
// partition before asking it the time.
func NewClock(keys []Key) *Clock {
	c := &Clock{keys: make([]clockKey, len(keys))}
	hasYear := slices.ContainsFunc(keys, func(k Key) bool {
		return strings.EqualFold(k.Name, "y") || rankName(k.Name) == year
	})
	for i, key := range keys {
		shortRank, isShort := shortWords[strings.ToLower(key.Name)]
		switch {
		case isShort && hasYear && len(keys) > 1:
			c.keys[i].rank = shortRank
		case key.Name == "":
			c.keys[i].rank = day
		default:
			c.keys[i].rank = rankName(key.Name)
		}
	}
	return c
}

// Observe lets the clock see one partition's values.
func (c *Clock) Observe(keys []Key) {
	for i, key := range keys {
		seen := &c.keys[i]
		if key.Null || key.Value == seen.observed && key.Value != "" {
			continue
		}
		seen.observed = key.Value
		runs := numbers(key.Value)
		switch {
		case isDate(key.Value):
			seen.sawDate = true
			seen.dayFirst = seen.dayFirst || runs[0] > 12 && runs[0] <= 31
		case runs == nil || key.Name == "" && !allDigits(key.Value):
			seen.sawWord = true
		default:
			seen.sawNumber = true
		}
	}
	c.order = nil
}

// TimeKeys returns the indexes of the keys that are time, most significant first.
func (c *Clock) TimeKeys() []int {
	if c.order != nil {
		return c.order
	}
	c.order = []int{}
	hasYear := false
	for i := range c.keys {
		if c.keys[i].isTime() {
			c.order = append(c.order, i)
			hasYear = hasYear || c.keys[i].rank == year
		}
	}
	// Without a year, month=12 or time=0930 means something only within a date, so dates come first.
	position := func(i int) int {
		if !hasYear && c.keys[i].sawDate {
			return c.keys[i].unit() - notTime
		}
		return c.keys[i].unit()
	}
	slices.SortStableFunc(c.order, func(a, b int) int { return cmp.Compare(position(a), position(b)) })
	return c.order
}

// Time returns a partition's time, which is unknown if a time key is null or is
// a word. Every partition of a table without time keys has the same, empty time.
func (c *Clock) Time(keys []Key) (t Time, known bool) {
	for _, i := range c.TimeKeys() {
		key := &c.keys[i]
		if value := keys[i].Value; value != key.read {
			key.read, key.readAs = value, keyTime(value)
		}
		if keys[i].Null || key.readAs == nil {
			return nil, false
		}
		t = append(t, key.readAs...)
		if key.dayFirst && len(key.readAs) == 3 && parseDate(key.read) == nil {
			last := len(t) - 1
			t[last-1], t[last] = t[last], t[last-1]
		}
	}
	return t, true
}

// calendarUnits are the parts of a calendar time, in order.
var calendarUnits = []int{year, month, day, hour, minute, second}

// Calendar returns the year, month, day, hour and so on that the keys give, as
// far as they go without a gap. It is nil if they do not start with a year.
func Calendar(keys []Key) Time {
	clock := NewClock(keys)
	clock.Observe(keys)
	var t Time
	for _, i := range clock.TimeKeys() {
		key := keys[i]
		unit := clock.keys[i].unit()
		date := parseDate(key.Value)
		part := keyTime(key.Value)
		switch {
		case key.Null:
			return t.orNil()
		case date != nil && len(t) < len(date) && slices.Equal(t, date[:len(t)]):
			// The date agrees with what is known so far, and says more.
			t = date
		case len(t) == 0 && unit == month && len(key.Value) == len("yyyymm") && allDigits(key.Value):
			t = Time{part[0] / 100, part[0] % 100}
		case len(t) >= 3 && len(part) == 1 && (part[0] > 59 || len(t) == 3 && part[0] > 24):
			// The number is too large for a time of day, and may be that of a batch.
			return t.orNil()
		case len(part) == 1 && (key.Name == "" || slices.Index(calendarUnits, unit) == len(t)):
			t = append(t, part[0])
		}
	}
	return t.orNil()
}
