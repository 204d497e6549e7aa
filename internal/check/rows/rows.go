// Package rows is --check rows: it holds each pair of partitions to be the same multiset of rows.
//
// How a file is hashed depends on the other side: which columns it lacks, and which types it has.
// So the check comes after the footers. It plans each pair from both sides' shapes, has workers
// digest each file by the recipe that the plan gives it, and has them search the pairs whose digests differ.
package rows

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"lakesweep/internal/digest"
	"lakesweep/internal/finding"
	"lakesweep/internal/policy"
	"lakesweep/internal/profile"
	"lakesweep/internal/protocol"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
	"lakesweep/internal/words"
)

// The sides of a pair, as indexes.
const (
	source = iota
	target
)

// comparison is one pair on its way through the check.
type comparison struct {
	rules.Pair
	table *table
	plan  *plan
	// These are set if its digests differ.
	rows        [2]int64
	fingerprint string
	found       bool
}

// Examine compares the rows of a cutover's tables. Beside an error, it returns what it had found by then.
func Examine(ctx context.Context, reader protocol.RowReader, asked rules.Inquiry) (rules.Examined, error) {
	result := rules.Examined{Logs: map[string]*rules.Log{}}
	var comparisons []*comparison
	var orders []protocol.RowOrder
	named := map[*policy.Column]bool{}
	for _, paired := range asked.Tables {
		t := newTable(&asked, paired.Name, named)
		result.Logs[paired.Name] = t.log
		comparisons = append(comparisons, t.planPairs(ctx, paired.Pairs)...)
	}
	for _, c := range comparisons {
		orders = append(orders, c.orders()...)
	}
	if err := errors.Join(context.Cause(ctx), reader.Digest(ctx, orders)); err != nil {
		return result, err
	}
	result.Notes = unusedNames(asked.Policy.Policy, named)
	if slices.ContainsFunc(comparisons, func(c *comparison) bool { return c.plan.holdsCSV() }) {
		result.Tolerances = []string{"Against CSV, an empty string and null were taken to be alike."}
	}
	comparisons = slices.DeleteFunc(comparisons, func(c *comparison) bool { return !c.compareDigests() })
	err := reader.Search(ctx, func(yield func(*protocol.SearchOrder) bool) {
		for _, c := range comparisons {
			if !yield(c.searchOrder(&result)) {
				return
			}
		}
	})
	for _, c := range comparisons {
		if !c.found {
			c.blame(&finding.RowDifference{Uncounted: 1}, nil)
		}
	}
	return result, err
}

func (c *comparison) orders() (orders []protocol.RowOrder) {
	for side, partitions := range c.Sides() {
		recipes := func(s *shape.Shape) []*protocol.Recipe { return c.plan.readingOf(side, s).recipes }
		for _, p := range partitions {
			constants := func(s *shape.Shape) []protocol.Constant { return c.plan.constants(side, p, s) }
			orders = append(orders, protocol.RowOrder{Partition: p, Recipes: recipes, Constants: constants})
		}
	}
	return orders
}

// compareDigests logs how much of the pair was compared, and reports whether its rows differ.
func (c *comparison) compareDigests() (differ bool) {
	log := c.table.log
	var sums [2]digest.Digest
	for side, partitions := range c.Sides() {
		for _, p := range partitions {
			if whole := c.addDigests(&sums[side], side, p); !whole {
				log.Skip(unreadFile, int64(len(c.Target)))
				return false
			}
		}
	}
	for _, gap := range c.plan.gaps {
		log.Skip(gap, int64(len(c.Target)))
	}
	rules.BlamePartitions(log, c.Target, c.plan.lostKeys)
	c.rows = [2]int64{sums[source].Rows, sums[target].Rows}
	log.Count(profile.CheckRows, max(c.rows[source], c.rows[target]))
	if !c.plan.partial {
		log.CoverPair(profile.CheckRows, c.Pair)
	}
	if sums[source] == sums[target] {
		return false
	}
	c.fingerprint = digest.Fingerprint(sums[source], sums[target])
	return true
}

func (c *comparison) addDigests(sum *digest.Digest, side int, p *profile.Partition) (whole bool) {
	factors := map[*shape.Shape]digest.Hash{}
	for _, file := range p.Readable() {
		if file.Rows == 0 {
			continue
		}
		own, found := file.DigestBy(c.plan.readingOf(side, file.Shape).recipes[0].Key)
		// A digest of fewer rows than the footer counts would vouch for rows that were never seen.
		miscounted := file.Rows >= 0 && own.Rows != file.Rows && !file.Shape.Format.Text()
		if !found || miscounted {
			return false
		}
		factor, known := factors[file.Shape]
		if !known {
			factor = digest.One
			for _, constant := range c.plan.constants(side, p, file.Shape) {
				factor = factor.Times(constant.Hash)
			}
			factors[file.Shape] = factor
		}
		sum.Merge(own, factor)
	}
	return p.Unread == 0
}

func (c *comparison) searchOrder(result *rules.Examined) *protocol.SearchOrder {
	order := &protocol.SearchOrder{Table: c.table.name, Partitions: c.orders()}
	order.Search = protocol.Search{Rows: c.rows, Key: c.plan.key, Fetch: c.table.FetchRows}
	for _, col := range c.plan.compared {
		order.Columns = append(order.Columns, col.common)
	}
	order.Found = func(d protocol.Difference, fileAt func(int) protocol.FoundFile) {
		if d.Failure == "" {
			c.take(&d, fileAt)
		} else if result.Trouble == "" || d.Failure < result.Trouble {
			result.Trouble = d.Failure
		}
		if order.Fetch && max(d.OnlyInSource, d.OnlyInTarget) > protocol.MostFetched {
			result.AddNote(fmt.Sprintf("Of each partition's differing rows, --out has the first %s on each side.",
				words.Number(protocol.MostFetched)))
		}
	}
	return order
}

func (c *comparison) take(d *protocol.Difference, fileAt func(int) protocol.FoundFile) {
	c.found = true
	difference := &finding.RowDifference{RowCounts: d.RowCounts}
	for _, i := range d.Columns {
		difference.Columns = append(difference.Columns, c.plan.compared[i].path)
	}
	for _, row := range d.Samples {
		file := fileAt(row.File)
		sample := finding.RowSample{Side: "target", Path: file.Partition.PathOf(file.Name), Row: row.Number}
		if file.Partition.Source {
			sample.Side = "source"
		}
		difference.Samples = append(difference.Samples, sample)
	}
	atFault := map[*profile.Partition]rules.FileSet{}
	for _, i := range d.Files {
		if file := fileAt(i); !file.Partition.Source {
			files := atFault[file.Partition]
			files.Add(file.Place)
			atFault[file.Partition] = files
		}
	}
	c.blame(difference, atFault)
}

// blame names the target's files that hold differing rows or, if rows were only lost, its partitions.
func (c *comparison) blame(difference *finding.RowDifference, atFault map[*profile.Partition]rules.FileSet) {
	changes := []finding.Change{{
		Rule: finding.RowsDiffer, Rows: difference, CriticalDoubt: c.criticalDoubt(difference),
	}}
	if difference.Uncounted == 0 {
		// With the counts alone, a proposed waiver would accept any damage of the same size.
		from, to := fmt.Sprint(difference.OnlyInSource), fmt.Sprint(difference.OnlyInTarget, " as ", c.fingerprint)
		changes[0].Measure = &finding.Measure{From: from, To: to}
	}
	for _, p := range c.Target {
		if len(atFault) == 0 || !atFault[p].IsEmpty() {
			c.table.log.Blame(rules.Fault{Partition: p, Changes: changes, Files: atFault[p]})
		}
	}
}

func unusedNames(p *policy.Policy, named map[*policy.Column]bool) (notes []string) {
	for i, columns := range [][]policy.Column{p.Rows.Key, p.Rows.Ignore} {
		for k := range columns {
			if !named[&columns[k]] {
				const format = "The policy's rows.%s names %s, which is no %s of the tables that were compared."
				setting, kind := []string{"key", "ignore"}[i], []string{"compared top-level column", "column"}[i]
				notes = append(notes, fmt.Sprintf(format, setting, columns[k].Name, kind))
			}
		}
	}
	return notes
}
