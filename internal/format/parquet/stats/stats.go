// Package stats reads the counts of nulls, the minima and the maxima in a Parquet footer, for --check stats.
package stats

import (
	"bytes"
	"regexp"

	"lakesweep/internal/format/input"
	"lakesweep/internal/format/parquet/footer"
	"lakesweep/internal/format/parquet/schema"
	"lakesweep/internal/format/parquet/thrift"

	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
)

// statistics is a chunk's Statistics. A count that is absent is -1.
type statistics struct {
	min, max    bound
	nulls, nans int64
}

// bound is one end of a chunk's values. Its slices are nil when absent.
type bound struct {
	// legacy is the old field, in signed order, and value the one in the column's order.
	legacy, value  []byte
	exact, inexact bool
}

func (b *bound) given() bool { return b.legacy != nil || b.value != nil }

func readStatistics(encoded []byte) statistics {
	c := thrift.Cursor{Data: encoded}
	s := statistics{nulls: -1, nans: -1}
	for f := c.Field(0); f != 0; f = c.Field(f) {
		switch f {
		case 1<<4 | thrift.Binary:
			s.max.legacy = c.Binary()
		case 2<<4 | thrift.Binary:
			s.min.legacy = c.Binary()
		case 3<<4 | thrift.I64:
			s.nulls = c.I64()
		case 5<<4 | thrift.Binary:
			s.max.value = c.Binary()
		case 6<<4 | thrift.Binary:
			s.min.value = c.Binary()
		case 7<<4 | thrift.Bool:
			s.max.exact, s.max.inexact = c.Truth, !c.Truth
		case 8<<4 | thrift.Bool:
			s.min.exact, s.min.inexact = c.Truth, !c.Truth
		case 9<<4 | thrift.I64:
			s.nans = c.I64()
		default:
			c.Skip(f)
		}
	}
	return s
}

// leafStats sums one leaf's chunks.
type leafStats struct {
	order order
	// miscounted means that the writer's count of nulls cannot be trusted.
	miscounted bool
	nulls      int64
	bounds     profile.Bounds
	// levels counts the values at each definition level. It is of no use if uncounted
	// is set, which means that some chunk did not give its counts.
	levels    []int64
	uncounted bool
}

// Read merges the row groups' statistics, and adds them to the profile by the shape's columns.
func Read(_ *input.File, ft *footer.Footer, _ profile.Request, p *profile.Profile) error {
	sums := make([]leafStats, len(ft.Schema.Leaves))
	readOrders(ft, sums)
	markMiscounted(ft, sums)
	var scratch profile.Bounds
	err := ft.EachGroup(func(g *footer.Group) error {
		for i := 0; i < len(sums) && g.Rows > 0; i++ {
			sums[i].add(&g.Chunks[i], ft.Schema.Leaves[i], &scratch)
		}
		return nil
	})
	columns := make([]profile.ColumnStats, len(ft.Schema.Columns))
	for i, c := range ft.Schema.Columns {
		leaves := sums[c.FirstLeaf:c.EndLeaf]
		columns[i] = profile.ColumnStats{Path: c.Path, OwnNulls: ownNulls(c, leaves)}
		if c.Primitive {
			columns[i].Nulls = leaves[0].nulls
			columns[i].Bounds = leaves[0].bounds
		}
	}
	p.EnsureContents().Stats = &profile.Stats{Columns: columns}
	return err
}

// oldArrowWriter matches the versions that counted no nulls in a column written from a dictionary (ARROW-12513).
var oldArrowWriter = regexp.MustCompile(`^parquet-cpp(-arrow)? version [0-5]\.`)

func markMiscounted(ft *footer.Footer, sums []leafStats) {
	if !oldArrowWriter.MatchString(ft.Writer) {
		return
	}
	dictionaries := ft.Metadata.Dictionaries(ft.Schema.Shape)
	for i := range sums {
		sums[i].miscounted = dictionaries[ft.Schema.Leaves[i].Path]
	}
}

// ownNulls works out, from the leaves below it, how often the column itself is null.
func ownNulls(c *schema.Column, leaves []leafStats) int64 {
	switch {
	case !c.Optional:
		return 0
	case c.Primitive && c.Definition == 1:
		return leaves[0].nulls
	}
	for i := range leaves {
		l := &leaves[i]
		if !l.uncounted && l.levels != nil {
			return l.levels[c.Definition-1]
		}
		if l.nulls == 0 {
			return 0
		}
	}
	return profile.UnknownNulls
}

func (sum *leafStats) add(ch *footer.Chunk, l *schema.Leaf, scratch *profile.Bounds) {
	encoded := ch.Statistics
	if ch.Encrypted {
		encoded = nil
	}
	s := readStatistics(encoded)
	if sum.miscounted {
		s.nulls = profile.UnknownNulls
	}
	nulls := s.nulls
	switch {
	case l.Type.Kind == shape.Null:
		nulls = ch.Values
	case l.Definition == 0:
		nulls = 0
	case nulls > ch.Values:
		nulls = profile.UnknownNulls
	}
	sum.nulls = profile.AddNulls(sum.nulls, nulls)
	if l.Definition > 0 && !sum.uncounted {
		sum.uncounted = !sum.addLevels(ch, l)
	}
	onlyNullsAndNaNs := ch.Values > 0 && nulls >= 0 && nulls+max(s.nans, 0) == ch.Values
	if onlyNullsAndNaNs {
		return
	}
	scratch.Flags = profile.HasValues
	var known bool
	scratch.Min, known = sum.order.appendBound(scratch.Min[:0], l, &s.min)
	if !known {
		scratch.Flags |= profile.MinUnknown
	}
	scratch.Max, known = sum.order.appendBound(scratch.Max[:0], l, &s.max)
	if !known {
		scratch.Flags |= profile.MaxUnknown
	}
	if scratch.Flags == profile.HasValues && bytes.Compare(scratch.Min, scratch.Max) > 0 {
		scratch.Flags |= profile.MinUnknown | profile.MaxUnknown // the writer sorts in another order
	}
	if !s.min.given() && !s.max.given() && (s.nulls < 0 || alwaysBounded(l.Type)) {
		scratch.Flags |= profile.Unwritten
	}
	sum.bounds.Add(*scratch)
}

// addLevels adds the histogram of definition levels in a SizeStatistics, if it has a sound one.
func (sum *leafStats) addLevels(ch *footer.Chunk, l *schema.Leaf) bool {
	c := thrift.Cursor{Data: ch.Sizes}
	for f := c.Field(0); f != 0; f = c.Field(f) {
		if f != 3<<4|thrift.List {
			c.Skip(f)
			continue
		}
		if c.ListOf(thrift.I64) != l.Definition+1 {
			return false
		}
		if sum.levels == nil {
			sum.levels = make([]int64, l.Definition+1)
		}
		total := int64(0)
		for level := range sum.levels {
			n := c.I64()
			sum.levels[level] = profile.AddNulls(sum.levels[level], n)
			total = profile.AddNulls(total, n)
		}
		return total == ch.Values && !c.Broken
	}
	return false
}
