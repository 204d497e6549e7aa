package digest

import (
	"bytes"
	"math"
	"strconv"
	"unsafe"

	"github.com/x448/float16"

	"lakesweep/internal/column"
	"lakesweep/internal/shape"
)

// textCode reads text as the pick's type. Text that is no such value equals only the same text.
func (n *node) textCode(text []byte, decimalComma bool) Hash {
	if n.pick.Type.Kind == shape.UUID && len(text) == 36 {
		return bytesCode(bytes.ToLower(text))
	}
	if n.class == column.Strings || n.class == column.Variants {
		return bytesCode(text)
	}
	if code, ok := n.parse(bytes.TrimSpace(text), decimalComma); ok {
		return code
	}
	return tagged(bytesCode(text), tagMisfit)
}

func (n *node) parse(text []byte, decimalComma bool) (code Hash, ok bool) {
	switch n.class {
	case column.Booleans:
		return booleanCode(text)
	case column.Instants, column.TimesOfDay:
		return n.timeTextCode(text)
	case column.Numbers:
		if decimalComma {
			text = n.withPoint(text)
		}
		if n.pick.Type.Kind == shape.Float {
			return n.floatTextCode(text)
		}
		return n.numberCode(text)
	}
	return code, false
}

// withPoint exchanges commas and points, so that a point which groups digits is not taken for the decimal mark.
func (n *node) withPoint(text []byte) []byte {
	n.text = append(n.text[:0], text...)
	for i, c := range n.text {
		if c == ',' || c == '.' {
			n.text[i] = ',' + '.' - c
		}
	}
	return n.text
}

// booleans has the falsehoods in its even places.
var booleans = []string{"false", "true", "0", "1", "f", "t"}

func booleanCode(text []byte) (Hash, bool) {
	for i, word := range booleans {
		if len(word) == len(text) && bytes.EqualFold(text, []byte(word)) {
			return wordCode(int64(i % 2)), true
		}
	}
	return Hash{}, false
}

// view spares a copy for strconv, which keeps no reference to its input.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// floatTextCode reads text as a float, unless it has digits that the float would lose. Then it is the exact number.
func (n *node) floatTextCode(text []byte) (Hash, bool) {
	size := n.pick.Type.Size
	x, err := strconv.ParseFloat(view(text), max(size, 32))
	if size == 16 && !math.IsNaN(x) {
		x = float64(float16.Fromfloat32(float32(x)).Float32())
	}
	if err == nil && !n.spells(text, x) {
		return n.numberCode(text)
	}
	return floatCode(x), err == nil
}

// safeDigits is how many digits a float of some size keeps of any number, unless that is very small.
func safeDigits(size int) int {
	switch size {
	case 64:
		return 15
	case 32:
		return 6
	}
	return 0
}

// leastNormal is the least float32 that has all its bits.
const leastNormal = 0x1p-126

// spells reports whether some writer could have printed x as this text: with as many digits, or with the fewest.
func (n *node) spells(text []byte, x float64) bool {
	size := n.pick.Type.Size
	if len(text) <= safeDigits(size) && math.Abs(x) >= leastNormal {
		return true
	}
	digits, exponent, isDecimal := splitNumber(n.digits[:0], bytes.TrimLeft(text, "+-"))
	n.digits = digits
	if !isDecimal || len(digits) == 0 || len(digits) <= safeDigits(size) && math.Abs(x) >= leastNormal {
		return true
	}
	var printed, kept [32]byte
	for _, way := range [...]struct{ decimals, bits int }{{len(digits) - 1, 64}, {-1, max(size, 32)}, {-1, 64}} {
		spelling := strconv.AppendFloat(printed[:0], math.Abs(x), 'e', way.decimals, way.bits)
		own, ownExponent, _ := splitNumber(kept[:0], spelling)
		if ownExponent == exponent && bytes.Equal(own, digits) {
			return true
		}
	}
	return false
}

// wideDigits is how many digits always fit in 128 bits.
const wideDigits = 38

// numberCode reads a decimal number exactly, however many digits it has.
func (n *node) numberCode(text []byte) (code Hash, ok bool) {
	negative := len(text) > 0 && text[0] == '-'
	if negative || len(text) > 0 && text[0] == '+' {
		text = text[1:]
	}
	digits, exponent, ok := splitNumber(n.digits[:0], text)
	n.digits = digits
	if len(digits) == 0 {
		return Hash{}, ok
	}
	if len(digits)+max(exponent, 0) > wideDigits {
		n.digits = strconv.AppendBool(strconv.AppendInt(append(digits, 'e'), int64(exponent), 10), negative)
		return tagged(bytesCode(n.digits), tagHuge), ok
	}
	var unscaled column.Int128
	for _, digit := range digits {
		unscaled = unscaled.MulAdd(10, int64(digit-'0'))
	}
	for range exponent {
		unscaled = unscaled.MulAdd(10, 0)
	}
	if negative {
		unscaled = unscaled.Neg()
	}
	return wideCode(unscaled, max(-exponent, 0)), ok
}

// splitNumber returns an unsigned number's digits, with no zeros at either end, and their power of ten.
func splitNumber(digits, text []byte) (_ []byte, exponent int, ok bool) {
	inFraction := false
	for i, c := range text {
		switch {
		case isDigit(c):
			ok = true
			if c != '0' || len(digits) > 0 {
				digits = append(digits, c)
			}
			if inFraction {
				exponent--
			}
		case c == '.' && !inFraction:
			inFraction = true
		case c == 'e' || c == 'E':
			power, err := strconv.ParseInt(view(text[i+1:]), 10, 24)
			return trimZeros(digits, exponent+int(power), ok && err == nil)
		default:
			return digits, 0, false
		}
	}
	return trimZeros(digits, exponent, ok)
}

func trimZeros(digits []byte, exponent int, ok bool) ([]byte, int, bool) {
	trimmed := bytes.TrimRight(digits, "0")
	return trimmed, exponent + len(digits) - len(trimmed), ok
}

func isDigit(c byte) bool { return c-'0' <= 9 }
