package partition

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func coverOf(chosen, others []string) Cover {
	return *Covers(context.Background(), [][]string{chosen}, [][]int{{0}}, others)[0]
}

func spellCovers(chosen, others []string) string {
	var lines []string
	for _, where := range coverOf(chosen, others) {
		lines = append(lines, strings.Join(where, " "))
	}
	return strings.Join(lines, "; ")
}

func TestAFewPartitionsAreCoveredOneByOne(t *testing.T) {
	for partitions, want := range map[string]string{
		"d=10/r=eu d=9/r=eu":          "d=9 r=eu; d=10 r=eu",
		"d=1/r=" + hiveNull:           "d=1 r=" + hiveNull,
		"2026/03/01/99 2026/03/02/05": "time=2026-03-01; time=2026-03-02T05",
		"2026/03":                     "time=2026-03",
		"q=a%3Db":                     "q='a%3Db'",
	} {
		if got := spellCovers(strings.Fields(partitions), nil); got != want {
			t.Errorf("%s: got %q, want %q", partitions, got, want)
		}
		for keyPath := range strings.FieldsSeq(partitions) {
			for _, text := range coverOf([]string{keyPath}, nil)[0] {
				if conditionsOf(t, text)[0].Test(Keys(keyPath)) != Holds {
					t.Errorf("%s leaves out %s", text, keyPath)
				}
			}
		}
	}
}

func TestManyPartitionsGetARangeOnlyIfNoOtherLiesInIt(t *testing.T) {
	var chosen []string
	for day := 2; day <= 60; day += 2 {
		chosen = append(chosen, fmt.Sprintf("d=%d/r=eu", day))
	}
	if got := spellCovers(chosen, []string{"d=1/r=eu", "d=3/r=us"}); got != "d>=2 d<=60 r=eu" {
		t.Errorf("with no other in the range, got %q", got)
	}
	if got := coverOf(chosen, []string{"d=3/r=eu"}); len(got) != len(chosen) {
		t.Errorf("with a sound partition in the range, got %q", got)
	}
}

func TestEachCoverHoldsItsChoiceAndNothingElse(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var all []string
	for day := range 150 {
		all = append(all, fmt.Sprintf("d=%d/r=eu", day), fmt.Sprintf("d=%d/r=us", day))
	}
	all = append(all, "d=-3/r=eu", "d=7.5/r=eu", "d=x/r=eu", "d=2026-03-01/r=eu", "d="+hiveNull+"/r=us")
	sets, choices := make([][]string, 12), make([][]int, 40)
	for i := range sets {
		for at, left := random.IntN(len(all)), random.IntN(200); at < len(all) && left > 0; left-- {
			sets[i] = append(sets[i], all[at])
			at += 1 + i%3
		}
	}
	for i := range choices {
		choices[i] = random.Perm(len(sets))[:1+random.IntN(3)]
	}
	ranges := 0
	for i, cover := range Covers(t.Context(), sets, choices, all) {
		var index Index[bool]
		for _, where := range *cover {
			index.Add(conditionsOf(t, strings.Join(where, " and ")), true)
			ranges += strings.Count(where[0], ">=")
		}
		for _, keyPath := range all {
			covered := false
			index.Visit(At(keyPath), func(*Group[bool]) { covered = true })
			chosen := slices.ContainsFunc(choices[i], func(set int) bool { return slices.Contains(sets[set], keyPath) })
			if covered != chosen {
				t.Fatalf("%s is chosen: %v, and %q holds it: %v", keyPath, chosen, *cover, covered)
			}
		}
	}
	if ranges == 0 {
		t.Error("no cover has a range")
	}
}

func TestCoveringStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := Covers(ctx, [][]string{{"d=1"}}, [][]int{{0}}, nil); got != nil {
		t.Errorf("got %v", got)
	}
}
