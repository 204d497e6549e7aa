package cutover

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"lakesweep/internal/partition"
	"lakesweep/internal/policy/mapping"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
)

// side is how one side of a table is partitioned.
type side struct {
	mapping.Side
	names      *mapping.Names
	partitions []*profile.Partition
	// layout is in lower case. Keys holds the same keys, by what both sides know them as.
	layout string
	keys   []shape.ColumnKey
	// common holds the key of each name that has been met.
	common map[string]shape.ColumnKey

	// The rest is known only once readTime has been called. Periods has one for each partition.
	periods []partition.Period
	// grain is that of its finest partition, or 0 if it has no time. TimeKeys holds that of each key of the time.
	grain    int
	timeKeys map[shape.ColumnKey]int
}

func newSide(which mapping.Side, names *mapping.Names, partitions []*profile.Partition) *side {
	s := &side{Side: which, names: names, partitions: partitions, common: map[string]shape.ColumnKey{}}
	var keys []partition.Key
	s.layout, keys = pairingLayout(partitions)
	for _, key := range keys {
		s.keys = append(s.keys, s.keyOf(key.Name))
	}
	return s
}

// keyOf returns what both sides know a partition key by. It is "" for a plain folder.
func (s *side) keyOf(name string) shape.ColumnKey {
	key, met := s.common[name]
	if !met && name != "" {
		key = s.names.Key(s.Side, shape.Member("", name))
		s.common[name] = key
	}
	return key
}

func (s *side) has(key shape.ColumnKey) bool { return key != "" && slices.Contains(s.keys, key) }

// periodOf returns a partition's period, and the keys that it was read from.
// Of two dates, one that the other side has too gives the time.
func (s *side) periodOf(p *profile.Partition, other *side) ([]partition.Key, partition.Period) {
	sharedFirst := func(key partition.Key) string {
		if common := s.keyOf(key.Name); other.has(common) {
			return "0" + string(common)
		}
		return "1"
	}
	// A key that the rewrite added tells something new, and so not the source's time.
	isAdded := func(key partition.Key) bool {
		return s.Side == mapping.Target && s.names.Declares(s.Side, shape.Member("", key.Name))
	}
	keys := slices.DeleteFunc(pairingKeys(p), isAdded)
	slices.SortStableFunc(keys, func(a, b partition.Key) int { return cmp.Compare(sharedFirst(a), sharedFirst(b)) })
	return keys, partition.PeriodOf(keys)
}

// readTime finds each partition's period.
func (s *side) readTime(other *side) {
	s.timeKeys, s.periods = map[shape.ColumnKey]int{}, make([]partition.Period, len(s.partitions))
	apart := map[shape.ColumnKey]bool{}
	for i, p := range s.partitions {
		keys, period := s.periodOf(p, other)
		for k, key := range keys {
			common := s.keyOf(key.Name)
			s.timeKeys[common] = max(s.timeKeys[common], period.Grains[k])
			apart[common] = apart[common] || period.Time != nil && period.Grains[k] == 0 && !key.Null
		}
		s.periods[i], s.grain = partition.Period{Time: period.Time}, max(s.grain, period.Grain())
	}
	maps.DeleteFunc(s.timeKeys, func(key shape.ColumnKey, grain int) bool { return grain == 0 || apart[key] })
}

// place is where a partition belongs, as its values mean it and as they spell it.
type place struct{ meaning, spelling string }

func (p *place) add(label string, key partition.Key) {
	p.meaning += label + key.Meaning() + "\x00"
	p.spelling += label + key.Spelling() + "\x00"
}

// placeByAllKeys is for sides with one layout.
func (s *side) placeByAllKeys(i int) (at place) {
	for _, key := range pairingKeys(s.partitions[i]) {
		at.add(string(s.keyOf(key.Name)), key)
	}
	return at
}

// placeBy is for sides that have in common only some keys and, unless its grain is 0, a time.
func (s *side) placeBy(grain int, shared []shape.ColumnKey) func(int) place {
	return func(i int) (at place) {
		if grain > 0 {
			period := s.periods[i].Within(grain) + "\x00"
			at = place{period, period}
		}
		keys := pairingKeys(s.partitions[i])
		for _, common := range shared {
			k := slices.IndexFunc(keys, func(key partition.Key) bool { return s.keyOf(key.Name) == common })
			if k >= 0 {
				at.add(string(common), keys[k])
			}
		}
		return at
	}
}

// spell returns the side's own name for one of its keys.
func (s *side) spell(key shape.ColumnKey) string {
	return strings.Split(s.layout, "/")[slices.Index(s.keys, key)]
}
