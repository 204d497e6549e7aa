package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/words"
)

// fact is a labelled value in a report. Like every phrase that the formats share, it holds names from the lake
// unescaped, because each format escapes them in its own way.
type fact struct {
	Name, Value string
	// Literal marks a value that people copy, such as a path or a digest.
	Literal bool
}

func proseFact(name, value string) fact   { return fact{Name: name, Value: value} }
func literalFact(name, value string) fact { return fact{Name: name, Value: value, Literal: true} }

func nonEmptyFacts(facts ...fact) []fact {
	return slices.DeleteFunc(facts, func(f fact) bool { return f.Value == "" })
}

// lakeFacts says what the run judged.
func lakeFacts(run *outcome.Run) []fact {
	return nonEmptyFacts(
		literalFact("Target", run.Target),
		literalFact("Source", run.Source),
		literalFact("Contract", run.Contract),
	)
}

// listingFacts says which of the lake's files that was.
func listingFacts(run *outcome.Run) []fact {
	return nonEmptyFacts(
		proseFact("Scope", scopePhrase(run.Scope)),
		proseFact("Listed", utcPhrase(run.ListedAt)),
		literalFact("Files digest", run.FilesDigest),
	)
}

// runFacts says when the run took place, with which settings and at what cost.
func runFacts(run *outcome.Run) []fact {
	tiers := run.Tiers
	readers := countsPhrase(count{tiers.Native, "native"}, count{tiers.DuckDB, "DuckDB"}, count{tiers.Arrow, "Arrow"})
	return nonEmptyFacts(
		literalFact("Run", run.RunID),
		proseFact("Started", utcPhrase(run.StartedAt)),
		literalFact("Labels", strings.Join(labelPairs(run.Labels), " ")),
		proseFact("Fails on", failOnPhrase(run)),
		proseFact("Files", countsPhrase(fileCounts(run.Files)...)),
		proseFact("Read by", readers),
		proseFact("Cost", costPhrase(run.Cost)),
		literalFact("Policy digest", run.PolicyDigest),
		proseFact("Lakesweep", run.Version),
	)
}

// fileCounts says what became of the files.
func fileCounts(files outcome.Files) []count {
	return []count{
		{files.Read, "read"},
		{files.Cached, "cached"},
		{files.Carried, "carried"},
		{files.Quarantined, "quarantined"},
		{files.Pending, "pending"},
		{files.Ignored, "ignored"},
	}
}

func labelPairs(labels map[string]string) (pairs []string) {
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, name+"="+labels[name])
	}
	return pairs
}

func costPhrase(cost outcome.Cost) string {
	return fmt.Sprintf("%s, %s, %s, %s",
		secondsPhrase(cost.Seconds),
		words.Count(cost.Lists, "list request"),
		words.Count(cost.Reads, "read"),
		words.Bytes(cost.Bytes))
}

// sizePhrase says how large the lake is.
func sizePhrase(run *outcome.Run) string {
	size := words.Count(run.TableCount, "table") + ", " + words.Count(run.PartitionCount, "partition")
	if run.Command == "catalog" {
		return size
	}
	rows := "unknown rows"
	if run.Rows.Known() {
		rows = words.Count(int64(run.Rows), "row")
	}
	return size + ", " + rows + sourceRowsPhrase(run)
}

// sourceRowsPhrase follows the target's row count. It is empty outside a cutover.
func sourceRowsPhrase(run *outcome.Run) string {
	if run.SourceRows == nil {
		return ""
	}
	return " (source: " + rowsPhrase(*run.SourceRows) + ")"
}

// wholeLake is the scope of a run that nothing narrowed.
const wholeLake = "everything"

func scopePhrase(scope outcome.StatedScope) string {
	parts := narrowings(scope)
	if len(parts) == 0 {
		parts = append(parts, wholeLake)
	}
	if scope.TableDepth != nil {
		parts = append(parts, fmt.Sprintf("tables at depth %d", *scope.TableDepth))
	}
	return strings.Join(parts, "; ")
}

// narrowings says each way in which a run left out part of a lake.
func narrowings(scope outcome.StatedScope) (parts []string) {
	if len(scope.Tables) > 0 {
		parts = append(parts, "only the tables "+strings.Join(scope.Tables, ", "))
	}
	if len(scope.Where) > 0 {
		parts = append(parts, "where "+strings.Join(scope.Where, " and "))
	}
	if len(scope.LeftOut) > 0 {
		parts = append(parts, "leaving out of both sides what that would split: "+leftOutPhrase(scope.LeftOut))
	}
	if len(scope.Exclude) > 0 {
		parts = append(parts, "excluding "+strings.Join(scope.Exclude, ", "))
	}
	if scope.Manifest != "" {
		parts = append(parts, "only what "+scope.Manifest+" lists")
	}
	return parts
}

func leftOutPhrase(leftOut map[string][]string) string {
	var phrases []string
	for _, table := range slices.Sorted(maps.Keys(leftOut)) {
		phrase := strings.Join(leftOut[table], " and ")
		if table != "" {
			phrase += " of " + table
		}
		phrases = append(phrases, phrase)
	}
	return strings.Join(phrases, ", ")
}

// tablePhrase names a table, which has no name when it is the whole lake.
func tablePhrase(name string) string { return cmp.Or(name, "(root)") }

func failOnPhrase(run *outcome.Run) string {
	if run.FailOnNew {
		return finding.New
	}
	return cmp.Or(run.FailOn, finding.Fail).String()
}

// mostUnusedWaivers is how many a note names. The JSON report has them all.
const mostUnusedWaivers = 10

// notesOf returns the notes that are not among the run's limits, after one that names its unused waivers.
func notesOf(run *outcome.Run) []string {
	isLimit := map[string]bool{}
	for _, l := range run.Limits {
		for _, item := range l.Items {
			isLimit[item] = true
		}
	}
	notes := slices.DeleteFunc(slices.Clone(run.Notes), func(note string) bool { return isLimit[note] })
	if len(run.UnusedWaivers) == 0 {
		return notes
	}
	note := fmt.Sprintf("%s matched nothing: %s.",
		words.Count(len(run.UnusedWaivers), "waiver"), words.List(run.UnusedWaivers, mostUnusedWaivers))
	return append([]string{note}, notes...)
}
