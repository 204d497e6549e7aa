package protocol

import (
	"bytes"
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"lakesweep/internal/finding"
	"lakesweep/internal/profile"
	"lakesweep/internal/profile/jsonpaths"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
	"lakesweep/internal/testenv"
	"lakesweep/internal/testenv/laketest"
	"lakesweep/internal/wire"
)

var sameShapes = cmp.Comparer(func(a, b *shape.Shape) bool {
	return a == b || a != nil && b != nil && a.Key() == b.Key()
})

func expectEqual(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, sameShapes, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func kindOf(columns, writer string) profile.FileKind {
	layout := shape.Layout{Format: shape.Parquet, Fields: laketest.Fields(columns)}
	return profile.FileKind{Shape: shape.New(layout), Writer: writer}
}

var listing = Listing{
	At:     Location{Scheme: "s3", Bucket: "lake", Path: "t/dt=1", Query: "region=eu"},
	Format: shape.CSV,
	Files:  []profile.DataFile{{Name: "caf\xe9", Size: 1 << 40, Version: "v1"}, {Name: "b"}},
}

func exampleBatch() *Batch {
	return &Batch{
		Job: Job{
			Task:    Warm,
			Request: profile.Request{Stats: true, Columns: []string{"price"}, Sample: 10},
			Trace:   map[string]string{"traceparent": "00-1-2-01"},
		},
		Suspect: true,
		Pairs:   []Pair{{First: 0, End: 2, Table: "t", Keys: []string{"dt"}, Access: new(shape.ByPosition)}},
		Pieces: []Piece{
			{Partition: 3, Source: true, Path: "t/dt=1", KeyPath: "dt=1", Folder: listing.Pack(nil)},
			{Partition: 4, Folder: Listing{}.Pack(nil)},
		},
	}
}

func exampleResult() *Result {
	var kinds FileKinds
	var piece Observations
	piece.Append(&Observation{FileKind: kindOf("id int64", "spark"), Rows: 7}, &kinds)
	return &Result{
		Cached: 1, Reads: 2, Bytes: 3, Uncached: 4, HasCache: true, CacheFault: "it is full",
		FileKinds: kinds.List, Pieces: []Observations{piece, nil}, Logs: Logs("logs"),
	}
}

func TestABatchSurvivesTheTrip(t *testing.T) {
	got := testenv.Must(Decode(testenv.Must(exampleBatch().Encode())))
	expectEqual(t, exampleBatch(), got)
	expectEqual(t, listing, testenv.Must(got.Pieces[0].Folder.Unpack()))
}

func TestAResultSurvivesTheTrip(t *testing.T) {
	for _, want := range []*Result{exampleResult(), {Crashed: true}, {Refusal: "no"}} {
		expectEqual(t, want, testenv.Must(DecodeResult(testenv.Must(want.Encode()), &shape.Pool{})))
	}
}

func TestAFieldFromALaterReleaseIsIgnored(t *testing.T) {
	var w wire.Writer
	w.Bytes(testenv.Must(wire.Marshal(map[string]any{"Suspect": true, "Later": 1})))
	expectEqual(t, &Batch{Suspect: true}, testenv.Must(Decode(w)))
}

func TestWhatIsCutShortIsRefused(t *testing.T) {
	batch := testenv.Must(exampleBatch().Encode())
	for length := range batch {
		// Even a cut between two pieces shows, since the pair needs both.
		if _, err := Decode(batch[:length]); err == nil {
			t.Errorf("the first %d bytes of a batch were read", length)
		}
	}
	folder := listing.Pack(nil)
	for length := range folder {
		if _, err := folder[:length].Unpack(); err == nil {
			t.Errorf("the first %d bytes of a folder were read", length)
		}
	}
	result := testenv.Must(exampleResult().Encode())
	for length := range result {
		// A cut between two pieces shows only in their number, which the coordinator checks.
		if got, err := DecodeResult(result[:length], &shape.Pool{}); err == nil && len(got.Pieces) == 2 {
			t.Errorf("the first %d bytes of a result were read", length)
		}
	}
}

func TestAPairOutsideThePiecesIsRefused(t *testing.T) {
	for _, pair := range []Pair{{First: -1, End: 1}, {First: 1, End: 1}, {First: 0, End: 3}} {
		batch := exampleBatch()
		batch.Pairs = []Pair{pair}
		if _, err := Decode(testenv.Must(batch.Encode())); !errors.Is(err, wire.ErrDamaged) {
			t.Errorf("%+v: %v", pair, err)
		}
	}
}

func TestPagesAreCheckedOnlyInTheTarget(t *testing.T) {
	job := Job{Request: profile.Request{Pages: true}}
	expectEqual(t, profile.Request{Pages: true, Format: shape.CSV}, job.RequestFor(false, shape.CSV))
	expectEqual(t, profile.Request{}, job.RequestFor(true, ""))
}

func TestObservationsSurviveTheTrip(t *testing.T) {
	spark := kindOf("id int64", "spark")
	trino := profile.FileKind{Shape: spark.Shape, Writer: "trino", Tier: profile.Arrow}
	want := []Observation{
		{FileKind: spark, Rows: 7, Notes: []byte("notes"), Values: []byte("values")},
		{Unreadable: &profile.Unreadable{Reason: profile.Truncated, Message: "it ends early"}},
		{FileKind: trino, Rows: profile.UnknownRows},
		{FileKind: spark},
	}
	var kinds FileKinds
	var packed Observations
	for i := range want {
		packed.Append(&want[i], &kinds)
	}
	packedKinds := PackFileKinds(kinds.List)
	if len(kinds.List) != 2 || bytes.Count(packedKinds, spark.Shape.Encoded()) != 1 {
		t.Errorf("%d kinds were packed as %q", len(kinds.List), packedKinds)
	}
	var got []Observation
	for observation, err := range packed.Each(testenv.Must(UnpackFileKinds(packedKinds, &shape.Pool{}))) {
		got = append(got, testenv.Must(observation, err))
	}
	expectEqual(t, want, got)

	var last error
	for _, err := range packed.Each(kinds.List[:1]) {
		last = err
	}
	if !errors.Is(last, wire.ErrDamaged) {
		t.Errorf("an unknown kind gave %v", last)
	}
}

func TestValuesAreUnpackedOnlyOnRequest(t *testing.T) {
	contents := &profile.Contents{
		Flaws:   []profile.Flaw{{Rule: "page.count", Column: "id"}},
		Checked: map[string]int64{"pages": 2},
		Sampled: 10,
		Docs:    map[string]*jsonpaths.Docs{"": {Sampled: true}},
	}
	observation := testenv.Must(Observe(profile.Profile{Rows: 7, Contents: contents}))
	expectEqual(t, contents, testenv.Must(observation.File(profile.DataFile{}, true)).Contents)
	contents.Docs = nil
	expectEqual(t, contents, testenv.Must(observation.File(profile.DataFile{}, false)).Contents)

	observation.Values = observation.Values[1:]
	if _, err := observation.File(profile.DataFile{}, true); err == nil {
		t.Error("damaged values were read")
	}
}

func TestLogsSurviveTheTrip(t *testing.T) {
	kinds := []profile.FileKind{kindOf("id int64", ""), kindOf("id int32", "")}
	partition := &profile.Partition{Path: "t/dt=1"}
	changes := []finding.Change{{Rule: "type.narrowed", Column: "id", From: "int64", To: "int32"}}
	log := &rules.Log{}
	files := rules.FilesIn(rules.Run{End: 2})
	log.Blame(rules.Fault{Partition: partition, Changes: changes, Shape: kinds[1].Shape, Files: files})
	log.Blame(rules.Fault{Changes: changes})
	log.Skip(finding.Gap{Check: "stats", Reason: "there are none"}, 3)
	log.Count("stats", 5)

	numbers := map[*profile.Partition]int{partition: 9}
	packed := testenv.Must(PackLogs(map[string]*rules.Log{"t": log, "empty": {}}, kinds, numbers))
	if bytes.Count(packed, []byte("type.narrowed")) != 1 {
		t.Errorf("a shared list of changes was not packed once: %q", packed)
	}
	partitions := map[int]*profile.Partition{9: partition}
	byNumber := func(number int) *profile.Partition { return partitions[number] }
	got := testenv.Must(packed.Unpack(kinds, byNumber))
	samePartition := cmp.Comparer(func(a, b *profile.Partition) bool { return a == b })
	sameFiles := cmp.AllowUnexported(rules.FileSet{})
	if diff := cmp.Diff(map[string]*rules.Log{"t": log}, got, sameShapes, samePartition, sameFiles); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	if _, err := packed.Unpack(kinds[:1], byNumber); !errors.Is(err, wire.ErrDamaged) {
		t.Errorf("an unknown kind gave %v", err)
	}
	if _, err := packed.Unpack(kinds, func(int) *profile.Partition { return nil }); !errors.Is(err, wire.ErrDamaged) {
		t.Errorf("an unknown partition gave %v", err)
	}
	if empty := testenv.Must(PackLogs(map[string]*rules.Log{"t": {}}, nil, nil)); empty != nil {
		t.Errorf("empty logs were packed as %q", empty)
	}
}
