package cutover

import (
	"slices"
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/partition"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
)

// Locate gives each fault the place that a waiver must cover.
func (t *Table) Locate(log *rules.Log) {
	ofTotals := map[rules.ListID]bool{}
	for i := range log.Faults {
		fault := &log.Faults[i]
		list := fault.List()
		if _, known := ofTotals[list]; !known {
			ofTotals[list] = slices.ContainsFunc(fault.Changes, isOfTotals)
		}
		switch p := fault.Partition; {
		case p == nil:
		case ofTotals[list] && !p.Source:
			fault.Place = t.placeOfPair(p)
		default:
			fault.Place = partition.PlaceOf(p.KeyPath)
		}
	}
}

// isOfTotals reports whether a change was found in a pair as a whole. It is blamed on the
// target's partitions, but may concern rows that belong in none of them.
func isOfTotals(c finding.Change) bool {
	switch c.Rule {
	case finding.PartitionRows, finding.RowsDiffer, finding.StatsNulls, finding.StatsRange, finding.QuantileDrift:
		return true
	}
	return false
}

// placeOfPair returns what all the rows of a target partition's pair have in common.
func (t *Table) placeOfPair(p *profile.Partition) *partition.Place {
	target, keys := t.sides[1], pairingKeys(p)
	if !t.pairedByShared {
		if len(keys) == len(partition.Keys(p.KeyPath)) {
			return partition.PlaceOf(p.KeyPath)
		}
		return partition.Widened(keys, nil, partition.PeriodOf(keys).Time)
	}
	var period partition.Time
	if t.grain > 0 {
		_, own := target.periodOf(p, t.sides[0])
		period = own.Time[:min(len(own.Time), t.grain)]
	}
	var shared, finer []partition.Key
	for _, key := range keys {
		common := target.keyOf(key.Name)
		grain := target.timeKeys[common]
		switch {
		case slices.Contains(t.shared, common):
			shared = append(shared, key)
		case t.grain == 0 || grain == 0 && key.Name != "":
		case grain <= t.grain || period == nil && key.Null:
			shared = append(shared, key)
		default:
			finer = append(finer, key)
		}
	}
	return partition.Widened(shared, finer, period)
}

// unnamedFolders stands in a gap for the column that folders without a key would be.
const unnamedFolders = "(unnamed folders)"

// skipUnnamedFolders logs the sides whose plain folders tell more than the pairing went by.
// They name no column, so nothing else holds their values to the other side.
func (t *Table) skipUnnamedFolders(log *rules.Log) {
	for i, s := range t.sides {
		tellsMore := func(p *profile.Partition) bool {
			keys, period := s.periodOf(p, t.sides[1-i])
			for k, key := range keys {
				if key.Name == "" && (period.Grains[k] == 0 || period.Grains[k] > t.grain) {
					return true
				}
			}
			return false
		}
		if !strings.Contains(s.layout, "*") {
			continue
		}
		if k := slices.IndexFunc(s.partitions, tellsMore); k >= 0 {
			reason := "the " + [...]string{"source", "target"}[i] + " has folders without a key, as in " +
				s.partitions[k].KeyPath + ", and the sides were compared only " + t.howPaired()
			log.Skip(finding.Gap{Check: profile.CheckRows, Column: unnamedFolders, Reason: reason}, 1)
		}
	}
}
