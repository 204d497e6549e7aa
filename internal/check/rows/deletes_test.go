package rows_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"lakesweep/internal/format/orc/orctest"
	"lakesweep/internal/format/parquet/readtest"
	"lakesweep/internal/profile/logged"
	"lakesweep/internal/source/iceberg/icebergtest"
	"lakesweep/internal/sweep/sweeptest"
	"lakesweep/internal/testenv"
)

func orcFile(t *testing.T, stripes, stripeRows int, columns ...orctest.Column) []byte {
	var out bytes.Buffer
	testenv.NoError(t, orctest.Write(&out, columns, stripes, stripeRows))
	return out.Bytes()
}

// original has four rows in two stripes, whose ids count from the first.
func original(t *testing.T, first int64) []byte {
	return orcFile(t, 2, 2, orctest.Column{Name: "id", Value: func(row int) int64 { return first + int64(row) }})
}

func deleteEvents(t *testing.T, ids ...logged.RowID) []byte {
	two := func(int) int64 { return 2 }
	return orcFile(t, 1, len(ids), orctest.Column{Name: "operation", Value: two},
		orctest.Column{Name: "originalTransaction", Value: func(row int) int64 { return ids[row].Write }},
		orctest.Column{Name: "bucket", Value: func(row int) int64 { return ids[row].Bucket }},
		orctest.Column{Name: "rowId", Value: func(row int) int64 { return ids[row].Row }},
		orctest.Column{Name: "currentTransaction", Value: two},
		orctest.Column{Name: "row", Fields: []orctest.Column{{Name: "id", Value: two}}})
}

func TestHiveDeletesRowsOfFilesThatStoreNoIDs(t *testing.T) {
	// These are what Hive shows in ROW__ID for the buckets 0 and 1, and for a write's second statement.
	const bucket0, bucket1, statement1 = 536870912, 536936448, 536870913
	r := sweeptest.New(t)
	r.Put("source/000000_0", original(t, 10))
	r.Put("source/000000_0_copy_10", original(t, 20))
	r.Put("source/000000_0_copy_2", original(t, 30))
	r.Put("source/000001_0", original(t, 40))
	r.Put("source/delta_0000001_0000001_0001/000000_0", original(t, 50))
	r.Put("source/delete_delta_0000002_0000002_0000/bucket_00000", deleteEvents(t,
		logged.RowID{Bucket: bucket0, Row: 1}, logged.RowID{Bucket: bucket0, Row: 7},
		logged.RowID{Bucket: bucket0, Row: 8}, logged.RowID{Bucket: bucket1, Row: 2},
		logged.RowID{Write: 1, Bucket: statement1, Row: 3}))
	live := strings.Fields("10 12 13  20 21 22  31 32 33  40 41 43  50 51 52")
	put(r, "target/f", "id:int", live...)
	if run := sweep(r, ""); gist(run) != "pass" {
		t.Errorf("the live rows: %s %v", gist(run), sweeptest.Gist(run))
	}
	put(r, "target/f", "id:int", append(live[1:], "11")...)
	if run := sweep(r, ""); gist(run) != "fail -1 +1 [id]" {
		t.Errorf("a deleted row in place of a live one: %s", gist(run))
	}
	put(r, "target/f", "id:int", live...)
	r.Put("source/000000_0_copy_10", []byte("ORC, cut short"))
	r.Put("source/loaded.orc", original(t, 60))
	run := sweep(r, "")
	if got := fmt.Sprint(run.Quarantine); strings.Count(got, "leaves them in doubt") != 2 || gist(run) == "pass" {
		t.Errorf("rows without a sure id: %s, %s", gist(run), got)
	}
}

func TestAnEqualityDeleteOutlivesItsColumn(t *testing.T) {
	withID := func(name string, id int) arrow.Field {
		field := readtest.Column(name, arrow.PrimitiveTypes.Int64)
		field.Metadata = arrow.NewMetadata([]string{"PARQUET:field_id"}, []string{fmt.Sprint(id)})
		return field
	}
	r := sweeptest.New(t)
	data := readtest.Write(t, []arrow.Field{withID("id", 1), withID("code", 2)},
		`[{"id": 1, "code": 7}, {"id": 2, "code": 8}, {"id": 3}]`, 2)
	deletes := readtest.Write(t, []arrow.Field{withID("code", 2)}, `[{"code": 8}]`, 2)
	r.Put("source/data", data)
	r.Put("source/deletes", deletes)
	// The column was dropped, and another has taken its name.
	current := icebergtest.Schema(1, "id long")
	current["fields"] = append(current["fields"].([]any), icebergtest.Object{"id": 3, "name": "code", "type": "long"})
	log := t.TempDir()
	icebergtest.Table{
		Location: "s3://old/t",
		Metadata: icebergtest.Object{
			"current-schema-id": 1, "schemas": []any{icebergtest.Schema(0, "id long", "code long"), current},
			"partition-specs": []any{icebergtest.Object{"spec-id": 0}},
		},
		Manifests: []icebergtest.Manifest{
			{Sequence: 1, Entries: []icebergtest.Entry{{Path: "data", Rows: 3, Size: int64(len(data))}}},
			{Sequence: 2, Entries: []icebergtest.Entry{
				{Path: "deletes", Content: 2, EqualityIDs: []int32{2}, Rows: 1, Size: int64(len(deletes))},
			}},
		},
	}.Write(t, log)
	for _, file := range testenv.Must(os.ReadDir(filepath.Join(log, "metadata"))) {
		r.Put("source/metadata/"+file.Name(), testenv.Must(os.ReadFile(filepath.Join(log, "metadata", file.Name()))))
	}
	for second, want := range map[string]string{"3,null": "pass", "2,null": "fail -1 +1 [id]"} {
		put(r, "target/f", "id:int code:int", "1,null", second)
		if run := sweep(r, ""); gist(run) != want {
			t.Errorf("with %s: %s %v %v", second, gist(run), sweeptest.Gist(run), run.Quarantine)
		}
	}
}
