package files

import (
	"cmp"
	"fmt"
	"unicode/utf8"

	"lakesweep/internal/profile"
	"lakesweep/internal/words"
)

// placeInText says where a flaw is. The line is unknown in a sample from the middle of a large file.
func placeInText(f profile.Flaw) string {
	if line, known := f.Numbers["line"]; known {
		return fmt.Sprintf("line %d", line)
	}
	return fmt.Sprintf("byte %d", f.Numbers["byte"])
}

func csvFlaw(f profile.Flaw) (message, advice string) {
	const saveWhole = "Save the file with one header, and with every cell in every row."
	const declareUnits = "Put `csv: {units: false}` in the policy if the row is data, and `csv: {units: true}` if not."
	switch f.Cause {
	case profile.CSVTitle:
		message = fmt.Sprintf("Its table starts below a title of %s, which a reader takes for the header or for data.",
			words.Count(f.Numbers["rows"], "row"))
	case profile.CSVSecondHeader:
		message = "It has a second header row, such as units, which a reader takes for data."
		if f.Numbers["declared"] == 0 {
			message += " That is a guess, and the row was left out. The policy's csv.units says which it is."
			advice = declareUnits
		}
	case profile.CSVWordsFirst:
		message = "The row under its header has only words, above columns of numbers, dates or booleans. " +
			"It was counted as data, but may be units. The policy's csv.units says which it is."
		advice = declareUnits
	case profile.CSVFooter:
		message = fmt.Sprintf("The row at %s is a total or a footer, which a reader takes for data.", placeInText(f))
	case profile.CSVNotes:
		message = fmt.Sprintf("From %s on it has notes below its table, which a reader takes for data.", placeInText(f))
	case profile.CSVNotUnicode:
		message = "It is not Unicode, so it was read as Windows-1252, which may be wrong. " +
			"The policy's csv.encoding says what it is."
		advice = "Save it as UTF-8, or declare its encoding in the policy, as in `csv: {encoding: Shift_JIS}`."
	case profile.CSVThousands:
		message = "Its numbers have thousands separators, which a reader takes for text."
	case profile.CSVShortRow:
		message = fmt.Sprintf("The row at %s has %s of %d, so a reader takes the last columns for null.",
			placeInText(f), words.Count(f.Numbers["cells"], "cell"), f.Numbers["columns"])
		advice = saveWhole
	case profile.CSVRepeatedHeader:
		message = fmt.Sprintf("The header comes again at %s, where a reader takes it for data.", placeInText(f))
		advice = saveWhole
	}
	return message, advice
}

func csvGap(gap profile.Gap) (reason string) {
	if gap.Cause == profile.CSVTypeUnsure {
		return "a few sampled cells are of another type, too few to tell drift from luck"
	}
	return ""
}

func jsonFlaw(f profile.Flaw) (message, advice string) {
	const needsLines = ", and line-based readers need one document a line."
	switch f.Cause {
	case profile.JSONInArray:
		message = "Its documents are the elements of an array" + needsLines
	case profile.JSONRunTogether:
		message = "Its documents are run together on one line" + needsLines
	case profile.JSONMultiline:
		message = "Its documents span several lines" + needsLines
	case profile.JSONRepeatedKey:
		message = fmt.Sprintf("One object has the key %s twice, and readers differ on which value they keep.",
			f.Names["path"])
	case profile.JSONKeyCase:
		message = fmt.Sprintf("The key %s is also spelled %s, and most readers take the two for one.",
			f.Names["path"], f.Names["other"])
	case profile.JSONCutShort:
		message = malformedJSON(f, "it is cut short")
	case profile.JSONUnclosedArray:
		message = malformedJSON(f, "the file ends before its array is closed")
	case profile.JSONTrailingComma:
		message = malformedJSON(f, "a comma follows the last item")
	case profile.JSONUnexpected:
		first, _ := utf8.DecodeRuneInString(f.Names["found"])
		found := cmp.Or(jsonMistakes[f.Names["found"]], fmt.Sprintf("%q", first))
		expected := cmp.Or(jsonTokens[profile.JSONToken(f.Names["expected"])], f.Names["expected"])
		message = malformedJSON(f, found+" stands in place of "+expected)
	}
	return message, ""
}

func malformedJSON(f profile.Flaw, why string) string {
	where := "at " + placeInText(f)
	if n := f.Numbers["value"]; n > 0 {
		where = fmt.Sprintf("in %s at line %d of its values, nulls aside,", f.Column, n)
	} else if n := f.Numbers["sampled_value"]; n > 0 {
		where = fmt.Sprintf("in %s at line %d of its sample", f.Column, n)
	}
	if later := f.Numbers["lines_later"]; later > 0 {
		why = fmt.Sprintf("it is still open %s later, where %s", words.Count(later, "line"), why)
	}
	message := fmt.Sprintf("The document %s does not parse: %s.", where, why)
	if count := f.Numbers["count"]; count > 1 {
		message += fmt.Sprintf(" It is the first of %s.", words.Number(count))
	}
	return message
}

// jsonMistakes names what people put into JSON that it does not allow.
var jsonMistakes = map[string]string{
	"NaN":      "NaN, which JSON lacks,",
	"Infinity": "Infinity, which JSON lacks,",
	"//":       "a comment",
	"/*":       "a comment",
	"#":        "a comment",
	"```":      "a Markdown code fence",
	"'":        "a single quote",
	"\ufeff":   "a second byte-order mark",
	"\n":       "the end of the line",
	"\r":       "the end of the line",
}

var jsonTokens = map[profile.JSONToken]string{
	profile.ExpectValue:          "a value",
	profile.ExpectColon:          "a colon",
	profile.ExpectCommaOrBrace:   "a comma or a closing brace",
	profile.ExpectCommaOrBracket: "a comma or a closing bracket",
	profile.ExpectKey:            "a key in double quotes",
	profile.ExpectClosingQuote:   "a closing quote",
	profile.ExpectEscape:         "an escape sequence",
	profile.ExpectHexDigit:       "a hexadecimal digit",
	profile.ExpectDigit:          "a digit",
	profile.ExpectNoLeadingZero:  "a number without leading zeros",
	profile.ExpectEndOfLine:      "the end of the line",
	profile.ExpectEndOfValue:     "the end of the value",
}
