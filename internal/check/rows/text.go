package rows

import (
	"regexp"
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
)

// In JSON and CSV, names come from the data. This file keeps values from being lost as if they were names.

func (c contents) holds(format shape.Format) bool {
	return slices.ContainsFunc(c.shapes, func(s *shape.Shape) bool { return s.Format == format })
}

var (
	onlyIn     = [2]string{"only the source has the column", "only the target has the column"}
	keysOnlyIn = [2]string{"only the source has some of the keys", "only the target has some of the keys"}
	plainName  = regexp.MustCompile(`^[\pL_$@#][\pL\pN_ -]*$`)
)

// leaveOut notes a column that only one side has. A key that looks like data is not named.
func (p *plan) leaveOut(side int, parent, n *node) {
	left := gap(n.path, onlyIn[side])
	if n.hasJSONValues(side) && !plainName.MatchString(n.names[side]) {
		left = gap(parent.path, keysOnlyIn[side])
		if slices.Contains(p.gaps, left) {
			return
		}
	}
	p.gaps = append(p.gaps, left)
}

func (n *node) hasJSONValues(side int) bool {
	hasValues := func(t storedType) bool { return t.format == shape.JSON && t.Kind != shape.Null }
	return slices.ContainsFunc(n.types[side], hasValues)
}

// noteLostKey fails a key that no document of the target has. The rules for
// JSON only warn if it was optional, since they are made for samples.
func (p *plan) noteLostKey(n *node) {
	if !n.hasJSONValues(source) || !p.sides[target].holds(shape.JSON) {
		return
	}
	went := finding.Change{Rule: finding.JSONOptional, Column: n.path, From: "optional", To: "absent"}
	if p.expectsDropped(n.path) || p.waivesThroughout(&went) {
		return
	}
	p.lostKeys = append(p.lostKeys, finding.Change{
		Rule: finding.JSONDropped, Column: n.path, Measure: &finding.Measure{To: "gone"},
		Message: n.path + " has values in the source, and no document of the target has it.",
		Advice: "Copy it. If the rewrite meant to rename or drop it, say so in the policy's mapping: " +
			"--out FILE.yaml proposes the renames.",
	})
}

// doubtHeaders keeps a pair from passing if the sides' first rows differ, and may be data.
func (p *plan) doubtHeaders() {
	policy, table := p.table.Policy, p.table.name
	if policy.CSV != nil && policy.CSV.Header != profile.HeaderUnknown {
		return
	}
	inTarget := guessedNames(p.sides[target].shapes)
	if len(inTarget) == 0 {
		return
	}
	for name := range guessedNames(p.sides[source].shapes) {
		path := shape.Member("", name)
		isDeclared := policy.Mapping.In(table).Renames(path) || p.expectsDropped(path)
		if !inTarget[name] && !isDeclared {
			p.fallShort("", "the first rows of CSV files differ, and may be names or data; "+
				"set csv.header to true or false in the policy")
			return
		}
	}
}

// guessedNames returns the names of CSV files that hold only text, where nothing tells a header from a row.
func guessedNames(shapes []*shape.Shape) map[string]bool {
	isTyped := func(f shape.Field) bool { return f.Type.Kind != shape.String && f.Type.Kind != shape.Null }
	names := map[string]bool{}
	for _, s := range shapes {
		if s.Format == shape.CSV && !s.Unnamed && !slices.ContainsFunc(s.Fields, isTyped) {
			for _, f := range s.Fields {
				names[f.Name] = true
			}
		}
	}
	return names
}
