package state_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"lakesweep/internal/finding"
	"lakesweep/internal/outcome"
	"lakesweep/internal/profile"
	"lakesweep/internal/profile/jsonpaths"
	"lakesweep/internal/protocol"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
	"lakesweep/internal/state"
	"lakesweep/internal/store"
	"lakesweep/internal/testenv"
	"lakesweep/internal/testenv/laketest"
)

func manyPartitions(count int) func(func(state.PartitionRecord) bool) {
	return func(yield func(state.PartitionRecord) bool) {
		for i := range count {
			keys := fmt.Sprint("id=", i)
			digest := state.DigestOf(profile.DataFile{Name: keys})
			record := state.PartitionRecord{
				PartitionKey: state.PartitionKey{Path: "orders/" + keys},
				Table:        "orders", KeyPath: keys, First: "part-0", Files: 1, Rows: int64(i), Listed: digest,
			}
			if !yield(record) {
				return
			}
		}
	}
}

// bucket is a state in memory, whose runs start an hour apart.
type bucket struct {
	*laketest.Memory
	state *state.Store
	now   time.Time
}

func newBucket(t testing.TB) *bucket {
	b := &bucket{Memory: laketest.NewMemory(1), now: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)}
	at := store.Location{Scheme: "s3", Bucket: "lake", Path: "state"}
	b.state = testenv.Must(state.Open(t.Context(), b.Stores(), at))
	return b
}

// newRun returns a run that has a finding in each of the columns.
func (b *bucket) newRun(target string, columns ...string) *outcome.Run {
	b.now = b.now.Add(time.Hour)
	run := outcome.NewRun("sweep", "test", b.now)
	run.Target = target
	for _, column := range columns {
		run.Findings = append(run.Findings, finding.Finding{Rule: "type.changed", Table: "orders", Column: column})
	}
	return run
}

func TestARunCountsOnlyIfEveryFileWasWritten(t *testing.T) {
	const filesPerRun = 7
	for failing := range filesPerRun + 1 {
		b := newBucket(t)
		writes := 0
		b.Before(func(_ context.Context, call, _ string) error {
			if call != "write" {
				return nil
			}
			writes++
			if writes > failing {
				return profile.Denied.Errorf("no more writes")
			}
			return nil
		})
		err := b.state.Commit(t.Context(), state.NewRun{Run: b.newRun("lake")})
		committed := len(testenv.Must(b.state.ListRuns(t.Context()))) == 1
		if committed != (failing == filesPerRun) || committed != (err == nil) {
			t.Errorf("after %d writes: committed is %t, and the error is %v", failing, committed, err)
		}
	}
}

func TestAnErrorFromTheProfilesStopsTheCommit(t *testing.T) {
	b := newBucket(t)
	lost := errors.New("the spool is lost")
	err := b.state.Commit(t.Context(), state.NewRun{
		Run:       b.newRun("lake"),
		Profiles:  func(yield func(state.Profiles, error) bool) { yield(state.Profiles{}, lost) },
		FileKinds: &protocol.FileKinds{},
	})
	if !errors.Is(err, lost) || len(b.Paths("state/")) > 0 {
		t.Errorf("got %v, and the state holds %q", err, b.Paths("state/"))
	}
}

func TestEarlierRunsAreTheLastOfTheSameSeries(t *testing.T) {
	b := newBucket(t)
	var ids []string
	for _, target := range []string{"a", "a", "b", "a", "b"} {
		run := b.newRun(target)
		b.record(t, run)
		ids = append(ids, run.RunID)
	}
	b.Put("state/runs/notes.txt", []byte("not a run"))
	runs := testenv.Must(b.state.Earlier(t.Context(), b.newRun("a"), 2))
	if len(runs) != 2 || runs[0].RunID != ids[1] || runs[1].RunID != ids[3] {
		t.Errorf("of %q, got %+v", ids, runs)
	}
	if latest, _, err := b.state.Latest(t.Context(), b.newRun("c")); len(latest) > 0 || err != nil {
		t.Errorf("a new series has the runs %v, with the error %v", latest, err)
	}
}

func TestAFindingIsFixedOnlyByACompleteRun(t *testing.T) {
	b := newBucket(t)
	for i, step := range []struct {
		columns    []string
		incomplete []string
		want       string
	}{
		{columns: []string{"a"}, want: "new a"},
		{columns: []string{"a", "b"}, want: "known a, new b"},
		{incomplete: []string{"It was interrupted."}, want: ""},
		{columns: []string{"b"}, want: "known b, fixed a"},
		{columns: []string{"a", "b"}, want: "new a, known b"},
	} {
		run := b.newRun("lake", step.columns...)
		run.Incomplete = step.incomplete
		b.record(t, run)
		var statuses []string
		for _, f := range slices.Concat(run.Findings, run.Fixed) {
			statuses = append(statuses, f.Status+" "+f.Column)
		}
		if got := strings.Join(statuses, ", "); got != step.want {
			t.Errorf("run %d: want %q, got %q", i, step.want, got)
		}
	}
}

func TestABaselineKeepsTheJSONColumnsThatARunDidNotRead(t *testing.T) {
	old, fresh := &jsonpaths.Docs{}, &jsonpaths.Docs{}
	table := state.Table{Baseline: &state.Baseline{Docs: map[string]*jsonpaths.Docs{"": old, "a": old, "b": old}}}
	columns := shape.New(shape.Layout{Format: shape.Parquet, Fields: laketest.Fields("id int64")})
	passed := rules.Baseline{Shape: columns, Docs: map[string]*jsonpaths.Docs{"b": fresh}}
	table.SetBaseline(passed, &outcome.Run{}, 10, false)
	got := testenv.Must(table.Baseline.Unpack(&shape.Pool{}))
	if !maps.Equal(got.Docs, map[string]*jsonpaths.Docs{"a": old, "b": fresh}) || got.Shape.Key() != columns.Key() {
		t.Errorf("the baseline is %+v", got)
	}
}

func TestRowGroupsAreLimitedInRowsAndInBytes(t *testing.T) {
	b := newBucket(t)
	run := b.newRun("lake")
	large := state.Profiles{Folder: make([]byte, 3<<20)}
	testenv.Must(0, b.state.Commit(t.Context(), state.NewRun{
		Run:        run,
		Partitions: manyPartitions(25_000),
		Profiles: func(yield func(state.Profiles, error) bool) {
			for range 4 {
				if !yield(large, nil) {
					return
				}
			}
		},
		FileKinds: &protocol.FileKinds{},
	}))
	for _, folder := range []string{"state/partitions/", "state/profiles/"} {
		written := testenv.Must(file.NewParquetReader(bytes.NewReader(b.Get(b.Paths(folder)[0]))))
		if written.NumRowGroups() != 3 {
			t.Errorf("%s has %d row groups", folder, written.NumRowGroups())
		}
	}
	var got []state.PartitionRecord
	collect := func(p *state.PartitionRecord) { got = append(got, *p) }
	testenv.Must(0, b.state.Partitions(t.Context(), run.RunID, collect))
	if !slices.Equal(got, slices.Collect(manyPartitions(25_000))) {
		t.Errorf("read back %d partitions, which differ", len(got))
	}
}

func TestANameThatIsNotUTF8IsMendedForQueriesAndKeptForLakesweep(t *testing.T) {
	b := newBucket(t)
	run := b.newRun("lake")
	partitions := slices.Values([]state.PartitionRecord{{PartitionKey: state.PartitionKey{Path: "caf\xe9"}}})
	testenv.Must(0, b.state.Commit(t.Context(), state.NewRun{Run: run, Partitions: partitions}))

	var path string
	testenv.Must(0, b.state.Partitions(t.Context(), run.RunID, func(p *state.PartitionRecord) { path = p.Path }))
	written := testenv.Must(file.NewParquetReader(bytes.NewReader(b.Get(b.Paths("state/partitions/")[0]))))
	column := testenv.Must(written.RowGroup(0).Column(written.MetaData().Schema.ColumnIndexByName("path")))
	queried := make([]parquet.ByteArray, 1)
	_, _, err := column.(*file.ByteArrayColumnChunkReader).ReadBatch(1, queried, make([]int16, 1), nil)
	if path != "caf\xe9" || string(queried[0]) != "caf\ufffd" || err != nil {
		t.Errorf("Lakesweep reads %q, and a query %q, with the error %v", path, queried[0], err)
	}
}

func TestADamagedFileIsAnErrorThatNamesIt(t *testing.T) {
	b := newBucket(t)
	run := b.newRun("lake")
	testenv.Must(0, b.state.Commit(t.Context(), state.NewRun{Run: run, Partitions: manyPartitions(100)}))
	path := b.Paths("state/partitions/")[0]
	sound := b.Get(path)
	footerStart := len(sound) - 8 - int(binary.LittleEndian.Uint32(sound[len(sound)-8:]))
	for name, data := range map[string][]byte{
		"empty":         {},
		"cut":           sound[:len(sound)/2],
		"zeroed pages":  slices.Concat(sound[:4], make([]byte, footerStart-4), sound[footerStart:]),
		"other columns": b.Get(b.Paths("state/findings/")[0]),
	} {
		b.Put(path, data)
		err := b.state.Partitions(t.Context(), run.RunID, func(*state.PartitionRecord) {})
		if err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestADigestDependsOnTheFilesAndNotOnTheirOrder(t *testing.T) {
	a := profile.DataFile{Name: "a", Size: 1, Version: "x"}
	b := profile.DataFile{Name: "b", Size: 2, Version: "y"}
	sum := state.DigestOf(b)
	sum.Add(state.DigestOf(a))
	if sum != state.DigestOf(a, b) || state.DigestOf().String() != "" {
		t.Errorf("the sum is %s, and that of no files %q", sum, state.DigestOf())
	}
	for _, changed := range []profile.DataFile{
		{Name: "c", Size: 2, Version: "y"}, {Name: "b", Size: 3, Version: "y"}, {Name: "b", Size: 2, Version: "z"},
	} {
		if state.DigestOf(a, changed) == sum {
			t.Errorf("%+v does not change the digest", changed)
		}
	}
}

func BenchmarkCommitPartitions(b *testing.B) {
	for b.Loop() {
		into := newBucket(b)
		entry := state.NewRun{Run: into.newRun("lake"), Partitions: manyPartitions(200_000)}
		testenv.Must(0, into.state.Commit(b.Context(), entry))
	}
}

// record commits a run that has no partitions. It marks findings as fixed only if it is complete.
func (b *bucket) record(t *testing.T, run *outcome.Run) {
	latest, lineage, err := b.state.Latest(t.Context(), run)
	testenv.Must(0, err)
	tables := state.TablesByName{}
	if len(latest) > 0 {
		tables = testenv.Must(b.state.Tables(t.Context(), latest[0].RunID))
	}
	tables.Reconcile(run, state.Asked{}, func(*state.OpenFinding) bool { return len(run.Incomplete) == 0 })
	testenv.Must(0, b.state.Commit(t.Context(), state.NewRun{Run: run, Lineage: lineage, Tables: tables.Sorted()}))
}

func (b *bucket) expectLatest(t *testing.T, want ...*outcome.Run) {
	t.Helper()
	latest, _, err := b.state.Latest(t.Context(), b.newRun("lake"))
	sameRun := func(got *state.Run, want *outcome.Run) bool { return got.RunID == want.RunID }
	if err != nil || !slices.EqualFunc(latest, want, sameRun) {
		t.Errorf("want %v, got %v and the error %v", want, latest, err)
	}
}

func TestTheNextRunBuildsOnEveryRunThatNoOtherFollows(t *testing.T) {
	b := newBucket(t)
	b.record(t, b.newRun("lake"))
	slow := b.newRun("lake")
	_, lineage, err := b.state.Latest(t.Context(), slow)
	testenv.Must(0, err)
	b.record(t, b.newRun("lake"))
	quick := b.newRun("lake")
	b.record(t, quick)
	testenv.Must(0, b.state.Commit(t.Context(), state.NewRun{Run: slow, Lineage: lineage}))
	testenv.Must(0, b.state.CommitNotStarted(t.Context(), b.newRun("lake")))
	b.expectLatest(t, quick, slow)

	next := b.newRun("lake")
	b.record(t, next)
	b.expectLatest(t, next)
}

func TestWhatAKilledRunLeftIsClearedAfterAWeek(t *testing.T) {
	b := newBucket(t)
	b.record(t, b.newRun("lake"))
	killed := b.newRun("lake")
	b.record(t, killed)
	b.Delete("state/runs/" + killed.RunID)
	for _, step := range []struct {
		wait  time.Duration
		files int
	}{{24 * time.Hour, 2*7 + 6}, {7 * 24 * time.Hour, 3 * 7}} {
		b.now = b.now.Add(step.wait)
		b.record(t, b.newRun("lake"))
		if got := len(b.Paths("state/")); got != step.files {
			t.Errorf("after %s the state has %d files, want %d", step.wait, got, step.files)
		}
	}
}
