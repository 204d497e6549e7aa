package tally_test

import (
	"fmt"
	"testing"

	"lakesweep/internal/finding"
	"lakesweep/internal/policy"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/tally"
	"lakesweep/internal/testenv"
)

func TestProposalsDoNotCostEachFindingEveryPartition(t *testing.T) {
	testenv.NotUnderRace(t)
	// Each gives the changes of one day of n, from a list of n.
	for name, c := range map[string]struct {
		measure *finding.Measure
		listsOf func(all []finding.Change, day int) [][]finding.Change
		most    int
	}{
		"each with a size": {&finding.Measure{To: "0"}, func(all []finding.Change, _ int) [][]finding.Change {
			return [][]finding.Change{all}
		}, 1},
		"each with a fault of its own": {nil, func(all []finding.Change, day int) [][]finding.Change {
			return [][]finding.Change{all, all[day : day+1]}
		}, 1},
		"each in a month of its own": {nil, func(all []finding.Change, day int) [][]finding.Change {
			return [][]finding.Change{all[day/25 : day/25+1]}
		}, 1},
		"all but one day": {nil, func(all []finding.Change, day int) [][]finding.Change {
			if day == 77 {
				return nil
			}
			return [][]finding.Change{all}
		}, 40},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.ExpectLinear(t, 400, func(n int) func() {
				all, keyPaths, log := make([]finding.Change, n), make([]string, n), &rules.Log{}
				for day := range n {
					all[day] = finding.Change{Rule: finding.ColumnDropped, Column: fmt.Sprint("c", day)}
					all[day].Measure = c.measure
					keyPaths[day] = fmt.Sprint("d=", day)
					p := &profile.Partition{Path: keyPaths[day], KeyPath: keyPaths[day], Records: profile.Files{}}
					for _, list := range c.listsOf(all, day) {
						log.Faults = append(log.Faults, rules.Fault{Partition: p, Changes: list})
					}
				}
				totals := tally.New(policy.Default().Weigher())
				totals.ProposeWaivers = true
				return func() {
					totals.Add("t", log)
					findings := totals.Findings()
					proposals := totals.Propose(t.Context(), "t", keyPaths)
					if got := len(proposals[findings[0].Identity()]); got == 0 || got > c.most {
						t.Errorf("%s has %d waivers", findings[0].Column, got)
					}
				}
			})
		})
	}
}
