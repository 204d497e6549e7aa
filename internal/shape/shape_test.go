package shape

import (
	"crypto/sha256"
	"encoding/hex"
	"reflect"
	"slices"
	"testing"
)

func typeOf(t testing.TB, text string) Type {
	t.Helper()
	typ, err := ParseType(text)
	if err != nil {
		t.Fatal(err)
	}
	return typ
}

func orders(t testing.TB) Layout {
	return Layout{Format: Parquet, Fields: []Field{
		{Name: "id", Type: typeOf(t, "int64"), Required: true, HasID: true, ID: 7},
		{Name: "items", Type: typeOf(t, "list"), Fields: []Field{
			{Type: typeOf(t, "struct"), Fields: []Field{{Name: "unit price", Type: typeOf(t, "decimal(18,4)")}}},
		}},
		{Name: "seen", Type: typeOf(t, "map"), Fields: []Field{
			{Type: typeOf(t, "string"), Required: true}, {Type: typeOf(t, "timestamp(us, utc)")},
		}},
	}}
}

// Audit tables hold these values, so no release may change them.
func TestHashAndEncodingArePinned(t *testing.T) {
	const canonical = `2:id 5:int64 required 0
5:items 4:list optional 1
0: 6:struct optional 1
10:unit price 13:decimal(18,4) optional 0
4:seen 3:map optional 2
0: 6:string required 0
0: 18:timestamp(us, utc) optional 0
`
	const hash = "32fefd03b4504bc5eea18c38e952a8a1a79911307e5be3093c978d9c89f58720"
	const key = "25e47a19908069f28372cdc777a7fc867d344019910147300e33a24ee600f18a"
	s, sum := New(orders(t)), sha256.Sum256([]byte(canonical))
	if s.Hash() != hash || hex.EncodeToString(sum[:]) != hash {
		t.Errorf("the hash is %s, and that of the canonical text %x", s.Hash(), sum)
	}
	if got := s.Key(); hex.EncodeToString(got[:]) != key {
		t.Errorf("the encoding's hash is %x", got)
	}
}

func TestHashSeesOnlyWhatReadersDo(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(*Layout)
		same bool
	}{
		"format":      {func(l *Layout) { l.Format = ORC }, true},
		"field id":    {func(l *Layout) { l.Fields[0].ID++ }, true},
		"case":        {func(l *Layout) { l.Fields[0].Name = "ID" }, false},
		"nullability": {func(l *Layout) { l.Fields[0].Required = false }, false},
		"order":       {func(l *Layout) { slices.Reverse(l.Fields) }, false},
		"zone":        {func(l *Layout) { l.Fields[2].Fields[1].Type.UTC = false }, false},
		"annotation":  {func(l *Layout) { l.Fields[0].Type.Annotation = "19" }, false},
	} {
		layout := orders(t)
		c.edit(&layout)
		was, now := New(orders(t)), New(layout)
		if (was.Hash() == now.Hash()) != c.same || was.Key() == now.Key() {
			t.Errorf("%s: want equal hashes %t, and different keys", name, c.same)
		}
	}
}

func TestColumnNames(t *testing.T) {
	var got []string
	for path := range New(orders(t)).Columns() {
		got = append(got, path)
	}
	want := []string{"id", "items", "items[]", `items[]."unit price"`, "seen", "seen{key}", "seen{value}"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	for name, want := range map[string]string{
		"a.b": `p."a.b"`, `a"b`: `p."a""b"`, "a[]": `p."a[]"`, "": `p.""`, "größe": "p.größe",
	} {
		if got := Member("p", name); got != want {
			t.Errorf("%q is spelled %s, want %s", name, got, want)
		}
	}
}

func TestColumnKeyCovers(t *testing.T) {
	for _, c := range []struct {
		column, other string
		covers        bool
	}{
		{"Customer", "customer.address.zip", true},
		{"items", "items[].price", true},
		{"seen", "seen{key}", true},
		{"Unit Price", `"unit price"`, true},
		{"item", "items", false},
		{"a", `"a.b"`, false},
		{"a.b", `"a.b"`, false},
		{"seen.key", "seen{key}", false},
		{"customer.zip", "customer", false},
	} {
		if KeyOf(c.column).Covers(KeyOf(c.other)) != c.covers {
			t.Errorf("%s covers %s: want %t", c.column, c.other, c.covers)
		}
	}
}

func TestCodec(t *testing.T) {
	layout := orders(t)
	layout.Unnamed, layout.Dialect = true, Dialect{Separator: ";", DecimalMark: ",", Encoding: "UTF-16"}
	layout.Fields[0].Type.Annotation = "19"
	encoded := New(layout).Encoded()
	var pool Pool
	s, err := pool.Decode(encoded)
	if err != nil || !reflect.DeepEqual(s.Layout, layout) {
		t.Fatalf("got %+v, %v", s, err)
	}
	if pool.Intern(New(layout)) != s || pool.Size() != int64(len(encoded)) {
		t.Error("the pool holds one shape twice")
	}
	for n := range encoded {
		if _, err := Decode(encoded[:n]); err == nil {
			t.Errorf("the first %d bytes decode", n)
		}
	}
	if _, err := Decode(slices.Concat(encoded, []byte{0})); err == nil {
		t.Error("a trailing byte is accepted")
	}
	layout.Dialect.LateEscapes = true
	if s, err := Decode(New(layout).Encoded()); err != nil || !reflect.DeepEqual(s.Layout, layout) {
		t.Errorf("with late escapes: got %+v, %v", s, err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(New(orders(f)).Encoded())
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := Decode(data)
		if err != nil {
			return
		}
		if again, err := Decode(s.Encoded()); err != nil || again.Key() != s.Key() || again.Hash() != s.Hash() {
			t.Errorf("%+v does not survive its encoding: %v", s.Layout, err)
		}
	})
}
