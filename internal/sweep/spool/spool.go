// Package spool keeps every file's record out of the coordinator's memory, packed
// in a temporary file, so that memory grows with partitions and not with files.
package spool

import (
	"iter"
	"slices"

	"lakesweep/internal/profile"
	"lakesweep/internal/protocol"
	"lakesweep/internal/shape"
	"lakesweep/internal/wire"
)

// Spool holds the listings and observations of one run. It is not safe for concurrent use.
type Spool struct {
	scratch
	// Shapes is the pool of every shape in the run.
	Shapes shape.Pool
	// kinds holds lists of file kinds, by which observations name their shapes. The first
	// is that of common, which serves all but the observations that an earlier run stored.
	kinds  [][]profile.FileKind
	common protocol.FileKinds
	// packing is room for a record on its way in.
	packing []byte
	// names is room for those of one segment.
	names [][]byte
	pages pageCache
	// withValues says whether files come with their statistics, sketches and documents.
	withValues bool
}

// Kinds is the number of one list of file kinds.
type Kinds int32

// Segment is the files of one partition that travel together.
type Segment struct {
	listing, observations Span
	kinds                 Kinds
	Files                 int32
	// Bytes is the files' total size.
	Bytes int64
}

// Pending reports whether the files are still to be read.
func (s *Segment) Pending() bool { return s.observations.size == 0 }

// ListingSize is the room that the files' names take in a batch.
func (s *Segment) ListingSize() int64 { return int64(s.listing.size) }

// New returns a spool that keeps up to this many bytes in memory.
func New(memory int) *Spool {
	return &Spool{scratch: scratch{limit: memory}, kinds: make([][]profile.FileKind, 1)}
}

// AddKinds keeps a list of file kinds.
func (s *Spool) AddKinds(kinds []profile.FileKind) Kinds {
	if len(kinds) == 0 {
		return 0
	}
	number := s.ReserveKinds()
	s.SetKinds(number, kinds)
	return number
}

// ReserveKinds numbers a list that comes after the observations which use it.
func (s *Spool) ReserveKinds() Kinds {
	s.kinds = append(s.kinds, nil)
	return Kinds(len(s.kinds) - 1)
}

// SetKinds fills a reserved list.
func (s *Spool) SetKinds(number Kinds, kinds []profile.FileKind) { s.kinds[number] = kinds }

// KindsOf returns a list of file kinds.
func (s *Spool) KindsOf(number Kinds) []profile.FileKind { return s.kinds[number] }

// SharedKind returns a copy of a kind of file that many groups can point to.
func (s *Spool) SharedKind(kind profile.FileKind) *profile.FileKind {
	number := s.common.Number(kind)
	return &s.common.List[number]
}

// AddListing keeps some files that are still to be read. Packed is the same listing, packed.
func (s *Spool) AddListing(listing protocol.Listing, packed protocol.PackedListing) Segment {
	segment := Segment{listing: s.Add(packed), Files: int32(len(listing.Files))}
	for i := range listing.Files {
		segment.Bytes += listing.Files[i].Size
	}
	return segment
}

// Observe gives a segment what came of reading its files, which name their kinds by their places in a list.
func (s *Spool) Observe(segment *Segment, observations protocol.Observations, kinds []profile.FileKind) {
	s.packing = s.packing[:0]
	for o, err := range observations.Each(kinds) {
		if err != nil {
			s.Fail(err)
			return
		}
		(*protocol.Observations)(&s.packing).Append(&o, &s.common)
	}
	s.keepPacked(segment)
}

// ObserveAll is Observe for observations that are at hand.
func (s *Spool) ObserveAll(segment *Segment, observations []protocol.Observation) {
	s.packing = s.packing[:0]
	for i := range observations {
		(*protocol.Observations)(&s.packing).Append(&observations[i], &s.common)
	}
	s.keepPacked(segment)
}

func (s *Spool) keepPacked(segment *Segment) {
	s.kinds[0] = s.common.List
	s.ObserveStored(segment, s.packing, 0)
}

// ObserveStored is Observe for observations whose list of kinds is reserved.
func (s *Spool) ObserveStored(segment *Segment, observations protocol.Observations, kinds Kinds) {
	segment.observations, segment.kinds = s.Add(observations), kinds
}

// AddObserved keeps some files whose observations are at hand.
func (s *Spool) AddObserved(listing protocol.Listing, observations []protocol.Observation) Segment {
	segment := s.AddListing(listing, listing.Pack(nil))
	s.ObserveAll(&segment, observations)
	return segment
}

// PackedListing returns a segment's files as a batch carries them.
func (s *Spool) PackedListing(segment Segment) protocol.PackedListing { return s.Read(segment.listing) }

// Listing returns a segment's files.
func (s *Spool) Listing(segment Segment) protocol.Listing {
	listing, err := s.PackedListing(segment).Unpack()
	if err != nil {
		s.Fail(err)
	}
	return listing
}

// Each yields a segment's files with their observations, each of which lasts only for its call.
func (s *Spool) Each(segment Segment) iter.Seq2[profile.DataFile, *protocol.Observation] {
	return func(yield func(profile.DataFile, *protocol.Observation) bool) {
		if !segment.Pending() {
			observe(s, segment, s.Listing(segment).Files, yield)
		}
	}
}

// EachName is Each for a caller that needs only the files' names. It is for one caller at a time.
func (s *Spool) EachName(segment Segment) iter.Seq2[[]byte, *protocol.Observation] {
	return func(yield func([]byte, *protocol.Observation) bool) {
		if !segment.Pending() {
			s.names = slices.AppendSeq(s.names[:0], s.PackedListing(segment).Names)
			observe(s, segment, s.names, yield)
			clear(s.names)
		}
	}
}

// observe yields each of a segment's observations with what stands for its file.
func observe[F any](s *Spool, segment Segment, files []F, yield func(F, *protocol.Observation) bool) {
	packed := protocol.Observations(s.Read(segment.observations))
	// Declared once, so that the loop allocates no observation for each file.
	var observation protocol.Observation
	var err error
	for observation, err = range packed.Each(s.kinds[segment.kinds]) {
		if err != nil || len(files) == 0 {
			s.Fail(wire.ErrDamaged)
			return
		}
		if !yield(files[0], &observation) {
			return
		}
		files = files[1:]
	}
	if len(files) > 0 {
		s.Fail(wire.ErrDamaged)
	}
}

// Files yields the files of some segments that are no longer pending, each with its place among them.
func (s *Spool) Files(segments []Segment) iter.Seq2[int, *profile.File] {
	return func(yield func(int, *profile.File) bool) {
		place := 0
		for _, segment := range segments {
			for listed, observation := range s.Each(segment) {
				file, err := observation.File(listed, s.withValues)
				if err != nil {
					s.Fail(err)
					return
				}
				if !yield(place, file) {
					return
				}
				place++
			}
		}
	}
}

// WithValues makes Files unpack statistics, sketches and documents during a call.
// They are slow to unpack, and only some rules need them.
func (s *Spool) WithValues(do func()) {
	before := s.withValues
	s.withValues = true
	defer func() { s.withValues = before }()
	do()
}
