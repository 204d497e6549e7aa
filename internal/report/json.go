package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"unicode"

	"lakesweep/internal/outcome"
)

// jsonMaxItems caps each list. The counts beside the lists are not capped.
const jsonMaxItems = 1000

// WriteJSON writes the report that docs/report.schema.json describes.
func WriteJSON(w io.Writer, run *outcome.Run) error {
	capped := *run
	capped.Findings = keepWorst(run.Findings, jsonMaxItems)
	capped.Fixed = keepWorst(run.Fixed, jsonMaxItems)
	capped.Quarantine, _ = capList(run.Quarantine, jsonMaxItems)
	capped.NotChecked, _ = capList(run.NotChecked, jsonMaxItems)
	if len(run.Tables) > jsonMaxItems {
		// The tables that have a failing file come first, and then those of which least was proved.
		capped.Tables = slices.SortedStableFunc(slices.Values(run.Tables), func(a, b outcome.Table) int {
			return cmp.Or(cmp.Compare(min(b.FailingFiles, 1), min(a.FailingFiles, 1)), len(a.Proved)-len(b.Proved))
		})[:jsonMaxItems]
	}
	return EncodeJSON(w, &capped)
}

// EncodeJSON writes indented JSON that is safe on a terminal: it also escapes
// the control characters that JSON allows as they are.
func EncodeJSON(w io.Writer, value any) error {
	var text, safe bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	for _, c := range text.String() {
		if c > '~' && unicode.In(c, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&safe, `\u%04x`, c)
		} else {
			safe.WriteRune(c)
		}
	}
	_, err := safe.WriteTo(w)
	return err
}
