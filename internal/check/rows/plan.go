package rows

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"lakesweep/internal/column"
	"lakesweep/internal/digest"
	"lakesweep/internal/finding"
	"lakesweep/internal/partition"
	"lakesweep/internal/policy"
	"lakesweep/internal/profile"
	"lakesweep/internal/protocol"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
)

// plan says how the files of a pair are read, so that equal rows get equal hashes.
type plan struct {
	table *table
	sides [2]contents
	// waivers holds those of each of the target's partitions.
	waivers []policy.WaiverMatches
	root    node
	// readings has one for each shape of each side. JSON files share one, under nil.
	readings [2]map[*shape.Shape]*reading
	// folders holds the node of each partition key, by the name that a side gives it.
	folders [2]map[string]*node

	// terms holds those of each node that is compared. Compared lists the top-level ones, and key the places of some.
	terms    map[*node]terms
	compared []*node
	key      []int
	// excused holds, for each side of a struct, the keys that the policy leaves out and that no shape lists.
	excused map[*node][2][]string
	// gaps says what is left out. Partial means that some of it was not meant to be, so the run cannot pass.
	gaps    []finding.Gap
	partial bool
	// lostKeys has a change for each key of the source's documents that the target's lack.
	lostKeys []finding.Change
}

// reading is how the files of one shape are read.
type reading struct {
	format  shape.Format
	fields  []placed
	recipes []*protocol.Recipe
	// holds has the top-level columns that the files have themselves.
	holds map[*node]bool
	// decimalComma is for CSV whose numbers have a comma for their point.
	decimalComma bool
	// lateEscapes is for CSV whose shape says so.
	lateEscapes bool
}

func newPlan(t *table, pair rules.Pair, sides [2]contents, waivers []policy.WaiverMatches) *plan {
	p := &plan{table: t, sides: sides, waivers: waivers, terms: map[*node]terms{}, excused: map[*node][2][]string{}}
	for side, contents := range sides {
		p.readings[side], p.folders[side] = map[*shape.Shape]*reading{}, map[string]*node{}
		for _, s := range contents.shapes {
			p.addShape(side, s, pair)
		}
		for _, key := range contents.keys {
			path := shape.Member("", key.name)
			n := p.root.child(childKey{shape.Struct, t.commonKey(side, path).Last()}, path)
			n.inFolders[side], p.folders[side][key.name] = true, n
		}
		if len(contents.shapes) > 0 && !contents.open {
			p.root.addType(side, storedType{Type: shape.Type{Kind: shape.Struct}})
		}
	}
	return p
}

func (p *plan) addShape(side int, s *shape.Shape, pair rules.Pair) {
	// Files without names take those of the source, from one that has them if there is any.
	reference, sources := s, p.sides[source].shapes
	if len(sources) > 0 && (side == target || s.Unnamed) {
		reference = sources[max(slices.IndexFunc(sources, func(s *shape.Shape) bool { return !s.Unnamed }), 0)]
	}
	c := p.table.Settings.Comparison(reference, s, pair.Keys, pair.Access)
	c.Positional = c.Positional && reference.Format != shape.JSON
	top := func(s *shape.Shape) level { return level{container: shape.Struct, fields: s.Fields} }
	fields := placer{p.table, side, s.Format}.place(&p.root, top(s), top(reference), c)
	r := &reading{format: s.Format, fields: fields, holds: map[*node]bool{}}
	r.decimalComma, r.lateEscapes = s.Dialect.DecimalMark == ",", s.Dialect.LateEscapes
	p.readings[side][readingKey(s)] = r
}

func readingKey(s *shape.Shape) *shape.Shape {
	if s.Format == shape.JSON {
		return nil
	}
	return s
}

func (p *plan) readingOf(side int, s *shape.Shape) *reading { return p.readings[side][readingKey(s)] }

// resolve finishes the plan, once the table has seen every pair.
func (p *plan) resolve() {
	p.followPolicyIntoKeys(&p.root)
	p.choose(&p.root, &p.table.all)
	p.doubtHeaders()
	if p.comparesOnlyCommonKeys() {
		p.fallShort("", "the documents' top-level keys are data, so only the common ones were compared")
	}
	for _, n := range p.root.children {
		if _, isCompared := p.terms[n]; !isCompared {
			continue
		}
		if p.table.isAmong(p.table.keys, n) {
			p.key = append(p.key, len(p.compared))
		}
		p.compared = append(p.compared, n)
	}
	if len(p.compared) == 0 {
		p.fallShort("", "no column is left to compare")
	}
	for side, readings := range p.readings {
		for _, r := range readings {
			r.recipes = []*protocol.Recipe{protocol.NewRecipe(p.picks(side, r))}
		}
	}
}

func (p *plan) fallShort(column, reason string) {
	p.gaps, p.partial = append(p.gaps, gap(column, reason)), true
}

// choose gives terms to each of a node's children that is compared. InTable is the same node, for the whole table.
func (p *plan) choose(parent, inTable *node) {
	for _, n := range parent.children {
		key := n.childKey
		everywhere := inTable.byKey[key]
		lacks := func(side int) bool {
			return key.container == shape.Struct && inTable.isStruct(side) && !everywhere.has(side)
		}
		switch {
		case p.table.isAmong(p.table.ignored, n):
			p.gaps = append(p.gaps, gap(n.path, ignoredByPolicy))
		case p.pairingVouchesFor(n):
		case lacks(target):
			p.leaveOut(source, parent, n)
			p.noteLostKey(n)
		case lacks(source):
			p.leaveOut(target, parent, n)
		default:
			n.spellBelow(parent)
			p.agree(n, parent == &p.root, everywhere)
		}
	}
}

func (p *plan) agree(n *node, topLevel bool, inTable *node) {
	agreed, why := p.termsOf(n)
	if why != "" {
		p.fallShort(n.path, why)
		return
	}
	agreed.emptyIsNull = topLevel && p.holdsCSV()
	p.terms[n] = agreed
	if agreed.as.Kind == shape.Struct {
		p.followPolicyIntoKeys(n)
	}
	p.choose(n, inTable)
}

func (p *plan) holdsCSV() bool {
	return p.sides[source].holds(shape.CSV) || p.sides[target].holds(shape.CSV)
}

// pairingVouchesFor reports whether a node is only a partition key, and one by which the partitions were
// paired. Its values are then the same in meaning, though not in spelling or, for a time, in grain.
func (p *plan) pairingVouchesFor(n *node) bool {
	if len(n.types[source])+len(n.types[target]) > 0 {
		return false
	}
	isTime, varies := false, false
	for side, contents := range p.sides {
		for _, key := range contents.keys {
			if p.folders[side][key.name] == n {
				isTime, varies = isTime || key.isTime, varies || key.varies
			}
		}
	}
	return isTime || n.inFolders[source] && n.inFolders[target] && !varies
}

// picks returns what is read from the files of one shape.
func (p *plan) picks(side int, r *reading) (picks []column.Pick) {
	if r.format == shape.JSON && p.sides[side].open {
		for _, n := range p.compared {
			r.holds[n] = true
			picks = append(picks, p.textPick(side, r.format, n))
		}
		if len(picks) > 0 && !p.comparesOnlyCommonKeys() {
			picks[0].ClosedRow = p.otherKeys(side, &p.root)
		}
		return picks
	}
	for i, f := range r.fields {
		_, isCompared := p.terms[f.node]
		// A query would take a key from its folder, where the file gives it no type.
		r.holds[f.node] = r.format.Text() || f.Type.Kind != shape.Null
		if isCompared && r.format.Text() {
			pick := p.textPick(side, r.format, f.node)
			pick.Index, pick.Name, pick.DecimalComma, pick.LateEscapes = i, f.Name, r.decimalComma, r.lateEscapes
			picks = append(picks, pick)
		}
	}
	if r.format.Text() {
		return picks
	}
	return p.typedPicks(side, r.fields)
}

// typedPicks depend on the other side as little as can be, and in the source only by
// what a policy foresees, so that `warm` can give a source's files the same recipes.
func (p *plan) typedPicks(side int, fields []placed) (picks []column.Pick) {
	for i, f := range fields {
		agreed, isCompared := p.terms[f.node]
		if !isCompared || f.Type.Kind == shape.Null {
			continue
		}
		pick := column.Pick{Index: i, Name: f.Name, Type: f.Type, Common: f.node.common}
		if side == target {
			pick.Type = likeSourceUUID(f.Type, f.node.types[source])
		}
		if isFiner(f.Type, agreed.cut) {
			pick.Cut = agreed.cut
		}
		pick.EmptyIsNull = agreed.emptyIsNull && column.ClassOf(f.Type) == column.Strings
		pick.Fields = p.typedPicks(side, f.fields)
		picks = append(picks, pick)
	}
	return picks
}

// textPick asks for a column in the nesting and the types that the sides agreed on.
func (p *plan) textPick(side int, format shape.Format, n *node) column.Pick {
	agreed := p.terms[n]
	pick := column.Pick{Name: cmp.Or(n.names[side], n.names[1-side]), Type: agreed.as, Common: n.common}
	pick.Cut = agreed.cut
	pick.EmptyIsNull = agreed.emptyIsNull && column.ClassOf(agreed.as) == column.Strings
	if agreed.as.Kind == shape.Struct && (format != shape.JSON || !n.listsJSONKeys(side)) {
		pick.Closed = p.otherKeys(side, n)
	}
	for _, child := range n.children {
		if _, isCompared := p.terms[child]; isCompared && child.container == agreed.as.Kind {
			field := p.textPick(side, format, child)
			if agreed.as.Kind != shape.Struct {
				field.Index, _ = strconv.Atoi(child.common)
			}
			pick.Fields = append(pick.Fields, field)
		}
	}
	return pick
}

// constants returns the values that a partition's folders give to files that lack those columns.
func (p *plan) constants(side int, in *profile.Partition, s *shape.Shape) (constants []protocol.Constant) {
	r := p.readingOf(side, s)
	for _, key := range partition.Keys(in.KeyPath) {
		n := p.folders[side][key.Name]
		_, isCompared := p.terms[n]
		if isCompared && !r.holds[n] && !key.Null && !strings.EqualFold(key.Value, "null") {
			hash := digest.OfText(p.textPick(side, r.format, n), key.Value)
			constants = append(constants, protocol.Constant{Column: slices.Index(p.compared, n), Hash: hash})
		}
	}
	return constants
}
