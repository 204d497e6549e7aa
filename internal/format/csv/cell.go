package csv

import (
	"bytes"
	"regexp"
	"slices"

	"lakesweep/internal/shape"
)

// class is what a cell's text looks like.
type class uint8

const (
	null class = iota
	boolean
	integer
	float
	date
	timestamp
	text
	classes
)

// spelling is how numbers were written, as a set.
type spelling uint8

const (
	decimalPoint spelling = 1 << iota
	decimalComma
	thousands
)

// nulls are what exports write for a missing value.
var nulls = []string{`\N`, "null", "NA", "N/A", "#N/A", "<NA>", "None", "NaT", "NaN"}

var (
	exponentTail = regexp.MustCompile(`^[eE][-+]?\d+$`)
	// A first group of up to three digits, then groups of three, then any fraction after the other mark.
	groupedByComma = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	groupedByOther = regexp.MustCompile(`^[1-9]\d{0,2}((\.\d{3})+(,\d+)?|([\x{a0}\x{202f}']\d{3})+([.,]\d+)?)$`)
	timeOfDay      = regexp.MustCompile(`^[T ]\d\d:\d\d(:\d\d([.,]\d+)?)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)?$`)
)

// isOneOf reports whether a cell is one of the words, in any letter case.
func isOneOf(cell []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return len(word) == len(cell) && bytes.EqualFold(cell, []byte(word))
	})
}

func classify(cell []byte) (class, spelling) {
	if len(cell) == 0 {
		return null, 0
	}
	if isDate(cell) {
		if len(cell) == len("2006-01-02") {
			return date, 0
		} else if timeOfDay.Match(cell[len("2006-01-02"):]) {
			return timestamp, 0
		}
	}
	unsigned := cell
	if cell[0] == '-' || cell[0] == '+' {
		unsigned = cell[1:]
	}
	switch {
	case leadingDigits(unsigned) > 0, len(unsigned) > 1 && unsigned[0] == '.':
		return classifyNumber(unsigned)
	case isOneOf(cell, "true", "false"):
		return boolean, 0
	case isOneOf(cell, nulls...):
		return null, 0
	case isOneOf(unsigned, "inf", "infinity"):
		return float, 0
	}
	return text, 0
}

func leadingDigits(cell []byte) (n int) {
	for n < len(cell) && cell[n]-'0' <= 9 {
		n++
	}
	return n
}

func isDate(cell []byte) bool {
	if len(cell) < 10 || cell[4] != '-' || cell[7] != '-' {
		return false
	}
	if leadingDigits(cell) != 4 || leadingDigits(cell[5:]) != 2 || leadingDigits(cell[8:]) != 2 {
		return false
	}
	month, day := string(cell[5:7]), string(cell[8:10])
	return month >= "01" && month <= "12" && day >= "01" && day <= "31"
}

func classifyNumber(cell []byte) (class, spelling) {
	whole := leadingDigits(cell)
	switch {
	case whole > 1 && cell[0] == '0':
		// A postcode or an account number would lose its leading zero as a number.
		return text, 0
	case whole == len(cell):
		return integer, 0
	}
	var spelled spelling
	rest := cell[whole:]
	decimals := leadingDigits(rest[1:])
	if rest[0] == '.' && whole+decimals > 0 {
		rest = rest[1+decimals:]
		spelled = decimalPoint
	} else if rest[0] == ',' && decimals > 0 {
		rest = rest[1+decimals:]
		// 1,234 is a number either way, but does not show which decimal mark is used.
		if !groupedByComma.Match(cell) {
			spelled = decimalComma
		}
	}
	switch {
	case len(rest) == 0 || exponentTail.Match(rest):
		return float, spelled
	case groupedByComma.Match(cell), groupedByOther.Match(cell):
		if mark := bytes.LastIndexByte(cell, ','); mark >= 0 && !groupedByComma.Match(cell) {
			return float, thousands | decimalComma
		}
		return float, thousands
	}
	return text, 0
}

// column is what a sample showed of one column.
type column struct {
	counts   [classes]int64
	spelling spelling
}

func (c *column) add(cell []byte) {
	class, spelled := classify(cell)
	c.counts[class]++
	c.spelling |= spelled
}

func (c *column) merge(other *column) {
	for class, n := range other.counts {
		c.counts[class] += n
	}
	c.spelling |= other.spelling
}

// minOutliers is how many cells of another type a sample must show, for another
// sample of the same file to be sure to show some too.
const minOutliers = 24

// infer returns the narrowest type that holds every cell. A sample in which a
// few cells differ from the rest is unsure, since another might have missed them.
func (c *column) infer(sampled bool) (t shape.Type, unsure bool) {
	n := &c.counts
	numbers := n[integer] + n[float]
	times := n[date] + n[timestamp]
	all := numbers + times + n[boolean] + n[text]
	usual := max(numbers, times, n[boolean])
	outliers := all - usual
	switch {
	case all == 0:
		return shape.Type{}, false
	case sampled && outliers > 0 && outliers < min(minOutliers, usual):
		return shape.Type{}, true
	case outliers > 0:
		return shape.Type{Kind: shape.String}, false
	case n[boolean] > 0:
		return shape.Type{Kind: shape.Boolean}, false
	case n[timestamp] > 0:
		return shape.Type{Kind: shape.Timestamp, Unit: shape.Micros}, false
	case n[date] > 0:
		return shape.Type{Kind: shape.Date}, false
	case n[float] > 0:
		return shape.Type{Kind: shape.Float, Size: 64}, false
	}
	return shape.Type{Kind: shape.Int, Size: 64}, false
}
