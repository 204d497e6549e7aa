package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"lakesweep/internal/finding"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/rulestest"
	"lakesweep/internal/shape"
)

func folders(paths string) (partitions []*profile.Partition) {
	for path := range strings.FieldsSeq(paths) {
		partitions = append(partitions, &profile.Partition{Path: path, KeyPath: path})
	}
	return partitions
}

func pathsOf(partitions []*profile.Partition) string {
	var paths []string
	for _, p := range partitions {
		paths = append(paths, p.Path)
	}
	return strings.Join(paths, " ")
}

func TestPlacesKeepRuns(t *testing.T) {
	var places rules.FileSet
	added := []int{0, 1, 2, 5, 7, 8}
	for _, place := range added {
		places.Add(place)
	}
	if got := fmt.Sprint(places.Runs()); got != "[{0 3} {5 6} {7 9}]" || places.Len() != 6 {
		t.Errorf("got %s, of length %d", got, places.Len())
	}
	for place := range 11 {
		if places.Has(place) != slices.Contains(added, place) {
			t.Errorf("wrong about %d", place)
		}
	}
}

func TestTheUsualLayout(t *testing.T) {
	for _, c := range []struct{ paths, layout, names string }{
		{"", "", ""},
		{"x=1 Year=1/Month=1 year=1/month=2", "year/month", "Year Month"},
		{"a=1 a=2 a=1/b=1", "a", "a"},
		{"a=1 a=1/b=1", "a/b", "a b"},
		{"b=1 a=1", "a", "a"},
		{"2026/03", "*/*", ""},
	} {
		partitions := folders(c.paths)
		layout, names := rules.Layout(partitions), strings.Join(rules.KeyNames(partitions), " ")
		if layout != c.layout || names != c.names {
			t.Errorf("%q: got %q and %q, want %q and %q", c.paths, layout, names, c.layout, c.names)
		}
	}
	if got := fmt.Sprint(rules.KeysOf("a/*", "", "b/a")); got != "map[a:true b:true]" {
		t.Errorf("got the keys %s", got)
	}
}

func TestATimelineGroupsPartitionsByTime(t *testing.T) {
	const null = "dt=__HIVE_DEFAULT_PARTITION__/r=eu"
	timeline := rules.NewTimeline(folders(null + " dt=10/r=eu stray=1 dt=9/r=us dt=9/r=eu"))
	var got []string
	for _, moment := range timeline.Times {
		got = append(got, pathsOf(moment.Partitions))
	}
	if !slices.Equal(got, []string{"dt=9/r=eu dt=9/r=us", "dt=10/r=eu"}) {
		t.Errorf("got the times %q", got)
	}
	if got := pathsOf(timeline.Timeless); got != null+" stray=1" {
		t.Errorf("got %q without a time", got)
	}
	for i, p := range timeline.Partitions() {
		if int(p.Rank) != i {
			t.Errorf("%s has the rank %d, want %d", p.Path, p.Rank, i)
		}
	}
}

func TestATableWithoutTimeKeysHasOneTime(t *testing.T) {
	timeline := rules.NewTimeline(folders("region=us region=eu"))
	if len(timeline.Times) != 1 || pathsOf(timeline.Times[0].Partitions) != "region=eu region=us" {
		t.Errorf("got %+v", timeline)
	}
}

func TestBlameShapesAsksOnceForEachShapeAndBlamesOnceInEachPartition(t *testing.T) {
	// The file without rows makes a second group of the same shape.
	lake := rulestest.Lake(t, "dt=1/a 5 bad:int", "dt=1/b 0 bad:int", "dt=1/c 5 good:int", "dt=2/a 5 bad:int")
	var log rules.Log
	asked := 0
	rules.BlameShapes(&log, lake, func(s *shape.Shape) []finding.Change {
		asked++
		if s.Fields[0].Name == "good" {
			return nil
		}
		return []finding.Change{{Rule: finding.ColumnAdded}}
	})
	if asked != 2 || len(log.Faults) != 2 || log.Faults[0].Partition != lake[0] || log.Faults[1].Partition != lake[1] {
		t.Errorf("asked %d times, and logged %+v", asked, log.Faults)
	}
}

func TestOneUncountedFileMakesTheRowsUnknown(t *testing.T) {
	lake := rulestest.Lake(t, "dt=1/a 5 a:int", "dt=2/a 7 a:int", "dt=3/a.avro -1 a:int")
	if rules.RowsOf(lake[:2]) != 12 || rules.RowsOf(lake) != profile.UnknownRows {
		t.Errorf("got %d and %d", rules.RowsOf(lake[:2]), rules.RowsOf(lake))
	}
}

func TestSpellDuration(t *testing.T) {
	for d, want := range map[time.Duration]string{
		time.Second:                  "1 minute",
		89 * time.Minute:             "89 minutes",
		90 * time.Minute:             "2 hours",
		24*time.Hour - 2*time.Minute: "24 hours",
		48 * time.Hour:               "2 days",
		71 * time.Hour:               "3 days",
	} {
		if got := rules.SpellDuration(d); got != want {
			t.Errorf("%v: got %q, want %q", d, got, want)
		}
	}
}
