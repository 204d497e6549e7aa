package format

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lakesweep/internal/column"
	"lakesweep/internal/digest"
	"lakesweep/internal/format/input"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
	"lakesweep/internal/testenv"
)

var copiesOfTable = []string{
	"zlib.orc", "zstd-stripes.orc", "lz4.orc", "snappy-v1.orc", "plain-v1.orc",
	"deflate.avro", "snappy.avro", "zstandard.avro", "bzip2.avro", "xz.avro", "table.json.gz", "table.csv.gz",
}

func valuesFixture(name string) []byte {
	return testenv.Must(os.ReadFile(filepath.Join("testdata", "values", name)))
}

func picksOf(name string) []column.Pick {
	p := testenv.Must(NewReader(&shape.Pool{}, 0).Read(input.FromBytes(name, valuesFixture(name)), profile.Request{}))
	return column.PickAll(p.Shape.Fields)
}

// eachBatch lets a panic through, which a worker would hide.
func eachBatch(name string, data []byte, picks []column.Pick, visit func(*column.Batch) error) error {
	// With so little memory, a reader that waited while it held some would wait for ever.
	f := input.New(context.Background(), name, int64(len(data)), bytes.NewReader(data), input.NewMemory(1<<10))
	defer f.Close()
	file, err := NewReader(&shape.Pool{}, 0).Values(f, profile.Request{Count: true})
	for part := 0; err == nil && part < len(file.Parts()); part++ {
		err = column.Each(file, part, picks, visit)
	}
	return err
}

// cellsOf returns the hash of each cell, by column.
func cellsOf(t *testing.T, name string, data []byte, picks []column.Pick) [][]digest.Hash {
	t.Helper()
	cells, hasher := make([][]digest.Hash, len(picks)), digest.NewHasher(picks)
	err := eachBatch(name, data, picks, func(b *column.Batch) error {
		for i := range picks {
			cells[i] = append(cells[i], hasher.Cells(b, i)...)
		}
		return nil
	})
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return cells
}

func requireSameCells(t *testing.T, name, answers string, picks []column.Pick) {
	t.Helper()
	got, want := cellsOf(t, name, valuesFixture(name), picks), cellsOf(t, answers, valuesFixture(answers), picks)
	for i := range picks {
		if len(want[i]) == 0 || !slices.Equal(got[i], want[i]) {
			t.Errorf("%s: its %d cells of %s are not those of %s", name, len(got[i]), picks[i].Name, answers)
		}
	}
}

func TestEveryFormatHoldsWhatPyarrowWrote(t *testing.T) {
	all := picksOf("table.parquet")
	// These are out of order, and leave out some columns and a field.
	some := []column.Pick{all[15], all[14], all[9], all[0]}
	some[1].Fields = []column.Pick{all[14].Fields[0]}
	some[1].Fields[0].Fields = some[1].Fields[0].Fields[1:]
	for _, name := range copiesOfTable {
		requireSameCells(t, name, "table.parquet", all)
		requireSameCells(t, name, "table.parquet", some)
	}
}

func TestORCTimestampsShowTheirWritersClock(t *testing.T) {
	requireSameCells(t, "zoned.orc", "zoned.parquet", picksOf("zoned.parquet"))
}

func spellRows(name string, data []byte, picks []column.Pick) (string, error) {
	var rows []string
	err := eachBatch(name, data, picks, func(b *column.Batch) error {
		for row := range b.Rows {
			rows = append(rows, b.JSON(picks, row))
		}
		return nil
	})
	return strings.Join(rows, " "), err
}

func TestUnionsHoldOneAlternative(t *testing.T) {
	const want = `{"choice":{"0":1,"1":null}} {"choice":{"0":null,"1":"a"}} ` +
		`{"choice":{"0":null,"1":"b"}} {"choice":{"0":2,"1":null}}`
	for _, name := range []string{"union.orc", "union.avro"} {
		if got, err := spellRows(name, valuesFixture(name), picksOf(name)); got != want || err != nil {
			t.Errorf("%s: %s (%v)", name, got, err)
		}
	}
}

func TestTextIsReadAsItIsMeant(t *testing.T) {
	text, number := shape.Type{Kind: shape.String}, shape.Type{Kind: shape.Decimal}
	list := column.Pick{Type: shape.Type{Kind: shape.List}, Fields: []column.Pick{{Type: text}}}
	for _, c := range []struct {
		name, data string
		pick       column.Pick
		want       string
	}{
		{"f.csv", "id,a\n1, x \n2,\"y\"\"\"\n3,\\N\n4,\n5, \"z\"\n", column.Pick{Type: text},
			`" x " "y\"" null null "z"`},
		{"f.csv", "id,a\n1,\"say \\\"a,b\\\" \\\\\"\n2,b\n", column.Pick{Type: text}, `"say \"a,b\" \\" "b"`},
		{"f.csv", "Report\n\nid,a\r\n1,caf\xe9\r\nid,a\r\n2,b\r\n", column.Pick{Type: text}, `"café" "b"`},
		{"f.csv", "id,a\n1,\"-1,234.5\"\n2,\"1,23\"\n", column.Pick{Type: number}, `"-1234.5" "1,23"`},
		{"f.csv", "id;a\n1;1.234,5\n2;1,234\n", column.Pick{Type: number, DecimalComma: true}, `"1234,5" "1,234"`},
		{"f.csv", "id,a\n1,\"[\"\"x\"\"]\"\n2,[x\n", list, `["x"] "[x"`},
		{"f.json", `[{"a": "\ud83d\ude00\/\n"}, {"A": 1.50}, {"b": {"a": 1}}]`, column.Pick{Type: text},
			`"😀/\n" "1.50" null`},
		{"f.json", `{"a": {"y": [1, 2]}}`, column.Pick{Type: text}, `"{\"y\":[1,2]}"`},
		{"f.json", `{"a": {"y": 1.50, "x": "1"}}`, column.Pick{Type: shape.Type{Kind: shape.Variant}},
			`"{\"x\":\"1\",\"y\":1.5}"`},
		{"f.json", "{\"a\": []}\n{\"a\": [null]}\n{\"a\": 7}", list, `[] [null] "7"`},
	} {
		c.pick.Index, c.pick.Name = 1, "a"
		got, err := spellRows(c.name, []byte(c.data), []column.Pick{c.pick})
		got = strings.TrimSuffix(strings.ReplaceAll(strings.TrimPrefix(got, `{"a":`), `} {"a":`, " "), "}")
		if got != c.want || err != nil {
			t.Errorf("%q: %s (%v), want %s", c.data, got, err, c.want)
		}
	}
}

func TestDamagedTextIsQuarantinedWithoutItsValues(t *testing.T) {
	picks := []column.Pick{{Name: "a", Type: shape.Type{Kind: shape.String}}}
	for data, want := range map[string]profile.Reason{
		"{\"a\": 1}\n{\"a\": secret}\n{\"a\": 2}": profile.Corrupt,
		"{\"a\": 1}\n{\"a\": \"secret":            profile.Truncated,
		"{\"a\": 1}\n\"secret\"\n":                profile.Unsupported,
		`{"a": "secret", "a": "secret"}`:          profile.Unsupported,
		"a,b\n1,2\n3,4\n5,secret,6\n":             profile.Corrupt,
		"a,b\n1,2\n3,\"secret":                    profile.Truncated,
	} {
		_, err := spellRows("f.csv", []byte(data), picks)
		bad, is := errors.AsType[*profile.Unreadable](err)
		if !is || bad.Reason != want || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v, want %s", data, err, want)
		}
	}
}

var errEnough = errors.New("enough")

// requireReasonOrRows reads and hashes whatever a file holds.
func requireReasonOrRows(t *testing.T, name string, data []byte, textPicks []column.Pick) {
	t.Helper()
	picks := textPicks
	p, err := NewReader(&shape.Pool{}, 0).Read(input.FromBytes(name, data), profile.Request{Count: true})
	if err == nil && !p.Shape.Format.Text() {
		picks = column.PickAll(p.Shape.Fields)
	}
	if err != nil || p.Shape.Format == shape.Parquet {
		return
	}
	hasher, rows := digest.NewHasher(picks), int64(0)
	err = eachBatch(name, data, picks, func(b *column.Batch) error {
		if rows += int64(len(hasher.Rows(b))); rows > 100_000 {
			return errEnough
		}
		return nil
	})
	if _, hasReason := errors.AsType[*profile.Unreadable](err); err != nil && !hasReason && !errors.Is(err, errEnough) {
		t.Fatalf("%s: %v", name, err)
	}
	if err == nil && rows != p.Rows {
		t.Fatalf("%s: %d rows were read, and %d counted", name, rows, p.Rows)
	}
}

func TestDamagedValuesHaveAReason(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"plain-v1.orc", "lz4.orc", "zstd-stripes.orc", "plain.avro", "union.avro"} {
		for range 60 {
			data := valuesFixture(name)
			data[random.IntN(len(data))] ^= 1 << random.IntN(8)
			requireReasonOrRows(t, name, data, nil)
		}
	}
}

func fuzzValues(f *testing.F, name string, seeds ...[]byte) {
	f.Helper()
	for _, seed := range seeds {
		f.Add(seed)
	}
	picks := picksOf("table.parquet")
	f.Fuzz(func(t *testing.T, data []byte) { requireReasonOrRows(t, name, data, picks) })
}

func FuzzORCValues(f *testing.F) {
	plain := testenv.Must(os.ReadFile("orc/testdata/uncompressed.orc"))
	fuzzValues(f, "f", plain, valuesFixture("union.orc"), valuesFixture("zoned.orc"), valuesFixture("plain-v1.orc"))
}

func FuzzAvroValues(f *testing.F) {
	fuzzValues(f, "f", valuesFixture("union.avro"), valuesFixture("plain.avro"))
}

func FuzzJSONValues(f *testing.F) {
	fuzzValues(f, "f.json",
		[]byte(`{"id": 1, "note": "\u00e9\ud83d", "items": [{"sizes": [1, null]}], "tags": {"x": 1}}`))
}

func FuzzCSVValues(f *testing.F) {
	fuzzValues(f, "f.csv", []byte("id,flag\n\"1,000\",\"a\"\"\"\n"), []byte(strings.Repeat("1,", 14)+`[{}],{}`))
}
