package policy

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/partition"
	"lakesweep/internal/shape"
)

// subject is what a waiver names, in the form in which names are compared. What it leaves out is anything.
type subject struct {
	rule                    finding.Rule
	table, column, from, to string
}

// anything stands for a part that is left out. No folded name has a space.
const anything = " "

func subjectOf(w *Waiver) subject {
	s := subject{rule: w.Rule, table: tableKey(w.Table), column: anything, from: anything, to: anything}
	if w.Column != nil {
		s.column = string(shape.KeyOf(*w.Column))
	}
	if w.From != "" {
		s.from = shape.Fold(w.From)
	}
	if w.To != "" {
		s.to = shape.Fold(w.To)
	}
	return s
}

func tableKey(table *string) string {
	if table == nil {
		return anything
	}
	return shape.Fold(strings.Trim(*table, "/"))
}

// subjectsOf yields each subject that names a change.
func subjectsOf(table string, change *finding.Change) iter.Seq[subject] {
	from, to := change.WaivedAs()
	own := [...]string{shape.Fold(table), string(shape.KeyOf(change.Column)), shape.Fold(from), shape.Fold(to)}
	return func(yield func(subject) bool) {
		for leftOut := range 1 << len(own) {
			parts := own
			for i := range parts {
				if leftOut&(1<<i) != 0 {
					parts[i] = anything
				}
			}
			if !yield(subject{change.Rule, parts[0], parts[1], parts[2], parts[3]}) {
				return
			}
		}
	}
}

// grant is a waiver apart from its conditions, as two numbers: its subject's, and the
// place of the first waiver that has that subject, reason and last day.
type grant struct{ subject, waiver uint32 }

// WaiverMatches is equal only for partitions in which the waivers with conditions grant the same. It is a
// string, of the numbers of a few of its Weigher's lists of grants, so that partitions can be grouped by it.
type WaiverMatches string

// grants holds, in the order of their subjects, the one grant that decides for each.
type grants []grant

// mostMerged is how long a list of grants may be to be copied for each partition that gets it. Merged,
// lists lose the grants that others outrank, so that more partitions come out alike.
const mostMerged = 8

// waiverIndex finds the waivers of a change without going through the others.
type waiverIndex struct {
	all      []Waiver
	subjects map[subject]uint32
	// everywhere holds the waivers that have no conditions, and inPartitions the others, by table.
	everywhere   grants
	inPartitions map[string]*partition.Index[grant]
	// lists holds each distinct list that a partition got, by the number that the two maps give it.
	lists     []grants
	byContent map[string]uint32
	byGroup   map[*partition.Group[grant]]uint32
}

func newWaiverIndex(waivers []Waiver) waiverIndex {
	x := waiverIndex{all: waivers, subjects: map[subject]uint32{}, inPartitions: map[string]*partition.Index[grant]{}}
	x.byContent, x.byGroup = map[string]uint32{}, map[*partition.Group[grant]]uint32{}
	type terms struct {
		subject
		reason, expires string
		expired         bool
	}
	byTerms := map[terms]grant{}
	var everywhere []grant
	for i := range waivers {
		w := &waivers[i]
		t := terms{subjectOf(w), w.Reason, w.Expires, w.Expired}
		if _, known := x.subjects[t.subject]; !known {
			x.subjects[t.subject] = uint32(len(x.subjects))
		}
		if _, known := byTerms[t]; !known {
			byTerms[t] = grant{x.subjects[t.subject], uint32(i)}
		}
		if len(w.Where) == 0 {
			everywhere = append(everywhere, byTerms[t])
			continue
		}
		if x.inPartitions[t.table] == nil {
			x.inPartitions[t.table] = &partition.Index[grant]{}
		}
		x.inPartitions[t.table].Add(w.Where, byTerms[t])
	}
	x.everywhere = x.deciding(everywhere)
	return x
}

// rank is lowest for the first waiver that is in force, or else for the last that has expired.
func (x *waiverIndex) rank(g grant) int {
	if x.all[g.waiver].Expired {
		return 2*len(x.all) - int(g.waiver)
	}
	return int(g.waiver)
}

// deciding drops, in place, each grant that another of its subject outranks.
func (x *waiverIndex) deciding(all []grant) grants {
	slices.SortFunc(all, func(a, b grant) int {
		return cmp.Or(cmp.Compare(a.subject, b.subject), cmp.Compare(x.rank(a), x.rank(b)))
	})
	return slices.CompactFunc(all, func(a, b grant) bool { return a.subject == b.subject })
}

// number returns the same for all grants that decide alike.
func (x *waiverIndex) number(all []grant) uint32 {
	list := x.deciding(slices.Clone(all))
	var content []byte
	for _, g := range list {
		content = binary.BigEndian.AppendUint32(content, g.waiver)
	}
	number, known := x.byContent[string(content)]
	if !known {
		number = uint32(len(x.lists))
		x.lists, x.byContent[string(content)] = append(x.lists, slices.Clone(list)), number
	}
	return number
}

func (x *waiverIndex) matching(table string, site partition.Site) WaiverMatches {
	var numbers []uint32
	var merged []grant
	take := func(group *partition.Group[grant]) {
		number, known := x.byGroup[group]
		if !known {
			number = x.number(group.Values)
			x.byGroup[group] = number
		}
		if list := x.lists[number]; len(list) <= mostMerged {
			merged = append(merged, list...)
		} else {
			numbers = append(numbers, number)
		}
	}
	for _, name := range [...]string{anything, shape.Fold(table)} {
		if index := x.inPartitions[name]; index != nil {
			index.Visit(site, take)
		}
	}
	if len(merged) > 0 {
		numbers = append(numbers, x.number(merged))
	}
	slices.Sort(numbers)
	var packed []byte
	for _, number := range slices.Compact(numbers) {
		packed = binary.BigEndian.AppendUint32(packed, number)
	}
	return WaiverMatches(packed)
}

// find returns the first waiver of a change that is in force, or else the last that has expired, or nil.
func (x *waiverIndex) find(table string, change *finding.Change, inPartition WaiverMatches) *Waiver {
	var best *grant
	bySubject := func(g grant, subject uint32) int { return cmp.Compare(g.subject, subject) }
	lookIn := func(list grants, subject uint32) {
		i, found := slices.BinarySearchFunc(list, subject, bySubject)
		if found && (best == nil || x.rank(list[i]) < x.rank(*best)) {
			best = &list[i]
		}
	}
	for s := range subjectsOf(table, change) {
		number, named := x.subjects[s]
		if !named {
			continue
		}
		lookIn(x.everywhere, number)
		for rest := inPartition; rest != ""; rest = rest[4:] {
			lookIn(x.lists[binary.BigEndian.Uint32([]byte(rest[:4]))], number)
		}
	}
	if best == nil {
		return nil
	}
	return &x.all[best.waiver]
}
