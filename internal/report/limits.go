package report

import (
	"cmp"
	"slices"
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/words"
)

// limit is something that qualifies a verdict. In a pass, its items are never capped or clipped.
type limit struct {
	Label, Summary string
	Items          []string
	// Folded means that the top of a report has only the summary, and the items follow the findings.
	Folded bool
}

var limitLabels = map[outcome.LimitKind]string{
	outcome.LimitQuarantine: "Unreadable",
	outcome.LimitListing:    "Listing",
	outcome.LimitWaivers:    "Waived",
	outcome.LimitWarnings:   "Accepted",
	outcome.LimitRules:      "Lowered",
	outcome.LimitTolerance:  "Tolerated",
	outcome.LimitMapping:    "Mapping",
	outcome.LimitSample:     "Sample",
	outcome.LimitUncounted:  "Not counted",
	outcome.LimitCarried:    "Not reread",
	outcome.LimitReaders:    "Readers",
	outcome.LimitGaps:       "Not checked",
}

// inFull heads the items of folded limits, and the tables that the top has no room for.
const inFull = "In full"

// The limits may take this many lines, of this width, before the findings.
const (
	limitLines     = 12
	limitLineWidth = 120
)

// limitsOf returns all that qualifies a run's verdict. It folds the longest until the rest fit the first screen.
// Nobody signs a run that did not pass, so its report is kept short instead, with at most some items of each.
func limitsOf(run *outcome.Run, most int) []limit {
	reasons, scope := incompleteReasons(run), scopeLimits(run.Scope)
	limits := []limit{{Label: "Because", Items: reasons}, {Label: "Scope", Summary: "narrowed", Items: scope}}
	if len(reasons) > 0 {
		limits[0].Summary = words.Count(len(reasons), "reason") + ", first: " +
			words.Clip(strings.TrimSuffix(reasons[0], "."), 2*limitLineWidth)
	}
	for _, l := range run.Limits {
		// A later release may have stored a kind that this one does not know.
		label := cmp.Or(limitLabels[l.Kind], capitalised(string(l.Kind)))
		limits = append(limits, limit{Label: label, Summary: l.Summary, Items: l.Items})
	}
	limits = slices.DeleteFunc(limits, func(l limit) bool { return len(l.Items) == 0 })

	if run.ExitVerdict() != finding.Passed {
		for i := range limits {
			limits[i].Items = shortened(limits[i].Items, max(most, 1))
		}
	}

	lines, total := make([]int, len(limits)), 0
	for i, l := range limits {
		for _, item := range l.Items {
			lines[i] += 1 + len(item)/limitLineWidth
		}
		total += lines[i]
	}
	for total > limitLines && slices.Max(lines) > 1 {
		longest := slices.Index(lines, slices.Max(lines))
		total -= lines[longest] - 1
		limits[longest].Folded, lines[longest] = true, 1
	}
	return limits
}

// shortened caps a list, and clips its items the more, the fewer they may be.
func shortened(items []string, most int) (short []string) {
	first, more := capList(items, most)
	for _, item := range first {
		short = append(short, words.Clip(item, 50*most))
	}
	if more > 0 {
		short = append(short, "and "+words.Number(more)+" more, which the JSON report lists")
	}
	return short
}

func scopeLimits(scope outcome.StatedScope) []string {
	if scope.AsFolders {
		return append(narrowings(scope), "no table was read by its log, so dead files and deleted rows count as live")
	}
	return narrowings(scope)
}

// isLimited reports whether a run's claims say less than they seem to.
func isLimited(run *outcome.Run) bool {
	leavesOutColumns := func(c outcome.Claim) bool { return c.ColumnsLeftOut > 0 }
	return len(run.Limits)+len(scopeLimits(run.Scope)) > 0 ||
		run.Proof != nil && slices.ContainsFunc(run.Proof.Claims, leavesOutColumns)
}

// Top returns what the top of a report says of a limit.
func (l limit) Top() []string {
	if l.Folded {
		return []string{l.Summary + `; see "` + inFull + `" below`}
	}
	return l.Items
}

func foldedLimits(limits []limit) []limit {
	return slices.DeleteFunc(slices.Clone(limits), func(l limit) bool { return !l.Folded })
}
