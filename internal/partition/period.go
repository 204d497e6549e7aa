package partition

import (
	"slices"
	"strings"
)

// Period is the stretch of calendar time that a partition stands for.
type Period struct {
	// Time is nil if the keys give none.
	Time Time
	// Grains has, for each key, how many parts of that time give its value: 1 for a year, 2 for a month,
	// 3 for a day and so on. It is 0 for a key that is no part of the time.
	Grains []int
}

// GrainNames holds the name of each grain.
var GrainNames = [...]string{"", "year", "month", "day", "hour", "minute", "second"}

const monthGrain, dayGrain = 2, 3

// PeriodOf returns a partition's period. Of two dates that disagree, the first counts.
func PeriodOf(keys []Key) Period {
	// A date that names a week or a quarter is only its first day.
	keys = slices.Clone(keys)
	for i := range keys {
		if rank := rankName(keys[i].Name); rank == week || rank == quarter {
			keys[i] = Key{Name: "-", Value: "-"}
		}
	}
	p := Period{Time: Calendar(keys), Grains: make([]int, len(keys))}
	p.Time = p.Time[:min(len(p.Time), len(calendarUnits))]
	clock := NewClock(keys)
	reached := 0
	for i, key := range keys {
		p.Grains[i] = p.grainOf(key, clock.keys[i].rank, reached)
		reached = max(reached, p.Grains[i])
	}
	return p
}

// grainOf takes a plain folder for the part after those that the folders above it have reached.
func (p Period) grainOf(key Key, rank, reached int) int {
	date, numbers := parseDate(key.Value), keyTime(key.Value)
	place := slices.Index(calendarUnits, rank)
	if key.Name == "" {
		place = reached
	}
	switch {
	case key.Null || p.Time == nil:
	case len(date) >= monthGrain && compareCoarsely(date, p.Time) == 0:
		return min(grainOfDate(date, rank), len(p.Time))
	case len(numbers) != 1:
	case rank == month && len(p.Time) >= monthGrain && numbers[0] == 100*p.Time[0]+p.Time[1]:
		return monthGrain
	case place >= 0 && place < len(p.Time) && p.Time[place] == numbers[0]:
		return place + 1
	}
	return 0
}

// grainOfDate leaves out what only fills a date up: a time of midnight, or the first day of a key named month.
func grainOfDate(date Time, rank int) int {
	grain := len(date)
	for grain > dayGrain && date[grain-1] == 0 {
		grain--
	}
	for grain <= dayGrain && date[grain-1] == 1 && (rank == year || rank == month && grain == dayGrain) {
		grain--
	}
	return grain
}

// Grain returns how fine the period is, or 0 if there is none.
func (p Period) Grain() int { return slices.Max(append([]int{0}, p.Grains...)) }

// Within names the period of some grain that this one lies in, as 2026-03 or 2026-03-01T05, or returns "".
func (p Period) Within(grain int) string {
	if p.Time == nil {
		return ""
	}
	return SpellCalendar(p.Time[:min(len(p.Time), grain)])
}

// GrainGiving returns the grain of time that gives the value of a key for a week or a quarter, or else 0.
func GrainGiving(name string) int {
	return map[int]int{quarter: monthGrain, week: dayGrain}[rankName(name)]
}

// Splits names the period of some grain that a condition on time holds only a part of, or returns "".
func (c Condition) Splits(grain int) string {
	bound := c.calendar()
	if !strings.EqualFold(c.Key, TimeKey) || len(bound) <= grain {
		return ""
	}
	period := bound[:grain]
	atStart, atEnd := bound.Instant().Equal(period.Instant()), bound.End().Equal(period.End())
	if atStart && (c.Operator == ">=" || c.Operator == "<") || atEnd && (c.Operator == "<=" || c.Operator == ">") {
		return ""
	}
	return SpellCalendar(period)
}

// PeriodsByTable holds the names of some periods of each table.
type PeriodsByTable map[string][]string

// Holds reports whether a partition lies within one of its table's periods.
func (p PeriodsByTable) Holds(table, keyPath string) bool {
	if len(p[table]) == 0 {
		return false
	}
	own := PeriodOf(Keys(keyPath)).Within(len(calendarUnits))
	return slices.ContainsFunc(p[table], func(period string) bool { return strings.HasPrefix(own, period) })
}
