package profile

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"lakesweep/internal/partition"
	"lakesweep/internal/shape"
)

// Partition is what was observed in one folder. It keeps nothing for each file;
// rules that need the files ask for them.
type Partition struct {
	// Path is the folder, relative to its lake; "" is the lake's root.
	Path string
	// KeyPath is the end of Path that lies below its table, and holds its keys, less any run folder.
	KeyPath string
	// PairBy is nil unless a table's log gives its keys. It then names, in lower case, those by
	// which it pairs with another lake's partitions. A table's partitions share one.
	PairBy map[string]bool
	// Rank is its position in its table, by time and then by path.
	Rank int32
	// Source marks a partition of a cutover's source, which is the old lake.
	Source bool
	Groups []Group
	// Unread counts the files that are in quarantine or still pending.
	Unread int64
	// Records holds the files themselves.
	Records Records
	// InRunFolder is nil unless Path has folders that are no part of the partition's name.
	InRunFolder *partition.Folded

	// rare is nil for most partitions, of which there may be millions.
	// Copies share it, so it is replaced and never changed.
	rare *rareParts
}

type rareParts struct {
	// blank counts the files that hold nothing, which are in no group.
	blank int64
	// only is the one format that is compared, if others were set aside.
	only *shape.Format
	// places indexes Groups, once they are too many to search.
	places map[groupKey]int
}

func (p *Partition) rareParts() rareParts {
	if p.rare == nil {
		return rareParts{}
	}
	return *p.rare
}

// ownRareParts returns parts that may be changed.
func (p *Partition) ownRareParts() *rareParts {
	p.rare = new(p.rareParts())
	return p.rare
}

// Records is a partition's files, wherever they are kept.
type Records interface {
	// All yields the files, quarantined ones too, in the same order every time,
	// with their place in it. Treat them as read-only.
	All() iter.Seq2[int, *File]
	// NameAt returns the name that a group refers to.
	NameAt(NameRef) string
	// CompareNames orders two of those.
	CompareNames(a, b NameRef) int
}

// NameRef is where a partition's Records keep a file's name.
// The names themselves would be a fifth of a large run's memory.
type NameRef int64

// Files implements Records for files that are in memory.
type Files []File

// All implements Records.
func (files Files) All() iter.Seq2[int, *File] {
	return func(yield func(int, *File) bool) {
		for i := range files {
			if !yield(i, &files[i]) {
				return
			}
		}
	}
}

// NameAt implements Records.
func (files Files) NameAt(place NameRef) string { return files[place].Name }

// CompareNames implements Records.
func (files Files) CompareNames(a, b NameRef) int { return cmp.Compare(files[a].Name, files[b].Name) }

// Group counts a partition's files of one kind. Files known to have no rows
// are a group apart, since they say less about the data.
type Group struct {
	// FileKind is shared with other groups, of which there may be millions. Change it only with SetShape.
	*FileKind
	Files int64
	// Rows is UnknownRows if any file's count is.
	Rows int64
	// First is the least of the files' names.
	First NameRef
}

// SetShape changes the shape of this group alone.
func (g *Group) SetShape(s *shape.Shape) {
	g.FileKind = &FileKind{Shape: s, Writer: g.Writer, Tier: g.Tier}
}

// NewPartition summarises files that are in memory.
func NewPartition(path string, files Files) *Partition {
	p := &Partition{Path: path, Records: files}
	for i := range files {
		if f := &files[i]; f.Unreadable != nil {
			p.Unread++
		} else {
			p.Add(Group{FileKind: &f.FileKind, Files: 1, Rows: f.Rows, First: NameRef(i)})
		}
	}
	return p
}

// Add merges a group into the partition. Shapes must come from one shape.Pool.
func (p *Partition) Add(g Group) {
	if g.Shape.IsBlank() {
		p.ownRareParts().blank += g.Files
		return
	}
	kept := p.find(g.key())
	if kept == nil {
		p.Groups = append(p.Groups, g)
		return
	}
	kept.Files += g.Files
	kept.Rows = AddRows(kept.Rows, g.Rows)
	if p.Records.CompareNames(g.First, kept.First) < 0 {
		kept.First = g.First
	}
}

// FirstOf returns the least of the names of a group's files.
func (p *Partition) FirstOf(g *Group) string { return p.Records.NameAt(g.First) }

// FirstFile returns the least name in the partition's first group, or "" if it has none.
func (p *Partition) FirstFile() string {
	if len(p.Groups) == 0 {
		return ""
	}
	return p.FirstOf(&p.Groups[0])
}

type groupKey struct {
	FileKind
	empty bool
}

func (g *Group) key() groupKey { return groupKey{*g.FileKind, g.Rows == 0} }

// searchedGroups is how many groups are searched one by one, before an index is built.
const searchedGroups = 128

func (p *Partition) find(key groupKey) *Group {
	if len(p.Groups) <= searchedGroups {
		for i := range slices.Backward(p.Groups) {
			if p.Groups[i].key() == key {
				return &p.Groups[i]
			}
		}
		return nil
	}
	if p.rareParts().places == nil {
		p.ownRareParts().places = map[groupKey]int{}
	}
	places := p.rare.places
	for i := len(places); i < len(p.Groups); i++ {
		places[p.Groups[i].key()] = i
	}
	if i, known := places[key]; known {
		return &p.Groups[i]
	}
	return nil
}

// Rows sums the rows of the files that were read, or is UnknownRows.
func (p *Partition) Rows() (rows int64) {
	for i := range p.Groups {
		rows = AddRows(rows, p.Groups[i].Rows)
	}
	return rows
}

// Read counts the files that were read.
func (p *Partition) Read() (files int64) {
	for i := range p.Groups {
		files += p.Groups[i].Files
	}
	return files + p.rareParts().blank
}

// KeepOnlyFormat leaves the files of every other format out of Groups and Readable.
// They count as unread, so that no total is compared without them.
func (p *Partition) KeepOnlyFormat(except shape.Format) {
	p.rare = &rareParts{blank: p.rareParts().blank, only: &except}
	p.Groups = slices.DeleteFunc(p.Groups, func(g Group) bool {
		if g.Shape.Format != except {
			p.Unread += g.Files
		}
		return g.Shape.Format != except
	})
}

func (p *Partition) compares(format shape.Format) bool {
	only := p.rareParts().only
	return only == nil || *only == format
}

// OfFormat returns a copy of the partition that has only the files of one format.
func (p *Partition) OfFormat(format shape.Format) *Partition {
	part := new(*p)
	part.Groups = slices.Clone(p.Groups)
	if p.compares(format) {
		part.KeepOnlyFormat(format)
	} else {
		part.Groups, part.Records = nil, Files{}
	}
	part.Unread = p.Unread
	return part
}

// Readable yields the files that were read, with their places. It leaves out those that hold nothing.
func (p *Partition) Readable() iter.Seq2[int, *File] {
	return func(yield func(int, *File) bool) {
		for i, f := range p.Records.All() {
			if f.Unreadable != nil || f.Shape.IsBlank() {
				continue
			}
			if p.compares(f.Shape.Format) && !yield(i, f) {
				return
			}
		}
	}
}

// Name is the partition's path as a report shows it.
func (p *Partition) Name() string {
	if p.InRunFolder != nil {
		return cmp.Or(p.InRunFolder.Path, ".")
	}
	return cmp.Or(p.Path, ".")
}

// PathOf returns the path of one of the partition's files, relative to the lake.
func (p *Partition) PathOf(name string) string { return PathOf(p.Path, name) }

// PathOf returns the path of a file of the partition at some path, relative to the lake.
func PathOf(partition, name string) string {
	if path, whole := strings.CutPrefix(name, FromRoot); whole || partition == "" {
		return path
	}
	return partition + "/" + name
}

// AddRows adds two row counts, either of which may be unknown.
func AddRows(a, b int64) int64 {
	if a < 0 || b < 0 || a+b < 0 {
		return UnknownRows
	}
	return a + b
}
