package cli

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"lakesweep/internal/outcome"
	"lakesweep/internal/testenv/laketest"
	"lakesweep/tools/bench/slows3/server"
)

// listedLake is a folder for a manifest to select from.
type listedLake struct {
	*testing.T
	root string
}

const (
	listedColumns   = "id int64; name string"
	narrowedColumns = "id int32; name string"
)

func newListedLake(t *testing.T, files ...string) listedLake {
	return listedLake{t, t.TempDir()}.put(listedColumns, files...)
}

func (l listedLake) put(columns string, files ...string) listedLake {
	for _, file := range files {
		laketest.Write(l.T, filepath.Join(l.root, file), laketest.Parquet(columns, 10))
	}
	return l
}

func (l listedLake) remove(path string) {
	if err := os.RemoveAll(filepath.Join(l.root, path)); err != nil {
		l.Fatal(err)
	}
}

// sweep checks a sweep's exit code, its count of listed files and the rules that it finds broken.
func (l listedLake) sweep(code int, listed int64, rules string, flags ...string) (run outcome.Run) {
	l.Helper()
	report := wantExit(l.T, code, "", append([]string{"sweep", l.root, "--format", "json"}, flags...)...)
	if err := json.Unmarshal([]byte(report), &run); err != nil {
		l.Fatal(err)
	}
	var broken []string
	for _, f := range run.Findings {
		broken = append(broken, string(f.Rule))
	}
	slices.Sort(broken)
	if run.Files.Listed != listed || strings.Join(broken, " ") != rules {
		l.Errorf("%q: listed %d files and found %q, want %d and %q", flags, run.Files.Listed, broken, listed, rules)
	}
	return run
}

func (l listedLake) manifest(text string) string {
	return "--manifest=" + writeFile(l.T, "list.txt", text)
}

func TestAManifestBoundsTheVerdict(t *testing.T) {
	l := newListedLake(t, "dt=1/a", "dt=1/b", "dt=2/a", "dt=3/a").put(narrowedColumns, "dt=3/b")
	for _, text := range []string{
		"dt=1\ndt=3/a\n",
		"\ufeffdt=1/\r\n\r\nfile://" + filepath.ToSlash(l.root) + "/dt=3/a\r\n",
		"Owner;Path\nann;dt=1\nbob;dt=3/a\n",
	} {
		run := l.sweep(exitPass, 3, "", l.manifest(text))
		if run.Scope.Manifest == "" {
			t.Error("the report does not state its scope")
		}
	}
	l.sweep(exitFail, 3, "type.narrowed", l.manifest("dt=2\ndt=3\n"))
	l.sweep(exitPass, 1, "", l.manifest("dt=2\ndt=3\n"), "--where", "dt<3")
}

func TestAManifestEntryThatDoesNotExistNeverPasses(t *testing.T) {
	l := newListedLake(t, "dt=1/a", "dt=2/_SUCCESS")
	for _, entry := range []string{"dt=9", "dt=1/gone.parquet", "dt=2"} {
		run := l.sweep(exitIncomplete, 1, "", l.manifest("dt=1/a\n"+entry))
		if !strings.Contains(fmt.Sprint(run.Incomplete), `"`+entry+`" (line 2)`) {
			t.Errorf("%s is not named: %q", entry, run.Incomplete)
		}
	}
	// The second table's name could be a header's.
	newListedLake(t, "orders/a", "locations/a").sweep(exitIncomplete, 1, "", l.manifest("ordres\nlocations"))
	wantExit(t, exitBadRequest, "lies outside", "sweep", l.root, l.manifest(t.TempDir()))
	wantExit(t, exitBadRequest, "names no partition", "sweep", l.root, l.manifest("\r\n"))
	wantExit(t, exitBadRequest, "absent.txt", "sweep", l.root, "--manifest", "absent.txt")
}

func TestAManifestSelectsWholePartitionsOfACutover(t *testing.T) {
	source := "--source=" + newListedLake(t, "m=01/old1", "m=01/old2", "m=02/old", "m=03/old").root
	l := newListedLake(t, "m=1/a", "m=1/b", "m=2/a", "m=2/twice")
	l.sweep(exitPass, 4, "", source, l.manifest("m=1/a"))
	l.sweep(exitPass, 4, "", source, l.manifest("m=01/old2"))
	l.sweep(exitFail, 3, "partition.rows", source, l.manifest("m=2/a"))
	l.sweep(exitFail, 5, "partition.missing", source, l.manifest("m=1\nm=3"))
	l.sweep(exitIncomplete, 4, "", source, l.manifest("m=1\nm=4"))
}

func TestAManifestIsJudgedAgainstTheStoredHistory(t *testing.T) {
	l := newListedLake(t, "dt=1/a", "dt=2/a", "dt=3/a")
	state := "--state=" + t.TempDir()
	l.sweep(exitPass, 3, "", state)
	l.put(narrowedColumns, "dt=4/a")
	tonight := l.manifest("dt=3\ndt=4")
	l.sweep(exitPass, 1, "", l.manifest("dt=4"))
	l.sweep(exitFail, 1, "type.narrowed", l.manifest("dt=4"), state, "--incremental")
	run := l.sweep(exitFail, 2, "type.narrowed", tonight, state, "--incremental")
	if run.Files.Carried != 2 {
		t.Errorf("unchanged files were read again: %+v", run.Files)
	}
	l.remove("dt=4/a")
	l.put(listedColumns, "dt=4/mended")
	run = l.sweep(exitPass, 2, "", tonight, state, "--incremental")
	if run.Files.Read != 1 || len(run.Fixed) != 1 {
		t.Errorf("got %+v, and %d fixed", run.Files, len(run.Fixed))
	}

	l.put(listedColumns, "dt=1/unlisted")
	wantExit(t, exitPass, "", "verify", state)
	l.put(listedColumns, "dt=4/late")
	wantExit(t, exitFail, "dt=4", "verify", state)
	run = l.sweep(exitPass, 6, "", state, "--incremental")
	if run.Files.Carried != 2 {
		t.Errorf("the partitions that no manifest named were forgotten: %+v", run.Files)
	}
}

func TestTheListOfFaultsIsAManifest(t *testing.T) {
	source := "--source=" + newListedLake(t, "=t/dt=1/a", "=t/dt=2/a", "=t/dt=3/a", "=t/dt=4/a").root
	l := newListedLake(t, "=t/dt=1/a").put(narrowedColumns, `=t/dt=2/a,"b" #c`)
	laketest.Write(t, filepath.Join(l.root, "=t/dt=3/empty"), nil)
	faults := filepath.Join(t.TempDir(), "faults.csv")
	l.sweep(exitFail, 7, "partition.missing type.narrowed", source, "--out", faults)
	run := l.sweep(exitFail, 5, "partition.missing type.narrowed", source, "--manifest", faults)
	if run.Files.Quarantined != 1 || len(run.Incomplete) > 1 {
		t.Errorf("got %+v, %q", run.Files, run.Incomplete)
	}
	l.put(listedColumns, `=t/dt=2/a,"b" #c`, "=t/dt=3/empty", "=t/dt=4/new")
	l.sweep(exitPass, 6, "", source, "--manifest", faults)
	wantExit(t, exitBadRequest, "faults.csv", "sweep", l.root, source, "--manifest", faults, "--out", faults)
}

func TestTheListOfALakesFaultsFailsAgainWithItsState(t *testing.T) {
	l := newListedLake(t, "dt=1/a", "dt=2/a", "dt=3/a").put(narrowedColumns, "dt=3/b")
	state := "--state=" + t.TempDir()
	faults := filepath.Join(t.TempDir(), "faults.csv")
	l.sweep(exitFail, 4, "type.narrowed", state, "--out", faults)
	l.sweep(exitFail, 1, "type.narrowed", state, "--manifest", faults)
	l.put(listedColumns, "dt=3/b")
	l.sweep(exitPass, 1, "", state, "--manifest", faults)
}

// inventoryPart lists keys in one of the formats of an S3 Inventory.
func inventoryPart(t *testing.T, format string, keys []string) []byte {
	var part bytes.Buffer
	var err error
	if format == "CSV" {
		w := gzip.NewWriter(&part)
		for _, key := range keys {
			fmt.Fprintf(w, "\"lake\",\"%s\"\n", url.QueryEscape(key))
		}
		err = w.Close()
	} else {
		column := array.NewStringBuilder(memory.DefaultAllocator)
		column.AppendValues(keys, nil)
		schema := arrow.NewSchema([]arrow.Field{{Name: "key", Type: arrow.BinaryTypes.String}}, nil)
		table := array.NewTableFromSlice(schema, [][]arrow.Array{{column.NewArray()}})
		err = pqarrow.WriteTable(table, &part, 100, nil, pqarrow.DefaultWriterProps())
	}
	if err != nil {
		t.Fatal(err)
	}
	return part.Bytes()
}

func TestAnInventoryStandsForItsSide(t *testing.T) {
	bucket := newListedLake(t, "t/dt=1/a b", "t/dt=2/a").put(narrowedColumns, "t/dt=2/newer")
	source := "--source=" + newListedLake(t, "dt=1/old", "dt=2/old").root
	for _, format := range []string{"CSV", "Parquet"} {
		for name, keys := range map[string][]string{
			"sound": {"t/dt=1/a b", "t/dt=2/a"},
			"short": {"t/dt=1/a b"},
			"stale": {"t/dt=1/a b", "t/dt=2/deleted"},
		} {
			folder := "inventory/" + format + "/" + name
			laketest.Write(t, filepath.Join(bucket.root, folder, "data/0"), inventoryPart(t, format, keys))
			manifest := fmt.Appendf(nil, `{
				"sourceBucket": "lake", "destinationBucket": "arn:aws:s3:::lake", "creationTimestamp": "1772413200000",
				"fileFormat": %q, "fileSchema": "Bucket, Key", "files": [{"key": "%s/data/0"}]
			}`, format, folder)
			laketest.Write(t, filepath.Join(bucket.root, folder, "day/manifest.json"), manifest)
		}
	}
	store, err := server.New(bucket.root, server.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s3 := httptest.NewServer(store)
	defer s3.Close()
	l := listedLake{t, "s3://lake/t?endpoint=" + s3.URL}
	for _, format := range []string{"CSV", "Parquet"} {
		inventory := func(name string) string {
			return "--manifest=s3://lake/inventory/" + format + "/" + name + "/day/manifest.json?endpoint=" + s3.URL
		}
		run := l.sweep(exitPass, 2, "", inventory("sound"))
		if !strings.Contains(fmt.Sprint(run.Notes), "2026-03-02 01:00 UTC") {
			t.Errorf("the inventory's date is not in %q", run.Notes)
		}
		l.sweep(exitPass, 4, "", source, inventory("sound"))
		l.sweep(exitFail, 3, "partition.missing", source, inventory("short"))
		l.sweep(exitIncomplete, 2, "", inventory("stale"))
		inspectFinds(t, exitPass, ". parquet [dt] 20 rows, 2 files: 2 dt=1..dt=2", l.root, inventory("sound"))
	}
	if lists := store.Stats().List; lists > 0 {
		t.Errorf("the bucket was listed %d times", lists)
	}
}
