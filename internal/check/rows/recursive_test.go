package rows_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"lakesweep/internal/sweep/sweeptest"
)

// avroFile has one record, whose encoding is these numbers.
func avroFile(schema string, numbers ...int64) []byte {
	sized := func(text string) []byte { return append(binary.AppendVarint(nil, int64(len(text))), text...) }
	var record []byte
	for _, n := range numbers {
		record = binary.AppendVarint(record, n)
	}
	marker := bytes.Repeat([]byte{7}, 16)
	return slices.Concat([]byte("Obj\x01\x02"), sized("avro.schema"), sized(schema), []byte{0}, marker,
		[]byte{2}, sized(string(record)), marker)
}

func TestARecordThatHoldsItselfIsComparedToItsEnd(t *testing.T) {
	const id, next = `{"name": "id", "type": "long"}`, `{"name": "next", "type": ["null", "node"]}`
	node := func(fields ...string) string {
		return `{"type": "record", "name": "node", "fields": [` + strings.Join(fields, ",") + `]}`
	}
	// chain has so many nodes of id 1 before the last.
	chain := func(length int, last int64) []byte {
		return avroFile(node(id, next), append(slices.Repeat([]int64{1, 1}, length), last, 0)...)
	}
	tree := node(`{"name": "parts", "type": {"type": "array", "items": ["node", "int", "long"]}}`)
	for _, c := range []struct {
		name, want     string
		source, target []byte
	}{
		{"a copy", "pass", chain(500, 9), chain(500, 9)},
		{"its last value", "fail -1 +1 [next]", chain(500, 9), chain(500, 8)},
		{"its length", "fail -1 +1 [next]", chain(3, 1), chain(4, 1)},
		{"fields in another order", "pass", chain(2, 9), avroFile(node(next, id), 1, 1, 0, 9, 1, 1)},
		{"as JSON", "pass", chain(2, 9), []byte(`{"id": 1, "next": {"next": {"id": 9, "next": null}, "id": 1}}`)},
		{"as other JSON", "fail -1 +1 [next]", chain(2, 9), []byte(`{"id": 1, "next": {"next": null, "id": 1}}`)},
		{"another alternative", "fail -1 +1 [parts]",
			avroFile(tree, 1, 0, 1, 1, 5, 0, 0), avroFile(tree, 1, 0, 1, 2, 5, 0, 0)},
		{"too deep", "too_large", chain(20_000, 9), chain(3, 9)},
	} {
		r := sweeptest.New(t)
		r.Put("source/f", c.source)
		r.Put("target/f", c.target)
		run := sweep(r, "")
		got := gist(run)
		if len(run.Quarantine) > 0 {
			got = fmt.Sprint(run.Quarantine[0].Reason)
		}
		if got != c.want {
			t.Errorf("%s: %s %v %v", c.name, got, sweeptest.Gist(run), run.NotChecked)
		}
	}
}
