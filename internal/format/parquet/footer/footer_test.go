package footer_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"lakesweep/internal/finding"
	"lakesweep/internal/format/input"
	"lakesweep/internal/format/parquet/footer"
	pt "lakesweep/internal/format/parquet/parquettest"
	"lakesweep/internal/format/parquet/readtest"
	"lakesweep/internal/format/parquet/schema"
	"lakesweep/internal/format/parquet/values"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules/files"
	"lakesweep/internal/shape"
)

func nested(depth int) []byte {
	groups := slices.Repeat([]any{pt.Struct{3: 1, 4: "s", 5: 1}}, depth-1)
	return pt.WithSchema(append(groups, pt.Struct{1: 1, 3: 1, 4: "x"})...)
}

func TestEachBadFileNamesItsReason(t *testing.T) {
	sound := pt.Sound()
	whole, encoded := sound.Bytes(), sound.Footer.Encode()
	for _, c := range []struct {
		name   string
		data   []byte
		reason profile.Reason
		says   string
	}{
		{"no bytes", nil, profile.Empty, "no bytes"},
		{"magic only", []byte("PAR1"), profile.Truncated, "never closed"},
		{"tail cut", whole[:len(whole)-1], profile.Truncated, "stopped early"},
		{"encrypted", slices.Concat(whole[:len(whole)-4], []byte("PARE")), profile.Encrypted, "encrypted"},
		{
			"footer longer than the file",
			slices.Concat(whole[:len(whole)-8], []byte("\xff\xff\xff\xffPAR1")),
			profile.Corrupt,
			"4,294,967,295 bytes",
		},
		{"no footer", pt.Assemble(sound.Body, nil), profile.Corrupt, "does not parse"},
		{"footer cut", pt.Assemble(sound.Body, encoded[:len(encoded)-1]), profile.Corrupt, "does not parse"},
		{
			"bytes after the footer",
			pt.Assemble(sound.Body, slices.Concat(encoded, make([]byte, 28))),
			profile.Corrupt,
			"stops parsing",
		},
		{"one byte of data missing", pt.Assemble(sound.Body[1:], encoded), profile.Corrupt, `"amount" of row group 0`},
		{
			"a huge list",
			pt.Assemble(nil, []byte("\x15\x02\x19\xfc\xff\xff\xff\xff\x07\x00")),
			profile.Corrupt,
			"schema does not parse",
		},
		{"structs without end", pt.Assemble(nil, bytes.Repeat([]byte{0xfc}, 1000)), profile.Corrupt, "does not parse"},
		{"no schema", pt.Changed(func(f *pt.File) { delete(f.Footer, 2) }), profile.Corrupt, "no schema"},
		{
			"no row groups",
			pt.Changed(func(f *pt.File) { delete(f.Footer, 4) }),
			profile.Corrupt,
			"no list of row groups",
		},
		{"too many children", pt.Changed(func(f *pt.File) { f.Element(0)[5] = 3 }), profile.Corrupt, "claims 3 fields"},
		{"too few children", pt.Changed(func(f *pt.File) { f.Element(0)[5] = 1 }), profile.Corrupt, "outside its tree"},
		{
			"a chunk missing",
			pt.Changed(func(f *pt.File) { f.Group(0)[1] = pt.List{f.Chunk(0)} }),
			profile.Corrupt,
			"1 column chunk",
		},
		{
			"negative rows",
			pt.Changed(func(f *pt.File) { f.Group(0)[3] = int64(-1) }),
			profile.Corrupt,
			"claims -1 rows",
		},
		{
			"a chunk of another type",
			pt.Changed(func(f *pt.File) { f.Metadata(0)[1] = 5 }),
			profile.Corrupt,
			"holds DOUBLE",
		},
		{
			"a chunk in the signature",
			pt.Changed(func(f *pt.File) { f.Metadata(0)[9] = int64(0) }),
			profile.Corrupt,
			"signature",
		},
		{
			"a dictionary before the file",
			pt.Changed(func(f *pt.File) { f.Metadata(0)[11] = int64(-5) }),
			profile.Corrupt,
			"negative",
		},
		{
			"values with a dictionary and no data page",
			pt.Changed(func(f *pt.File) { f.Metadata(0)[9], f.Metadata(0)[11] = int64(0), int64(4) }),
			profile.Corrupt,
			"no place",
		},
		{
			"a size that overflows",
			pt.Changed(func(f *pt.File) { f.Metadata(0)[7] = int64(1<<63 - 1) }),
			profile.Corrupt,
			"missing",
		},
		{
			"an index past the data",
			pt.Changed(func(f *pt.File) { f.Chunk(0)[4], f.Chunk(0)[5] = int64(4), 1000 }),
			profile.Corrupt,
			"page index",
		},
		{"a summary file", pt.Changed(func(f *pt.File) { f.Chunk(0)[1] = "part-1" }), profile.Unsupported, "_metadata"},
		{"too deep", nested(shape.MaxDepth + 1), profile.TooLarge, "100 levels"},
		{"far too deep", nested(50_000), profile.TooLarge, "100 levels"},
		{
			"damage outranks doubt",
			pt.Changed(func(f *pt.File) { f.Element(2)[9], f.Body = int64(7), nil }),
			profile.Corrupt,
			"missing",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := readtest.Footer(c.data)
			bad, ok := errors.AsType[*profile.Unreadable](err)
			if !ok || bad.Reason != c.reason || !strings.Contains(bad.Message, c.says) {
				t.Errorf("got %v, want %s with %q", err, c.reason, c.says)
			}
		})
	}
}

func TestWhatIsNotUnderstoodNamesItsBreach(t *testing.T) {
	unknownUnit := pt.Struct{8: pt.Struct{1: true, 2: pt.Struct{4: pt.Struct{}}}}
	number := pt.Struct{1: 1, 3: 0, 4: "y"}
	for says, data := range map[string][]byte{
		`"amount" has field 9 in an unexpected`: pt.NotUnderstood(),
		"lacks version, which":                  pt.UnderstoodByNone(),
		"lacks a column chunk's encodings":      pt.Changed(func(f *pt.File) { delete(f.Metadata(0), 2) }),
		"has no name":                           pt.WithSchema(pt.Struct{1: 1, 3: 0}),
		`"x" is neither required`:               pt.WithSchema(pt.Struct{1: 1, 4: "x"}),
		"unknown physical type TYPE_9":          pt.WithSchema(pt.Struct{1: 9, 3: 0, 4: "x"}),
		"a fixed length of -2 bytes":            pt.WithSchema(pt.Struct{1: 7, 2: -2, 3: 0, 4: "x"}),
		"parameters that are missing":           pt.WithSchema(pt.Struct{1: 2, 3: 0, 4: "x", 10: unknownUnit}),
		"annotated as a list":                   pt.WithSchema(pt.Struct{3: 0, 4: "x", 5: 1, 6: 3}, number),
		"annotated as a map":                    pt.WithSchema(pt.Struct{3: 0, 4: "x", 5: 1, 6: 1}, number),
	} {
		_, err := readtest.Footer(data)
		why, is := errors.AsType[*schema.NotUnderstood](err)
		if !is || !strings.Contains(files.DescribeBreach(why.Breach), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestOddFilesThatAreSound(t *testing.T) {
	signed := pt.Sound()
	signed.Footer[8] = pt.Struct{1: pt.Struct{}}
	signed.Chunk(1)[8] = pt.Struct{1: pt.Struct{}}
	for name, c := range map[string]struct {
		data []byte
		// warning is a part of the flaw's message, if there is a flaw.
		warning string
	}{
		"a signed footer": {
			data: pt.Assemble(signed.Body, append(signed.Footer.Encode(), make([]byte, 28)...)),
		},
		"a dictionary offset of 0": {data: pt.Changed(func(f *pt.File) { f.Metadata(1)[11] = int64(0) })},
		"a chunk from its dictionary": {
			data: pt.Changed(func(f *pt.File) { m := f.Metadata(1); m[11], m[9] = m[9], m[9].(int64)+20 }),
		},
		"fields of a later format": {
			data: pt.Changed(func(f *pt.File) { f.Footer[90], f.Metadata(0)[40] = pt.List{"x"}, pt.Struct{1: true} }),
		},
		"num_rows is not the sum": {
			pt.Changed(func(f *pt.File) { f.Footer[3] = int64(0) }), "says 0 rows, but its row groups hold 3;",
		},
		"a chunk has another path": {
			pt.Changed(func(f *pt.File) { f.Metadata(0)[3] = pt.List{"key"} }), `column "id" has another path`,
		},
		"an annotation does not apply": {
			pt.Changed(func(f *pt.File) { f.Element(1)[6] = 0 }),
			`"id" is annotated as string, which its physical type INT64`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := readtest.MustRead(t, c.data, profile.Request{})
			if p.Rows != pt.Rows || p.Writer != "parquettest" || (p.Contents == nil) != (c.warning == "") {
				t.Fatalf("got %+v", p)
			}
			if c.warning == "" {
				return
			}
			got := files.DescribeFlaw(p.Contents.Flaws[0])
			if got.Rule != finding.FileNonconforming || got.Column != "" || !strings.Contains(got.Message, c.warning) {
				t.Errorf("got %+v", got)
			}
		})
	}
	readtest.MustRead(t, nested(shape.MaxDepth), profile.Request{})
}

type readerAt func(p []byte, offset int64) (int, error)

func (r readerAt) ReadAt(p []byte, offset int64) (int, error) { return r(p, offset) }

func TestAHugeFooterIsRefusedUnread(t *testing.T) {
	trailer := append(binary.LittleEndian.AppendUint32(nil, footer.MaxSize+1), "PAR1"...)
	f := input.New(context.Background(), "huge", 1<<40, readerAt(func(p []byte, _ int64) (int, error) {
		if len(p) != len(trailer) {
			t.Errorf("read %d bytes", len(p))
		}
		return copy(p, trailer), nil
	}), input.NewMemory(1<<20))
	_, err := readtest.ReadFile(f, profile.Request{})
	if bad, ok := errors.AsType[*profile.Unreadable](err); !ok || bad.Reason != profile.TooLarge {
		t.Errorf("got %v", err)
	}
}

func TestFingerprintsFollowContentsAndNotPlace(t *testing.T) {
	lastGroup := func(change func(*pt.File)) values.RowGroup {
		groups := readtest.RowGroups(pt.Changed(change))
		return groups[len(groups)-1]
	}
	first := lastGroup(func(*pt.File) {})
	const stored = "55dd9d174fe6aba03f1035b48b9e30fa0fb13bcfdf20c1fa09b920d49e853403"
	got := fmt.Sprintf("%x", first.Fingerprint)
	if got != stored || first.Rows != pt.Rows || first.Chunks[1].Column != "amount" {
		t.Errorf("got %s of %+v", got, first)
	}
	moved := lastGroup(func(f *pt.File) {
		for i := range 2 {
			f.Metadata(i)[9] = f.Metadata(i)[9].(int64) + int64(len(f.Body))
		}
		f.Group(0)[7] = int16(1)
		f.Body = slices.Repeat(f.Body, 2)
		f.Footer[4] = pt.List{pt.Sound().Group(0), f.Group(0)}
	})
	if moved.Fingerprint != first.Fingerprint {
		t.Error("a row group changed its fingerprint by moving")
	}
	if lastGroup(func(f *pt.File) { f.Metadata(1)[12] = pt.Struct{3: int64(0)} }).Fingerprint == first.Fingerprint {
		t.Error("other statistics gave the same fingerprint")
	}
}

func FuzzFooter(f *testing.F) {
	engines := readtest.EngineFiles(f)
	for _, data := range [][]byte{
		pt.Sound().Bytes(), nested(5), engines["pyarrow"], engines["spark-legacy"], engines["trino-utc"],
	} {
		_, encoded := pt.Split(data)
		f.Add(encoded)
	}
	body := make([]byte, 16<<10)
	f.Fuzz(func(t *testing.T, encoded []byte) {
		data := pt.Assemble(body, encoded)
		readtest.LimitAllocation(t, 2000*len(data), func() {
			ft, err := readtest.Footer(data)
			if err != nil {
				if readtest.Reason(err) == "" && !isNotUnderstood(err) {
					t.Errorf("no reason for quarantine: %v", err)
				}
				return
			}
			if ft.Schema.Shape == nil || ft.Rows < 0 {
				t.Errorf("got %+v", ft)
			}
			// Statistics make every chunk go through the full decoder.
			if _, err := readtest.Read(data, profile.Request{Stats: true}); err != nil {
				t.Errorf("the fast path accepted what the full decoder refuses: %v", err)
			}
		})
	})
}

func isNotUnderstood(err error) bool {
	_, is := errors.AsType[*schema.NotUnderstood](err)
	return is
}
