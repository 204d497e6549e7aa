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
	groups     []*fileGroup
	// timeless marks the last period, which holds the files whose time is null.
	timeless bool
	// waivedAlike holds one partition for each set of waivers that applies. It is nil until it is asked for.
	waivedAlike map[policy.WaiverMatches]*profile.Partition
}

// fileGroup is one period's files of one shape.
type fileGroup struct {
	period *period
	shape  *shape.Shape
	// first is the file whose path sorts first.
	first   fileRef
	changes *changeList
	files   uint32
	// rejected means that the files show a change that the table did not adopt.
	rejected bool
}

// fileRef is one file of a partition.
type fileRef struct {
	partition *profile.Partition
	name      profile.NameRef
}

func (f fileRef) fileName() string { return f.partition.Records.NameAt(f.name) }

func newHistory(t rules.Timeline) *history {
	h := &history{Timeline: t, groups: map[*shape.Shape][]*fileGroup{}, lists: changeLists{}}
	h.hasRows = hasRows(t)
	var run []*period
	for _, moment := range t.Times {
		s := h.newPeriod(moment.Partitions)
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
	if s := h.newPeriod(t.Timeless); len(s.groups) > 0 {
		s.timeless = len(h.periods) > 0
		h.add(s)
	}
	return h
}

func (h *history) newPeriod(partitions []*profile.Partition) *period {
	s := &period{partitions: slices.Clip(partitions)}
	groups := make(map[*shape.Shape]*fileGroup, h.lastPeriodSize)
	s.groups = make([]*fileGroup, 0, h.lastPeriodSize)
	for _, p := range partitions {
		for _, g := range p.Groups {
			if !h.takesPart(p, &g) {
				continue
			}
			c, first := groups[g.Shape], fileRef{p, g.First}
			if c == nil {
				c = &fileGroup{period: s, shape: g.Shape, first: first}
				groups[g.Shape] = c
				s.groups = append(s.groups, c)
			} else if comparePaths(first, c.first) < 0 {
				c.first = first
			}
			c.files = uint32(min(int64(c.files)+g.Files, math.MaxUint32))
		}
	}
	h.lastPeriodSize = len(s.groups)
	slices.SortFunc(s.groups, func(a, b *fileGroup) int {
		order := cmp.Or(cmp.Compare(b.files, a.files), cmp.Compare(len(b.shape.Fields), len(a.shape.Fields)))
		if order != 0 {
			return order
		}
		return comparePaths(a.first, b.first)
	})
	return s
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
	if !slices.EqualFunc(a.groups, b.groups, func(x, y *fileGroup) bool { return x.shape == y.shape }) {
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
		for _, c := range s.groups {
			if h.groups[c.shape] == nil {
				h.shapes = append(h.shapes, c.shape)
			}
			h.groups[c.shape] = append(h.groups[c.shape], c)
		}
	}
}
