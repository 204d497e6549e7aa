package decode

import (
	"lakesweep/internal/column"
	"lakesweep/internal/format/parquet/schema"
	"lakesweep/internal/format/variants"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
)

// node turns the levels of one of its leaves into the slots of a picked column or field.
type node struct {
	kind shape.Kind
	// leaf is the node itself if that is a scalar, and otherwise any leaf below it.
	leaf *leaf
	// leaves are all that are read for it.
	leaves []*leaf
	// An entry of the leaf starts a slot if it repeats at no deeper a level than repetition,
	// and is defined at least to exists. The slot has a value if it is defined to definition.
	repetition, exists, definition uint8
	fields                         []node
	// members are those of a variant's group.
	members []shape.Field
}

// place is where a field lies in the schema.
type place struct {
	firstLeaf              int
	repetition, definition uint8
}

func (r *reader) plan(picks []column.Pick) (err error) {
	r.batch.Columns = make([]column.Vector, len(picks))
	r.columns, err = r.nodes(picks, r.batch.Columns, r.file.schema.Shape.Fields, place{})
	return err
}

// nodes plans the picked ones among some siblings, and ties each to its vector.
func (r *reader) nodes(picks []column.Pick, vectors []column.Vector, fields []shape.Field, at place) ([]node, error) {
	firstLeaves := make([]int, len(fields))
	for i := range fields {
		firstLeaves[i] = at.firstLeaf
		at.firstLeaf = r.leafAfter(&fields[i], at.firstLeaf)
	}
	nodes := make([]node, len(picks))
	for i := range picks {
		index := picks[i].Index
		if index < 0 || index >= len(fields) {
			return nil, profile.Changed.Errorf("its columns are not those that its footer had a moment ago")
		}
		at.firstLeaf = firstLeaves[index]
		before := len(r.leaves)
		if err := r.planNode(&nodes[i], &picks[i], &vectors[i], &fields[index], at); err != nil {
			return nil, err
		}
		nodes[i].leaves = r.leaves[before:]
	}
	return nodes, nil
}

// leafAfter returns the first leaf after those of a field.
func (r *reader) leafAfter(f *shape.Field, first int) int {
	if f.Type.Kind == shape.Variant {
		return r.variantAt(first).EndLeaf
	}
	if !f.Type.Nested() {
		return first + 1
	}
	for i := range f.Fields {
		first = r.leafAfter(&f.Fields[i], first)
	}
	return first
}

// variantAt returns the innermost group that starts with a leaf. A variant's own members are not among the columns.
func (r *reader) variantAt(leaf int) (found schema.Column) {
	for _, c := range r.file.schema.Columns {
		if c.FirstLeaf == leaf && len(c.Path) > len(found.Path) {
			found = *c
		}
	}
	return found
}

func (r *reader) planNode(n *node, pick *column.Pick, v *column.Vector, f *shape.Field, at place) (err error) {
	*n = node{kind: f.Type.Kind, repetition: at.repetition, exists: at.definition, definition: at.definition}
	if !f.Required {
		n.definition++
	}
	v.Type = f.Type
	if r.leafAfter(f, at.firstLeaf) == at.firstLeaf {
		return profile.Unsupported.Errorf("its group %s has no fields", schema.Quote(f.Name))
	}
	if f.Type.Kind == shape.Variant {
		return r.planVariant(n, v, at)
	}
	if !f.Type.Nested() {
		n.leaf = r.addLeaf(at.firstLeaf, v)
		// A map's key may be optional in the file, and never is in the shape.
		n.definition = uint8(n.leaf.Definition)
		return nil
	}
	at.definition = n.definition
	if n.kind != shape.Struct {
		at.repetition++
		at.definition++
	}
	v.Fields = make([]column.Vector, len(pick.Fields))
	n.fields, err = r.nodes(pick.Fields, v.Fields, f.Fields, at)
	if len(n.fields) > 0 {
		n.leaf = n.fields[0].leaf
	} else {
		n.leaf = r.addLeaf(at.firstLeaf, &column.Vector{})
	}
	return err
}

func (r *reader) addLeaf(index int, v *column.Vector) *leaf {
	l := &leaf{Leaf: r.file.schema.Leaves[index], chunk: &r.file.chunks[r.group][index], out: v}
	l.pages.memory = &r.memory
	r.leaves = append(r.leaves, l)
	return l
}

// assemble gives a vector its slots, of which it must have so many. It returns a leaf whose levels disagree, or nil.
func (n *node) assemble(v *column.Vector, slots int) *leaf {
	values := n.findSlots(v)
	if v.Len != slots {
		return n.leaf
	}
	switch n.kind {
	case shape.List, shape.Map:
		var sound bool
		values, sound = n.findLengths(v, values)
		if !sound {
			return n.leaf
		}
	case shape.Struct, shape.Variant:
	default:
		if values != n.leaf.values {
			return n.leaf
		}
	}
	for i := range n.fields {
		if l := n.fields[i].assemble(&v.Fields[i], values); l != nil {
			return l
		}
	}
	if n.kind == shape.Variant && !variants.Spell(v, n.members) {
		return n.leaf
	}
	return nil
}

// findSlots returns how many of them hold a value.
func (n *node) findSlots(v *column.Vector) (values int) {
	l := n.leaf
	v.Slots = v.Slots[:0]
	if l.values == l.entries && int(n.repetition) == l.Repetition {
		v.Len = l.entries
		return v.Len
	}
	slots := extend(&v.Slots, l.entries)
	if l.Repetition == 0 && n.exists == 0 {
		for i, d := range l.definitions[:len(slots)] {
			slots[i] = atLeast(d, n.definition)
		}
	} else {
		v.Slots = slots[:n.keepStarts(slots)]
	}
	v.Len = len(v.Slots)
	return v.Values()
}

func (n *node) keepStarts(slots []column.Slot) (count int) {
	repetition, exists, definition := n.repetition, n.exists, n.definition
	definitions := n.leaf.definitions[:len(slots)]
	if int(repetition) == n.leaf.Repetition {
		for _, d := range definitions {
			slots[count] = atLeast(d, definition)
			count += int(atLeast(d, exists))
		}
		return count
	}
	for i, r := range n.leaf.repetitions[:len(slots)] {
		d := definitions[i]
		slots[count] = atLeast(d, definition)
		count += int(atLeast(d, exists) & atLeast(repetition, r))
	}
	return count
}

// findLengths counts the entries of each of so many lists, and of them all.
func (n *node) findLengths(v *column.Vector, lists int) (entries int, sound bool) {
	// ends[i] is how many entries the first i lists have.
	v.Lengths = v.Lengths[:0]
	ends := extend(&v.Lengths, lists+1)
	ends[0] = 0
	repetition, definition := n.repetition, n.definition
	definitions := n.leaf.definitions
	started := 0
	for i, r := range n.leaf.repetitions[:len(definitions)] {
		d := definitions[i]
		started += int(atLeast(repetition, r) & atLeast(d, definition))
		entries += int(atLeast(repetition+1, r) & atLeast(d, definition+1))
		ends[started] = int32(entries)
	}
	sound = ends[0] == 0
	for i := range lists {
		ends[i] = ends[i+1] - ends[i]
	}
	v.Lengths = ends[:lists]
	return entries, sound
}

// atLeast is 1 or 0. Levels follow no pattern, so a branch on them would be slow.
func atLeast(a, b uint8) uint8 { return uint8((uint32(b) - uint32(a) - 1) >> 31) }
