package partition

import (
	"maps"
	"math/bits"
	"slices"
	"sort"
	"strings"
)

// Index finds, among many sets of conditions, those that a partition meets. It gives them in a few groups,
// so that its time does not grow with their number, however they overlap. It is a range tree with a level for
// each condition, built as far as it is used. The zero value is empty. It is not safe for concurrent use.
type Index[T any] struct {
	// met holds the sets that have no further condition.
	met     Group[T]
	ladders map[ladderKey]*ladder[T]
}

// Group holds the values of sets that a partition meets together. Many partitions get the same
// group, so what is worked out from one can be kept by its address.
type Group[T any] struct{ Values []T }

// indexed is a value with the conditions that are still to be tested.
type indexed[T any] struct {
	where []rung
	value T
}

// rung is a condition as its ladder and its value.
type rung struct {
	ladderKey
	bound string
}

// Add files a value under conditions that must all hold. It must not follow a Visit.
func (x *Index[T]) Add(where []Condition, value T) {
	rungs := make([]rung, len(where))
	for i, c := range where {
		rungs[i] = rung{ladderKey{strings.ToLower(c.Key), c.Operator, c.family()}, c.Value}
	}
	// Equalities come first, since they leave the fewest sets for the levels below.
	order := func(r rung) int { return strings.Index("= >= <= !=", r.operator) }
	slices.SortStableFunc(rungs, func(a, b rung) int { return order(a) - order(b) })
	x.add(rungs, value)
}

func (x *Index[T]) add(where []rung, value T) {
	if len(where) == 0 {
		x.met.Values = append(x.met.Values, value)
		return
	}
	key, bound := where[0].ladderKey, where[0].bound
	if x.ladders == nil {
		x.ladders = map[ladderKey]*ladder[T]{}
	}
	if x.ladders[key] == nil {
		x.ladders[key] = &ladder[T]{ladderKey: key, sets: map[string][]indexed[T]{}}
	}
	sets := x.ladders[key].sets
	sets[bound] = append(sets[bound], indexed[T]{where[1:], value})
}

// family is the same for bounds that sort as Compare has them, whatever they are tested against:
// texts, or numbers or dates that have their digits in the same places.
func (c Condition) family() string {
	isDate := c.calendar() != nil
	switch {
	case c.wantsNull():
		return "only " + c.Value
	case !isDate && !allDigits(c.Value) && !numberPattern.MatchString(c.Value):
		return "text"
	case c.Value[0] == '-':
		return "only " + c.Value
	}
	pattern := strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return '0'
		}
		return r
	}, c.Value)
	if isDate {
		// A place takes a time of midnight for its whole day.
		return GrainNames[min(grainOfDate(c.calendar(), notTime), len(calendarUnits))] + " " + pattern
	}
	return pattern
}

// Visit visits groups that together hold, once, the value of each set of conditions that a partition meets.
func (x *Index[T]) Visit(site Site, visit func(*Group[T])) {
	if len(x.met.Values) > 0 {
		visit(&x.met)
	}
	for _, l := range x.ladders {
		for _, met := range l.rungsMetBy(site) {
			for met.first < met.end {
				// Blocks are aligned to their size, so that each rung is in only one of each size.
				size := 1 << min(bits.TrailingZeros(uint(met.first)), bits.Len(uint(met.end-met.first))-1)
				l.block(rungRun{met.first, met.first + size}).Visit(site, visit)
				met.first += size
			}
		}
	}
}

type ladderKey struct{ key, operator, family string }

// ladder holds the sets whose next conditions differ only in values that can be sorted.
type ladder[T any] struct {
	ladderKey
	sets map[string][]indexed[T]
	// rungs holds those values in order, and blocks the sets of some runs of them. Both are nil until a Visit.
	rungs  []string
	blocks map[rungRun]*Index[T]
}

type rungRun struct{ first, end int }

// rungsMetBy returns the conditions that hold for a partition.
func (l *ladder[T]) rungsMetBy(site Site) [2]rungRun {
	if l.rungs == nil {
		l.rungs, l.blocks = slices.SortedFunc(maps.Keys(l.sets), Compare), map[rungRun]*Index[T]{}
	}
	n := len(l.rungs)
	holds := func(operator string, i int) bool { return site.coveredBy(Condition{l.key, operator, l.rungs[i]}) }
	// A partition that lacks the key, or has a null for it, lies nowhere on the ladder: all or none hold.
	if n == 1 || !site.isOrderedBy(Condition{l.key, l.operator, l.rungs[0]}) {
		if holds(l.operator, 0) {
			return [2]rungRun{{0, n}}
		}
		return [2]rungRun{}
	}
	from := func(operator string) int { return sort.Search(n, func(i int) bool { return holds(operator, i) }) }
	until := func(operator string) int { return sort.Search(n, func(i int) bool { return !holds(operator, i) }) }
	switch l.operator {
	case ">", ">=":
		return [2]rungRun{{0, until(l.operator)}}
	case "<", "<=":
		return [2]rungRun{{from(l.operator), n}}
	case "=":
		return [2]rungRun{{from("<="), until(">=")}}
	}
	return [2]rungRun{{0, until(">")}, {from("<"), n}}
}

func (l *ladder[T]) block(run rungRun) *Index[T] {
	below := l.blocks[run]
	if below == nil {
		below = &Index[T]{}
		for _, value := range l.rungs[run.first:run.end] {
			for _, set := range l.sets[value] {
				below.add(set.where, set.value)
			}
		}
		l.blocks[run] = below
	}
	return below
}
