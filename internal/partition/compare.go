package partition

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

var numberPattern = regexp.MustCompile(`^[+-]?\d{1,40}(\.\d{1,40})?$`)

// CompareValues orders two partition values: numbers as numbers, dates as dates
// at the coarser of the two, and anything else as text with its digits as numbers.
func CompareValues(a, b string) int {
	if a == b {
		return 0
	}
	if allDigits(a) && allDigits(b) {
		x, _ := cutNumber(a)
		y, _ := cutNumber(b)
		return compareNumbers(x, y)
	}
	if numberPattern.MatchString(a) && numberPattern.MatchString(b) {
		x, _ := new(big.Rat).SetString(a)
		y, _ := new(big.Rat).SetString(b)
		return x.Cmp(y)
	}
	x, y := parseDate(a), parseDate(b)
	if x != nil && y != nil {
		return compareCoarsely(x, y)
	}
	return Compare(a, b)
}

// compareCoarsely compares times only as far as both go, so that a month equals each of its days.
func compareCoarsely(a, b Time) int {
	shared := min(len(a), len(b))
	return slices.Compare(a[:shared], b[:shared])
}

// Compare orders paths with runs of digits as numbers, so that 9 comes before 10.
func Compare(a, b string) int {
	// What both start with decides nothing, apart from a number that goes on.
	same := 0
	for i := 0; i < min(len(a), len(b))-1 && a[i] == b[i]; i++ {
		if !isDigit(a[i]) {
			same = i + 1
		}
	}
	for x, y := a[same:], b[same:]; x != "" && y != ""; {
		if !isDigit(x[0]) || !isDigit(y[0]) {
			if x[0] != y[0] {
				return cmp.Compare(x[0], y[0])
			}
			x, y = x[1:], y[1:]
		} else {
			var m, n string
			m, x = cutNumber(x)
			n, y = cutNumber(y)
			order := compareNumbers(m, n)
			if order != 0 {
				return order
			}
		}
		if (x == "") != (y == "") {
			return cmp.Compare(len(x), len(y))
		}
	}
	return strings.Compare(a, b)
}

// compareNumbers orders runs of digits, of any length, that have no leading zeros.
func compareNumbers(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

// cutNumber splits text after its leading digits, and drops their leading zeros.
func cutNumber(text string) (number, rest string) {
	start := 0
	for start < len(text) && text[start] == '0' {
		start++
	}
	end := start
	for end < len(text) && isDigit(text[end]) {
		end++
	}
	return text[start:end], text[end:]
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func allDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return text != ""
}
