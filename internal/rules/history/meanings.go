package history

import (
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/rules/schema"
	"lakesweep/internal/shape"
)

// meaning follows what a column's values mean, through the files that state it.
func (f *siblings) meaning(col *column, seen sightings, path func(*period) string) string {
	stated := func(c *fileGroup) string { return col.fields[c.shape].Meaning }
	seen = seen.where(func(c *fileGroup) bool { return stated(c) != "" })
	return follow(f.history, seen, stated, nil, func(s *period, from, to string) finding.Change {
		return f.change(shape.Difference{Drift: shape.Reinterpreted, Column: path(s), From: from, To: to})
	}).last()
}

// calendar follows Spark's marks of the calendar, through the files that have dates.
func (h *history) calendar() shape.Calendar {
	if !slices.ContainsFunc(h.shapes, func(s *shape.Shape) bool { return s.Calendar != 0 }) {
		return 0
	}
	withDates := h.shapesWhere((*shape.Shape).HasCalendar)
	marks := func(c *fileGroup) shape.Calendar { return c.shape.Calendar }
	return follow(h, h.sightings(withDates), marks, nil, func(_ *period, from, to shape.Calendar) finding.Change {
		return schema.CalendarChange(from, to)
	}).last()
}
