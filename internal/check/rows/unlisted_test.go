package rows_test

import (
	"fmt"
	"strings"
	"testing"

	"lakesweep/internal/sweep/sweeptest"
)

func csvOfDocument(column, document string) []byte {
	return fmt.Appendf(nil, "i,%s\n1,\"%s\"\n", column, strings.ReplaceAll(document, `"`, `""`))
}

func TestAKeyInACellIsNotLostUnseen(t *testing.T) {
	const differs, a, ab = "fail -1 +1 [o]", `{"a":1}`, `{"a":1,"b":2}`
	for _, c := range []struct{ cell, other, policy, want string }{
		{ab, a, "", differs},
		{"[" + ab + "]", "[" + a + "]", "", differs},
		{`{"s":` + ab + "}", `{"s":` + a + "}", "", differs},
		{a, "{}", "", differs},
		{ab, a, "rows: {ignore: [b, o.c]}", differs + " without o.c"},
		{`{"b":2, "A":1}`, ab, "", "pass"},
		{`{"a":1,"b":null}`, a, "", "pass"},
		{ab, a, "rows: {ignore: [o.b]}", "pass without o.b"},
		{ab, `{"a":1,"b":3}`, "rows: {ignore: [o.b]}", "pass without o.b"},
		{"[" + ab + "]", "[" + a + "]", `rows: {ignore: ["o[].b"]}`, "pass without o[].b"},
		{ab, a, "mapping: {dropped: [o.b]}", "pass without o.b"},
		{ab, `{"a":1,"c":2}`, "mapping: {columns: [{from: o.b, to: o.c}]}", "pass"},
		{ab, `{"a":1,"c":3}`, "mapping: {columns: [{from: o.b, to: o.c}]}", differs},
	} {
		r := sweeptest.New(t)
		r.Put("source/f.csv", csvOfDocument("o", c.cell))
		r.Put("target/f.json", []byte(`{"i":1,"o":`+c.other+"}"))
		if got := gist(sweep(r, c.policy)); got != c.want {
			t.Errorf("%s against %s, with %q: got %q, want %q", c.cell, c.other, c.policy, got, c.want)
		}
	}
	r := sweeptest.New(t)
	put(r, "source/f", "i:int o:a", "1,"+a)
	r.Put("target/f.csv", csvOfDocument("o", ab))
	for policy, want := range map[string]string{"": differs, "mapping: {added: [o.b]}": "pass without o.b"} {
		if got := gist(sweep(r, policy)); got != want {
			t.Errorf("in the target, with %q: got %q, want %q", policy, got, want)
		}
	}
}

func TestKeysThatAreDataAreNotLostToAStruct(t *testing.T) {
	const anyShape = "rules: {type.changed: off, column.dropped: off, json.dynamic_keys: off}"
	for document, want := range map[string]string{
		`{"o":{"a":1,"k%d":1}}`:    "fail",
		`{"o":{"a":1},"k%d":1}`:    "incomplete",
		`{"o":{"a":1,"k%d":null}}`: "pass",
		`{"o":{"a":1},"k%d":null}`: "pass",
	} {
		var source []byte
		var rows []string
		for i := range 300 {
			source, rows = fmt.Appendf(source, document+"\n", i), append(rows, `{"a":1}`)
		}
		r := sweeptest.New(t)
		r.Put("source/f.json", source)
		put(r, "target/f", "o:a", rows...)
		if run := sweep(r, anyShape); run.Verdict.String() != want {
			t.Errorf("%s: got %s, want %s", document, sweeptest.Gist(run), want)
		}
	}
}
