package schema

import (
	"cmp"
	"slices"
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
)

// Fields turns a schema that another reader parsed into a shape's fields.
// An error is a *profile.Unreadable or a *NotUnderstood.
func Fields(elements []Element) ([]shape.Field, error) {
	var b fieldBuilder
	fields, err := b.build(elements)
	if err = cmp.Or(err, b.notUnderstood); err != nil {
		return nil, err
	}
	return fields, nil
}

// Column ties a field of the shape to the leaves that store it.
type Column struct {
	Path string
	// Definition is the level at which the column has a value.
	Definition int
	// The column's leaves are those from FirstLeaf up to, but not including, EndLeaf.
	FirstLeaf, EndLeaf  int
	Primitive, Optional bool
	// Members are those of a variant's group, which its shape leaves out.
	Members []shape.Field
}

// equals takes every variant to be unlike any other.
func (c *Column) equals(other *Column) bool {
	return c.Path == other.Path && c.Definition == other.Definition &&
		c.FirstLeaf == other.FirstLeaf && c.EndLeaf == other.EndLeaf &&
		c.Primitive == other.Primitive && c.Optional == other.Optional &&
		c.Members == nil && other.Members == nil
}

// fieldBuilder applies Parquet's rules for lists, maps and logical types.
type fieldBuilder struct {
	leaves  []Leaf
	columns []Column
	// flaws holds the first harmless breach, and notUnderstood the first that is not harmless.
	flaws         []profile.Flaw
	notUnderstood error
	tooDeep       bool
}

func (b *fieldBuilder) build(elements []Element) ([]shape.Field, error) {
	root, leaves, err := buildTree(elements)
	if err != nil {
		return nil, err
	}
	b.leaves, b.columns = leaves, make([]Column, 0, len(elements)-1)
	fields := b.members(&root, "", 1)
	if b.tooDeep {
		return nil, errTooDeep
	}
	return fields, nil
}

// giveUp records a breach that leaves the file to the fallback readers.
func (b *fieldBuilder) giveUp(path string, breach profile.Flaw) {
	if b.notUnderstood == nil {
		b.notUnderstood = &NotUnderstood{Reason: profile.Unsupported, Breach: inColumn(path, breach)}
	}
}

// warn records a breach that does not stop the file from being read.
func (b *fieldBuilder) warn(path string, breach profile.Flaw) {
	if len(b.flaws) == 0 {
		b.flaws = append(b.flaws, inColumn(path, breach))
	}
}

// inColumn makes the column a fact, and not the flaw's Column, so that a file's breaches are one finding.
func inColumn(path string, breach profile.Flaw) profile.Flaw {
	if breach.Names == nil {
		breach.Names = profile.Names{}
	}
	breach.Rule = finding.FileNonconforming
	breach.Names["column"] = SafeName(path)
	return breach
}

func (b *fieldBuilder) members(group *node, path string, depth int) []shape.Field {
	fields := slices.Grow([]shape.Field(nil), len(group.children))
	for i := range group.children {
		n := &group.children[i]
		f := b.field(n, shape.Member(path, n.Name), depth)
		f.Name, f.HasID, f.ID = n.Name, n.HasID, n.ID
		fields = append(fields, f)
	}
	return fields
}

// field converts a node whose repetition no list or map accounts for. If it is
// repeated, it is a required list of required elements.
func (b *fieldBuilder) field(n *node, path string, depth int) shape.Field {
	if !n.repeated() {
		return b.value(n, path, depth)
	}
	b.columns = append(b.columns, Column{Path: path, FirstLeaf: n.firstLeaf, EndLeaf: n.endLeaf})
	element := b.value(n, shape.Child(path, shape.List, 0, ""), depth+1)
	return shape.Field{Type: shape.Type{Kind: shape.List}, Required: true, Fields: []shape.Field{element}}
}

// value converts one occurrence of a node.
func (b *fieldBuilder) value(n *node, path string, depth int) shape.Field {
	f := shape.Field{Required: n.Repetition != "OPTIONAL"}
	if depth > shape.MaxDepth {
		b.tooDeep = true
		return f
	}
	if !slices.Contains(repetitionNames, n.Repetition) {
		b.giveUp(path, profile.Flaw{Cause: profile.ParquetBadRepetition})
	}
	b.columns = append(b.columns, Column{
		Path:       path,
		Definition: n.definition,
		FirstLeaf:  n.firstLeaf,
		EndLeaf:    n.endLeaf,
		Primitive:  n.primitive(),
		Optional:   !f.Required,
	})
	annotation := n.annotation().Name
	switch {
	case n.primitive():
		f.Type, f.Meaning = b.primitive(n, path), n.Logical.CRS
	case annotation == "LIST":
		f.Type.Kind, f.Fields = shape.List, b.element(n, path, depth+1)
	case annotation == "MAP":
		f.Type.Kind, f.Fields = shape.Map, b.entry(n, path, depth+1)
	case annotation == "VARIANT":
		// How a variant is shredded is not part of its type, so its leaves get paths but no fields.
		before := len(b.columns)
		members := b.members(n, path, depth+1)
		f.Type.Kind = shape.Variant
		b.columns = b.columns[:before]
		b.columns[before-1].Members = members
	default:
		f.Type = shape.Type{Kind: shape.Struct, Annotation: strings.ToLower(annotation)}
		f.Fields = b.members(n, path, depth+1)
	}
	return f
}

func (b *fieldBuilder) primitive(n *node, path string) shape.Type {
	l := &b.leaves[n.firstLeaf]
	l.Path = path
	switch {
	case l.Physical < 0:
		names := profile.Names{"physical": n.Physical}
		b.giveUp(path, profile.Flaw{Cause: profile.ParquetBadPhysicalType, Names: names})
	case l.Physical == FixedLenByteArray && n.Length <= 0:
		numbers := profile.Numbers{"length": int64(n.Length)}
		b.giveUp(path, profile.Flaw{Cause: profile.ParquetBadFixedLength, Numbers: numbers})
	default:
		var fits bool
		l.Type, fits = primitiveType(l.Physical, n.Length, n.annotation())
		if !fits {
			names := profile.Names{"annotation": l.Type.Annotation, "physical": n.Physical}
			b.warn(path, profile.Flaw{Cause: profile.ParquetBadAnnotation, Names: names})
		}
	}
	return l.Type
}

// element finds a list's element, in the standard layout or a legacy one.
func (b *fieldBuilder) element(list *node, path string, depth int) []shape.Field {
	if len(list.children) != 1 || !list.children[0].repeated() {
		b.giveUp(path, profile.Flaw{Cause: profile.ParquetBadList})
		return nil
	}
	n := &list.children[0]
	if len(n.children) == 1 && !n.children[0].repeated() && n.Name != "array" && n.Name != list.Name+"_tuple" {
		n = &n.children[0]
	}
	return []shape.Field{b.value(n, shape.Child(path, shape.List, 0, ""), depth)}
}

// entry finds a map's key and its value, if it has one.
func (b *fieldBuilder) entry(m *node, path string, depth int) (fields []shape.Field) {
	holdsOneRepeated := len(m.children) == 1 && m.children[0].repeated()
	if !holdsOneRepeated || m.children[0].Children < 1 || m.children[0].Children > 2 {
		b.giveUp(path, profile.Flaw{Cause: profile.ParquetBadMap})
		return nil
	}
	pair := &m.children[0]
	for i := range pair.children {
		fields = append(fields, b.field(&pair.children[i], shape.Child(path, shape.Map, i, ""), depth))
	}
	key := &fields[0]
	if !key.Required {
		// No engine has null keys, so this is one breach and not a change of nullability too.
		key.Required = true
		b.warn(path, profile.Flaw{Cause: profile.ParquetOptionalKey})
	}
	return fields
}
