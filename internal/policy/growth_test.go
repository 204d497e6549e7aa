package policy

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"lakesweep/internal/finding"
	"lakesweep/internal/partition"
	"lakesweep/internal/testenv"
)

func onDay(operator string, day int) partition.Condition {
	return partition.Condition{Key: "d", Operator: operator, Value: fmt.Sprintf("%05d", day)}
}

func dropOf(column int) *finding.Change {
	return &finding.Change{Rule: finding.ColumnDropped, Column: fmt.Sprint("c", column)}
}

func waiverOf(column int, reason string, where ...partition.Condition) Waiver {
	return Waiver{Rule: finding.ColumnDropped, Column: &dropOf(column).Column, Reason: reason, Where: where}
}

func TestOverlappingWaiversDoNotCostEachPartitionThemAll(t *testing.T) {
	testenv.NotUnderRace(t)
	for name, waiver := range map[string]func(i, n int) Waiver{
		"one column":   func(i, _ int) Waiver { return waiverOf(0, fmt.Sprint(i), onDay(">=", i)) },
		"many columns": func(i, _ int) Waiver { return waiverOf(i, "", onDay(">=", i)) },
		"all but one":  func(i, _ int) Waiver { return waiverOf(i, "", onDay("!=", i+1)) },
		"windows":      func(i, n int) Waiver { return waiverOf(i, "", onDay(">=", i), onDay("<", i+n/2)) },
	} {
		t.Run(name, func(t *testing.T) {
			testenv.ExpectLinear(t, 300, func(n int) func() {
				p := &Policy{}
				for i := range n {
					p.Waivers = append(p.Waivers, waiver(i, n))
				}
				return func() {
					weigher, usage := p.Weigher(), p.Usage()
					for day := range n {
						keyPath, change := fmt.Sprint("d=", day), dropOf(0)
						change.Column = *p.Waivers[day].Column
						usage.Use(usage.Naming("t", []finding.Change{*change}), partition.At(keyPath))
						if !weigher.Waives("t", change, weigher.WaiversMatching("t", keyPath)) {
							t.Fatalf("%s is not waived", keyPath)
						}
					}
					if unused := usage.Unused(); len(unused) > 0 {
						t.Errorf("%s is unused", unused[0])
					}
				}
			})
		})
	}
}

func TestTheFirstWaiverInForceDecidesOrElseTheLastThatExpired(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	const days, columns = 60, 40
	p := &Policy{}
	for i := range 400 {
		first := random.IntN(days)
		w := waiverOf(random.IntN(columns), fmt.Sprint(i), onDay(">=", first), onDay("<", first+random.IntN(days)))
		w.Expired = random.IntN(3) > 0
		p.Waivers = append(p.Waivers, w)
	}
	weigher := p.Weigher()
	for day := range days {
		keyPath := fmt.Sprint("d=", day)
		keys, matches := partition.Keys(keyPath), weigher.WaiversMatching("t", keyPath)
		fails := func(c partition.Condition) bool { return c.Test(keys) != partition.Holds }
		for column := range columns {
			change := dropOf(column)
			var want *Waiver
			for i, w := range p.Waivers {
				if *w.Column == change.Column && !slices.ContainsFunc(w.Where, fails) && (want == nil || want.Expired) {
					want = &p.Waivers[i]
				}
			}
			if got := weigher.Weigh("t", change, matches).Waiver; got != want {
				t.Fatalf("%s in %s: got %+v, want %+v", change.Column, keyPath, got, want)
			}
		}
	}
}
