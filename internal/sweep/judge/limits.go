package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/policy/mapping"
	"lakesweep/internal/profile"
	"lakesweep/internal/sweep/evidence"
	"lakesweep/internal/words"
)

// stateLimits lists all that qualifies the verdict, beside its scope. Like things are said
// together, so that a list is short without anything being left off it.
func (in *inquiry) stateLimits() {
	report := in.outcome.Report
	if report.Proof == nil {
		return
	}
	all := []outcome.Limit{
		in.quarantineLimit(), in.listingLimit(), waiverLimit(report.Findings), in.warningLimit(), in.ruleLimit(),
		in.toleranceLimit(), in.mappingLimit(), sampleLimit(report.Sample), in.uncountedLimit(), in.carriedLimit(),
		in.readerLimit(), in.gapLimit(),
	}
	report.Limits = slices.DeleteFunc(all, func(l outcome.Limit) bool { return len(l.Items) == 0 })
}

func newLimit(kind outcome.LimitKind, items []string, summary string, args ...any) outcome.Limit {
	return outcome.Limit{Kind: kind, Summary: fmt.Sprintf(summary, args...), Items: items}
}

// groups gathers names under what is said of them, in the order in which they come.
type groups[K comparable] struct {
	keys  []K
	names map[K][]string
}

func (g *groups[K]) add(key K, name string) {
	if g.names == nil {
		g.names = map[K][]string{}
	}
	if g.names[key] == nil {
		g.keys = append(g.keys, key)
	}
	g.names[key] = append(g.names[key], name)
}

// inTables ends a phrase with where it holds. A lake that is one table needs no saying.
func inTables(names ...string) string {
	if len(names) == 1 && names[0] == "" {
		return ""
	}
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = cmp.Or(name, "(root)")
	}
	return " in " + strings.Join(shown, ", ")
}

// mostNamedInQuarantine is how many files are named. Any more are all counted, by table and reason.
const mostNamedInQuarantine = 100

func (in *inquiry) quarantineLimit() outcome.Limit {
	report := in.outcome.Report
	side := func(s outcome.Side) string {
		if in.request.IsCutover() {
			return " of the " + string(s)
		}
		return ""
	}
	var items []string
	if report.Files.Quarantined <= mostNamedInQuarantine {
		for _, q := range report.Quarantine {
			items = append(items, fmt.Sprintf("%s%s (%s)", q.Path, side(q.Side), q.Reason))
		}
	} else {
		counts := map[[2]string]int64{}
		for fault := range in.quarantined {
			counts[[2]string{inTables(fault.Table) + side(fault.Side), string(fault.Quarantined.Reason)}]++
		}
		inOrder := func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }
		for _, key := range slices.SortedFunc(maps.Keys(counts), inOrder) {
			items = append(items, fmt.Sprintf("%s%s (%s)", words.Count(counts[key], "file"), key[0], key[1]))
		}
	}
	return newLimit(outcome.LimitQuarantine, items, "%s in quarantine", words.Count(report.Files.Quarantined, "file"))
}

// listingNotes says how a listing may differ from what a query would read.
func listingNotes(lake *evidence.Lake) []string {
	notes := slices.Clone(lake.Survey.Notes)
	if loops := lake.Survey.Loops; len(loops) > 0 {
		const format = "In the %s, links that lead back to their own folders were not followed: %s."
		notes = append(notes, fmt.Sprintf(format, lake.Side(), strings.Join(loops, ", ")))
	}
	if hidden := lake.Survey.Hidden; len(hidden) > 0 {
		const format = "In the %s, folders whose names start with _ were not read, since engines skip them: %s. " +
			"If one is a table, sweep it by its own path."
		notes = append(notes, fmt.Sprintf(format, lake.Side(), strings.Join(hidden, ", ")))
	}
	return notes
}

func (in *inquiry) listingLimit() outcome.Limit {
	items := slices.Clone(in.sameFiles)
	for _, lake := range in.evidence.Lakes() {
		items = append(items, listingNotes(lake)...)
	}
	return newLimit(outcome.LimitListing, items, "%s on what was listed", words.Count(len(items), "caveat"))
}

func waiverLimit(findings []finding.Finding) outcome.Limit {
	return findingsLimit(outcome.LimitWaivers, findings, func(f *finding.Finding) bool { return f.Waiver != "" })
}

// warningLimit names the differences from a source that only warn, since a report may not show every finding.
func (in *inquiry) warningLimit() outcome.Limit {
	return findingsLimit(outcome.LimitWarnings, in.outcome.Report.Findings, func(f *finding.Finding) bool {
		onlyWarns := f.Severity == finding.Warn && !in.fails(f.Severity)
		return in.request.IsCutover() && onlyWarns && slices.ContainsFunc(finding.Aspects[:], f.Rule.Disproves)
	})
}

// findingsLimit has an item for each change among some findings, with the tables that it is in.
func findingsLimit(kind outcome.LimitKind, findings []finding.Finding, keep func(*finding.Finding) bool) outcome.Limit {
	type change struct{ what, why string }
	var tables groups[change]
	partitions, broken, n := map[change]int64{}, map[string]bool{}, 0
	for i := range findings {
		f := &findings[i]
		if !keep(f) {
			continue
		}
		key := change{string(f.Rule), cmp.Or(f.Waiver, "it only warns")}
		if f.Column != "" {
			key.what += " of " + f.Column
		}
		if f.From != "" && f.To != "" {
			key.what += " from " + f.From + " to " + f.To
		}
		tables.add(key, f.Table)
		partitions[key] += f.Partitions
		broken[string(f.Rule)] = true
		n++
	}
	var items []string
	for _, key := range tables.keys {
		item := key.what + inTables(slices.Compact(tables.names[key])...)
		if partitions[key] > 0 {
			item += " (" + words.Count(partitions[key], "partition") + ")"
		}
		items = append(items, item+": "+key.why)
	}
	names := strings.Join(slices.Sorted(maps.Keys(broken)), ", ")
	return newLimit(kind, items, "%s of %s", words.Count(n, "finding"), names)
}

func (in *inquiry) ruleLimit() outcome.Limit {
	var items []string
	for _, spec := range finding.Rules {
		// Some rules are graver than their default in some files, such as those read by position.
		set, usual := in.policy.Rules[spec.Rule], max(spec.Default, in.lowered[spec.Rule])
		if set != finding.Unset && set < usual {
			items = append(items, fmt.Sprintf("%s is %s, in place of %s", spec.Rule, set, usual))
		}
	}
	return newLimit(outcome.LimitRules, items, "%s turned off or lowered", words.Count(len(items), "rule"))
}

func (in *inquiry) toleranceLimit() outcome.Limit {
	var items []string
	widening := in.policy.Widening
	if widening.List == "iceberg" || widening.List == "delta" {
		items = append(items, "the changes of type that "+widening.List+" allows count as widenings")
	}
	for _, pair := range widening.Also {
		items = append(items, fmt.Sprintf("%s to %s counts as a widening", pair[0], pair[1]))
	}
	if slices.Contains(in.request.Checks.Names(), profile.CheckQuantiles) {
		item := fmt.Sprintf("a quantile may move by %.4g%%", 100*in.policy.Quantiles.Threshold)
		if len(in.request.Columns) > 0 {
			item += ", and is checked only in " + strings.Join(in.request.Columns, ", ")
		}
		items = append(items, item)
	}
	items = append(items, in.evidence.Examined.Tolerances...)
	return newLimit(outcome.LimitTolerance, items, "%s", words.Count(len(items), "tolerance"))
}

func (in *inquiry) mappingLimit() outcome.Limit {
	m := in.policy.Mapping
	if m == nil || !in.request.IsCutover() {
		return outcome.Limit{}
	}
	var columns groups[[2]string]
	for _, e := range slices.Concat(m.Dropped, m.Added) {
		columns.add(declaredAs(e), e.From+e.To)
	}
	var items []string
	for _, key := range columns.keys {
		items = append(items, key[0]+key[1]+", so not compared: "+strings.Join(columns.names[key], ", "))
	}
	dropped, added := words.Count(len(m.Dropped), "column"), words.Number(len(m.Added))
	return newLimit(outcome.LimitMapping, items, "%s dropped and %s added, so not compared", dropped, added)
}

// declaredAs says what a mapping's entry declares, and where.
func declaredAs(e mapping.Entry) (key [2]string) {
	key[0] = "added"
	if e.From != "" {
		key[0] = "dropped"
	}
	if e.Table != nil {
		key[1] = inTables(*e.Table)
	}
	return key
}

func sampleLimit(sample *outcome.Sample) outcome.Limit {
	if sample == nil || sample.Files == 0 {
		return outcome.Limit{}
	}
	item := fmt.Sprintf("Only %s documents or lines were read from each of %s: "+
		"a path in %.2g%% of them would be seen 95%% of the time. Damage past the sample goes unseen.",
		words.Number(sample.Size), words.Count(sample.Files, "longer file"), sample.Rarest*100)
	return newLimit(outcome.LimitSample, []string{item}, "%s read in part", words.Count(sample.Files, "file"))
}

// filesWhere adds up a count over the listed partitions, and names the tables that have any.
func (in *inquiry) filesWhere(count func(*profile.Partition) int64) (files, partitions int64, tables []string) {
	for _, table := range in.outcome.Tables {
		before := files
		for _, side := range table.Sides() {
			for p := range side.Listed {
				n := count(p)
				files, partitions = files+n, partitions+min(n, 1)
			}
		}
		if files > before {
			tables = append(tables, table.Name)
		}
	}
	return files, partitions, tables
}

func (in *inquiry) uncountedLimit() outcome.Limit {
	files, _, tables := in.filesWhere(func(p *profile.Partition) int64 {
		return amountOf([]*profile.Partition{p}).UncountedFiles - evidence.Of(p).Unread
	})
	if files == 0 {
		return outcome.Limit{}
	}
	summary := "the rows of " + words.Count(files, "file")
	return newLimit(outcome.LimitUncounted, []string{summary + inTables(tables...)}, "%s", summary)
}

func (in *inquiry) carriedLimit() outcome.Limit {
	if in.evidence.Counts.Files.Carried == 0 {
		return outcome.Limit{}
	}
	files, partitions, _ := in.filesWhere(func(p *profile.Partition) int64 {
		if collected := evidence.Of(p); collected.Carried {
			return collected.Files()
		}
		return 0
	})
	summary := words.Count(files, "file") + " in " + words.Count(partitions, "partition")
	item := summary + ", listed as unchanged, were judged by what an earlier run read"
	return newLimit(outcome.LimitCarried, []string{item}, "%s", summary)
}

func (in *inquiry) gapLimit() outcome.Limit {
	type cause struct{ check, reason, where string }
	var columns, tables groups[cause]
	gaps := in.outcome.Report.NotChecked
	for _, gap := range gaps {
		columns.add(cause{gap.Check, gap.Reason, gap.Table}, gap.Column)
	}
	// Tables often have the same columns, and then share an item.
	for _, key := range columns.keys {
		named := slices.DeleteFunc(columns.names[key], func(column string) bool { return column == "" })
		tables.add(cause{key.check, key.reason, strings.Join(named, ", ")}, key.where)
	}
	var items, checks []string
	for _, key := range tables.keys {
		subject := key.check
		if key.where != "" && key.check == profile.CheckRows {
			subject = string(finding.Values)
		}
		if key.where != "" {
			subject += " of " + key.where
		}
		items = append(items, subject+inTables(tables.names[key]...)+": "+key.reason)
		checks = append(checks, key.check)
	}
	var unbound []string
	for _, table := range in.outcome.Tables {
		if table.heldToNothing {
			unbound = append(unbound, table.Name)
		}
	}
	if len(unbound) > 0 {
		items = append(items, "every file"+inTables(unbound...)+": the contract gives no columns to hold them to")
		checks = append(checks, "contract")
	}
	slices.Sort(checks)
	left, by := words.Count(len(gaps)+len(unbound), "thing"), strings.Join(slices.Compact(checks), ", ")
	return newLimit(outcome.LimitGaps, items, "%s, left out by the check of %s", left, by)
}
