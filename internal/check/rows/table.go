package rows

import (
	"context"
	"fmt"
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/partition"
	"lakesweep/internal/policy"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/jsondrift"
	"lakesweep/internal/rules/schema"
	"lakesweep/internal/shape"
)

func gap(column, reason string) finding.Gap {
	return finding.Gap{Check: profile.CheckRows, Column: column, Reason: reason}
}

var (
	unreadFile = gap("", "a file of the partition, or of its other side, could not be read whole")
	malformed  = gap("", "a document of the partition, or of its other side, does not parse")
	unpaired   = gap("", "the other side lacks the partition")
)

// table plans the pairs of one table.
type table struct {
	*rules.Inquiry
	name string
	log  *rules.Log
	// all holds the columns of every pair, since a side lacks a column only if none of its files has it.
	all node
	// plans holds each plan by all that it depends on, since most pairs share one.
	plans map[string]*plan
	// ignored and keys hold the policy's columns by their common keys. Those that are met go into named.
	ignored, keys map[shape.ColumnKey][]*policy.Column
	named         map[*policy.Column]bool
}

func newTable(asked *rules.Inquiry, name string, named map[*policy.Column]bool) *table {
	t := &table{Inquiry: asked, name: name, log: &rules.Log{}, plans: map[string]*plan{}, named: named}
	t.ignored, t.keys = t.byCommonKey(asked.Policy.Rows.Ignore), t.byCommonKey(asked.Policy.Rows.Key)
	return t
}

func (t *table) byCommonKey(columns []policy.Column) map[shape.ColumnKey][]*policy.Column {
	byKey := map[shape.ColumnKey][]*policy.Column{}
	for i := range columns {
		// The target's name of a column leads to it as well, unless the source has that name for another.
		if key := t.commonKey(source, columns[i].Name); columns[i].In(t.name) {
			byKey[key] = append(byKey[key], &columns[i])
		}
	}
	return byKey
}

// isAmong reports whether the policy names a node among some columns.
func (t *table) isAmong(columns map[shape.ColumnKey][]*policy.Column, n *node) bool {
	if len(columns) == 0 {
		return false
	}
	side := target
	if n.has(source) {
		side = source
	}
	return t.hasKey(columns, t.commonKey(side, n.path))
}

func (t *table) hasKey(columns map[shape.ColumnKey][]*policy.Column, key shape.ColumnKey) bool {
	found := columns[key]
	for _, column := range found {
		t.named[column] = true
	}
	return len(found) > 0
}

// planPairs returns the pairs that can be compared, and logs the others.
func (t *table) planPairs(ctx context.Context, pairs []rules.Pair) (comparisons []*comparison) {
	for i := 0; i < len(pairs) && ctx.Err() == nil; i++ {
		pair := pairs[i]
		partitions := slices.Concat(pair.Source, pair.Target)
		switch {
		case !rules.AllRead(partitions):
			t.log.Skip(unreadFile, int64(max(len(pair.Target), 1)))
		case slices.ContainsFunc(partitions, hasMalformedJSON):
			t.log.Skip(malformed, int64(max(len(pair.Target), 1)))
		case rules.FilesWithRows(partitions...) == 0:
		case len(pair.Source) == 0 || len(pair.Target) == 0:
			t.log.Skip(unpaired, int64(len(partitions)))
		default:
			comparisons = append(comparisons, &comparison{Pair: pair, table: t, plan: t.planOf(pair)})
		}
	}
	for _, p := range t.plans {
		p.resolve()
	}
	return comparisons
}

// hasMalformedJSON finds what json.malformed has judged. Reading its rows
// would put a quarantine in the place of that failure.
func hasMalformedJSON(p *profile.Partition) bool {
	return slices.ContainsFunc(p.Groups, func(g profile.Group) bool {
		return g.Shape.Format == shape.JSON && g.Rows == profile.UnknownRows
	})
}

// contents is all of one side of a pair that a plan depends on.
type contents struct {
	shapes []*shape.Shape
	// open means that its documents have more top-level keys than their shape lists.
	open bool
	keys []folderKey
}

// folderKey is a partition key of one side.
type folderKey struct {
	name string
	// isTime is for a key that gives the time. One that varies has several values within the pair.
	isTime, varies bool
}

func contentsOf(partitions []*profile.Partition) (c contents) {
	for _, count := range schema.CountShapes(partitions) {
		c.shapes = append(c.shapes, count.Shape)
	}
	slices.SortFunc(c.shapes, func(a, b *shape.Shape) int {
		x, y := a.Key(), b.Key()
		return slices.Compare(x[:], y[:])
	})
	if rules.HoldsJSON(partitions) {
		documents := shape.New(shape.Layout{Format: shape.JSON})
		if docs := jsondrift.Merged(partitions); docs != nil {
			documents, c.open = jsondrift.DocumentShape(docs), docs.Root.MapValues != nil
		}
		c.shapes = append(c.shapes, documents)
	}
	c.keys = folderKeysOf(partitions)
	return c
}

func folderKeysOf(partitions []*profile.Partition) (all []folderKey) {
	var firstValues []string
	for _, p := range partitions {
		keys := partition.Keys(p.KeyPath)
		clock := partition.NewClock(keys)
		clock.Observe(keys)
		for i, key := range keys {
			at := slices.IndexFunc(all, func(known folderKey) bool { return known.name == key.Name })
			switch {
			case key.Name == "":
			case at < 0:
				all = append(all, folderKey{name: key.Name, isTime: slices.Contains(clock.TimeKeys(), i)})
				firstValues = append(firstValues, key.Value)
			default:
				all[at].varies = all[at].varies || firstValues[at] != key.Value
			}
		}
	}
	return all
}

// waiversIn returns each distinct set of waivers that some partitions get.
func (t *table) waiversIn(partitions []*profile.Partition) (all []policy.WaiverMatches) {
	if len(t.Policy.Waivers) == 0 {
		return []policy.WaiverMatches{""}
	}
	for _, p := range partitions {
		all = append(all, t.Policy.WaiversCovering(t.name, partition.PlaceOf(p.KeyPath)))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (t *table) planOf(pair rules.Pair) *plan {
	sides := [2]contents{contentsOf(pair.Source), contentsOf(pair.Target)}
	waivers := t.waiversIn(pair.Target)
	signature := fmt.Appendf(nil, "%q", waivers)
	for _, side := range sides {
		signature = fmt.Appendf(signature, " %v %#v ", side.open, side.keys)
		for _, s := range side.shapes {
			key := s.Key()
			signature = append(signature, key[:]...)
		}
	}
	p := t.plans[string(signature)]
	if p == nil {
		p = newPlan(t, pair, sides, waivers)
		t.plans[string(signature)] = p
		t.all.absorb(&p.root)
	}
	return p
}
