package report

import (
	"io"
	"strings"
	"testing"

	"lakesweep/internal/outcome"
)

func renderText(t *testing.T, run *outcome.Run, terminal Terminal) string {
	t.Helper()
	return render(t, func(w io.Writer, run *outcome.Run) error { return WriteText(w, run, terminal) }, run)
}

func TestTextSaysWhatHappened(t *testing.T) {
	mustContain(t, renderText(t, driftedRun(), Terminal{}),
		"FAIL  1 failing finding.\n",
		"Files       271 listed, 200 read, 70 cached, 1 quarantined\n",
		"fail  timestamp.zone  at: timestamp(us, utc) → int96\n",
		"27 files in 27 partitions, first orders/dt=2026-03-02/region=eu\n",
		"waived: retired",
		"source orders/dt=2026-01-05/region=us/part-7: truncated",
		"Not checked stats of note in orders: no statistics\n")
	mustContain(t, renderText(t, &outcome.Run{}, Terminal{}), "INCOMPLETE  ", "Because ")
}

func TestTextStaysShortAndKeepsTheFailure(t *testing.T) {
	text := renderText(t, crowdedRun("x"), Terminal{})
	if lines := strings.Count(text, "\n"); lines > 150 {
		t.Errorf("%d lines:\n%s", lines, text)
	}
	mustContain(t, text, "the_one_failure", "4,972 findings not shown")
}

func TestTextHasEscapeCodesOnlyForColour(t *testing.T) {
	const clearScreen = "\x1b[2J"
	run := runNamed(clearScreen)
	if text := renderText(t, run, Terminal{}); strings.Contains(text, "\x1b") {
		t.Errorf("without colour: %q", text)
	}
	coloured := renderText(t, run, Terminal{Colour: true})
	if !strings.Contains(coloured, "\x1b[1") || strings.Contains(coloured, clearScreen) {
		t.Errorf("with colour: %q", coloured)
	}
}
