package signal

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"lakesweep/internal/outcome"
)

func TestTablesPastTheLimitAreSummed(t *testing.T) {
	tables := make([]outcome.Table, maxTables+50)
	for i := range tables {
		tables[i] = outcome.Table{Name: fmt.Sprint("t", i), Partitions: 2, Files: 4}
	}
	tables[len(tables)-1].FailingFiles = 1
	named := namedTables(tables)
	rest := outcome.Table{Name: otherTables, Partitions: 100, Files: 200}
	if len(named) != maxTables+1 || named[0].Name != "t1049" || !reflect.DeepEqual(named[maxTables], rest) {
		t.Errorf("%d tables, from %v to %v", len(named), named[0], named[len(named)-1])
	}
}

func TestRunLabelsGetValidDistinctNames(t *testing.T) {
	run := &outcome.Run{
		Labels: map[string]string{"service": "", "table": "", "a-b": "", "a.b": "", "9": "", "__name__": ""},
	}
	var names []string
	for _, label := range Labelled(run, []Metric{{Samples: []Sample{{}}}})[0].Samples[0].Labels {
		names = append(names, string(label.Key))
	}
	want := []string{"label_9", "label___name__", "a_b", "label_a_b", "service", "label_table"}
	if !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}
