package report

import (
	"cmp"
	"slices"
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/words"
)

// claim is an outcome.Claim in words. Its headline is true without its detail.
type claim struct {
	Name, Headline, Detail string
	// Tone is "pass" for all rows, "fail" if some fail, "warn" for anything between, and "none" if nobody looked.
	Tone string
	// Parts divides up the counted rows, for a bar.
	Parts []claimPart
}

type claimPart struct {
	Kind string
	Rows int64
}

// nothingProved stands in for the claims of a run that judged nothing.
const nothingProved = "Nothing was proved: the run ended before anything was judged."

// claimsOf words a run's proof. It is empty if there is none.
func claimsOf(run *outcome.Run) (claims []claim) {
	if run.Proof == nil {
		return nil
	}
	whole, _ := run.Proof.ForEveryRow()
	for i := range run.Proof.Claims {
		c := &run.Proof.Claims[i]
		worded := claim{Headline: "not proved", Detail: whyNotChecked(run, c.Aspect), Tone: "none"}
		if c.Checked {
			worded = wordClaim(run, c)
		} else if slices.Contains(whole, finding.Values) {
			worded.Headline, worded.Detail = "not needed", "they follow from the values"
		}
		worded.Name = capitalised(string(c.Aspect))
		claims = append(claims, worded)
	}
	return claims
}

func capitalised(word string) string {
	first := min(len(word), 1)
	return strings.ToUpper(word[:first]) + word[first:]
}

func wordClaim(run *outcome.Run, c *outcome.Claim) claim {
	total, meaning := run.Proof.Total, meaningOf(run, c.Aspect)
	worded := claim{Tone: "warn", Detail: restPhrase(c), Parts: partsOf(c)}
	switch {
	case total.IsZero():
		worded.Headline, worded.Detail = "not proved", "no rows were compared"
	case c.IsWhole():
		worded.Headline, worded.Detail, worded.Tone = "proved for "+allPhrase(run), meaning, "pass"
	case !c.Proved.IsZero():
		worded.Headline = "proved for " + partPhrase(c.Proved, total) + extentOf(run)
	case c.Sampled == total:
		worded.Headline, worded.Detail = "only sampled, in "+allPhrase(run), "as far as they were read, "+meaning
	case c.Accepted == total:
		worded.Headline = "not proved, but accepted, for " + allPhrase(run)
		worded.Detail = "the differences only warn, or the policy waives them or turns them off"
	default:
		worded.Headline = "proved for none of " + amountPhrase(total) + extentOf(run)
	}
	if c.ColumnsLeftOut > 0 {
		worded.Headline += ", except in " + words.Count(c.ColumnsLeftOut, "column")
	}
	switch {
	case !c.Failing.IsZero():
		worded.Tone = "fail"
	case c.ColumnsLeftOut > 0 || !run.Proof.Listed:
		worded.Tone = "warn"
	}
	return worded
}

func amountPhrase(a outcome.Amount) string {
	rows, files := words.Count(a.Rows, "row"), words.Count(a.UncountedFiles, "uncounted file")
	switch {
	case a.UncountedFiles == 0:
		return rows
	case a.Rows == 0:
		return files
	}
	return rows + " and " + files
}

func allPhrase(run *outcome.Run) string {
	total := run.Proof.Total
	if !run.Proof.Listed || total.Rows+total.UncountedFiles == 1 {
		return "the " + amountPhrase(total) + extentOf(run)
	}
	return "all " + amountPhrase(total) + extentOf(run)
}

func partPhrase(part, total outcome.Amount) string {
	if total.UncountedFiles == 0 {
		return words.Number(part.Rows) + " of " + amountPhrase(total)
	}
	return amountPhrase(part) + ", of " + amountPhrase(total)
}

// extentOf keeps a total from being taken for the whole lake's.
func extentOf(run *outcome.Run) string {
	switch {
	case !run.Proof.Listed:
		return " that could be listed"
	case len(narrowings(run.Scope)) > 0:
		return " in scope"
	}
	return ""
}

// restPhrase says what became of the rows that were not proved.
func restPhrase(c *outcome.Claim) string {
	var parts []string
	say := func(a outcome.Amount, what string) {
		if !a.IsZero() {
			parts = append(parts, amountPhrase(a)+" "+what)
		}
	}
	say(c.Failing, "in partitions that fail")
	say(c.Accepted, "in partitions whose differences were accepted")
	say(c.Sampled, "only sampled")
	say(c.Uncompared, "not compared")
	return strings.Join(parts, "; ")
}

func partsOf(c *outcome.Claim) []claimPart {
	parts := []claimPart{
		{"proved", c.Proved.Rows},
		{"accepted", c.Accepted.Rows},
		{"failing", c.Failing.Rows},
		{"uncompared", c.Sampled.Rows + c.Uncompared.Rows},
	}
	return slices.DeleteFunc(parts, func(p claimPart) bool { return p.Rows == 0 })
}

// meaningOf says what it is for an aspect to be proved.
func meaningOf(run *outcome.Run, aspect finding.Aspect) string {
	switch {
	case aspect == finding.Counts:
		return "each pair of partitions has as many rows on both sides"
	case aspect == finding.Statistics:
		return "null counts, minima and maxima are the source's"
	case aspect == finding.Values:
		return "each row is on both sides, as many times"
	case run.Source != "":
		return "columns and types match the source's" + harmlessPhrase(run)
	case run.Contract != "":
		return "columns and types meet the contract" + harmlessPhrase(run)
	}
	return "columns and types agree with each table's history" + harmlessPhrase(run)
}

// harmlessPhrase keeps shapes that differ harmlessly, as by a widening, from being taken for the same.
func harmlessPhrase(run *outcome.Run) string {
	harmless := 0
	for i := range run.Findings {
		f := &run.Findings[i]
		spec, _ := f.Rule.Spec()
		if !spec.NotAChange && f.Waiver == "" && f.Rule.Disproves(finding.Shapes) {
			harmless++
		}
	}
	if harmless == 0 {
		return ""
	}
	return ", but for " + words.Count(harmless, "harmless or declared change")
}

func whyNotChecked(run *outcome.Run, aspect finding.Aspect) string {
	switch {
	case run.Command == "catalog":
		return "no file was read"
	case run.Source == "":
		return "there is no source to compare with"
	case aspect == finding.Values:
		return "without --check rows, a changed value goes unseen"
	}
	return "without --check stats, null counts, minima and maxima are not compared"
}

// provedPhrase names the aspects that hold for every row, and marks those that leave out some columns.
func provedPhrase(whole, inPart []finding.Aspect, separator string) string {
	var names []string
	for _, aspect := range finding.Aspects {
		if slices.Contains(whole, aspect) {
			names = append(names, string(aspect))
		} else if slices.Contains(inPart, aspect) {
			names = append(names, string(aspect)+inPartMark)
		}
	}
	return cmp.Or(strings.Join(names, separator), "nothing")
}

// inPartMark is no markup in any format.
const (
	inPartMark = "†"
	inPartNote = inPartMark + " not in every column"
)
