package judge

import (
	"lakesweep/internal/policy"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/history"
	"lakesweep/internal/rules/structure"
	"lakesweep/internal/sweep/evidence"
)

// lakeAlone is what the questions about one lake share: the rules that hold a table
// to itself, and to what the last run listed.
type lakeAlone struct{ *inquiry }

// askWith applies those rules. If the table was read to its end it also calls compare,
// which returns the table as it now stands.
func (q lakeAlone) askWith(table *Table, compare func(*rules.Log, rules.Timeline) rules.Baseline) bool {
	timeline := &table.Target.Timeline
	timeline.WaiversMatching = q.waiversIn(table.Name)
	timeline.Accepts = q.accepts(table.Name)

	log := &rules.Log{}
	structure.Judge(log, table.Target.partitions, timeline.Accepts)
	q.inspectFiles(log, &table.Target)
	read := q.isRead(table)
	if read {
		q.evidence.Spool.WithValues(func() { table.Standing = new(compare(log, *timeline)) })
	}
	if read && q.previous != nil {
		q.followFeed(log, table)
		q.judgeEmptied(log, table)
	}
	q.record(table.Name, log)
	return read
}

// waiversIn returns which waivers' conditions one of a table's partitions meets.
func (in *inquiry) waiversIn(table string) func(*profile.Partition) policy.WaiverMatches {
	return func(p *profile.Partition) policy.WaiverMatches { return in.policy.WaiversMatching(table, p.KeyPath) }
}

// judgeEmptied blames the partitions that have lost their rows, until the policy accepts that.
func (q lakeAlone) judgeEmptied(log *rules.Log, table *Table) {
	before := len(log.Faults)
	for p := range table.Target.Listed {
		collected := evidence.Of(p)
		if was := q.previous.Partitions[collected.Key()]; was != nil && collected.SeenWhole() {
			history.Emptied(log, p, was.MostRows)
		}
	}
	q.acceptLosses(table, log.Faults[before:])
}

// acceptLosses lets the state forget the rows whose loss the policy accepts.
func (q lakeAlone) acceptLosses(table *Table, losses []rules.Fault) {
	for _, fault := range losses {
		if q.waives(table.Name, fault.Partition, &fault.Changes[0]) {
			q.outcome.AcceptedLosses[evidence.Of(fault.Partition).Key()] = true
		}
	}
}
