package judge

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/reader"
	"lakesweep/internal/rules/readers"
	"lakesweep/internal/words"
)

const readersScope = "Readers are judged by columns and types only: not by values, encodings, codecs, " +
	"Arrow's own metadata, or annotations that Lakesweep takes for alike, such as JSON and string."

var outcomeVerbs = map[reader.Outcome]string{
	reader.Nulls: "returns nulls for, or leaves out,",
	reader.Wrong: "is wrong on",
	reader.Fails: "fails on",
}

// readerLimit says at the top of a report what was found for each reader, so that no finding below surprises.
func (in *inquiry) readerLimit() outcome.Limit {
	if len(in.request.Readers) == 0 {
		return outcome.Limit{}
	}
	var columns groups[readers.Effect]
	troubled := map[*reader.Reader]bool{}
	for _, table := range slices.Sorted(maps.Keys(in.readers.results)) {
		result := in.readers.results[table]
		for _, effect := range slices.SortedFunc(maps.Keys(result.Effects), compareEffects) {
			name := cmp.Or(effect.Column, "all columns") + inTables(table)
			effect.Column = ""
			columns.add(effect, name)
			troubled[effect.Reader] = troubled[effect.Reader] || effect.IsOfLake()
		}
	}
	items := in.readersInShort(in.readers.answered(), troubled)
	summary := strings.Join(items, " ") + " They are judged by columns and types only"
	// The report of a run that fails keeps only the first few items.
	items = append(items, readersScope)
	slices.SortFunc(columns.keys, compareEffects)
	for _, effect := range columns.keys {
		item := effect.Reader.String() + " " + outcomeVerbs[effect.Outcome] + " " +
			strings.Join(columns.names[effect], ", ")
		if effect.When != "" {
			item += ", but only " + string(effect.When)
		} else if effect.Outcome.Breaks() && in.outcome.Report.Verdict == finding.Passed {
			item += ", which the policy accepts"
		}
		items = append(items, item+".")
	}
	return newLimit(outcome.LimitReaders, items, "%s", summary)
}

// readersInShort names every reader once, by what was found in the lake's own files.
func (in *inquiry) readersInShort(answered, troubled map[*reader.Reader]bool) (sentences []string) {
	files := "the lake"
	if in.request.IsCutover() {
		files = "the target"
	}
	var names groups[string]
	for _, r := range in.request.Readers {
		switch {
		case troubled[r]:
			names.add("Not all of "+files+" is read well by ", r.Title)
		case answered[r]:
			names.add("Of what was checked, nothing in "+files+" breaks ", r.Title)
		default:
			names.add("Nothing is known of "+files+" in ", r.Title)
		}
	}
	for _, opening := range names.keys {
		sentences = append(sentences, opening+words.And(names.names[opening])+".")
	}
	return sentences
}

func compareEffects(a, b readers.Effect) int {
	return cmp.Or(
		cmp.Compare(a.When, b.When),
		cmp.Compare(slices.Index(reader.All, a.Reader), slices.Index(reader.All, b.Reader)),
		cmp.Compare(a.Outcome, b.Outcome),
		cmp.Compare(a.Column, b.Column),
	)
}
