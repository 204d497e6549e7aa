package report

import (
	"strings"
	"testing"

	"lakesweep/internal/outcome"
)

func TestMarkdownSaysWhatHappened(t *testing.T) {
	mustContain(t, render(t, writeMarkdown, driftedRun()),
		"Lakesweep: fail\n", "**1 failing finding.**", "- **Because:** 1 file is in quarantine.",
		"| **fail** | `timestamp.zone` | `orders` | `at` | `timestamp(us, utc)` → `int96` | 27 | "+
			"`orders/dt=2026-03-02/region=eu` |",
		"| info, waived |", "| source | truncated |", "- **Written by:** `parquet-mr 1.13`")
	mustContain(t, render(t, writeMarkdown, cleanRun()), "Lakesweep: pass\n")
	mustContain(t, render(t, writeMarkdown, &outcome.Run{}), "Lakesweep: incomplete\n", "this is not a pass")
}

func TestMarkdownFitsAComment(t *testing.T) {
	for _, name := range []string{"x", strings.Repeat("|", 2000), strings.Repeat("\x01< ", 700)} {
		text := render(t, writeMarkdown, crowdedRun(name))
		if len(text) > 65_536 {
			t.Errorf("%d bytes", len(text))
		}
		mustContain(t, text, "the_one_failure", "### Findings (5,000)", "### Quarantine (5,000)")
	}
}

func TestMarkdownProse(t *testing.T) {
	for text, want := range map[string]string{
		"Column user_id (int64) is gone.": "Column user_id (int64) is gone.",
		"ask @team about #12":             "ask `@team` about `#12`",
		"- a|b":                           "`-` <code>a&#124;b</code>",
		"two\n\n# lines":                  "<code>two&#92;n&#92;n#</code> lines",
	} {
		if got := markdownProse(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
