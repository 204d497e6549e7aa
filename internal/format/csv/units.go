package csv

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/currency"

	"lakesweep/internal/profile"
)

// unitsBelow is 1 if the row under the header is a second header, such as units. Such a row has only text:
// above several typed columns, or above one while its other cells are blank. So may a row of data, and
// where every row counts it is kept, as one in doubt, unless its words are known units.
func (o *opening) unitsBelow(header int, options Options) (rows int, inDoubt bool) {
	i := header + 1
	if options.units == profile.HeaderAbsent || i+1 >= len(o.rows) || o.rows[i].typedCells() > 0 {
		return 0, false
	}
	typed, named := o.typedColumns(i)
	looksSo := named > 1 || named == 1 && typed > 1 && o.rows[i].filled() == 1
	switch {
	case options.units == profile.HeaderPresent && named > 0:
		return 1, false
	case looksSo && (!options.CountsRows || o.rows[i].holdsOnlyUnits()):
		return 1, false
	}
	return 0, looksSo
}

// holdsOnlyUnits reports whether a row has a unit, and nothing but units, brackets and dashes.
func (r *row) holdsOnlyUnits() (found bool) {
	isBetweenUnits := func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune("()[]/*·^-23²³", c) }
	for _, cell := range r.cells {
		for word := range strings.FieldsFuncSeq(string(cell), isBetweenUnits) {
			if !isUnit(word) {
				return false
			}
			found = true
		}
	}
	return found
}

var commonUnits = strings.Fields(`% ‰ # no. pcs count units ppm ppb ° °C °F K deg degC degF rad
	mm cm m km in ft mi mg g kg t lb lbs oz ml mL l L gal ha ns µs us ms s sec seconds min minutes h hours d days years
	Hz kHz MHz rpm mph Pa hPa kPa MPa bar mbar psi N kN J kJ kcal W kW MW Wh kWh MWh mV V kV mA A dB mol mmol
	bytes kB KB MB GB`)

func isUnit(word string) bool {
	// ISO's code for no currency is XXX, which is also how people blank out a value.
	money, err := currency.ParseISO(word)
	isCode := err == nil && money != currency.XXX && word == strings.ToUpper(word)
	isSign := strings.TrimFunc(word, func(c rune) bool { return unicode.Is(unicode.Sc, c) }) == ""
	return isCode || isSign || slices.Contains(commonUnits, word)
}
