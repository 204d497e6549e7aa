package evidence

import (
	"hash/maphash"
	"strings"

	"lakesweep/internal/profile"
	"lakesweep/internal/sweep/spool"
)

// With a million partitions, the garbage collector's time goes in following pointers
// from one small object to another. So partitions lie in slabs, their names lie in
// large blocks, and the index of them holds no pointer.

// index is one lake's partitions, by path. The zero value is ready.
type index struct {
	slabs [][]slot
	// places is keyed by the hash of a path or, where that is taken, the next free number.
	places map[uint32]int32
}

// slot is a partition, with room for the one segment and one group that most have.
type slot struct {
	Partition
	segment [1]spool.Segment
	group   [1]profile.Group
}

const slabSize = 1024

var pathSeed = maphash.MakeSeed()

func (x *index) at(place int32) *slot { return &x.slabs[place/slabSize][place%slabSize] }

func (x *index) size() int { return len(x.places) }

// probe returns the partition with this path, or else nil and the key that it would get.
func (x *index) probe(path string) (found *Partition, key uint32) {
	for key = uint32(maphash.String(pathSeed, path)); ; key++ {
		place, taken := x.places[key]
		if !taken {
			return nil, key
		}
		if p := &x.at(place).Partition; p.Path == path {
			return p, key
		}
	}
}

// add makes room for a path that is not in the index yet. The caller sets the partition's Path.
func (x *index) add(path string) *Partition {
	place := int32(x.size())
	if place == 0 {
		x.places = map[uint32]int32{}
	}
	if place%slabSize == 0 {
		x.slabs = append(x.slabs, make([]slot, slabSize))
	}
	_, key := x.probe(path)
	x.places[key] = place
	added := x.at(place)
	added.Segments, added.Groups = added.segment[:0], added.group[:0]
	return &added.Partition
}

func (x *index) all(yield func(*Partition) bool) {
	for place := range int32(x.size()) {
		if !yield(&x.at(place).Partition) {
			return
		}
	}
}

// arena copies strings into large blocks.
type arena struct{ block strings.Builder }

const arenaBlock = 64 << 10

func (a *arena) keep(text string) string {
	if a.block.Cap()-a.block.Len() < len(text) {
		a.block.Reset()
		a.block.Grow(max(arenaBlock, len(text)))
	}
	a.block.WriteString(text)
	return a.block.String()[a.block.Len()-len(text):]
}
