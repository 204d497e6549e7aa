package rows

import (
	"fmt"
	"slices"

	"lakesweep/internal/column"
	"lakesweep/internal/finding"
	"lakesweep/internal/policy"
	"lakesweep/internal/shape"
)

// terms is how one column's values are compared.
type terms struct {
	// as is the type that text and folder names are read as.
	as shape.Type
	// cut is a coarser unit that was waived.
	cut         shape.Unit
	emptyIsNull bool
}

// termsOf returns a node's terms, or why its types cannot be compared.
func (p *plan) termsOf(n *node) (agreed terms, why string) {
	var typed [2][]shape.Type
	var text []storedType
	for side, types := range n.types {
		for _, t := range types {
			if t.format.Text() {
				text = append(text, t)
			} else if t.Kind != shape.Null {
				typed[side] = append(typed[side], t.Type)
			}
		}
	}
	declared := slices.Concat(typed[source], typed[target])
	if len(declared) == 0 {
		return terms{as: commonTextType(text)}, ""
	}
	// The widest float loses the least of a text, and every other type is read exactly.
	agreed.as = slices.MaxFunc(declared, func(a, b shape.Type) int { return floatBits(a) - floatBits(b) })
	if kind := agreed.as.Kind; len(text) > 0 && (kind == shape.Union || kind == shape.Interval) {
		return agreed, fmt.Sprintf("its values cannot be compared, as %s and as text", agreed.as)
	}
	if from, to, clash := p.clash(typed[source], typed[target]); clash {
		return agreed, fmt.Sprintf("its values cannot be compared, as %s and as %s", from, to)
	}
	for _, from := range typed[source] {
		for _, to := range typed[target] {
			if p.waivesCoarser(n.path, from, to) && (agreed.cut == 0 || to.Unit < agreed.cut) {
				agreed.cut = to.Unit
			}
		}
	}
	return agreed, ""
}

func floatBits(t shape.Type) int {
	if t.Kind == shape.Float {
		return t.Size
	}
	return 0
}

// clash returns a type that can be compared with none of the other side's, and one of those.
func (p *plan) clash(sources, targets []shape.Type) (from, to shape.Type, found bool) {
	if len(sources) == 0 || len(targets) == 0 {
		return from, to, false
	}
	for _, from := range sources {
		if !slices.ContainsFunc(targets, func(to shape.Type) bool { return p.canCompare(from, to) }) {
			return from, targets[0], true
		}
	}
	for _, to := range targets {
		if !slices.ContainsFunc(sources, func(from shape.Type) bool { return p.canCompare(from, to) }) {
			return sources[0], to, true
		}
	}
	return from, to, false
}

// canCompare holds a float apart from exact numbers, unless the policy counts it as a wider integer.
func (p *plan) canCompare(from, to shape.Type) bool {
	if (from.Kind == shape.Float) != (to.Kind == shape.Float) {
		isInteger := from.Kind == shape.Int || from.Kind == shape.Uint
		return isInteger && p.table.Policy.Widening.Allows(from, to)
	}
	return column.ClassOf(from) == column.ClassOf(to)
}

// isFiner reports whether a type is a time with a finer unit than this one.
func isFiner(t shape.Type, unit shape.Unit) bool {
	return unit != 0 && (t.Unit > unit || t.Kind == shape.Int96 && unit < shape.Nanos)
}

// waivesCoarser reports whether a time has a coarser unit in the target, and a waiver accepts that.
func (p *plan) waivesCoarser(path string, from, to shape.Type) bool {
	if !isFiner(from, to.Unit) {
		return false
	}
	return slices.ContainsFunc(p.table.Policy.Widening.Compare(from, to), func(drift shape.Drift) bool {
		change := finding.Change{Rule: finding.RuleOf(drift), Column: path, From: from.String(), To: to.String()}
		return change.Rule != finding.TimestampZone && p.waivesThroughout(&change)
	})
}

// waivesThroughout asks of all the target's partitions, since one pair is read in one way.
func (p *plan) waivesThroughout(change *finding.Change) bool {
	return !slices.ContainsFunc(p.waivers, func(in policy.WaiverMatches) bool {
		return !p.table.Policy.Waives(p.table.name, change, in)
	})
}

func (p *plan) expectsDropped(path string) bool {
	return !slices.ContainsFunc(p.waivers, func(in policy.WaiverMatches) bool {
		return !p.table.Policy.ExpectsDropped(p.table.name, path, in)
	})
}

// likeSourceUUID returns the type to hash a target's column as. A UUID is hashed as its text,
// so against plain bytes one side must give way, and the target does since the source may be cached.
func likeSourceUUID(t shape.Type, sources []storedType) shape.Type {
	isBytes := func(t shape.Type) bool { return t.Kind == shape.Binary || t.Kind == shape.Fixed }
	for _, from := range sources {
		if from.Kind == shape.UUID && isBytes(t) || t.Kind == shape.UUID && isBytes(from.Type) {
			return from.Type
		}
	}
	return t
}

// commonTextType returns what to read a column as if both sides are text. Numbers
// are read exactly, and whatever the sides disagree on is compared as it is spelled.
func commonTextType(inferred []storedType) shape.Type {
	var inJSON, inCSV []column.Class
	kind := shape.String
	for _, t := range inferred {
		classes := &inCSV
		if t.format == shape.JSON {
			classes = &inJSON
		}
		if class := column.ClassOf(t.Type); class != column.Untyped && !slices.Contains(*classes, class) {
			*classes = append(*classes, class)
			if kind < shape.List {
				kind = t.Kind
			}
		}
	}
	all := slices.Compact(slices.Concat(inJSON, inCSV))
	switch {
	case len(inJSON) > 1 && len(inCSV) == 0 || kind == shape.Union && len(inCSV) == 0:
		return shape.Type{Kind: shape.Variant}
	case len(inJSON) == 1 && kind >= shape.List && kind != shape.Union:
		// A cell of CSV may hold a document.
		return shape.Type{Kind: kind}
	case len(all) != 1 || kind == shape.Union:
		return shape.Type{Kind: shape.String}
	case all[0] == column.Numbers:
		return shape.Type{Kind: shape.Decimal}
	}
	return shape.Type{Kind: kind}
}
