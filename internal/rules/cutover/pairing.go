package cutover

import (
	"slices"

	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
)

// pairUp pairs a table's partitions, in a time that grows only with their number.
// A partition with no partner has a pair to itself.
func (t *Table) pairUp() []rules.Pair {
	source, target := t.sides[0], t.sides[1]
	// A side with no files has no layout.
	if len(source.partitions) == 0 || len(target.partitions) == 0 || slices.Equal(source.keys, target.keys) {
		pairs, exact := t.pairByAllKeys()
		isLonely := func(pair rules.Pair) bool { return len(pair.Source) == 0 || len(pair.Target) == 0 }
		// Keys of one name may still spell their time differently, or have another grain.
		if exact > 0 || !slices.ContainsFunc(pairs, isLonely) || !t.readTimes() {
			return pairs
		}
		t.repartitioned = source.grain != target.grain
		return t.pairByWhatIsShared()
	}
	t.repartitioned = true
	t.readTimes()
	return t.pairByWhatIsShared()
}

// readTimes reports whether both sides have a time.
func (t *Table) readTimes() bool {
	source, target := t.sides[0], t.sides[1]
	if len(source.partitions) > 0 && len(target.partitions) > 0 {
		source.readTime(target)
		target.readTime(source)
	}
	t.grain = min(source.grain, target.grain)
	return t.grain > 0
}

// pairByAllKeys pairs by exact paths if it can, and returns how many it paired so.
func (t *Table) pairByAllKeys() (pairs []rules.Pair, exact int) {
	source, target := t.sides[0].partitions, t.sides[1].partitions
	pairs = make([]rules.Pair, 0, max(len(source), len(target)))
	paired := [2][]bool{make([]bool, len(source)), make([]bool, len(target))}
	if t.sides[0].layout == t.sides[1].layout && haveOwnPartners(source) && haveOwnPartners(target) {
		byPath := make(map[string]int, len(source))
		for i, p := range slices.Backward(source) {
			byPath[p.KeyPath] = i
		}
		for i, p := range target {
			if k, found := byPath[p.KeyPath]; found && !paired[0][k] {
				paired[0][k], paired[1][i] = true, true
				pairs = append(pairs, rules.Pair{Source: source[k : k+1 : k+1], Target: target[i : i+1 : i+1]})
			}
		}
	}
	exact = len(pairs)
	return t.group(pairs, [2]func(int) place{t.sides[0].placeByAllKeys, t.sides[1].placeByAllKeys}, paired), exact
}

// pairByWhatIsShared pairs by time at the coarser grain, and by the other keys that both sides have.
func (t *Table) pairByWhatIsShared() []rules.Pair {
	source, target := t.sides[0], t.sides[1]
	t.pairedByShared = true
	t.shared = slices.DeleteFunc(slices.Clone(source.keys), func(key shape.ColumnKey) bool {
		return !target.has(key) || t.grain > 0 && source.timeKeys[key]+target.timeKeys[key] > 0
	})
	paired := [2][]bool{make([]bool, len(source.partitions)), make([]bool, len(target.partitions))}
	placeOf := [2]func(int) place{source.placeBy(t.grain, t.shared), target.placeBy(t.grain, t.shared)}
	pairs := t.group(nil, placeOf, paired)
	source.periods, target.periods = nil, nil
	return pairs
}

// group adds a pair for each place that has partitions which are not paired yet. Places go by
// their meaning, unless two folders of one side would then fall together.
func (t *Table) group(pairs []rules.Pair, placeOf [2]func(int) place, paired [2][]bool) []rules.Pair {
	if !slices.Contains(paired[0], false) && !slices.Contains(paired[1], false) {
		return pairs
	}
	// With nothing left on one side, only the other's folders could fall together.
	bothLeft := slices.Contains(paired[0], false) && slices.Contains(paired[1], false)
	var places [2][]place
	ambiguous := map[string]bool{}
	for side := range places {
		places[side] = make([]place, len(paired[side]))
		spellings := map[string]string{}
		for i := range places[side] {
			if paired[side][i] && !bothLeft {
				continue
			}
			at := placeOf[side](i)
			if spelling, met := spellings[at.meaning]; met && spelling != at.spelling {
				ambiguous[at.meaning] = true
			}
			places[side][i], spellings[at.meaning] = at, at.spelling
		}
	}
	numbers := map[place]int{}
	for _, side := range []int{1, 0} {
		for i, at := range places[side] {
			if paired[side][i] {
				continue
			}
			if !ambiguous[at.meaning] {
				at.spelling = ""
			}
			if _, known := numbers[at]; !known {
				numbers[at], pairs = len(pairs), append(pairs, rules.Pair{})
			}
			pair := &pairs[numbers[at]]
			members := [...]*[]*profile.Partition{&pair.Source, &pair.Target}[side]
			*members = append(*members, t.sides[side].partitions[i])
		}
	}
	return pairs
}
