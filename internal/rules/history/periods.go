package history

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"lakesweep/internal/policy"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
)

// period is one time, or several in a row in which nothing differs.
type period struct {
	index      int
	partitions []*profile.Partition
	groups     []fileGroup
	// timeless marks the last period, which holds the files whose time is null.
	timeless bool
	// waivedAlike holds one partition for each set of waivers that applies. It is nil until it is asked for.
	waivedAlike map[policy.WaiverMatches]*profile.Partition
}

// fileGroup is one period's files of one shape.
type fileGroup struct {
	period  *period
	shape   *shape.Shape
	changes *changeList
	files   uint32
	// order is the place of its first path among those of its period's groups.
	order uint32
}

// fileRef is one file of a partition.
type fileRef struct {
	partition *profile.Partition
	name      profile.NameRef
}

func (f fileRef) fileName() string { return f.partition.Records.NameAt(f.name) }

func newHistory(t rules.Timeline) *history {
	h := &history{Timeline: t}
	h.hasRows = hasRows(t)
	builder := &periodBuilder{history: h, places: map[*shape.Shape]int{}}
	var run []*period
	for _, moment := range t.Times {
		s := builder.build(moment.Partitions)
		if len(s.groups) == 0 {
			continue
		}
		if len(run) > 0 && !h.alike(run[len(run)-1], s) {
			h.add(run...)
			run = nil
		}
		// In a run of identical times, only the first two and the last can decide anything, so the rest are merged.
		if len(run) == 4 {
			run[2].partitions = append(run[2].partitions, run[3].partitions...)
			run = run[:3]
		}
		run = append(run, s)
	}
	h.add(run...)
	if s := builder.build(t.Timeless); len(s.groups) > 0 {
		s.timeless = len(h.periods) > 0
		h.add(s)
	}
	h.indexByShape()
	return h
}

// periodBuilder keeps its room from one period to the next.
type periodBuilder struct {
	*history
	found []shapeFiles
	// places indexes found. It also holds the places that earlier periods left.
	places map[*shape.Shape]int
}

// shapeFiles counts the files of one shape, and holds the one whose path sorts first.
type shapeFiles struct {
	shape *shape.Shape
	files int64
	first fileRef
}

func (b *periodBuilder) build(partitions []*profile.Partition) *period {
	b.found = b.found[:0]
	for _, p := range partitions {
		for i := range p.Groups {
			if g := &p.Groups[i]; b.takesPart(p, g) {
				b.count(g, fileRef{p, g.First})
			}
		}
	}
	slices.SortFunc(b.found, func(x, y shapeFiles) int { return comparePaths(x.first, y.first) })
	s := &period{partitions: slices.Clip(partitions), groups: make([]fileGroup, len(b.found))}
	for i, found := range b.found {
		files := uint32(min(found.files, math.MaxUint32))
		s.groups[i] = fileGroup{period: s, shape: found.shape, files: files, order: uint32(i)}
	}
	slices.SortFunc(s.groups, func(x, y fileGroup) int {
		moreColumns := cmp.Compare(len(y.shape.Fields), len(x.shape.Fields))
		return cmp.Or(cmp.Compare(y.files, x.files), moreColumns, cmp.Compare(x.order, y.order))
	})
	return s
}

func (b *periodBuilder) count(g *profile.Group, first fileRef) {
	place := b.places[g.Shape]
	if place >= len(b.found) || b.found[place].shape != g.Shape {
		b.places[g.Shape] = len(b.found)
		b.found = append(b.found, shapeFiles{g.Shape, g.Files, first})
		return
	}
	found := &b.found[place]
	found.files += g.Files
	if comparePaths(first, found.first) < 0 {
		found.first = first
	}
}

// comparePaths orders files by their whole paths. It seldom has to build those, which would allocate.
func comparePaths(a, b fileRef) int {
	if a.partition == b.partition {
		return a.partition.Records.CompareNames(a.name, b.name)
	}
	x, y := a.partition.Path, b.partition.Path
	shared := min(len(x), len(y))
	if x[:shared] != y[:shared] {
		return cmp.Compare(x, y)
	}
	return cmp.Compare(a.partition.PathOf(a.fileName()), b.partition.PathOf(b.fileName()))
}

// alike reports whether two periods have the same shapes, and the same waivers apply to them.
func (h *history) alike(a, b *period) bool {
	if !slices.EqualFunc(a.groups, b.groups, func(x, y fileGroup) bool { return x.shape == y.shape }) {
		return false
	}
	// Most policies waive nothing by partition, and a table may have a million times.
	if !h.waivesAny(a) && !h.waivesAny(b) {
		return true
	}
	anyPartitions := func(_, _ *profile.Partition) bool { return true }
	return maps.EqualFunc(h.byWaivers(a), h.byWaivers(b), anyPartitions)
}

func (h *history) waivesAny(s *period) bool {
	return slices.ContainsFunc(s.partitions, func(p *profile.Partition) bool { return h.WaiversMatching(p) != "" })
}

// byWaivers returns a partition for each set of waivers that applies in a period. The policy answers for
// all the others as it does for these.
func (h *history) byWaivers(s *period) map[policy.WaiverMatches]*profile.Partition {
	if s.waivedAlike == nil {
		s.waivedAlike = map[policy.WaiverMatches]*profile.Partition{}
		for _, p := range s.partitions {
			s.waivedAlike[h.WaiversMatching(p)] = p
		}
	}
	return s.waivedAlike
}

func (h *history) add(periods ...*period) {
	for _, s := range periods {
		s.index = len(h.periods)
		h.periods = append(h.periods, s)
	}
}

// indexByShape counts first, so that a million groups take no room to spare.
func (h *history) indexByShape() {
	counts := map[*shape.Shape]int{}
	for _, s := range h.periods {
		for _, c := range s.groups {
			counts[c.shape]++
		}
	}
	h.groups = make(map[*shape.Shape][]*fileGroup, len(counts))
	for _, s := range h.periods {
		for i := range s.groups {
			c := &s.groups[i]
			groups := h.groups[c.shape]
			if groups == nil {
				h.shapes, groups = append(h.shapes, c.shape), make([]*fileGroup, 0, counts[c.shape])
			}
			h.groups[c.shape] = append(groups, c)
		}
	}
}
