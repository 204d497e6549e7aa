package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rivo/uniseg"

	"lakesweep/internal/shape"
	"lakesweep/internal/source/glue/gluefake"
	"lakesweep/internal/testenv"
	"lakesweep/internal/testenv/laketest"
)

// inspection spells out the JSON keys, which are an interface.
type inspection struct {
	Rows   *int64
	Tables []struct {
		Name, Format string
		Keys         []string
		Rows         *int64
		Files, Bytes int64
		FirstTime    string `json:"first_time"`
		LastTime     string `json:"last_time"`
		Columns      []struct {
			Name, Type string
			Required   bool
		}
		Shapes []struct {
			Files   int64
			First   string `json:"first_partition"`
			Last    string `json:"last_partition"`
			Changes []struct{ Change, Column, From, To string }
		}
	}
	Unread      []struct{ Path, Reason string }
	UnreadCount int `json:"unread_count"`
}

func inspectJSON(t *testing.T, code int, args ...string) (lake inspection) {
	t.Helper()
	out := wantExit(t, code, "", append([]string{"inspect", "--format", "json"}, args...)...)
	if err := json.Unmarshal([]byte(out), &lake); err != nil {
		t.Fatal(err)
	}
	return lake
}

// inspectFinds checks each table, a line each, as "name format keys rows, files: shape; shape".
func inspectFinds(t *testing.T, code int, want string, args ...string) inspection {
	t.Helper()
	lake := inspectJSON(t, code, args...)
	var lines []string
	for _, table := range lake.Tables {
		rows := "unknown"
		if table.Rows != nil {
			rows = fmt.Sprint(*table.Rows)
		}
		var shapes []string
		for _, s := range table.Shapes {
			text := fmt.Sprintf("%d %s..%s", s.Files, s.First, s.Last)
			for _, change := range s.Changes {
				text += " " + strings.TrimSpace(change.Change+" "+change.Column)
			}
			shapes = append(shapes, text)
		}
		lines = append(lines, fmt.Sprintf("%s %s %v %s rows, %d files: %s",
			cmp.Or(table.Name, "."), table.Format, table.Keys, rows, table.Files, strings.Join(shapes, "; ")))
	}
	if got := strings.Join(lines, "\n"); got != want {
		t.Errorf("%q:\ngot  %s\nwant %s", args, got, want)
	}
	return lake
}

// inspectFits checks that the text has at most this many lines, none wider than a terminal.
func inspectFits(t *testing.T, lines, code int, says string, args ...string) string {
	t.Helper()
	text := wantExit(t, code, says, append([]string{"inspect"}, args...)...)
	tooWide := func(line string) bool { return uniseg.StringWidth(line) > 80 }
	if all := strings.Split(text, "\n"); len(all) > lines || slices.ContainsFunc(all, tooWide) {
		t.Errorf("the text does not fit %d lines of 80:\n%s", lines, text)
	}
	return text
}

func TestInspectTellsAFailingLakesHistoryAndJudgesNothing(t *testing.T) {
	const latest = "id int32!; note string"
	l := newListedLake(t, "a/day=9/f", "a/day=10/f", "b/dt=2026-03-01/r=eu/f", "b/dt=2026-03-04/r=us/f")
	l.put(narrowedColumns, "a/day=11/f").put(latest, "a/day=12/f", "a/day=12/g", "a/day=13/f")
	wantExit(t, exitFail, "type.narrowed", "sweep", l.root)
	const b = "b parquet [dt r] 20 rows, 2 files: 2 b/dt=2026-03-01/r=eu..b/dt=2026-03-04/r=us"
	lake := inspectFinds(t, exitPass, "a parquet [day] 60 rows, 6 files: 2 a/day=9..a/day=10; "+
		"1 a/day=11..a/day=11 retyped id; 3 a/day=12..a/day=13 nullability id added note dropped name\n"+b, l.root)
	if got := fmt.Sprint(lake.Tables[0].Columns); got != "[{id int32 true} {note string false}]" {
		t.Errorf("the current columns are %s", got)
	}
	size := int64(2 * len(laketest.Parquet(listedColumns, 10)))
	if got := lake.Tables[1]; got.Bytes != size || got.FirstTime != "2026-03-01" || got.LastTime != "2026-03-04" {
		t.Errorf("got %+v", got)
	}
	for _, says := range []string{"~ id: int64 → int32", "+ note string", "day=12 to day=13", "laketest"} {
		inspectFits(t, 50, exitPass, says, l.root)
	}

	inspectFinds(t, exitPass, b, l.root, "--table", "b")
	inspectFinds(t, exitPass, b, l.root, "--exclude", "a")
	const one = "a parquet [day] 10 rows, 1 files: 1 a/day=11..a/day=11"
	inspectFinds(t, exitPass, one, l.root, "--table", "a", "--where", "day=11")
	inspectFinds(t, exitPass, one, l.root, l.manifest("a/day=11/f"))
}

func TestInspectKeepsTheCurrentShapeWhenAnOldOneReturns(t *testing.T) {
	l := newListedLake(t, "dt=1/a", "dt=3/a").put(narrowedColumns, "dt=2/a", "dt=__HIVE_DEFAULT_PARTITION__/a")
	lake := inspectFinds(t, exitPass, ". parquet [dt] 40 rows, 4 files: 2 dt=1..dt=3; 2 dt=2..dt=2 retyped id", l.root)
	if got := lake.Tables[0].Columns[0].Type; got != "int64" {
		t.Errorf("id is %s", got)
	}
}

func TestInspectAgreesWithASweepOfRealWritersTables(t *testing.T) {
	for _, root := range []string{engineLake(""), testenv.Root("testdata", "tables")} {
		var swept inspection
		var out strings.Builder
		Coordinator([]string{"sweep", root, "--format", "json"}, &out, &out)
		if err := json.Unmarshal([]byte(out.String()), &swept); err != nil {
			t.Fatal(err)
		}
		tables := inspectJSON(t, exitPass, root, "--count-rows").Tables
		if len(tables) < 4 || len(tables) != len(swept.Tables) {
			t.Fatalf("%d tables, and the sweep has %d", len(tables), len(swept.Tables))
		}
		for i, table := range tables {
			want := swept.Tables[i]
			sameRows := table.Rows != nil && (want.Rows == nil || *want.Rows == *table.Rows)
			sameFormat := want.Format == "" || want.Format == table.Format
			if !sameRows || !sameFormat || table.Files != want.Files || len(table.Columns) == 0 {
				t.Errorf("got %+v, and the sweep %+v", table, want)
			}
		}
	}
}

func TestInspectReadsOnlyWhatGlueDeclares(t *testing.T) {
	l := newListedLake(t, "dt=1/a", "dt=2/a", "dt=3/undeclared")
	storage := gluefake.Storage{Format: shape.Parquet, Columns: "id int; gone date", Location: filepath.ToSlash(l.root)}
	table := gluefake.Table{Name: "t", Keys: []string{"dt"}, Storage: storage}
	table.Partitions = []gluefake.Partition{{Values: []string{"1"}}, {Values: []string{"2"}}}
	glue := &gluefake.Server{Catalog: gluefake.Catalog{Tables: []gluefake.Table{table}}}
	t.Setenv("AWS_ENDPOINT_URL", glue.Start(t))
	inspectFinds(t, exitPass, "t parquet [dt] 20 rows, 2 files: 2 t/dt=1..t/dt=2", "glue://lake")
}

func TestInspectSaysWhatItCouldNotRead(t *testing.T) {
	l := newListedLake(t, "dt=1/a")
	for i := range 1001 {
		laketest.Write(t, filepath.Join(l.root, fmt.Sprintf("dt=2/%d.parquet", i)), nil)
	}
	lake := inspectFinds(t, exitIncomplete, ". parquet [dt] unknown rows, 1002 files: 1 dt=1..dt=1", l.root)
	if lake.Rows != nil || lake.UnreadCount != 1001 || len(lake.Unread) != 1000 || lake.Unread[0].Reason != "empty" {
		t.Errorf("%d of %d paths are named", len(lake.Unread), lake.UnreadCount)
	}
	inspectFits(t, 40, exitIncomplete, "at least 10 rows", l.root)
	inspectFits(t, 40, exitIncomplete, "dt=2/0.parquet and 999 more", l.root)
	inspectFits(t, 40, exitIncomplete, "dt=9", l.root, l.manifest("dt=1\ndt=9"))
	inspectFits(t, 10, exitPass, "no data files", t.TempDir())
	wantExit(t, exitBadRequest, "absent", "inspect", filepath.Join(l.root, "absent"))
}

func TestInspectMissesALiveFileThatIsGone(t *testing.T) {
	table := t.TempDir()
	if err := os.CopyFS(table, os.DirFS(testenv.Root("testdata", "tables", "deltalake-8"))); err != nil {
		t.Fatal(err)
	}
	inspectFits(t, 40, exitPass, "Delta", table)
	for _, file := range testenv.Must(filepath.Glob(filepath.Join(table, "dt=*", "*"))) {
		listedLake{t, ""}.remove(file)
	}
	lake := inspectJSON(t, exitIncomplete, table)
	if len(lake.Unread) == 0 || lake.Unread[0].Reason != "missing" || lake.Tables[0].Rows != nil {
		t.Errorf("got %+v", lake)
	}
}

func TestInspectStaysShort(t *testing.T) {
	many, wide, restless := newListedLake(t), newListedLake(t), newListedLake(t)
	for i := range 1000 {
		many.put(listedColumns, fmt.Sprintf("%s%d/dt=2026-03-01/a", strings.Repeat("表", 40), i))
	}
	inspectFits(t, 45, exitPass, "970 more tables", many.root)

	columns := func(prefix string) string { return strings.Trim(documents(10_000, prefix+"# int64;"), ";\n") }
	wide.put(columns("a"), "dt=1/a").put(columns("b"), "dt=2/a")
	inspectFits(t, 80, exitPass, "9,950 more columns", wide.root)
	wantExit(t, exitPass, "b9999", "inspect", wide.root, "--all")

	for i := range 100 {
		restless.put(fmt.Sprintf("id int64; c%d string", i), fmt.Sprintf("dt=%d/a", i))
	}
	inspectFits(t, 40, exitPass, "94 more shapes", restless.root)
}

func TestInspectShowsNamesAsTextAndNoValue(t *testing.T) {
	const secret = "s3cr3t"
	lake := textLake(t,
		"docs\x1b[2J/dt=1/a.json", documents(30, `{"a\u001b[31m\nTable \u202e": "`+secret+`#", "n": 7654321}`),
		"docs\x1b[2J/dt=2/a.json", documents(30, `{"n": 7654321}`)+`{"n": `+secret+"}\n"+documents(3, `{"n": 1}`),
		"sheet/a.csv", "id,name\n"+documents(30, "#,"+secret),
		"sheet/ragged.csv", "id,name\n"+documents(30, "#,"+secret)+`1,"`+secret,
		"junk/a.parquet", strings.Repeat(secret, 10),
	)
	text := inspectFits(t, 70, exitIncomplete, `docs\x1b[2J`, lake, "--all")
	if !strings.Contains(text, `\x1b[31m\nTable \u202e`) || strings.ContainsAny(text, "\x1b\u202e") {
		t.Errorf("a name is not shown as text:\n%s", text)
	}
	text += wantExit(t, exitIncomplete, "could not be parsed", "inspect", lake, "--format", "json", "--count-rows")
	if strings.Contains(text, secret[:4]) || strings.Contains(text, "7654321") {
		t.Errorf("a value is shown:\n%s", text)
	}
}
