package judge

import (
	"path"
	"slices"

	"lakesweep/internal/check"
	"lakesweep/internal/outcome"
	"lakesweep/internal/partition"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/series"
	"lakesweep/internal/rules/volume"
	"lakesweep/internal/sweep/evidence"
	"lakesweep/internal/sweep/previous"
)

// seriesOf returns a table's times, as far as this run can speak for them.
func (in *inquiry) seriesOf(table *Table) *series.Series {
	view := series.View{
		Now:   in.request.Heading.StartedAt,
		Bytes: func(p *profile.Partition) int64 { return evidence.Of(p).Bytes() },
		Whole: func(p *profile.Partition) bool { return p.Unread == 0 && evidence.Of(p).SeenWhole() },
	}
	isSelective := in.evidence.Target.Survey.Selective
	if isSelective || !in.request.WholeLake() {
		view.Hides = func(like *profile.Partition, keyPath string) bool {
			return isSelective || !in.request.Scope.Includes(like.PathWith(keyPath), keyPath, like.FirstFile())
		}
	}
	return series.New(table.Target.Timeline, view)
}

// judgeSeries holds each time's size and statistics to those of the times before it.
func (q historyQuestion) judgeSeries(log *rules.Log, table *Table) {
	s := q.seriesOf(table)
	sizes := volume.Measure(s)
	before := len(log.Faults)
	sizes.JudgeVolumes(log)
	q.noteSurplus(table, log.Faults[before:])
	sizes.JudgeGaps(log, func(at int64) bool { return q.vanishedTimes()[tableTime{table.Name, at}] })
	table.hasNullCharts = len(q.judgeColumnsOverTime(log, table, s)) > 0
	if q.previous != nil {
		q.judgeShrunken(log, table, s)
	}
}

// judgeColumnsOverTime applies the checks that were asked for to every column, and those that were not to the critical.
func (in *inquiry) judgeColumnsOverTime(log *rules.Log, table *Table, s *series.Series) (charts []outcome.Chart) {
	isCritical := func(column string) bool { return in.policy.IsCritical(table.Name, column) }
	for _, one := range check.ForCritical() {
		switch {
		case slices.Contains(in.request.Checks, one):
			charts = append(charts, one.OverTime(log, s, func(string) bool { return true })...)
		case in.request.WatchesCritical() && table.Target.hasColumn(isCritical):
			charts = append(charts, one.OverTime(log, s, isCritical)...)
		}
	}
	return charts
}

func (s *Side) hasColumn(wanted func(column string) bool) bool {
	for one := range s.shapes {
		for column := range one.Columns() {
			if wanted(column) {
				return true
			}
		}
	}
	return false
}

// noteSurplus keeps a load that ran twice from setting the mark, or mending it would look like a loss.
func (q historyQuestion) noteSurplus(table *Table, faults []rules.Fault) {
	for _, fault := range faults {
		if r := fault.Changes[0].Reading; r.Value > r.High {
			if table.DueShares == nil {
				table.DueShares = map[*profile.Partition]float64{}
			}
			table.DueShares[fault.Partition] = r.Low / r.Value
		}
	}
}

func (q historyQuestion) judgeShrunken(log *rules.Log, table *Table, s *series.Series) {
	underWay := map[*profile.Partition]bool{}
	for _, step := range s.Steps {
		for i := 0; s.Dated && !step.Ended && i < len(step.Partitions); i++ {
			underWay[step.Partitions[i]] = true
		}
	}
	before := len(log.Faults)
	totals := q.totalsOfRunFolders(table)
	for p := range table.Target.Listed {
		was := q.previous.Partitions[evidence.Of(p).Key()]
		if was == nil || !s.Whole(p) || underWay[p] {
			continue
		}
		own := sizesOf(p, was)
		if total := totals[p.KeyPath]; total != nil {
			own = *total
		}
		volume.Shrank(log, p, own.now, own.most)
	}
	q.acceptLosses(table, log.Faults[before:])
}

// sizes is how large a partition is, and the largest that it has been.
type sizes struct{ now, most volume.Size }

func sizesOf(p *profile.Partition, was *previous.Partition) (s sizes) {
	s.now = volume.Size{Rows: p.Rows(), Bytes: evidence.Of(p).Bytes()}
	if was == nil {
		return s
	}
	s.most.Rows = was.MostRows
	// Files that were compressed since are smaller, and have lost nothing.
	if path.Ext(was.First) == path.Ext(p.FirstFile()) {
		s.most.Bytes = was.MostBytes
	}
	return s
}

// totalsOfRunFolders adds up, by their keys, the run folders that make one partition.
func (q historyQuestion) totalsOfRunFolders(table *Table) map[string]*sizes {
	totals := map[string]*sizes{}
	for _, p := range table.Target.partitions {
		if p.InRunFolder == nil {
			continue
		}
		if totals[p.KeyPath] == nil {
			totals[p.KeyPath] = &sizes{}
		}
		total, own := totals[p.KeyPath], sizesOf(p, q.previous.Partitions[evidence.Of(p).Key()])
		total.now.Rows = profile.AddRows(total.now.Rows, own.now.Rows)
		total.now.Bytes += own.now.Bytes
		total.most.Rows += own.most.Rows
		total.most.Bytes += own.most.Bytes
	}
	return totals
}

type tableTime struct {
	table string
	at    int64
}

// vanishedTimes returns the times of the partitions that had data, and are gone. A gap there is partition.vanished.
func (in *inquiry) vanishedTimes() map[tableTime]bool {
	if in.goneTimes != nil || in.previous == nil {
		return in.goneTimes
	}
	in.goneTimes = map[tableTime]bool{}
	for _, was := range in.previous.Partitions {
		if in.evidence.Target.Find(was.Path) != nil || !heldData(was) {
			continue
		}
		if at := partition.Calendar(partition.Keys(was.KeyPath)); at != nil {
			in.goneTimes[tableTime{was.Table, at.Instant().Unix()}] = true
		}
	}
	return in.goneTimes
}

// Charts works them out again, since few reports want them and a lake may have millions of times.
func (d details) Charts(name string) (charts []outcome.Chart) {
	table := d.tables[name]
	if _, isHistory := d.asked.(historyQuestion); !isHistory || table == nil || !table.compared {
		return nil
	}
	s := d.seriesOf(table)
	charts = append(charts, volume.Measure(s).Chart())
	if table.hasNullCharts {
		d.evidence.Spool.WithValues(func() {
			charts = append(charts, d.judgeColumnsOverTime(&rules.Log{}, table, s)...)
		})
	}
	return charts
}
