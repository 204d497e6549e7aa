package csv

import (
	"bytes"
	"slices"

	"lakesweep/internal/profile"
)

// heading is what stands above a file's data.
type heading struct {
	// header is nil if the file has none.
	header *row
	// title and units count the rows above and below it that are not data.
	title, units int
	// mayBeUnits means that the first row of data could be a second header instead.
	mayBeUnits bool
}

// heading finds the header, and what stands around it. A policy may have declared whether there is one.
func (o *opening) heading(options Options) heading {
	declared := options.header
	i, found := o.firstFullRow()
	if declared == profile.HeaderPresent || declared == profile.HeaderUnknown && found && o.isHeader(i) {
		h := heading{header: &o.rows[i], title: i}
		h.units, h.mayBeUnits = o.unitsBelow(i, options)
		return h
	}
	title := 0
	for title < min(len(o.rows)-1, maxTitleRows) && len(o.rows[title].cells) == 1 && o.cells > 1 {
		title++
	}
	return heading{title: title}
}

// dataStart returns the offset at which the rows of data start. The first may be of nulls, and so not among the rows.
func (o *opening) dataStart(h heading) int {
	switch {
	case h.header != nil:
		return o.rows[h.title+h.units].end
	case h.title > 0:
		return o.rows[h.title-1].end
	}
	return 0
}

// firstFullRow returns the row that is the header if the file has one, or else 0.
func (o *opening) firstFullRow() (i int, found bool) {
	width, fullest := 0, 0
	for _, r := range o.rows {
		if len(r.cells) >= o.cells {
			width = max(width, min(r.width(), o.cells))
		}
	}
	for i := range min(len(o.rows), maxTitleRows+1) {
		r := &o.rows[i]
		// A title fills few cells, and a header nearly all.
		filled := r.filled()
		isFull := filled > fullest && 3*filled > 2*width
		isHalfFull := r.width() > 1 && 2*filled >= width && len(r.cells) >= o.cells
		if isFull || i == 0 && isHalfFull && !o.namesFollow() {
			return i, true
		}
		fullest = max(fullest, filled)
	}
	return 0, false
}

// namesFollow reports whether a fuller row than the first is the header.
func (o *opening) namesFollow() bool {
	for i := 1; i < min(len(o.rows)-1, maxTitleRows); i++ {
		if r := &o.rows[i]; r.filled() > o.rows[0].filled() {
			return r.typedCells() == 0 && o.rows[i+1].typedCells() > 0
		}
	}
	return false
}

// columnsBelow sums up each column in the rows after the i-th.
func (o *opening) columnsBelow(i int) []column {
	columns := make([]column, len(o.rows[i].cells))
	for _, r := range o.rows[i+1:] {
		for k, cell := range r.cells[:min(len(r.cells), len(columns))] {
			columns[k].add(cell)
		}
	}
	return columns
}

// typedColumns counts the columns that mostly hold typed values below the i-th row,
// and how many of those have text, such as a name, in that row.
func (o *opening) typedColumns(i int) (typed, named int) {
	for k, c := range o.columnsBelow(i) {
		values := c.counts[boolean] + c.counts[integer] + c.counts[float] + c.counts[date] + c.counts[timestamp]
		if values > c.counts[text] {
			typed++
			if class, _ := classify(o.rows[i].cells[k]); class == text {
				named++
			}
		}
	}
	return typed, named
}

// isHeader tells a row of names from a first row of data. Names are text above typed
// columns. If all columns are text, names are what does not come again in later rows.
func (o *opening) isHeader(i int) bool {
	r := &o.rows[i]
	typed, named := o.typedColumns(i)
	if named > 0 && (2*named >= typed || !slices.ContainsFunc(r.cells, cannotBeName)) {
		return true
	}
	if r.typedCells() > 0 {
		return false
	}
	for _, later := range o.rows[i+1:] {
		same := 0
		for k, cell := range later.cells[:min(len(later.cells), len(r.cells))] {
			if len(cell) > 0 && bytes.Equal(cell, r.cells[k]) {
				same++
			}
		}
		if same > 0 && same < r.filled() {
			return false
		}
	}
	return true
}

// cannotBeName reports whether a cell is a value. A year or a date may be a column's name.
func cannotBeName(cell []byte) bool {
	class, _ := classify(cell)
	return class == boolean || class == float || class == timestamp || class == integer && len(cell) != len("2006")
}
