package tally

import (
	"encoding/binary"
	"iter"
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/partition"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
)

// How much of each list a finding shows.
const (
	maxExamples = 10
	maxWriters  = 3
	maxShapes   = 5
)

// extent is how far some blames reach: their files, partitions and examples.
type extent struct {
	files, partitions int64
	first, last       *profile.Partition
	// examples, writers and shapes are the first few, in order.
	examples        []example
	writers, shapes []string
	// lastKind is among those already, or comes after them.
	lastKind profile.FileKind
}

type example struct {
	partition *profile.Partition
	// name is "" for the partition itself.
	name string
}

func compareExamples(a, b example) int {
	if order := comparePartitions(a.partition, b.partition); order != 0 {
		return order
	}
	return partition.Compare(a.name, b.name)
}

// keepLeast inserts a value into a short sorted list, unless it is there or would fall off the end.
func keepLeast[T any](list []T, value T, most int, compare func(a, b T) int) []T {
	at, found := slices.BinarySearchFunc(list, value, compare)
	if found || at == most {
		return list
	}
	return slices.Insert(list[:min(len(list), most-1)], at, value)
}

func (s *extent) noteKind(kind profile.FileKind) {
	if kind == s.lastKind {
		return
	}
	s.lastKind = kind
	if kind.Writer != "" {
		s.writers = keepLeast(s.writers, kind.Writer, maxWriters, partition.Compare)
	}
	if len(kind.Shape.Fields) > 0 {
		s.shapes = keepLeast(s.shapes, kind.Shape.Hash(), maxShapes, partition.Compare)
	}
}

func (s *extent) merge(other *extent) {
	s.files += other.files
	if other.first != nil && (s.first == nil || comparePartitions(other.first, s.first) < 0) {
		s.first = other.first
	}
	if comparePartitions(other.last, s.last) > 0 {
		s.last = other.last
	}
	for _, e := range other.examples {
		s.examples = keepLeast(s.examples, e, maxExamples, compareExamples)
	}
	for _, writer := range other.writers {
		s.writers = keepLeast(s.writers, writer, maxWriters, partition.Compare)
	}
	for _, hash := range other.shapes {
		s.shapes = keepLeast(s.shapes, hash, maxShapes, partition.Compare)
	}
}

func (s *extent) describe(f *finding.Finding) {
	f.Files = s.files
	f.Partitions = s.partitions
	f.Writers = s.writers
	f.Shapes = s.shapes
	if s.first != nil {
		f.FirstPartition, f.LastPartition = s.first.Name(), s.last.Name()
	}
	f.Examples = make([]string, len(s.examples))
	for i, e := range s.examples {
		if e.name == "" {
			f.Examples[i] = e.partition.Name()
		} else {
			f.Examples[i] = e.partition.PathOf(e.name)
		}
	}
}

// byPartition yields each partition's blames. They must be sorted.
func (t *tableTally) byPartition() iter.Seq2[*profile.Partition, []blame] {
	return func(yield func(*profile.Partition, []blame) bool) {
		for rest := t.blames; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].partition == rest[0].partition {
				n++
			}
			if !yield(rest[0].partition, rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// sumUp adds each blame to its set of causes, and only then each set to its causes.
func (t *tableTally) sumUp() {
	slices.SortFunc(t.blames, func(a, b blame) int {
		if order := comparePartitions(a.partition, b.partition); order != 0 {
			return order
		}
		return int(a.causeSet.id) - int(b.causeSet.id)
	})
	// A partition counts once for a cause, however many of its blames show that cause.
	// So partitions are first counted by their combination of cause sets.
	type combination struct {
		blames     []blame
		partitions int64
	}
	combinations := map[string]*combination{}
	var ids []byte
	groups := &groupIndex{last: map[*shape.Shape]int{}}
	for p, blames := range t.byPartition() {
		if p == nil {
			continue
		}
		groups.reset(p)
		sumPartition(p, blames, groups)
		ids = ids[:0]
		for _, b := range blames {
			ids = binary.LittleEndian.AppendUint32(ids, b.causeSet.id)
		}
		if combinations[string(ids)] == nil {
			combinations[string(ids)] = &combination{blames: blames}
		}
		combinations[string(ids)].partitions++
	}
	for _, b := range t.causeSets {
		for _, c := range b.causes {
			c.extent.merge(&b.extent)
		}
	}
	counted := make([]*combination, len(t.causes))
	for _, m := range combinations {
		for _, b := range m.blames {
			for _, c := range b.causeSet.causes {
				if counted[c.id] != m {
					counted[c.id] = m
					c.extent.partitions += m.partitions
				}
			}
		}
	}
}

// groupIndex finds a partition's groups by their shape. It keeps its room from one partition to the next.
type groupIndex struct {
	groups []profile.Group
	// last holds the place of each shape's last group, and before that of the one before each. Places count from 1.
	last   map[*shape.Shape]int
	before []int
}

func (x *groupIndex) reset(p *profile.Partition) {
	for i := range x.groups {
		delete(x.last, x.groups[i].Shape)
	}
	x.groups, x.before = p.Groups, x.before[:0]
	for i := range p.Groups {
		x.before = append(x.before, x.last[p.Groups[i].Shape])
		x.last[p.Groups[i].Shape] = i + 1
	}
}

func (x *groupIndex) of(s *shape.Shape) iter.Seq[*profile.Group] {
	return func(yield func(*profile.Group) bool) {
		for place := x.last[s]; place > 0 && yield(&x.groups[place-1]); {
			place = x.before[place-1]
		}
	}
}

// sumPartition adds one partition's files to the extent of each of its blames.
func sumPartition(p *profile.Partition, blames []blame, groups *groupIndex) {
	var needExamples []blame
	for _, b := range blames {
		s := &b.causeSet.extent
		s.last = p
		if s.first == nil {
			s.first = p
		}
		switch {
		case b.shape != nil:
			for g := range groups.of(b.shape) {
				s.files += g.Files
				s.noteKind(*g.FileKind)
			}
		case !b.files.IsEmpty():
			s.files += b.files.Len()
		default:
			s.files += p.Read()
			s.examples = keepLeast(s.examples, example{partition: p}, maxExamples, compareExamples)
			continue
		}
		if len(s.examples) < maxExamples {
			needExamples = append(needExamples, b)
		}
	}
	for file, b := range blamedFiles(p, needExamples) {
		s := &b.causeSet.extent
		s.examples = keepLeast(s.examples, example{p, file.Name}, maxExamples, compareExamples)
		if b.shape == nil {
			s.noteKind(file.FileKind)
		}
	}
}

// blamedFiles yields each file with each blame that names it, in one pass over
// the partition's records. Blames of the whole partition name no file.
func blamedFiles(p *profile.Partition, blames []blame) iter.Seq2[*profile.File, blame] {
	return func(yield func(*profile.File, blame) bool) {
		byShape := map[*shape.Shape][]blame{}
		// Each run of files is met at its start and left at its end, so that a file costs only the blames that name it.
		starting := map[int][]int{}
		for i, b := range blames {
			if b.shape != nil {
				byShape[b.shape] = append(byShape[b.shape], b)
				continue
			}
			for _, run := range b.files.Runs() {
				starting[int(run.First)] = append(starting[int(run.First)], i)
			}
		}
		if len(byShape)+len(starting) == 0 {
			return
		}
		var byPlace []int
		for place, file := range p.Records.All() {
			for _, b := range byShape[file.Shape] {
				if !yield(file, b) {
					return
				}
			}
			byPlace = slices.DeleteFunc(byPlace, func(i int) bool { return !blames[i].files.Has(place) })
			byPlace = append(byPlace, starting[place]...)
			slices.Sort(byPlace)
			byPlace = slices.Compact(byPlace)
			for _, i := range byPlace {
				if !yield(file, blames[i]) {
					return
				}
			}
		}
	}
}
