package rows

import (
	"cmp"
	"slices"
	"strconv"

	"lakesweep/internal/shape"
	"lakesweep/internal/shape/avroschema"
)

// node is one column or field, as the files of both sides have it.
type node struct {
	// Its key is the same on both sides. Its path is spelled as in the source, if that has it.
	childKey
	path string
	// names holds each side's last part of that.
	names [2]string
	// paths holds each side's whole spelling, once the node is known to be compared.
	paths [2]string
	types [2][]storedType
	// inFolders marks each side on which it is a partition key.
	inFolders [2]bool

	children []*node
	byKey    map[childKey]*node
}

// storedType is a type, and the format of a file that has it. Text has only inferred types.
type storedType struct {
	shape.Type
	format shape.Format
}

// childKey keeps a struct's members apart from the entries of a list or a map, since files may disagree on which it is.
type childKey struct {
	container shape.Kind
	common    string
}

func (n *node) child(key childKey, path string) *node {
	if n.byKey[key] == nil {
		if n.byKey == nil {
			n.byKey = map[childKey]*node{}
		}
		n.byKey[key] = &node{childKey: key, path: path}
		n.children = append(n.children, n.byKey[key])
	}
	return n.byKey[key]
}

func (n *node) has(side int) bool { return n.inFolders[side] || len(n.types[side]) > 0 }

// isStruct reports whether a side lists the node's members, so that it can be said to lack one.
func (n *node) isStruct(side int) bool {
	return slices.ContainsFunc(n.types[side], func(t storedType) bool { return t.Kind == shape.Struct })
}

func (n *node) addType(side int, t storedType) {
	if !slices.Contains(n.types[side], t) {
		n.types[side] = append(n.types[side], t)
	}
}

// absorb adds all that another tree has.
func (n *node) absorb(other *node) {
	for side, types := range other.types {
		n.inFolders[side] = n.inFolders[side] || other.inFolders[side]
		for _, t := range types {
			n.addType(side, t)
		}
	}
	for key, child := range other.byKey {
		n.child(key, child.path).absorb(child)
	}
}

// placed is a field of one shape, and its node.
type placed struct {
	*shape.Field
	node   *node
	fields []placed
}

// placer puts the fields of one shape into a pair's tree.
type placer struct {
	table  *table
	side   int
	format shape.Format
}

// level is some sibling fields, with the path of their parent.
type level struct {
	container shape.Kind
	path      string
	fields    []shape.Field
}

func (l level) pathOf(i int) string { return shape.Child(l.path, l.container, i, l.fields[i].Name) }

func (l level) below(i int) level {
	return level{container: l.fields[i].Type.Kind, path: l.pathOf(i), fields: l.fields[i].Fields}
}

// place takes the source's fields at the same level as a reference, for those that pair by position.
func (p placer) place(parent *node, own, reference level, c shape.Comparison) []placed {
	own.fields = asCompared(own.fields)
	if own.container != reference.container {
		reference = level{}
	}
	keys, referenceKeys := p.table.commonKeys(p.side, own), p.table.commonKeys(source, reference)
	partners := p.pairUndeclared(keys, referenceKeys, own, reference, c)
	all := make([]placed, len(own.fields))
	for i := range own.fields {
		f := &own.fields[i]
		n := parent.child(childKey{own.container, keys[i]}, own.pathOf(i))
		n.names[p.side] = cmp.Or(n.names[p.side], f.Name)
		n.addType(p.side, storedType{f.Type, p.format})
		var below level
		if partners[i] != shape.Unpaired {
			below = reference.below(partners[i])
		}
		all[i] = placed{Field: f, node: n, fields: p.place(n, own.below(i), below, c.Inside())}
	}
	return all
}

// asCompared takes a map that has no values for the list of its keys, as Arrow reads and
// rewrites it, and an Avro record within itself for a variant, as its reader spells it.
func asCompared(fields []shape.Field) []shape.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		f := &fields[i]
		switch {
		case f.Type.Kind == shape.Map && len(f.Fields) == 1:
			f.Type.Kind = shape.List
		case avroschema.IsRecursive(f.Type):
			f.Type = shape.Type{Kind: shape.Variant}
		}
	}
	return fields
}

// pairUndeclared is pairByPosition without the fields that only one side is meant to have, which take no place.
func (p placer) pairUndeclared(keys, referenceKeys []string, own, reference level, c shape.Comparison) []int {
	if p.table.Policy.Mapping == nil || p.side == source {
		return pairByPosition(keys, referenceKeys, own, reference, c)
	}
	places, keptKeys, kept := p.table.undeclared(target, own, keys, referenceKeys)
	referencePlaces, referenceKeys, reference := p.table.undeclared(source, reference, referenceKeys, keys)
	partners := slices.Repeat([]int{shape.Unpaired}, len(keys))
	for i, partner := range pairByPosition(keptKeys, referenceKeys, kept, reference, c) {
		keys[places[i]] = keptKeys[i]
		if partner != shape.Unpaired {
			partners[places[i]] = referencePlaces[partner]
		}
	}
	return partners
}

// undeclared returns the places, keys and fields of a level, less those that the other side lacks as the mapping says.
func (t *table) undeclared(side int, l level, keys, otherKeys []string) (places []int, keptKeys []string, kept level) {
	kept = level{container: l.container, path: l.path}
	for i, key := range keys {
		if !t.Policy.Declares(t.name, side == source, l.pathOf(i)) || slices.Contains(otherKeys, key) {
			places, keptKeys, kept.fields = append(places, i), append(keptKeys, key), append(kept.fields, l.fields[i])
		}
	}
	return places, keptKeys, kept
}

// pairByPosition returns each field's partner in the reference. A field that has one only
// by its position, as readers of ORC and CSV go by, takes that partner's key.
func pairByPosition(keys, referenceKeys []string, own, reference level, c shape.Comparison) []int {
	partners := c.Pair(own.container, reference.fields, own.fields)
	inReference, isOwn := map[string]int{}, map[string]bool{}
	for i, key := range referenceKeys {
		inReference[key] = i
	}
	for _, key := range keys {
		isOwn[key] = true
	}
	for i, partner := range partners {
		namesake, named := inReference[keys[i]]
		switch {
		case named && !c.Unnamed:
			partners[i] = namesake
		case partner != shape.Unpaired && (c.Unnamed || c.Positional && !isOwn[referenceKeys[partner]]):
			keys[i] = referenceKeys[partner]
		default:
			partners[i] = shape.Unpaired
		}
	}
	return partners
}

// commonKeys returns the last part of each field's common key. Siblings that would share one, as
// names that differ in letter case do, are numbered in the order of their spellings.
func (t *table) commonKeys(side int, l level) []string {
	keys, order := make([]string, len(l.fields)), make([]int, len(l.fields))
	for i := range keys {
		keys[i], order[i] = strconv.Itoa(i), i
		if l.container == shape.Struct {
			keys[i] = t.commonKey(side, l.pathOf(i)).Last()
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(l.fields[a].Name, l.fields[b].Name) })
	seen := map[string]int{}
	for _, i := range order {
		key := keys[i]
		if seen[key] > 0 {
			keys[i] += "\x00" + strconv.Itoa(seen[key])
		}
		seen[key]++
	}
	return keys
}

func (t *table) commonKey(side int, path string) shape.ColumnKey {
	return t.Policy.CommonColumn(t.name, side == source, path)
}
