package partition

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		folder         string
		depth          int
		table, keyPath string
	}{
		{"", AutoDepth, "", ""},
		{"dt=1/region=eu", AutoDepth, "", "dt=1/region=eu"},
		{"db/orders", AutoDepth, "db/orders", ""},
		{"db/orders/dt=1/extra", AutoDepth, "db/orders", "dt=1/extra"},
		{"logs/2026/03/01", AutoDepth, "logs", "2026/03/01"},
		{"logs/2026-03-01", AutoDepth, "logs", "2026-03-01"},
		{"logs/2026-03-01T10%3A00", AutoDepth, "logs", "2026-03-01T10%3A00"},
		{"logs/25-03-2026", AutoDepth, "logs", "25-03-2026"},
		{"logs/1.2.3", AutoDepth, "logs/1.2.3", ""},
		{"sales_2026/v2", AutoDepth, "sales_2026/v2", ""},
		{"=x", AutoDepth, "=x", ""},
		{"data/dt=1", AutoDepth, "", "dt=1"},
		{"orders/data", AutoDepth, "orders", ""},
		{"metadata/dt=1", AutoDepth, "metadata", "dt=1"},
		{"data/orders/dt=1", AutoDepth, "data/orders", "dt=1"},
		{"a/b/dt=1", 0, "", "a/b/dt=1"},
		{"a/b/dt=1", 1, "a", "b/dt=1"},
		{"tenant=1/orders/dt=1", 2, "tenant=1/orders", "dt=1"},
		{"a/data/dt=1", 1, "a", "dt=1"},
		{"a", 2, "a", ""},
	} {
		if table, keyPath := Split(c.folder, c.depth); table != c.table || keyPath != c.keyPath {
			t.Errorf("%q at depth %d: got %q and %q, want %q and %q",
				c.folder, c.depth, table, keyPath, c.table, c.keyPath)
		}
	}
}

func TestKeysDecodeAsHiveDoes(t *testing.T) {
	for folder, want := range map[string]Key{
		"t=10%3A00":    {Name: "t", Value: "10:00"},
		"t=10%3a":      {Name: "t", Value: "10:"},
		"a%3Db=c=d":    {Name: "a=b", Value: "c=d"},
		"q=a+b":        {Name: "q", Value: "a+b"},
		"q=100%":       {Name: "q", Value: "100%"},
		"q=%zz%4":      {Name: "q", Value: "%zz%4"},
		"q=%2541":      {Name: "q", Value: "%41"},
		"city=K%C3%B6": {Name: "city", Value: "Kö"},
		"03":           {Value: "03"},
		"q=":           {Name: "q", Null: true},

		"q=" + hiveNull: {Name: "q", Value: hiveNull, Null: true},
	} {
		got := Keys(folder)
		if len(got) != 1 || got[0] != want {
			t.Errorf("%s: got %+v, want %+v", folder, got, want)
		} else if want.Name != "" && Canonical(Keys(want.Folder())) != Canonical(got) {
			t.Errorf("%s is spelled %s, which is another partition", folder, want.Folder())
		}
	}
}

func TestSpellingsThatPair(t *testing.T) {
	for _, c := range []struct {
		a, b string
		pair bool
	}{
		{"Month=03", "month=3", true},
		{"h=00", "h=0", true},
		{"2026/03", "2026/3", true},
		{"t=10%3A00", "t=10:00", true},
		{"r=", "r=" + hiveNull, true},
		{"r=EU", "r=eu", false},
		{"q=a+b", "q=a b", false},
		{"h=10", "h=1", false},
		{"h=0", "h=", false},
		{"a=1/b=2", "b=2/a=1", false},
		{"a=1%2Fb%3D2", "a=1/b=2", false},
	} {
		if got := Canonical(Keys(c.a)) == Canonical(Keys(c.b)); got != c.pair {
			t.Errorf("%s and %s: paired is %v", c.a, c.b, got)
		}
	}
	if got := Layout(Keys("DT=1/07/Region=eu")); got != "dt/*/region" {
		t.Errorf("the layout is %s", got)
	}
}

func TestCompareTakesDigitsAsNumbers(t *testing.T) {
	want := []string{"", "d=09", "d=9", "d=9/a", "d=10", "d=100000000000000000000", "d=a", "d=a2", "d=a10"}
	for i, a := range want {
		for k, b := range want {
			if got := Compare(a, b); got != slices.Compare([]int{i}, []int{k}) {
				t.Errorf("%q against %q is %d", a, b, got)
			}
		}
	}
}

func TestLayoutsGivesEachPathItsOwnKeysWhateverCameBefore(t *testing.T) {
	folders := []string{"a=1", "a=2", "A=", "a=x=y", "b=%31", "b=" + hiveNull, "=1", "7", "a"}
	random := rand.New(rand.NewPCG(3, 4))
	var layouts Layouts
	for range 5000 {
		var parts []string
		for range random.IntN(3) {
			parts = append(parts, folders[random.IntN(len(folders))])
		}
		path := strings.Join(parts, "/")
		layout, keys := layouts.Of(path)
		if want := Keys(path); !slices.Equal(keys, want) || layout != Layout(want) {
			t.Fatalf("%q: got %q and %v", path, layout, keys)
		}
	}
}
