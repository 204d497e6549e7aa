// Package history compares a table with its own past, and with what earlier runs saw of it.
//
// A lake alone is judged column by column, since each column has a history of its
// own: it may arrive late, be untyped for a week, or widen while its neighbour is
// dropped. The rules look at periods and groups of files, not at times and single
// files, so their cost follows how often the table changed and not how large it is.
package history

import (
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/schema"
	"lakesweep/internal/shape"
)

// history is a table's periods, and the changes found in them so far.
type history struct {
	rules.Timeline
	periods []*period
	groups  map[*shape.Shape][]*fileGroup
	// shapes are in the order of their arrival.
	shapes []*shape.Shape
	lists  changeLists
	// hasRows means that some file has rows, or may have.
	hasRows bool
}

// Judge compares a table's columns with their own past, and with a baseline unless that
// is nil. It returns the table's present shape, or nil if it has none.
func Judge(log *rules.Log, settings rules.Settings, t rules.Timeline, baseline *shape.Shape) *shape.Shape {
	h := newHistory(t)
	if len(h.shapes) == 0 {
		return nil
	}
	c := settings.Comparison(h.shapes[0], h.shapes[0], t.Keys, t.Access)
	c.IDs, c.Unnamed = true, false
	now := h.judge(c)
	if baseline != nil {
		c = settings.Comparison(baseline, now, t.Keys, t.Access)
		h.compareWithBaseline(baseline, now, c)
		layout := now.Layout
		layout.Fields = withKnownTypes(c, shape.Struct, baseline.Fields, now.Fields)
		now = shape.New(layout)
	}
	before := len(log.Faults)
	h.blame(log)
	if baseline == nil {
		h.mentionBackfills(log.Faults[before:])
	}
	return now
}

// withKnownTypes gives each column that is all null the type that the baseline knows it by,
// so that a type cannot change by way of a night without one. It does the same for meanings.
func withKnownTypes(c shape.Comparison, container shape.Kind, baseline, now []shape.Field) []shape.Field {
	fields := slices.Clone(now)
	for i, partner := range c.Pair(container, baseline, now) {
		if partner == shape.Unpaired {
			continue
		}
		field, known := &fields[i], &baseline[partner]
		switch {
		case field.Type.Kind == shape.Null:
			field.Type, field.Fields = known.Type, known.Fields
		case field.Type == known.Type && field.Meaning == "" && known.Meaning != "":
			field.Meaning = known.Meaning
		case field.Type.Nested() && field.Type.Kind == known.Type.Kind:
			field.Fields = withKnownTypes(c.Inside(), field.Type.Kind, known.Fields, field.Fields)
		}
	}
	return fields
}

// accepts reports whether the policy lets some changes pass throughout a period.
func (h *history) accepts(s *period, changes ...finding.Change) bool {
	for _, p := range h.byWaivers(s) {
		for i := range changes {
			if !h.Accepts(p, &changes[i]) {
				return false
			}
		}
	}
	return true
}

// judge follows every column, and returns the table's present shape.
func (h *history) judge(c shape.Comparison) *shape.Shape {
	root := column{fields: map[*shape.Shape]*shape.Field{}, shapes: h.shapes}
	for _, s := range h.shapes {
		root.fields[s] = &shape.Field{Type: shape.Type{Kind: shape.Struct}, Fields: s.Fields}
	}
	layout := h.periods[0].groups[0].shape.Layout
	layout.Fields = h.members(c, &root, shape.Struct, func(*period) string { return "" })
	layout.Dialect, layout.Calendar = h.dialect(), h.calendar()
	return shape.New(layout)
}

// compareWithBaseline blames the differences between the baseline and today's shape that the
// history does not explain, as when a table was overwritten whole.
func (h *history) compareWithBaseline(baseline, now *shape.Shape, c shape.Comparison) {
	c.IDs = true
	// From is left out, since the history may have reached the same end by several changes.
	type outcome struct {
		rule   finding.Rule
		column shape.ColumnKey
		to     string
	}
	name := func(change finding.Change) outcome {
		return outcome{change.Rule, shape.KeyOf(change.Column), change.To}
	}
	unexplained := map[outcome]bool{}
	for _, change := range schema.Between(c, baseline, now) {
		unexplained[name(change)] = true
	}
	for _, s := range h.periods {
		for _, one := range s.groups {
			for _, change := range one.changes.all() {
				delete(unexplained, name(change))
			}
		}
	}
	if len(unexplained) == 0 {
		return
	}
	for _, s := range h.shapes {
		for _, change := range schema.Between(c, baseline, s) {
			if !unexplained[name(change)] {
				continue
			}
			change.Message += " The last passing run saw it otherwise."
			for _, one := range h.groups[s] {
				h.note(one, false, change)
			}
		}
	}
}

func (h *history) blame(log *rules.Log) {
	blamed := 0
	for _, s := range h.periods {
		for _, c := range s.groups {
			if c.changes != nil {
				blamed++
			}
		}
	}
	log.Faults = slices.Grow(log.Faults, blamed)
	// Each shape has the fault that it gave last, in the period at hand.
	faults := make(map[*shape.Shape]*rules.Fault, len(h.shapes))
	for _, s := range h.shapes {
		faults[s] = &rules.Fault{Shape: s}
	}
	for _, s := range h.periods {
		for i := range s.groups {
			faults[s.groups[i].shape].Changes = h.blameOf(&s.groups[i])
		}
		for _, p := range s.partitions {
			for i := range p.Groups {
				// Groups of one shape differ by writer, and a fault covers them all.
				if fault := faults[p.Groups[i].Shape]; h.takesPart(p, &p.Groups[i]) && fault.Partition != p {
					fault.Partition = p
					log.Blame(*fault)
				}
			}
		}
	}
}

func (h *history) blameOf(c *fileGroup) []finding.Change {
	// Files whose time is null may have any shape that the table ever had.
	wasAccepted := func(other *fileGroup) bool { return other != c && !other.changes.isRejected() }
	if c.period.timeless && slices.ContainsFunc(h.groups[c.shape], wasAccepted) {
		return nil
	}
	return c.changes.all()
}

// dialect follows each part of a CSV dialect through the files that show it.
func (h *history) dialect() (last shape.Dialect) {
	for _, part := range []func(*shape.Dialect) *string{
		func(d *shape.Dialect) *string { return &d.Separator },
		func(d *shape.Dialect) *string { return &d.DecimalMark },
		func(d *shape.Dialect) *string { return &d.Encoding },
	} {
		value := func(c *fileGroup) string { return *part(&c.shape.Dialect) }
		seen := h.sightings(h.shapesWhere(func(s *shape.Shape) bool { return *part(&s.Dialect) != "" }))
		if len(seen) == 0 {
			continue
		}
		*part(&last) = follow(h, seen, value, nil, func(_ *period, from, to string) finding.Change {
			var was, is shape.Dialect
			*part(&was), *part(&is) = from, to
			return schema.DialectChange(was.Differences(is))
		}).last()
	}
	return last
}
