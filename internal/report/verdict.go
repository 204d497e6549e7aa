package report

import (
	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/words"
)

// verdictPhrase gives the reason for the verdict in a sentence.
func verdictPhrase(run *outcome.Run) string {
	switch {
	case run.Verdict == finding.Failed:
		return failuresPhrase(run)
	case run.Verdict == finding.Incomplete:
		return "Not everything could be judged, so this is not a pass."
	case run.FindingCounts.Warn > 0:
		warnings := words.Count(run.FindingCounts.Warn, "warning")
		return "No failing finding, and " + warnings + "." + waivedPhrase(run) + splitPhrase(run)
	}
	return "No failing finding, and no warning." + waivedPhrase(run) + splitPhrase(run)
}

// waivedPhrase keeps a pass that needed waivers from being taken for one that found nothing.
func waivedPhrase(run *outcome.Run) string {
	waived := 0
	for i := range run.Findings {
		if run.Findings[i].Waiver != "" {
			waived++
		}
	}
	if waived == 0 {
		return ""
	}
	return " The policy waives " + words.Count(waived, "finding") + "."
}

// splitPhrase keeps a pass from being taken for one of all that --where matches.
func splitPhrase(run *outcome.Run) string {
	if len(run.Scope.LeftOut) == 0 {
		return ""
	}
	return " Some of what --where matches was not compared, since it would be split."
}

func failuresPhrase(run *outcome.Run) string {
	failing := 0
	tables := map[string]bool{}
	for i := range run.Findings {
		f := &run.Findings[i]
		if run.Fails(f) {
			failing++
			tables[f.Table] = true
		}
	}
	phrase := words.Count(failing, "failing finding")
	// Findings can name more tables than the lake has, such as tables that vanished.
	if run.TableCount > 1 && int64(len(tables)) <= run.TableCount {
		phrase += " in " + words.Number(len(tables)) + " of " + words.Count(run.TableCount, "table")
	}
	if run.FailOnNew && run.ExitVerdict() != finding.Failed {
		phrase += ", but none is new"
	}
	return phrase + "."
}

// incompleteReasons says what kept the run from judging everything. A failed run may have some too.
func incompleteReasons(run *outcome.Run) []string {
	if len(run.Incomplete) == 0 && run.Verdict == finding.Incomplete {
		return []string{"The run did not finish."} // it was never decided
	}
	return run.Incomplete
}

// quarantineExamples follows a list of only some of the files in quarantine. The limits account for all.
func quarantineExamples(run *outcome.Run) string {
	return "These are examples. --out FILE.csv says what is wrong with each of the " +
		words.Count(run.Files.Quarantined, "file") + "."
}
