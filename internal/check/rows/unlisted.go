package rows

import (
	"cmp"
	"slices"
	"strconv"

	"lakesweep/internal/column"
	"lakesweep/internal/shape"
)

// No shape lists the keys of the JSON in a cell of CSV, or of an object whose keys were taken for data. Where
// such an object is read as the other side's struct, only its reader can see a key that the struct lacks.

const ignoredByPolicy = "the policy's rows.ignore names the column"

func (n *node) listsJSONKeys(side int) bool {
	isObject := func(t storedType) bool { return t.format == shape.JSON && t.Kind == shape.Struct }
	return slices.ContainsFunc(n.types[side], isObject)
}

func (p *plan) comparesOnlyCommonKeys() bool {
	return p.sides[source].open && p.sides[target].holds(shape.JSON)
}

func (p *plan) mayHaveUnlistedKeys(side int, n *node) bool {
	contents := p.sides[side]
	if n == &p.root {
		return contents.open
	}
	return contents.holds(shape.CSV) || contents.holds(shape.JSON) && !n.listsJSONKeys(side)
}

func (n *node) spellBelow(parent *node) {
	place, _ := strconv.Atoi(n.common) // Only the entries of a list or a map go by it.
	for side := range n.paths {
		n.paths[side] = shape.Child(parent.paths[side], n.container, place, cmp.Or(n.names[side], n.names[1-side]))
	}
}

// followPolicyIntoKeys applies rows.ignore and the mapping to those keys of a struct that no shape lists.
func (p *plan) followPolicyIntoKeys(n *node) {
	t := p.table
	var excused [2][]string
	for side := range excused {
		if !p.mayHaveUnlistedKeys(side, n) {
			continue
		}
		for _, named := range t.namedByPolicy(side) {
			key, isMember := t.memberKey(side, n, named)
			if !isMember {
				continue
			}
			name := shape.KeyOf(named).Last()
			child := n.byKey[childKey{shape.Struct, key.Last()}]
			switch {
			case child != nil:
				if name != shape.Fold(child.names[1-side]) {
					child.names[side] = cmp.Or(child.names[side], name)
				}
			case t.hasKey(t.ignored, key):
				excused[side] = append(excused[side], name)
				p.addGapOnce(named, ignoredByPolicy)
			case t.Policy.Declares(t.name, side == source, named):
				excused[side] = append(excused[side], name)
				p.addGapOnce(named, onlyIn[side])
			}
		}
	}
	p.excused[n] = excused
}

// memberKey returns the common key of a path, if that names a member of the node in either side's spelling.
func (t *table) memberKey(side int, n *node, path string) (key shape.ColumnKey, isMember bool) {
	parent := slices.Collect(t.commonKey(side, shape.Member(n.paths[side], "member")).Lineage)
	for _, spelledAs := range []int{side, source} {
		key = t.commonKey(spelledAs, path)
		lineage := slices.Collect(key.Lineage)
		if len(lineage) == len(parent) && slices.Equal(lineage[:len(lineage)-1], parent[:len(parent)-1]) {
			return key, true
		}
	}
	return "", false
}

func (p *plan) addGapOnce(column, reason string) {
	if left := gap(column, reason); !slices.Contains(p.gaps, left) {
		p.gaps = append(p.gaps, left)
	}
}

// namedByPolicy returns the paths that the policy renames or leaves out on one side, the mapping's first.
func (t *table) namedByPolicy(side int) (paths []string) {
	if m := t.Policy.Mapping; m != nil {
		for _, e := range slices.Concat(m.Columns, m.Dropped, m.Added) {
			if path := [2]string{e.From, e.To}[side]; path != "" {
				paths = append(paths, path)
			}
		}
	}
	for _, ignored := range t.Policy.Rows.Ignore {
		paths = append(paths, ignored.Name)
	}
	return paths
}

// otherKeys returns the keys of a struct that are known to be left out.
func (p *plan) otherKeys(side int, n *node) *column.OtherKeys {
	names := slices.Clone(p.excused[n][side])
	for _, child := range n.children {
		if _, isCompared := p.terms[child]; !isCompared && child.container == shape.Struct {
			names = append(names, shape.Fold(cmp.Or(child.names[side], child.names[1-side], child.common)))
		}
	}
	return &column.OtherKeys{Folded: names}
}
