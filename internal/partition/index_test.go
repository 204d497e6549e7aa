package partition

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAnIndexFindsWhatTestingEverySetFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	value := func() string {
		n := random.IntN(13)
		format := pick("%d", "%02d", "-%d", "%d.5", "20%02d", "2026-%02d", "2026-03-%02d", "2026-3-%d", "202603%02d",
			"2026-03-01 %02d:00", "eu%d", "eu%02d", "%dx")
		return pick(fmt.Sprintf(format, n), fmt.Sprintf(format, n), fmt.Sprintf(format, n), pick("null", hiveNull, ""))
	}
	var index Index[int]
	sets := make([][]Condition, 2000)
	for i := range sets {
		for range 1 + random.IntN(3) {
			operator := pick("=", "=", "!=", "<", "<=", ">", ">=")
			sets[i] = append(sets[i], Condition{pick("dt", "DT", "time", "region"), operator, value()})
		}
		index.Add(sets[i], i)
	}
	matched := 0
	for turn := range 400 {
		path := fmt.Sprintf("%s=%s/region=%s", pick("dt", "time", "year"), value(), value())
		site := []Site{At(path), PlaceOf(path)}[turn%2]
		var got, want []int
		index.Visit(site, func(g *Group[int]) { got = append(got, g.Values...) })
		for i, where := range sets {
			if !slices.ContainsFunc(where, func(c Condition) bool { return !site.coveredBy(c) }) {
				want = append(want, i)
			}
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Fatalf("%s meets %d sets, and the index found %d", path, len(want), len(got))
		}
		matched += len(want)
	}
	if matched == 0 {
		t.Error("no partition met any set")
	}
}
