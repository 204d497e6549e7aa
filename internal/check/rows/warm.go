package rows

import (
	"context"
	"slices"

	"lakesweep/internal/policy"
	"lakesweep/internal/profile"
	"lakesweep/internal/protocol"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
)

// Warm has a source's typed files digested by each recipe that a faithful migration
// could give them under this policy. Text has to wait for the other side's types.
func Warm(ctx context.Context, reader protocol.RowReader, asked rules.Inquiry) error {
	var orders []protocol.RowOrder
	for _, alone := range asked.Tables {
		t := newTable(&asked, asked.Policy.TargetTable(alone.Name), map[*policy.Column]bool{})
		guesses := map[guessKey][]*protocol.Recipe{}
		for _, pair := range alone.Pairs {
			for _, p := range pair.Source {
				orders = append(orders, t.warmOrder(p, guesses))
			}
		}
	}
	return reader.Digest(ctx, orders)
}

type guessKey struct {
	shape   *shape.Shape
	waivers policy.WaiverMatches
}

func (t *table) warmOrder(p *profile.Partition, guesses map[guessKey][]*protocol.Recipe) protocol.RowOrder {
	waivers := t.Policy.WaiversMatching(t.name, p.KeyPath)
	for _, g := range p.Groups {
		if key := (guessKey{g.Shape, waivers}); guesses[key] == nil && !g.Shape.Format.Text() {
			guesses[key] = t.guessRecipes(g.Shape, waivers)
		}
	}
	recipes := func(s *shape.Shape) []*protocol.Recipe { return guesses[guessKey{s, waivers}] }
	return protocol.RowOrder{Partition: p, Recipes: recipes}
}

// guessRecipes varies what a policy cannot tell: whether the target is CSV, and to which unit a waived time is cut.
func (t *table) guessRecipes(s *shape.Shape, waivers policy.WaiverMatches) (recipes []*protocol.Recipe) {
	p := newPlan(t, rules.Pair{}, [2]contents{source: {shapes: []*shape.Shape{s}}}, []policy.WaiverMatches{waivers})
	for _, guess := range []terms{{}, {emptyIsNull: true}, {cut: shape.Millis}, {cut: shape.Micros}} {
		clear(p.terms)
		p.assume(&p.root, guess)
		recipe := protocol.NewRecipe(p.typedPicks(source, p.readingOf(source, s).fields))
		if !slices.ContainsFunc(recipes, func(known *protocol.Recipe) bool { return known.Key == recipe.Key }) {
			recipes = append(recipes, recipe)
		}
	}
	return recipes
}

// assume gives terms to each column that the target is expected to have.
func (p *plan) assume(parent *node, guess terms) {
	t := p.table
	for _, n := range parent.children {
		dropped := n.container == shape.Struct && p.expectsDropped(n.path)
		if dropped || t.isAmong(t.ignored, n) {
			continue
		}
		agreed := terms{emptyIsNull: guess.emptyIsNull}
		from := n.types[source][0].Type
		for _, utc := range []bool{false, true} {
			to := shape.Type{Kind: shape.Timestamp, Unit: guess.cut, UTC: utc}
			if from.Kind == shape.Time {
				to = shape.Type{Kind: shape.Time, Unit: guess.cut}
			}
			if p.waivesCoarser(n.path, from, to) {
				agreed.cut = guess.cut
			}
		}
		p.terms[n] = agreed
		p.assume(n, terms{cut: guess.cut})
	}
}
