package inspect

import (
	"cmp"
	"slices"
	"strings"

	"lakesweep/internal/outcome"
	"lakesweep/internal/partition"
	"lakesweep/internal/profile"
	"lakesweep/internal/profile/jsonpaths"
	"lakesweep/internal/rules/jsondrift"
	"lakesweep/internal/shape"
)

// Shape is the files of a table that have the same format and columns.
type Shape struct {
	Files          int64        `json:"files"`
	FirstPartition string       `json:"first_partition"`
	LastPartition  string       `json:"last_partition"`
	Rows           outcome.Rows `json:"rows"`
	Format         string       `json:"format"`
	ColumnCount    int          `json:"column_count"`
	// Current marks the shape whose columns are the table's.
	Current bool `json:"current"`
	// Example is the path of one of the files.
	Example string `json:"example"`
	// Changes say how it differs from the shape before it in the table's list.
	Changes []Change `json:"changes"`
}

// timeless stands for the time of the partitions that have none, which are never the newest.
const timeless = -1

// shapeHistory gathers a table's shapes in the order in which they first appear.
type shapeHistory struct {
	// declared is the schema in the table's log, through which all its files are seen. It may be nil.
	declared *shape.Shape
	seen     []*seenShape
	byKey    map[shape.Key]*seenShape
	// byPointer spares working out the key for each partition.
	byPointer map[*shape.Shape]*seenShape
}

type seenShape struct {
	shape       *shape.Shape
	files, rows int64
	first, last *profile.Partition
	example     string
	latest      presence
}

// presence is a shape's files in one time.
type presence struct {
	hasRows bool
	time    int
	files   int64
}

// compare puts files that have rows above those that have none, then the later, then the more.
func (a presence) compare(b presence) int {
	switch {
	case a.hasRows && !b.hasRows:
		return 1
	case b.hasRows && !a.hasRows:
		return -1
	}
	return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.files, b.files))
}

// find returns the record of a shape, which leaves out what Change cannot tell: field ids, calendars and dialects.
func (h *shapeHistory) find(s *shape.Shape) *seenShape {
	key := shape.New(shape.Layout{Format: s.Format, Fields: plainFields(s.Format, s.Fields)}).Key()
	if h.byKey == nil {
		h.byKey, h.byPointer = map[shape.Key]*seenShape{}, map[*shape.Shape]*seenShape{}
	}
	if h.byKey[key] == nil {
		h.byKey[key] = &seenShape{shape: s}
		h.seen = append(h.seen, h.byKey[key])
	}
	return h.byKey[key]
}

// plainFields copies fields less their ids. In JSON neither a member's place nor how often it is there makes a shape.
func plainFields(format shape.Format, fields []shape.Field) []shape.Field {
	plain := slices.Clone(fields)
	for i := range plain {
		f := &plain[i]
		f.HasID, f.ID, f.Required = false, 0, f.Required && !format.Text()
		f.Fields = plainFields(format, f.Fields)
	}
	if format == shape.JSON {
		slices.SortStableFunc(plain, func(a, b shape.Field) int { return strings.Compare(a.Name, b.Name) })
	}
	return plain
}

// add returns whether these files are now the shape's latest. Name gives the first one's.
func (s *seenShape) add(time int, first, last *profile.Partition, g profile.Group, name func() string) bool {
	if s.first == nil {
		s.first, s.example = first, first.PathOf(name())
	}
	// A partition with no time ends a shape only if the shape is in no other.
	if time != timeless || s.latest.files == 0 || s.latest.time == timeless {
		s.last = last
	}
	s.files, s.rows = s.files+g.Files, profile.AddRows(s.rows, g.Rows)
	now := presence{hasRows: g.Rows != 0, time: time, files: g.Files}
	if now.hasRows == s.latest.hasRows && now.time == s.latest.time {
		now.files += s.latest.files
	}
	if s.latest.files > 0 && now.compare(s.latest) < 0 {
		return false
	}
	s.latest = now
	return true
}

// addColumns takes a partition's files, other than JSON. Partitions must come in the order of time.
func (h *shapeHistory) addColumns(time int, p *profile.Partition) {
	groups := p.Groups
	if len(groups) > 1 {
		// Groups are in the order in which workers answered.
		byFirstFile := func(a, b profile.Group) int { return partition.Compare(p.FirstOf(&a), p.FirstOf(&b)) }
		groups = slices.SortedFunc(slices.Values(groups), byFirstFile)
	}
	for _, g := range groups {
		s := cmp.Or(h.declared, g.Shape)
		if s.Format == shape.JSON {
			continue
		}
		seen := h.byPointer[s]
		if seen == nil {
			seen = h.find(s)
			h.byPointer[s] = seen
		}
		seen.add(time, p, p, g, func() string { return p.FirstOf(&g) })
	}
}

// documentsOfTime merges the JSON files of one time, since any one of them may lack a path by chance.
type documentsOfTime struct {
	docs        jsonpaths.Docs
	group       profile.Group
	first, last *profile.Partition
	firstName   string
}

func (d *documentsOfTime) add(p *profile.Partition, file *profile.File) {
	if file.Shape.Format != shape.JSON {
		return
	}
	if d.first == nil || d.first == p && file.Name < d.firstName {
		d.first, d.firstName = p, file.Name
	}
	d.last = p
	d.group.Files, d.group.Rows = d.group.Files+1, profile.AddRows(d.group.Rows, file.Rows)
	if file.Contents != nil && file.Contents.Docs[""] != nil {
		d.docs.Merge(file.Contents.Docs[""])
	}
}

func (h *shapeHistory) addDocuments(time int, d *documentsOfTime) {
	if d.first == nil {
		return
	}
	s := jsondrift.DocumentShape(&d.docs)
	seen := h.find(s)
	if seen.add(time, d.first, d.last, d.group, func() string { return d.firstName }) {
		// The latest documents say which paths are always there.
		seen.shape = s
	}
}

// describe returns the shapes, and the current columns.
func (h *shapeHistory) describe() ([]Shape, []Column) {
	shapes := make([]Shape, len(h.seen))
	current := 0
	for i, s := range h.seen {
		shapes[i] = Shape{
			Files: s.files, FirstPartition: s.first.Name(), LastPartition: s.last.Name(), Rows: outcome.Rows(s.rows),
			Format: string(s.shape.Format), ColumnCount: len(s.shape.Fields), Example: s.example, Changes: []Change{},
		}
		if i > 0 {
			shapes[i].Changes = changesBetween(h.seen[i-1].shape, s.shape)
		}
		if s.latest.compare(h.seen[current].latest) >= 0 {
			current = i
		}
	}
	var fields []shape.Field
	if len(shapes) > 0 {
		shapes[current].Current, fields = true, h.seen[current].shape.Fields
	} else if h.declared != nil {
		fields = h.declared.Fields
	}
	return shapes, columnsOf("", shape.Struct, fields)
}
