package collect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"lakesweep/internal/badrequest"
	"lakesweep/internal/partition"
	"lakesweep/internal/policy/mapping"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/jsondrift"
	"lakesweep/internal/shape"
	"lakesweep/internal/source"
	"lakesweep/internal/sweep/evidence"
	"lakesweep/internal/verdict"
)

// leaveOutSplitPeriods cuts sides that are partitioned differently at the coarser grain.
// Of a period that --where splits, they would otherwise hold different rows.
func (c *collector) leaveOutSplitPeriods() {
	e := c.evidence
	if e.Source == nil {
		return
	}
	sources, targets := e.Source.Survey.Keys, e.Target.Survey.Keys
	leftOut := partition.PeriodsByTable{}
	partners := e.MatchTables(slices.Sorted(maps.Keys(sources)), slices.Sorted(maps.Keys(targets)))
	for name, partner := range partners {
		from, to := source.GrainOf(sources[name]), source.GrainOf(targets[partner])
		if from == 0 || to == 0 || from == to && !haveOtherLayouts(e.Source.Tables[name], e.Target.Tables[partner]) {
			continue
		}
		var periods []string
		for _, condition := range c.request.Scope.Where {
			if period := condition.Splits(min(from, to)); period != "" && !slices.Contains(periods, period) {
				periods = append(periods, period)
				leftOut[name], leftOut[partner] = periods, periods
			}
		}
	}
	if len(leftOut) > 0 {
		e.LeftOut = leftOut
		c.leaveOut(partners)
		c.fleet.Progress.Listed.Store(e.Counts.Files.Listed)
	}
}

// leaveOut keeps the run from passing on other tables, if nothing is left of one that --where matched.
func (c *collector) leaveOut(partners map[string]string) {
	e := c.evidence
	isEmpty := func(t *evidence.Table) bool { return t == nil || len(t.Partitions) == 0 }
	hasNothing := func(name string) bool {
		return isEmpty(e.Source.Tables[name]) && isEmpty(e.Target.Tables[partners[name]])
	}
	matched := slices.DeleteFunc(slices.Sorted(maps.Keys(partners)), hasNothing)
	e.LeaveOut()
	for _, name := range matched {
		if hasNothing(name) {
			e.Obstacles = append(e.Obstacles, nothingLeft(partners[name], e.LeftOut[name]))
		}
	}
}

func nothingLeft(table string, periods []string) verdict.Shortfall {
	subject := "the lake"
	if table != "" {
		subject = fmt.Sprintf("the table %q", table)
	}
	wider := "--where time=" + periods[0]
	if len(periods) > 1 {
		wider = fmt.Sprintf("--where 'time>=%s' --where 'time<=%s'", slices.Min(periods), slices.Max(periods))
	}
	const format = "nothing of %s was compared, since one side's partitions cannot be split within %s; " +
		"widen the scope, as with %s"
	return verdict.Because(verdict.NothingFound, format, subject, strings.Join(periods, " or "), wider)
}

func haveOtherLayouts(a, b *evidence.Table) bool {
	return a != nil && b != nil && rules.Layout(a.Partitions) != rules.Layout(b.Partitions)
}

// auditMapping refuses a mapping that gives two things one name, or has an entry that matches
// nothing. It comes before any rows are read, since that may take hours.
func (c *collector) auditMapping() (err error) {
	e := c.evidence
	if e.Mapping == nil || e.Source == nil {
		return nil
	}
	audit := e.Mapping.NewAudit()
	for _, lake := range e.Lakes() {
		if err := audit.SeeTables(mapping.SideOf(lake.IsSource), lake.TableNames()); err != nil {
			return badrequest.Mark(err)
		}
	}
	for _, pair := range e.Pairs {
		e.Spool.WithValues(func() { err = c.auditTable(audit, pair) })
		if err != nil {
			return badrequest.Mark(err)
		}
	}
	if !c.sawEverything() {
		return nil
	}
	if err := audit.Unmatched(c.mayHideTable); err != nil {
		return badrequest.Mark(err)
	}
	return nil
}

func (c *collector) auditTable(audit *mapping.Audit, pair *evidence.TablePair) error {
	if len(pair.Target.Partitions) == 0 {
		// That is a finding, whatever the table was meant to gain.
		audit.Excuse(pair.Name, mapping.Target)
	}
	if pair.Partitions.Names == nil {
		return nil
	}
	for side, table := range []*evidence.Table{pair.Source, pair.Target} {
		var keys []shape.Field
		for _, name := range rules.KeyNames(table.Partitions) {
			keys = append(keys, shape.Field{Name: name})
		}
		siblings, seen := [][]shape.Field{keys}, map[*shape.Shape]bool{}
		for _, p := range table.Partitions {
			for _, g := range p.Groups {
				if !seen[g.Shape] {
					seen[g.Shape], siblings = true, append(siblings, g.Shape.Fields)
					audit.SeeUnlisted(pair.Name, mapping.Sides[side], g.Shape.Format, g.Shape.Fields)
				}
			}
		}
		for column, docs := range jsondrift.ByColumn(c.request.Settings(), table.Partitions) {
			if column == "" {
				fields := docs.Fields()
				siblings = append(siblings, fields)
				audit.SeeUnlisted(pair.Name, mapping.Sides[side], shape.JSON, fields)
			} else {
				docs.Root.Walk(column, func(path string) bool {
					audit.SeePath(pair.Name, mapping.Sides[side], path)
					return true
				})
			}
		}
		for _, fields := range siblings {
			if err := audit.SeeColumns(pair.Name, mapping.Sides[side], fields); err != nil {
				return err
			}
		}
	}
	return nil
}

// sawEverything reports whether both sides were listed and read, so that what was not seen is not there.
func (c *collector) sawEverything() bool {
	e := c.evidence
	inDoubt := func(lake *evidence.Lake) bool {
		return len(lake.Tables) == 0 || len(lake.Unlisted)+len(lake.Survey.Incomplete) > 0
	}
	return e.Counts.Files.Listed == e.Counts.Files.Judged() && !slices.ContainsFunc(e.Lakes(), inDoubt)
}

// mayHideTable reports whether the run's scope may have left out all of a table, or for nil all of any.
func (c *collector) mayHideTable(name *string) bool {
	e := c.evidence
	isNamed := func(table string) bool { return name == nil || e.Mapping.TableKey(table) == e.Mapping.TableKey(*name) }
	if name != nil && slices.ContainsFunc(e.Pairs, func(pair *evidence.TablePair) bool {
		return isNamed(pair.Name) && len(pair.Source.Partitions) > 0
	}) {
		return false
	}
	for table := range e.Source.Survey.Keys {
		if e.Source.Tables[table] == nil && (isNamed(table) || isNamed(e.Mapping.TargetTable(table))) {
			return true
		}
	}
	return e.Source.Survey.Selective || len(c.request.Scope.Exclude)+len(c.request.Scope.Tables) > 0
}
