package profile

// The causes that the readers of JSON and CSV record. A comment lists the keys of a cause's facts.

// Ways in which a JSON document does not parse. Each has these numbers:
//   - "count", of such documents, of which the rest describes the first;
//   - its place, as "line" or "byte" in a file, or as "value" or "sampled_value" in a column;
//   - "lines_later", if the problem showed on a later line than the document starts on.
const (
	JSONCutShort      Cause = "json.cut_short"
	JSONUnclosedArray Cause = "json.unclosed_array"
	JSONTrailingComma Cause = "json.trailing_comma"
	JSONUnexpected    Cause = "json.unexpected" // found, expected
)

// JSONToken is what the grammar of JSON called for, as the fact "expected". The codes are stored.
type JSONToken string

// What a JSON document can lack.
const (
	ExpectValue          JSONToken = "value"
	ExpectColon          JSONToken = "colon"
	ExpectCommaOrBrace   JSONToken = "comma_or_brace"
	ExpectCommaOrBracket JSONToken = "comma_or_bracket"
	ExpectKey            JSONToken = "key"
	ExpectClosingQuote   JSONToken = "closing_quote"
	ExpectEscape         JSONToken = "escape"
	ExpectHexDigit       JSONToken = "hex_digit"
	ExpectDigit          JSONToken = "digit"
	ExpectNoLeadingZero  JSONToken = "no_leading_zero"
	ExpectEndOfLine      JSONToken = "end_of_line"
	ExpectEndOfValue     JSONToken = "end_of_value"
)

// Ways in which valid JSON troubles other readers.
const (
	JSONInArray     Cause = "json.in_array"
	JSONRunTogether Cause = "json.run_together"
	JSONMultiline   Cause = "json.multiline"
	JSONRepeatedKey Cause = "json.repeated_key" // path
	JSONKeyCase     Cause = "json.key_case"     // path, other
)

// Ways in which a CSV file troubles other readers.
const (
	CSVTitle          Cause = "csv.title"         // rows
	CSVSecondHeader   Cause = "csv.second_header" // declared
	CSVWordsFirst     Cause = "csv.words_first"
	CSVFooter         Cause = "csv.footer" // line or byte
	CSVNotes          Cause = "csv.notes"  // line or byte
	CSVNotUnicode     Cause = "csv.not_unicode"
	CSVThousands      Cause = "csv.thousands"
	CSVShortRow       Cause = "csv.short_row"       // line or byte, cells, columns
	CSVRepeatedHeader Cause = "csv.repeated_header" // line or byte
)

// CSVTypeUnsure is the gap of a column in whose sample a few cells are of another type.
const CSVTypeUnsure Cause = "csv.type_unsure"
