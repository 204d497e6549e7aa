// Package mapped sees a cutover's pair through the policy's mapping. What the mapping pairs gets the source's
// name on both sides, and what it declares added or dropped is taken out, so that no rule knows of a mapping.
package mapped

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
)

// Projector projects pairs. The zero value is ready, and is not safe for concurrent use.
type Projector struct {
	// views holds each view by all that it depends on, since most pairs share one.
	views map[string]*view
}

const mostViews = 1024

// Through has a rule judge a pair as its mapping shows it, and logs the faults against the real partitions and files.
func (p *Projector) Through(
	log *rules.Log, settings rules.Settings, pair rules.Pair, judge func(*rules.Log, rules.Pair),
) {
	if pair.Names == nil {
		judge(log, pair)
		return
	}
	v := p.viewOf(settings, pair)
	seen, originals := v.project(pair)
	first := len(log.Faults)
	v.logDeclared(log, seen)
	judge(log, seen)
	for i := first; i < len(log.Faults); i++ {
		fault := &log.Faults[i]
		fault.Partition = originals[fault.Partition]
		if original := v.originals[fault.Shape]; original != nil {
			fault.Shape = original
		}
		if v.hasMarks {
			fault.Changes = unmarked(fault.Changes)
		}
	}
	if v.hasMarks {
		unmarkGaps(log)
	}
}

func (p *Projector) viewOf(settings rules.Settings, pair rules.Pair) *view {
	// The paths of documents differ from one file to the next.
	if len(settings.Request.JSONColumns) > 0 || rules.HoldsJSON(pair.Source) || rules.HoldsJSON(pair.Target) {
		return newView(pair, true)
	}
	signature := fmt.Appendf(nil, "%q", pair.Names.Table)
	for _, side := range pair.Sides() {
		signature = fmt.Appendf(signature, " %q", keyNames(side, pair.Keys))
		for _, s := range shapesOf(side) {
			signature = fmt.Appendf(signature, "%p", s)
		}
	}
	if p.views[string(signature)] == nil {
		if p.views == nil || len(p.views) == mostViews {
			p.views = map[string]*view{}
		}
		p.views[string(signature)] = newView(pair, false)
	}
	return p.views[string(signature)]
}

// project returns copies of a pair's partitions, and the original of each.
func (v *view) project(pair rules.Pair) (rules.Pair, map[*profile.Partition]*profile.Partition) {
	originals := map[*profile.Partition]*profile.Partition{}
	var copies [2][]*profile.Partition
	for i, partitions := range pair.Sides() {
		side := &v.sides[i]
		for _, p := range partitions {
			seen := new(*p)
			seen.Groups, seen.Records = slices.Clone(p.Groups), records{p.Records, side}
			for k := range seen.Groups {
				seen.Groups[k].SetShape(side.shapeOf(seen.Groups[k].Shape).Shape)
			}
			copies[i], originals[seen] = append(copies[i], seen), p
		}
	}
	pair.Source, pair.Target, pair.Keys, pair.Names = copies[0], copies[1], v.keys, nil
	return pair, originals
}

// logDeclared logs the columns that were taken out. The coordinator excuses them, as it does those that rules find.
func (v *view) logDeclared(log *rules.Log, seen rules.Pair) {
	if len(v.sides[0].declared)+len(v.sides[1].declared) == 0 {
		return
	}
	rules.BlameShapes(log, seen.Target, func(s *shape.Shape) []finding.Change {
		target := v.sides[1].shapeOf(cmp.Or(v.originals[s], s))
		if target.changes == nil {
			target.changes = slices.Concat(v.sides[0].declared, target.declared)
		}
		return target.changes
	})
}

// records is the original records, as a side sees them.
type records struct {
	profile.Records
	side *side
}

func (r records) All() iter.Seq2[int, *profile.File] {
	return func(yield func(int, *profile.File) bool) {
		for place, file := range r.Records.All() {
			if file.Unreadable == nil {
				file = r.side.fileOf(file)
			}
			if !yield(place, file) {
				return
			}
		}
	}
}

// mark follows a name in the target that another column has in the source, so that the two do not pair.
const mark = "\x02"

func unmarked(changes []finding.Change) []finding.Change {
	changes = slices.Clone(changes)
	for i := range changes {
		c := &changes[i]
		for _, text := range []*string{&c.Column, &c.From, &c.To, &c.Message} {
			*text = strings.ReplaceAll(*text, mark, "")
		}
	}
	return changes
}

func unmarkGaps(log *rules.Log) {
	for gap, n := range log.Gaps {
		if strings.Contains(gap.Column, mark) {
			delete(log.Gaps, gap)
			gap.Column = strings.ReplaceAll(gap.Column, mark, "")
			log.Skip(gap, n)
		}
	}
}
