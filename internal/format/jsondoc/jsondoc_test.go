package jsondoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lakesweep/internal/finding"
	"lakesweep/internal/format/input"
	"lakesweep/internal/format/text/stream"
	"lakesweep/internal/profile"
	"lakesweep/internal/profile/jsonpaths"
	"lakesweep/internal/rules/files"
	"lakesweep/internal/testenv"
	"lakesweep/internal/wire"
)

func open(t testing.TB, text string) *stream.Text {
	t.Helper()
	opened, err := stream.Open(input.FromBytes("a", []byte(text)))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(opened.Close)
	return opened
}

func read(t testing.TB, text string, sample int) (profile.Profile, *jsonpaths.Path) {
	t.Helper()
	p, err := Read(open(t, text), sample)
	if err != nil {
		t.Fatal(err)
	}
	return p, &p.Contents.Docs[""].Root
}

// flawOf returns a file's flaw of one rule, as a report words it.
func flawOf(p profile.Profile, rule finding.Rule) finding.Change {
	for _, flaw := range p.Contents.Flaws {
		if flaw.Rule == rule {
			return files.DescribeFlaw(flaw)
		}
	}
	return finding.Change{}
}

func member(p *jsonpaths.Path, name string) *jsonpaths.Path {
	finder := p.Finder()
	if found := finder.Find(name); found != nil {
		return found
	}
	return &jsonpaths.Path{}
}

func TestNumbersAreClassified(t *testing.T) {
	for class, numbers := range map[jsonpaths.Class]string{
		jsonpaths.Integer:    "0 -0 7 123456789012345678901234567890",
		jsonpaths.WholeFloat: "1.0 10.000 1e3 1.25E+2 100e-2 0e-5 0.0 1e999999999999999999",
		jsonpaths.Fraction:   "0.5 -1.010 1.25e1 1e-1 100e-3 1e-999999999999999999",
	} {
		for number := range strings.FieldsSeq(numbers) {
			if _, root := read(t, `{"n":`+number+`}`, 1); member(root, "n").Counts[class] != 1 {
				t.Errorf("%s has the counts %v, not one of class %d", number, member(root, "n").Counts, class)
			}
		}
	}
}

func TestMalformedDocumentsAreNamedAndNotCounted(t *testing.T) {
	for bad, says := range map[string]string{
		`{"a":1,"b":{`:      "still open 1 line later",
		`{"b":`:             "still open 2 lines later",
		`{"b":"cut`:         "closing quote",
		`{"b":1,}`:          "comma follows the last",
		`{"b":NaN}`:         "NaN",
		`{'b':1}`:           "single quote",
		`{"b":007}`:         "leading zeros",
		`{"b":"\x"}`:        "escape",
		`// note`:           "comment",
		`2026-03-01 failed`: "end of the line",
		`[INFO] started`:    "a value",
	} {
		p, root := read(t, "{\"a\":1}\n\n"+bad+"\n{\"a\":2}\n{\"a\":3}\n", 10)
		message := flawOf(p, finding.JSONMalformed).Message
		if !strings.Contains(message, "at line 3 ") || !strings.Contains(message, says) {
			t.Errorf("%s: %q should name line 3 and say %q", bad, message, says)
		}
		if root.Counts != (jsonpaths.Counts{jsonpaths.Object: 3}) || len(root.Members) != 1 ||
			member(root, "a").Counts[jsonpaths.Integer] != 3 || len(p.Contents.Flaws) != 1 {
			t.Errorf("%s left a trace: %+v, %v", bad, root, p.Contents.Flaws)
		}
	}
	for _, cut := range []string{`[{"a":1}`, `[{"a":1},`, `[{"a":1},]`, `[{"a":1} {"a":1}]`, `{"a":tr`} {
		if p, _ := read(t, cut, 10); flawOf(p, finding.JSONMalformed).Rule == "" || p.Rows != profile.UnknownRows {
			t.Errorf("%s passed, with %d rows", cut, p.Rows)
		}
	}
}

func TestDuplicateKeys(t *testing.T) {
	for text, want := range map[string]string{
		`{"o":{"a":1,"a":2}}`:            "o.a",
		"{\"Id\":1}\n{\"id\":2}":         "Id",
		`{"l":[{"a":1},{"a":2}],"a":3}`:  "",
		"{\"é\":1}\n{\"\\u00e9\":2}":     "",
		"{\"a\":1,\"a\":\n{\"a\":1}\n{}": "",
	} {
		if p, _ := read(t, text, 10); flawOf(p, finding.ColumnDuplicate).Column != want {
			t.Errorf("%s: flaws %v, want a duplicate %q", text, p.Contents.Flaws, want)
		}
	}
}

// framings writes n documents in each way. From the late-th, they have another key.
func framings(n, late int) map[string]string {
	compact, pretty := make([]string, n), make([]string, n)
	for i := range n {
		key := "early"
		if i >= late {
			key = "late"
		}
		compact[i] = fmt.Sprintf(`{"id":%d,"note":"a}{","%s":true,"items":[{"id":1},{"id":2},{"id":%d.5}]}`,
			i, key, i)
		pretty[i] = strings.ReplaceAll(compact[i], `,`, ",\n  ")
	}
	return map[string]string{
		"lines":        strings.Join(compact, "\n") + "\n",
		"together":     strings.Join(compact, ""),
		"pretty":       strings.Join(pretty, "\n"),
		"array":        "[" + strings.Join(compact, ",") + "]",
		"pretty array": "[\n" + strings.Join(pretty, ",\n") + "\n]\n",
	}
}

func TestEveryFramingReadsAlike(t *testing.T) {
	all := framings(15_000, 100)
	_, want := read(t, all["lines"], profile.SampleAll)
	for name, text := range all {
		p, got := read(t, text, profile.SampleAll)
		if diff := cmp.Diff(want, got); diff != "" || p.Rows != 15_000 || p.Contents.Sampled != 0 {
			t.Errorf("%s: %d rows\n%s", name, p.Rows, diff)
		}
		framed := flawOf(p, finding.JSONFraming).Rule != ""
		if framed == (name == "lines") || len(p.Contents.Flaws) > 1 {
			t.Errorf("%s: flaws %v", name, p.Contents.Flaws)
		}
	}
}

func isTooLarge(err error) bool {
	unreadable, is := errors.AsType[*profile.Unreadable](err)
	return is && unreadable.Reason == profile.TooLarge
}

// manyPaths is a document of so many hundred paths.
func manyPaths(hundreds int) []byte {
	document := []byte("{")
	for i := range hundreds {
		document = fmt.Appendf(document, `"field_%d":{"last":1`, i)
		for k := range 98 {
			document = fmt.Appendf(document, `,"member_%d":1`, k)
		}
		document = append(document, "},"...)
	}
	return append(document, `"z":1}`...)
}

func TestPathsAreChargedToTheWorkersMemory(t *testing.T) {
	const memory = 16 << 20
	// Half of the memory is for data, and this is what a text's own buffers leave of that.
	const usuallyFree = memory/2 - 1<<20
	for hundreds, wantFree := range map[int]bool{1: true, 50: false} {
		data := bytes.NewReader(manyPaths(hundreds))
		f := input.New(t.Context(), "a", data.Size(), data, input.NewMemory(memory))
		isFree := func() bool {
			probe := f.Lease()
			defer probe.Release()
			return probe.Try(usuallyFree)
		}
		text := testenv.Must(stream.Open(f))
		testenv.Must(Read(text, profile.SampleAll))
		forFile := isFree()
		text.Close()
		var column Column
		lease := f.Lease()
		column.ChargeTo(lease)
		column.Add(manyPaths(hundreds))
		forColumn := isFree()
		lease.Release()
		if forFile != wantFree || forColumn != wantFree || !isFree() {
			t.Errorf("%d00 paths: memory was free beside a file's: %t, and a column's: %t",
				hundreds, forFile, forColumn)
		}
	}
}

// panicsPastHead stands for a bug that shows only once a text is read in pieces.
type panicsPastHead struct{ *strings.Reader }

func (r panicsPastHead) ReadAt(p []byte, offset int64) (int, error) {
	if offset > 1<<20 {
		panic("a bug")
	}
	return r.Reader.ReadAt(p, offset)
}

func TestAPanicInAPieceQuarantinesTheFile(t *testing.T) {
	data := panicsPastHead{strings.NewReader(strings.Repeat(`{"id":1}`+"\n", 1<<19))}
	text := testenv.Must(stream.Open(input.New(t.Context(), "a", data.Size(), data, input.NewMemory(1<<30))))
	defer text.Close()
	_, err := Read(text, profile.SampleAll)
	bad, is := errors.AsType[*profile.Unreadable](err)
	if !is || bad.Reason != profile.Unsupported || !strings.Contains(err.Error(), "a bug") {
		t.Errorf("got %v", err)
	}
}

func TestASampleIsSpreadOverTheFile(t *testing.T) {
	for _, n := range []int{3000, 60_000} {
		for name, text := range framings(n, n*3/4) {
			p, root := read(t, text, 1000)
			late := member(root, "late").Counts.Values()
			if p.Rows != profile.UnknownRows || p.Contents.Sampled != 1000 || !p.Contents.Docs[""].Sampled ||
				late < 220 || late > 280 {
				t.Errorf("%s of %d: %d rows, %d sampled, %d of them late", name, n, p.Rows, p.Contents.Sampled, late)
			}
			if !root.Requires(member(root, "items")) || flawOf(p, finding.JSONMalformed).Rule != "" {
				t.Errorf("%s of %d: a window was misread: %v", name, n, p.Contents.Flaws)
			}
		}
	}
}

func TestASampleFindsTheLineOfACutEnd(t *testing.T) {
	all := framings(60_000, 0)
	for name, line := range map[string]string{"lines": "line 60000 ", "array": "line 1 "} {
		p, _ := read(t, all[name][:len(all[name])-9], 1000)
		if message := flawOf(p, finding.JSONMalformed).Message; !strings.Contains(message, line) {
			t.Errorf("%s: %q should name %s", name, message, line)
		}
	}
}

func TestKeysThatAreDataTakeNoRoom(t *testing.T) {
	var many, one strings.Builder
	for i := range 150_000 {
		fmt.Fprintf(&many, `{"id":1,"users":{"kind":"x","u%d":{"age":1}}}`+"\n", i)
		fmt.Fprintf(&one, `"u%d":{"age":1},`, i)
	}
	for text, fields := range map[string]int{many.String(): 1, `{"users":{` + one.String() + `"u":{"age":1}}}`: 0} {
		p, root := read(t, text, profile.SampleAll)
		users := member(root, "users")
		stored, _ := wire.Marshal(p.Contents)
		ages := member(users.MapValues, "age").Counts.Values()
		if len(users.Members) != fields || ages < 150_000 || len(stored) > 200 {
			t.Errorf("%d members in %d bytes, and %+v", len(users.Members), len(stored), users.MapValues)
		}
	}
}

func TestLimits(t *testing.T) {
	var wide strings.Builder
	for i := range 200 * 200 * 3 {
		fmt.Fprintf(&wide, `"%c":{"%c":{"%c":1}},`, 'a'+i%3, 0x4e00+i/3%200, 0x4e00+i/600)
	}
	if _, err := Read(open(t, "{"+wide.String()+`"z":1}`), 1); !isTooLarge(err) {
		t.Errorf("too many paths: %v", err)
	}
	long := `{"a":"` + strings.Repeat("x", 3*pieceSize) + `"}`
	if _, err := newFramer().drain(open(t, long), 2*pieceSize); !isTooLarge(err) {
		t.Errorf("too long a document: %v", err)
	}
	if p, _ := read(t, long+"\n"+long, 10); p.Rows != 2 {
		t.Errorf("two long documents gave %d rows", p.Rows)
	}
}

func TestColumn(t *testing.T) {
	var column Column
	for _, value := range []string{`{"a":1,"a":2}`, " ", `{"b":1} x`, `[1]`} {
		column.Add([]byte(value))
	}
	var p profile.Profile
	if err := column.Store(&p, "payload", false); err != nil {
		t.Fatal(err)
	}
	root := p.Contents.Docs["payload"].Root
	if root.Documents != 2 || len(root.Members) != 1 || p.Contents.Sampled != 2 ||
		flawOf(p, finding.ColumnDuplicate).Column != "payload.a" ||
		flawOf(p, finding.JSONMalformed).Column != "payload" {
		t.Errorf("got %+v, %+v", root, p.Contents)
	}
}

func TestScanningAllocatesNothing(t *testing.T) {
	text, f := []byte(framings(100, 50)["lines"]), newFramer()
	if n := testing.AllocsPerRun(3, func() { _, _ = f.feed(text, true) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// FuzzScanner holds the scanner to encoding/json.
func FuzzScanner(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-2.5e3,"x\u00e9\n",null,true],"A":{}}`, `[[],{"":0.10}]`, `"a long string, with \" in it"`, `{"a":01}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, value []byte) {
		var column Column
		var p profile.Profile
		column.Add(value)
		if column.Store(&p, "c", true) != nil {
			return
		}
		docs := p.Contents.Docs["c"]
		valid := json.Valid(value)
		if valid != (docs.Documents() == 1) || !valid && !cmp.Equal(docs, &jsonpaths.Docs{}) {
			t.Errorf("valid is %v, but the profile is %+v", valid, docs)
		}
		var back profile.Contents
		stored, err := wire.Marshal(p.Contents)
		if err != nil || wire.Unmarshal(stored, &back) != nil || !cmp.Equal(docs, back.Docs["c"]) {
			t.Errorf("the profile changed in storage: %v", err)
		}
	})
}

// FuzzFramer checks that where a text is cut into pieces changes nothing.
func FuzzFramer(f *testing.F) {
	for _, text := range framings(3, 1) {
		f.Add([]byte(text), uint8(40))
	}
	f.Add([]byte("{\"a\":\n{}\n12\n[1]"), uint8(10))
	f.Fuzz(func(t *testing.T, text []byte, cut uint8) {
		whole, pieces := newFramer(), newFramer()
		if _, err := whole.feed(text, true); err != nil {
			return
		}
		used, _ := pieces.feed(text[:min(int(cut), len(text))], false)
		_, _ = pieces.feed(text[used:], true)
		damaged := whole.damage.count > 0
		sameDocuments := whole.count == pieces.count && whole.framing == pieces.framing
		if damaged != (pieces.damage.count > 0) || !damaged && !sameDocuments {
			t.Errorf("whole: %d, %+v; in pieces: %d, %+v", whole.count, whole.damage, pieces.count, pieces.damage)
		}
		for decoder := json.NewDecoder(bytes.NewReader(text)); whole.damage.count == 0; {
			if err := decoder.Decode(new(json.RawMessage)); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatalf("no damage was seen, but: %v", err)
			}
		}
		for _, found := range []boundaries{{framing: framing{array: true}}, {framing: framing{together: true}}, {}} {
			found.survey(stream.Window{Text: text, Offset: 1, Last: cut%2 == 0}).take(newFramer(), 2)
		}
	})
}

func BenchmarkScan(b *testing.B) {
	text, f := []byte(framings(10_000, 5000)["lines"]), newFramer()
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		_, _ = f.feed(text, true)
	}
}
