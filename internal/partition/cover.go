package partition

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
)

// mostNamedOneByOne is how many waivers someone will still read for one finding.
const mostNamedOneByOne = 20

// Cover is the conditions of some waivers, a list for each, that together hold some partitions and no others.
type Cover [][]string

// Covers returns a cover for each choice of partitions. A choice is a union of sets, given by their places, and
// a set is some key paths. Many partitions share one waiver if no other of all lies within their range, and are
// otherwise split in halves. Equal choices share a cover. Once the context ends it returns nil.
func Covers(ctx context.Context, sets [][]string, choices [][]int, all []string) []*Cover {
	c := newCoverer(sets, all)
	distinct, ofChoice := c.unite(ctx, choices)
	for parts := distinct; len(parts) > 0; {
		parts = c.settle(ctx, parts)
	}
	if ctx.Err() != nil {
		return nil
	}
	for _, whole := range distinct {
		slices.SortFunc(*whole.cover, func(a, b []string) int { return slices.CompareFunc(a, b, Compare) })
		*whole.cover = slices.CompactFunc(*whole.cover, slices.Equal)
	}
	covers := make([]*Cover, len(choices))
	for i, whole := range ofChoice {
		covers[i] = whole.cover
	}
	return covers
}

// coverer knows a table's partitions by their places in the order of their key paths.
type coverer struct {
	keyPaths []string
	sets     [][]int
	// ranges and spelled are filled as they are needed.
	ranges  [][]keyRange
	spelled [][]string
}

func newCoverer(sets [][]string, all []string) *coverer {
	numbers := map[string]int{}
	for _, keyPath := range slices.Concat(all, slices.Concat(sets...)) {
		numbers[keyPath] = 0
	}
	c := &coverer{keyPaths: slices.SortedFunc(maps.Keys(numbers), Compare), sets: make([][]int, len(sets))}
	c.ranges, c.spelled = make([][]keyRange, len(numbers)), make([][]string, len(numbers))
	for number, keyPath := range c.keyPaths {
		numbers[keyPath] = number
	}
	for i, set := range sets {
		for _, keyPath := range set {
			c.sets[i] = append(c.sets[i], numbers[keyPath])
		}
	}
	return c
}

// part is some partitions that may share a waiver.
type part struct {
	cover *Cover
	span  []keyRange
	size  int
	// members is nil for a whole choice, whose partitions are those of its sets.
	members, sets []int
}

// unite returns each choice as one part. Choices that start with the same large sets add those up only once.
func (c *coverer) unite(ctx context.Context, choices [][]int) (distinct, ofChoice []*part) {
	largestFirst := func(a, b int) int { return cmp.Or(len(c.sets[b])-len(c.sets[a]), a-b) }
	order, sorted := make([]int, len(choices)), make([][]int, len(choices))
	for i, sets := range choices {
		order[i], sorted[i] = i, slices.Compact(slices.SortedFunc(slices.Values(sets), largestFirst))
	}
	slices.SortFunc(order, func(a, b int) int { return slices.Compare(sorted[a], sorted[b]) })

	ofChoice = make([]*part, len(choices))
	// The stack holds the last choice as it was after each of its sets, and held how many of those have a partition.
	stack, held := []part{{}}, make([]int32, len(c.keyPaths))
	for _, i := range order {
		if ctx.Err() != nil {
			return nil, nil
		}
		sets, top := sorted[i], stack[len(stack)-1]
		if len(distinct) > 0 && slices.Equal(sets, top.sets) {
			ofChoice[i] = distinct[len(distinct)-1]
			continue
		}
		shared := 0
		for shared < min(len(sets), len(top.sets)) && sets[shared] == top.sets[shared] {
			shared++
		}
		for _, set := range top.sets[shared:] {
			for _, member := range c.sets[set] {
				held[member]--
			}
		}
		stack = stack[:shared+1]
		for top = stack[shared]; len(top.sets) < len(sets); stack = append(stack, top) {
			top.span, top.sets = slices.Clone(top.span), sets[:len(top.sets)+1]
			for _, member := range c.sets[top.sets[len(top.sets)-1]] {
				held[member]++
				if held[member] == 1 {
					c.widen(&top, member)
				}
			}
		}
		top.cover = &Cover{}
		ofChoice[i], distinct = &top, append(distinct, &top)
	}
	return distinct, ofChoice
}

// widen adds a partition to a part, whose span keeps the keys that all its partitions have sortable values for.
func (c *coverer) widen(p *part, member int) {
	ranges := c.rangesOf(member)
	if p.size == 0 {
		p.span = slices.Clone(ranges)
	}
	p.size++
	kept := p.span[:0]
	for _, r := range p.span {
		i := slices.IndexFunc(ranges, func(own keyRange) bool { return strings.EqualFold(own.key, r.key) })
		if i < 0 || ranges[i].low == hiveNull || ranges[i].kind != r.kind {
			continue
		}
		value := ranges[i].low
		if CompareValues(value, r.high) > 0 {
			r.high = value
		} else if CompareValues(value, r.low) < 0 {
			r.low = value
		}
		kept = append(kept, r)
	}
	p.span = kept
}

func (c *coverer) rangesOf(member int) []keyRange {
	if c.ranges[member] == nil {
		c.ranges[member] = rangesOf(Keys(c.keyPaths[member]))
	}
	return c.ranges[member]
}

// settle writes the waivers of the parts that are small or have their span to themselves,
// and returns the halves of the others.
func (c *coverer) settle(ctx context.Context, parts []*part) (halves []*part) {
	within := c.countWithin(ctx, parts)
	for i, p := range parts {
		if ctx.Err() != nil {
			return nil
		}
		if within[i] == p.size && p.mayShare() {
			*p.cover = append(*p.cover, spell(rangeConditions(p.span)))
			continue
		}
		for _, set := range p.sets {
			p.members = append(p.members, c.sets[set]...)
		}
		slices.Sort(p.members)
		members := slices.Compact(p.members)
		if len(members) <= mostNamedOneByOne {
			c.nameEach(p.cover, members)
			continue
		}
		for members := range slices.Chunk(members, (len(members)+1)/2) {
			half := &part{cover: p.cover, members: members}
			for _, member := range members {
				c.widen(half, member)
			}
			halves = append(halves, half)
		}
	}
	return halves
}

func (p *part) mayShare() bool { return p.size > mostNamedOneByOne && len(p.span) > 0 }

func (c *coverer) nameEach(cover *Cover, members []int) {
	for _, member := range members {
		if c.spelled[member] == nil {
			c.spelled[member] = spell(rangeConditions(c.rangesOf(member)))
		}
		*cover = append(*cover, c.spelled[member])
	}
}

// countWithin counts the table's partitions in the span of each part that may share a waiver, in one pass over them.
func (c *coverer) countWithin(ctx context.Context, parts []*part) []int {
	within := make([]int, len(parts))
	if !slices.ContainsFunc(parts, (*part).mayShare) {
		return within
	}
	var index Index[int]
	for i, p := range parts {
		if p.mayShare() {
			index.Add(rangeConditions(p.span), i)
		}
	}
	visits := map[*Group[int]]int{}
	for _, keyPath := range c.keyPaths {
		if ctx.Err() != nil {
			break
		}
		index.Visit(At(keyPath), func(group *Group[int]) { visits[group]++ })
	}
	for group, n := range visits {
		for _, i := range group.Values {
			within[i] += n
		}
	}
	return within
}
