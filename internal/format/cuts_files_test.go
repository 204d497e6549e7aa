package format

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"lakesweep/internal/column"
	"lakesweep/internal/shape"
	"lakesweep/internal/testenv"
	"lakesweep/internal/testenv/rowstest"
)

// trickyFile is a file that invites a wrong guess at where its rows start.
type trickyFile struct {
	name string
	data []byte
	// rows spells each row that was written, as textPicks or the file's own shape see it.
	rows []string
}

var trickyWriters = map[string]func(t *testing.T, r *rand.Rand, rows int) trickyFile{
	"csv": trickyCSV, "json": trickyJSON, "avro": trickyAvro, "parquet": trickyParquet,
}

var textPicks = []column.Pick{
	{Index: 0, Name: "id", Common: "id", Type: shape.Type{Kind: shape.String}},
	{Index: 1, Name: "note", Common: "note", Type: shape.Type{Kind: shape.String}},
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// trickyNote is made of fragments, and is now and then longer than many pieces.
func trickyNote(r *rand.Rand, fragments ...string) string {
	note, count := "n", r.IntN(4)
	if r.IntN(60) == 0 {
		count = r.IntN(200)
	}
	for range count {
		note += oneOf(r, fragments...)
	}
	return note
}

func spellTextRow(id int, note string) string {
	return fmt.Sprintf(`{"id":"%d","note":%s}`, id, strconv.Quote(note))
}

// trickyCSV has quoted cells whose lines look like rows.
func trickyCSV(_ *testing.T, r *rand.Rand, rows int) trickyFile {
	separator, end := oneOf(r, ",", ",", ";", "\t"), oneOf(r, "\n", "\n", "\r\n", "\r", "\r\r\n")
	falseRow := end + strings.Join([]string{"7", "x", "1.5"}, separator)
	f := trickyFile{name: "f.csv"}
	text := []byte(oneOf(r, "", "Report"+end+end) + strings.Join([]string{"id", "note", "amount"}, separator) + end)
	for id := range rows {
		note := "first"
		if id > 20 {
			note = trickyNote(r, separator, end, `"`, "é", "word", falseRow, strings.Repeat(falseRow, 6))
		}
		cell := note
		if strings.ContainsAny(note, separator+"\"\r\n") || r.IntN(4) == 0 {
			cell = `"` + strings.ReplaceAll(note, `"`, `""`) + `"`
		}
		text = append(text, strings.Join([]string{strconv.Itoa(id), cell, oneOf(r, "1", "2", "")}, separator)+end...)
		if r.IntN(100) == 0 {
			text = append(text, end...)
		}
		f.rows = append(f.rows, spellTextRow(id, note))
	}
	f.data = encodeText(r, append(text, oneOf(r, "", "", end+"Source: a survey"+end, "(12 rows)"+end)...))
	return f
}

// trickyJSON has strings and nested arrays that look like documents, and paths that come late.
func trickyJSON(_ *testing.T, r *rand.Rand, rows int) trickyFile {
	end := oneOf(r, "\n", "\r\n")
	layout := oneOf(r, [3]string{"", end, end}, [3]string{"", "", ""}, [3]string{"[", ",", "]"},
		[3]string{"[" + end, "," + end, end + "]"})
	inside, manyKeys := oneOf(r, "", "", end), r.IntN(4) == 0
	f := trickyFile{name: "f.json"}
	documents := make([]string, rows)
	for id := range documents {
		note := trickyNote(r, `}{"id":1}`, `},{"id":1}`, "\n", `"`, `\`, "é", "]", "{}{}")
		nested := strings.Repeat(`{"id":1,"note":"x"},`+inside, oneOf(r, 0, 0, 1, 2, r.IntN(30)))
		more := oneOf(r, `"flag":true`, `"flag":null`, fmt.Sprintf(`"late%d":[1.5]`, id/100))
		if manyKeys {
			more = fmt.Sprintf(`"by":{"a%d":1,"b%d":1,"c%d":1}`, id, id, id)
		}
		documents[id] = fmt.Sprintf(`{"id":%d,%s"note":%s,"parts":[%s{}],%s}`,
			id, inside, strconv.Quote(note), nested, more)
		f.rows = append(f.rows, spellTextRow(id, note))
	}
	f.data = encodeText(r, []byte(layout[0]+strings.Join(documents, layout[1])+layout[2]))
	return f
}

// encodeText may turn a text into UTF-16, and may compress it as two members.
func encodeText(r *rand.Rand, text []byte) []byte {
	if r.IntN(8) == 0 {
		text = testenv.Must(binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+string(text)))))
	}
	if r.IntN(4) > 0 {
		return text
	}
	var out bytes.Buffer
	for member := range slices.Chunk(text, len(text)/2+1) {
		w := testenv.Must(gzip.NewWriterLevel(&out, oneOf(r, gzip.NoCompression, gzip.BestSpeed)))
		testenv.Must(testenv.Must(w.Write(member)), w.Close())
	}
	return out.Bytes()
}

// trickyAvro has its own marker among its values.
func trickyAvro(t *testing.T, r *rand.Rand, rows int) trickyFile {
	const marker = "0123456789abcdef"
	schema := avro.MustParse(`{"type": "record", "name": "r", "fields": [
		{"name": "id", "type": "string"}, {"name": "note", "type": "string"}]}`)
	options := []ocf.WriterOpt{ocf.WithBlockCount(1 + r.IntN(200)), ocf.WithSyncMarker([16]byte([]byte(marker)))}
	if r.IntN(2) == 0 {
		options = append(options, ocf.WithCodec(ocf.SnappyCodec()))
	}
	var out bytes.Buffer
	w, f := testenv.Must(ocf.NewWriter(&out, schema, options...)), trickyFile{name: "f.avro"}
	for id := range rows {
		note := trickyNote(r, marker, strings.Repeat("long", 150))
		testenv.NoError(t, w.Encode(map[string]any{"id": strconv.Itoa(id), "note": note}))
		f.rows = append(f.rows, spellTextRow(id, note))
	}
	testenv.NoError(t, w.Close())
	f.data = out.Bytes()
	return f
}

// trickyParquet has row groups of many batches, with pages that end anywhere.
func trickyParquet(t *testing.T, r *rand.Rand, rows int) trickyFile {
	columns := []rowstest.Column{rowstest.Nested(r, "deep", 2)}
	for _, i := range r.Perm(len(rowstest.Scalars))[:r.IntN(4)] {
		columns = append(columns, rowstest.Scalars[i])
	}
	table := rowstest.Random(r, columns, 3000+2*rows)
	f := trickyFile{name: "f.parquet", data: table.Parquet(t, r)}
	for row := range table.Rows {
		f.rows = append(f.rows, table.JSON(row))
	}
	return f
}

// damage changes, adds or cuts off bytes, in a few places.
func damage(r *rand.Rand, data []byte) []byte {
	data = slices.Clone(data)
	for range 1 + r.IntN(3) {
		at := r.IntN(len(data))
		switch r.IntN(8) {
		case 0:
			data = data[:at+1]
		case 1, 2:
			added := oneOf(r, `"`, "\n", "\n\n", "\r", ",", "}", "[", "\xe9", "\ntotal\n")
			data = slices.Insert(data, at, []byte(added)...)
		default:
			data[at] = oneOf(r, '"', '\n', ',', '\t', '{', ']', byte(r.Uint32()))
		}
	}
	return data
}
