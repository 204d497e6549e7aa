package report

import (
	"maps"
	"slices"
	"strings"

	"lakesweep/internal/finding"
)

// readerFacts sets apart what each reader does, since a message that has them all is too long to show.
func readerFacts(f *finding.Finding) (facts []fact) {
	for _, note := range f.ReaderNotes {
		facts = append(facts, proseFact("Reader", note))
	}
	return facts
}

// readersPhrase gives just the outcomes, for a finding that has one line.
func readersPhrase(f *finding.Finding) string {
	var outcomes []string
	for _, name := range slices.Sorted(maps.Keys(f.Readers)) {
		outcomes = append(outcomes, name+": "+f.Readers[name])
	}
	if f.ReadersWhen != "" {
		return f.ReadersWhen + ", " + strings.Join(outcomes, ", ")
	}
	return strings.Join(outcomes, ", ")
}
