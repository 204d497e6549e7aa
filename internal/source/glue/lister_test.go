package glue_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"lakesweep/internal/badrequest"
	"lakesweep/internal/partition"
	"lakesweep/internal/policy"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
	"lakesweep/internal/source"
	"lakesweep/internal/source/glue"
	"lakesweep/internal/source/glue/gluefake"
	"lakesweep/internal/store"
	"lakesweep/internal/tally"
	"lakesweep/internal/testenv"
	"lakesweep/internal/testenv/laketest"
)

// folder writes files given as "NAME:TEXT", and returns their folder. A file with no colon holds "x".
func folder(t *testing.T, files ...string) string {
	t.Helper()
	root := t.TempDir()
	for _, file := range files {
		name, text, given := strings.Cut(file, ":")
		if !given {
			text = "x"
		}
		laketest.Write(t, filepath.Join(root, name), []byte(text))
	}
	return filepath.ToSlash(root)
}

// listed is what a listing gave, and what the catalog's rules made of it.
type listed struct {
	source.Survey
	// files are "PARTITION<FILE", with the file's real path below root.
	files, findings string
	pieces          []source.Piece
}

// usualShape is what list pretends to have read in each file.
var usualShape = shape.New(shape.Layout{Format: shape.Parquet, Fields: []shape.Field{
	{Name: "id", Type: shape.Type{Kind: shape.Int, Size: 64}}, {Name: "name", Type: shape.Type{Kind: shape.String}},
}})

// list lists a database or a table whose files are on disk, below root.
func list(t *testing.T, root string, server *gluefake.Server, path string, scope source.Scope) listed {
	t.Helper()
	scope.TableDepth = partition.AutoDepth
	return listWith(t, root, glue.NewLister(gluefake.Connect(t, server.Start(t), path), &store.Stores{}, scope))
}

func listWith(t *testing.T, root string, lister *glue.Lister) (got listed) {
	t.Helper()
	var mu sync.Mutex
	got.Survey = testenv.Must(lister.List(t.Context(), func(piece source.Piece) error {
		mu.Lock()
		defer mu.Unlock()
		got.pieces = append(got.pieces, piece)
		return nil
	}))
	oneRow := profile.Profile{FileKind: profile.FileKind{Shape: usualShape}, Rows: 1}
	var files []string
	partitions := map[string][]*profile.Partition{}
	for _, piece := range got.pieces {
		records := profile.Files(piece.Unreadable)
		for _, file := range piece.Files {
			files = append(files, piece.Path+"<"+strings.TrimPrefix(piece.At.Join(file.Name).Path, root+"/"))
			records = append(records, profile.File{DataFile: file, Profile: oneRow})
		}
		p := profile.NewPartition(piece.Path, records)
		p.KeyPath = piece.KeyPath
		partitions[piece.Table.Name] = append(partitions[piece.Table.Name], p)
	}
	timelines := map[string]rules.Timeline{}
	for table, all := range partitions {
		timelines[table] = rules.NewTimeline(all)
	}
	declared := lister.Declarations(t.Context(), shape.Widening{})
	found := tally.New(policy.Default().Weigher())
	declared.Judge(source.Audited{Tables: timelines}, found.Add)
	slices.Sort(files)
	got.files = strings.Join(files, " ")
	got.findings = summary(found.Findings())
	got.Incomplete = append(got.Incomplete, declared.Incomplete...)
	return got
}

func serving(tables ...gluefake.Table) *gluefake.Server {
	return &gluefake.Server{Catalog: gluefake.Catalog{Tables: tables}}
}

func (l listed) expect(t *testing.T, files, findings string, incomplete ...string) {
	t.Helper()
	if l.files != files || l.findings != findings {
		t.Errorf("got files %q\nwant      %q\ngot findings %q\nwant         %q", l.files, files, l.findings, findings)
	}
	if !slices.EqualFunc(l.Incomplete, incomplete, strings.Contains) || l.Selective != (len(incomplete) > 0) {
		t.Errorf("incomplete: got %q, want %q; selective: %v", l.Incomplete, incomplete, l.Selective)
	}
}

func where(text string) source.Scope {
	return source.Scope{Where: testenv.Must(partition.ParseWhere(text, time.Now()))}
}

func TestListsWhatAQueryWouldRead(t *testing.T) {
	root := folder(t,
		"t/dt=1/a", "t/dt=1/_SUCCESS", "t/dt=1/sub/b", "t/2026/02/c", "old/d",
		"t/_moved/e", "t/_temporary/f", "t/dt=8/empty:", "u/g", "u/sub/h")
	events := table(root, "t", "1", "2", "3", "4")
	for i, location := range []string{"t/2026/02/", "old", "t/_moved"} {
		events.Partitions[i+1].Location = "file://" + root + "/" + location
	}
	view := table("", "v")
	view.Type = "VIRTUAL_VIEW"
	got := list(t, root, serving(events, table(root, "u"), view), "lake", source.Scope{})
	got.expect(t, "t/dt=1<t/dt=1/a t/dt=1<t/dt=1/sub/b t/dt=2<t/2026/02/c "+
		"t/dt=3<old/d t/dt=4<t/_moved/e u<u/g u<u/sub/h", "")
	if got.OneTable {
		t.Error("a database is not one table")
	}
}

func TestUnregisteredAndDangling(t *testing.T) {
	root := folder(t, "t/dt=1/a", "t/dt=10/b", "t/dt=2/_SUCCESS", "t/dt=4/c", "t/d")
	events := table(root, "t", "1", "2", "3", "4")
	events.Partitions[3].Location = root + "/gone"
	got := list(t, root, serving(events), "lake/t", source.Scope{})
	got.expect(t, "dt=1<t/dt=1/a", "t fail unregistered dt=4,dt=10,.; t warn dangling dt=2,dt=3,dt=4")
	if !got.OneTable || got.pieces[0].Table.Name != "t" {
		t.Errorf("got %+v", got)
	}
	list(t, root, serving(table(root, "none")), "lake", source.Scope{}).expect(t, "", "none warn dangling none")
}

func TestPartitionsThatShareAFolderEachGetItsFiles(t *testing.T) {
	root := folder(t, "t/dt=1/a")
	events := table(root, "t", "1", "2", "3")
	events.Partitions[1].Location, events.Partitions[2].Location = root+"/t/dt=1", root+"/t/dt=1"
	got := list(t, root, serving(events), "lake/t", source.Scope{})
	got.expect(t, "dt=1<t/dt=1/a dt=2<t/dt=1/a dt=3<t/dt=1/a", "")
}

func TestPiecesCarryTheirPartitionsFormat(t *testing.T) {
	root := folder(t, "t/dt=1/a", "t/dt=2/b")
	events := table(root, "t", "1", "2")
	events.SerDe = map[string]string{"parquet.column.index.access": "true"}
	events.Partitions[1].Format = shape.CSV
	got := list(t, root, serving(events), "lake/t", source.Scope{})
	got.expect(t, "dt=1<t/dt=1/a dt=2<t/dt=2/b", "t fail file_schema dt=2/b; t fail serde dt=2")
	want := map[string]string{
		"dt=1": fmt.Sprint(shape.Parquet, shape.ByPosition),
		"dt=2": fmt.Sprint(shape.CSV, shape.ByCell),
	}
	for _, piece := range got.pieces {
		if fmt.Sprint(piece.Table.Format, *piece.Table.Access) != want[piece.Path] {
			t.Errorf("%s is %s, %v", piece.Path, piece.Table.Format, *piece.Table.Access)
		}
	}
}

func TestScope(t *testing.T) {
	root := folder(t, "t/dt=1/a", "t/one/b", "t/dt=3/c", "t/dt=3/c.tmp", "t/dt=0/d", "t/dt=9/e", "u/f")
	events := table(root, "t", "1", "2", "3")
	events.Partitions[1].Location = root + "/t/one"
	events.Columns += "; note string"
	scoped := func(scope source.Scope) listed {
		return list(t, root, serving(events, table(root, "u")), "lake", scope)
	}
	got := scoped(where("dt>2"))
	got.expect(t, "t/dt=3<t/dt=3/c t/dt=3<t/dt=3/c.tmp u<u/f",
		"t fail file_schema note dt=3/c,dt=3/c.tmp; t fail unregistered dt=9")
	if !got.Keys["t"]["dt"] || got.Keys["u"]["dt"] {
		t.Errorf("keys: %v", got.Keys)
	}
	scoped(where("dt=2")).expect(t, "t/dt=2<t/one/b u<u/f", "")
	got = scoped(source.Scope{Exclude: store.Globs{"u", "*.tmp", "t/dt=[019]"}})
	got.expect(t, "t/dt=2<t/one/b t/dt=3<t/dt=3/c", "t fail file_schema note dt=3/c")
}

func TestProjectedTablesNeedNoPartitions(t *testing.T) {
	root := folder(t, "logs/2026/03/01/a", "logs/2026/03/02/b", "logs/errors/c")
	logs := table(root, "t", "stale")
	logs.Parameters = map[string]string{
		"projection.enabled":        "true",
		"projection.dt.format":      "yyyy/MM/dd",
		"storage.location.template": root + "/logs/${dt}/",
	}
	got := list(t, root, serving(logs), "lake/t", where("time>=2026-03-02"))
	got.expect(t, "dt=2026%2F03%2F02<logs/2026/03/02/b", "")
}

// failingStore is a store whose listings break off after their first folder.
type failingStore struct{ store.Disk }

func (failingStore) List(_ context.Context, q store.ListRequest) error {
	first := store.Listing{Folder: "dt=1", Files: []profile.DataFile{{Name: "a", Size: 1}}}
	return errors.Join(q.Emit(first), errors.New("the store is down"))
}

func TestWhatCannotBeListedInventsNoFinding(t *testing.T) {
	root := folder(t, "t/dt=1/a", "u/b")
	denied := serving(table(root, "t", "1"), table(root, "u"))
	denied.Refuse = gluefake.Deny("GetPartitions")
	got := list(t, root, denied, "lake", source.Scope{})
	got.expect(t, "u<u/b", "", "glue:GetPartitions was denied for 1 table (t)")

	got = list(t, root, serving(table("hdfs://nn", "t", "1"), table(root, "u")), "lake", source.Scope{})
	got.expect(t, "u<u/b", "", "hdfs://")

	open := func(context.Context, store.Location, int) (store.Driver, error) { return failingStore{}, nil }
	stores := &store.Stores{Openers: map[string]store.Opener{"s3": open}}
	client := serving(table("s3://b", "t", "1", "2")).Client(t)
	got = listWith(t, "", glue.NewLister(client, stores, source.Scope{TableDepth: partition.AutoDepth}))
	got.expect(t, "t/dt=1<t/dt=1/a", "", "the store is down")
	if len(got.pieces) != 2 || len(got.pieces[1].Unreadable) != 1 {
		t.Errorf("a partition listed in part looks whole: %+v", got.pieces)
	}
}

func TestErrorsThatEndAListing(t *testing.T) {
	root := folder(t, "t/dt=1/a")
	errQueue := errors.New("the queue is gone")
	endpoint := serving(table(root, "t", "1")).Start(t)
	for _, c := range []struct {
		path       string
		depth      int
		badRequest bool
	}{{"lake", partition.AutoDepth, false}, {"lake/none", partition.AutoDepth, true}, {"lake", 1, true}} {
		client := gluefake.Connect(t, endpoint, c.path)
		lister := glue.NewLister(client, &store.Stores{}, source.Scope{TableDepth: c.depth})
		_, err := lister.List(t.Context(), func(source.Piece) error { return errQueue })
		if badrequest.Is(err) != c.badRequest || errors.Is(err, errQueue) == c.badRequest {
			t.Errorf("%s: got %v", c.path, err)
		}
	}
}
