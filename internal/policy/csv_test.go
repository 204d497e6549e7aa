package policy

import (
	"reflect"
	"strings"
	"testing"

	"lakesweep/internal/profile"
)

func TestCSVSettings(t *testing.T) {
	for text, want := range map[string]*profile.CSVSettings{
		`csv: {files: ["*_part_*"], encoding: Shift_JIS, separator: "|", header: false}`: {
			Files: []string{"*_part_*"}, Encoding: "shift_jis", Separator: '|', Header: profile.HeaderAbsent,
		},
		`csv: {separator: "\t", header: TRUE}`:       {Separator: '\t', Header: profile.HeaderPresent},
		`csv: {separator: '\t'}`:                     {Separator: '\t'},
		"csv: {files: a}\n---\ncsv: {files: [b, c]}": {Files: []string{"a", "b", "c"}},
		"csv: {units: false}":                        {Units: profile.HeaderAbsent},
		"csv:":                                       nil,
	} {
		if got := parsed(t, text).CSV; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

func TestAPolicyThatSetsNothingIsBlank(t *testing.T) {
	for text, want := range map[string]bool{
		"": true, "\ufeff\r\n": true, "# critical: [id]\n": true, "---\n{}\n": true, "critical: [id]\n---\n": false,
	} {
		if parsed(t, text).Blank != want || Default().Blank {
			t.Errorf("%q: blank should be %t", text, want)
		}
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"```yaml\ncritical: [id]\n```\n":                 "line 1: found character",
		"critical: [id]\ncsv: {files: *part}\nrules:":    "line 2: unknown anchor",
		"critical: [id]\n\nwidening: sa\x02fe\nrules:\n": "line 3: control characters",
		"waivers:\n- rule: type.changed\n  where:\n":     "line 3: `where` has no condition",
		"waivers: [{rule: type.changed, where: []}]":     "line 1: `where` has no condition",
		`waivers: [{rule: type.changed, where: " "}]`:    `line 1: "" is no condition`,
		"csv: {encoding: latin-99}":                      `line 1: unknown encoding "latin-99"`,
		`csv: {separator: "||"}`:                         `line 1: the separator is "||"`,
		"csv: {header: 1}":                               "line 1: header is",
		"csv: [a]":                                       "line 1: csv should be keys",
	} {
		if _, err := Parse([]byte(text), now); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
