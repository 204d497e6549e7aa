package evidence

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"lakesweep/internal/profile"
	"lakesweep/internal/protocol"
	"lakesweep/internal/shape"
	"lakesweep/internal/state"
	"lakesweep/internal/sweep/spool"
)

// Partition is a partition in the coordinator's memory. It holds nothing for each
// file: those records are in the spool.
type Partition struct {
	profile.Partition
	Table    *Table
	Segments []spool.Segment
	// Digest stands for the names, sizes and versions of its files.
	Digest state.Digest
	// Number is its place in Evidence.Partitions.
	Number int32
	// Pending counts the files that have no result yet.
	Pending int32

	// Partial means that only some of its files were asked for.
	Partial bool
	// Trimmed means that --exclude left out some file that an earlier run saw in it.
	Trimmed bool
	// Unversioned means that its store gave some file no version, so nothing can be carried.
	Unversioned bool
	// Quarantined means that some file could not be read.
	Quarantined bool
	// HasNotes means that some file has flaws, gaps or counts of its own.
	HasNotes bool
	// ComparedByWorker means that a worker has held it to its other side.
	ComparedByWorker bool
	// Carried means that its profiles are an earlier run's.
	Carried bool
	// Background means that it lies outside this run, and only gives history.
	Background bool
	// leftOut means that it was listed, and then found to be out of scope.
	leftOut bool
	// format is its place in the lake's formats.
	format uint8
}

// Format is what its source declares, if anything.
func (p *Partition) Format() shape.Format { return p.Table.lake.formats[p.format] }

func (p *Partition) init(table *Table, path, keyPath string) {
	if strings.HasSuffix(path, keyPath) {
		// Sharing the path's bytes lets go of the listing that the keys came in.
		keyPath = path[len(path)-len(keyPath):]
	}
	p.Path, p.KeyPath = path, keyPath
	p.Source = table.lake.IsSource
	p.Records = p
	p.Table = table
}

// Of returns what the sweep knows of a partition that the rules were given. It is
// nil for one that a rule made up, such as a partition that is gone.
func Of(p *profile.Partition) *Partition {
	collected, _ := p.Records.(*Partition)
	return collected
}

// Settled reports whether every file of some partitions has its result.
func Settled(partitions []*profile.Partition) bool {
	return !slices.ContainsFunc(partitions, func(p *profile.Partition) bool { return Of(p).Pending > 0 })
}

// Key identifies the partition in the state.
func (p *Partition) Key() state.PartitionKey {
	return state.PartitionKey{Source: p.Source, Path: p.Path}
}

// SeenWhole reports whether the run read all that the partition is known to hold.
func (p *Partition) SeenWhole() bool {
	return !p.Partial && !p.Trimmed && p.Pending == 0 && !p.Quarantined
}

// Files counts the partition's files, whatever became of them.
func (p *Partition) Files() (n int64) {
	for i := range p.Segments {
		n += int64(p.Segments[i].Files)
	}
	return n
}

// Bytes sums the sizes of the partition's files.
func (p *Partition) Bytes() (n int64) {
	for i := range p.Segments {
		n += p.Segments[i].Bytes
	}
	return n
}

// All implements profile.Records. Files that are still pending are not among them.
func (p *Partition) All() iter.Seq2[int, *profile.File] { return p.Table.lake.spool.Files(p.Segments) }

// AddSegment adds files that count as unread and pending until Summarise takes them in.
func (p *Partition) AddSegment(segment spool.Segment, digest state.Digest) {
	p.Segments = append(p.Segments, segment)
	p.Digest.Add(digest)
	p.Unread += int64(segment.Files)
	p.Pending += segment.Files
}

// NameAt implements profile.Records.
func (p *Partition) NameAt(name profile.NameRef) string { return p.Table.lake.spool.NameAt(name) }

// CompareNames implements profile.Records.
func (p *Partition) CompareNames(a, b profile.NameRef) int {
	return p.Table.lake.spool.CompareNames(a, b)
}

// Summarise adds a segment's observations to the partition's groups, and shows each to visit.
func (p *Partition) Summarise(segment spool.Segment, visit func(*protocol.Observation)) {
	// Neighbouring files are mostly of one kind, so they are added as one group.
	var alike profile.Group
	var first []byte
	records := p.Table.lake.spool
	for name, o := range records.EachName(segment) {
		visit(o)
		if o.Unreadable != nil {
			p.Quarantined = true
			continue
		}
		p.HasNotes = p.HasNotes || len(o.Notes) > 0
		if alike.Files == 0 || *alike.FileKind != o.FileKind || (alike.Rows == 0) != (o.Rows == 0) {
			p.addGroup(alike, first)
			alike, first = profile.Group{FileKind: records.SharedKind(o.FileKind)}, name
		}
		alike.Files++
		alike.Rows = profile.AddRows(alike.Rows, o.Rows)
		if bytes.Compare(name, first) < 0 {
			first = name
		}
	}
	p.addGroup(alike, first)
	p.Pending -= segment.Files
	if p.Pending == 0 && cap(p.Groups) > len(p.Groups)+1 {
		p.Groups = slices.Clone(p.Groups)
	}
}

const likelyGroups = 16

func (p *Partition) addGroup(group profile.Group, first []byte) {
	if group.Files == 0 {
		return
	}
	group.First = p.Table.lake.spool.AddName(first)
	// Where a second kind of file follows the first, more tend to.
	if len(p.Groups) == 1 && cap(p.Groups) == 1 && *p.Groups[0].FileKind != *group.FileKind {
		p.Groups = slices.Grow(p.Groups, int(min(p.Unread, likelyGroups)))
	}
	p.Add(group)
	p.Unread -= group.Files
}
