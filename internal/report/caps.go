package report

import (
	"cmp"
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/words"
)

// boundedText clips text from a lake to a width, and spells out the characters that would not show.
func boundedText(text string, width int) string { return words.Printable(words.Clip(text, width)) }

// capList returns the first items of a list, and how many that leaves out.
func capList[T any](items []T, limit int) (first []T, more int) {
	first = items[:min(len(items), limit)]
	return first, len(items) - len(first)
}

// worstFirst orders findings by severity, so that capping them never hides a failure behind a warning.
func worstFirst(findings []finding.Finding) []*finding.Finding {
	sorted := make([]*finding.Finding, len(findings))
	for i := range findings {
		sorted[i] = &findings[i]
	}
	slices.SortStableFunc(sorted, func(a, b *finding.Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	return sorted
}

// keepWorst drops the mildest findings past a limit, and keeps the order of the rest.
func keepWorst(findings []finding.Finding, limit int) []finding.Finding {
	if len(findings) <= limit {
		return findings
	}
	isKept := map[*finding.Finding]bool{}
	for _, f := range worstFirst(findings)[:limit] {
		isKept[f] = true
	}
	kept := make([]finding.Finding, 0, limit)
	for i := range findings {
		if isKept[&findings[i]] {
			kept = append(kept, findings[i])
		}
	}
	return kept
}
