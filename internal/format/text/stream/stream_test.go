package stream

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"lakesweep/internal/format/input"
	"lakesweep/internal/profile"
	"lakesweep/internal/testenv"
)

// lineSize is the length of each line that numberedLines writes.
const lineSize = 16

func numberedLines(n int) (text []byte) {
	for i := range n {
		text = fmt.Appendf(text, "%015d\n", i)
	}
	return text
}

func gzipped(text []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	testenv.Must(w.Write(text))
	_ = w.Close() // A bytes.Buffer cannot fail.
	return out.Bytes()
}

func inUTF16(text []byte, order unicode.Endianness, mark unicode.BOMPolicy) []byte {
	return testenv.Must(unicode.UTF16(order, mark).NewEncoder().Bytes(text))
}

func open(t *testing.T, data []byte) *Text {
	t.Helper()
	text := testenv.Must(Open(input.FromBytes("a", data)))
	t.Cleanup(text.Close)
	return text
}

// readToEnd leaves part of each piece for the next, as a reader does with a record that is cut.
func readToEnd(text *Text, pieceSize int) (all []byte, err error) {
	for {
		piece, last, err := text.Peek(pieceSize)
		if err != nil || last {
			return append(all, piece...), err
		}
		used := len(piece) - 7
		all = append(all, piece[:used]...)
		text.Discard(used)
	}
}

func TestTheTextIsTheSameHoweverItIsSaved(t *testing.T) {
	// The only accent comes long after the head.
	want := append(numberedLines(20_000), "café\n"...)
	for _, c := range []struct {
		name  string
		data  []byte
		codec string
		utf16 bool
	}{
		{"plain", want, "", false},
		{"with a mark", append([]byte("\ufeff"), want...), "", false},
		{"gzip", gzipped(want), "gzip", false},
		{"UTF-16LE", inUTF16(want, unicode.LittleEndian, unicode.UseBOM), "", true},
		{"UTF-16BE with no mark", inUTF16(want, unicode.BigEndian, unicode.IgnoreBOM), "", true},
		{"gzip of UTF-16", gzipped(inUTF16(want, unicode.BigEndian, unicode.UseBOM)), "gzip", true},
	} {
		text := open(t, c.data)
		if text.Codec != c.codec || text.UTF16 != c.utf16 {
			t.Errorf("%s: the codec is %q, and UTF16 is %t", c.name, text.Codec, text.UTF16)
		}
		if got, err := readToEnd(text, 10_000); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: got %d bytes, want %d: %v", c.name, len(got), len(want), err)
		}
		whole := text.Seekable()
		if (whole != nil) != (c.codec == "" && !c.utf16) {
			t.Errorf("%s: seekable is %t", c.name, whole != nil)
		}
		if whole != nil && !bytes.Equal(testenv.Must(io.ReadAll(whole)), want) {
			t.Errorf("%s: the seekable text differs", c.name)
		}
	}
}

func TestACutStreamIsTruncated(t *testing.T) {
	data := gzipped(numberedLines(20_000))
	_, err := readToEnd(open(t, data[:len(data)-100]), 10_000)
	if bad, is := errors.AsType[*profile.Unreadable](err); !is || bad.Reason != profile.Truncated {
		t.Errorf("got %v", err)
	}
}

func TestReadingStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	data := numberedLines(10)
	text := testenv.Must(Open(input.New(ctx, "a", int64(len(data)), bytes.NewReader(data), input.NewMemory(1<<20))))
	defer text.Close()
	cancel()
	if _, _, err := text.Peek(1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestCountLines(t *testing.T) {
	for text, want := range map[string]int64{"": 0, "a": 0, "a\nb\n": 2, "a\r\nb\r\n": 2, "a\rb\r": 2, "a\rb\n": 1} {
		if got := CountLines([]byte(text)); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}

func TestSpreadTakesOneFromEachStretch(t *testing.T) {
	got := slices.Collect(Spread(1000, 10))
	if len(got) != 10 || got[0] != 0 || got[9] != 999 {
		t.Fatalf("got %v", got)
	}
	for i, n := range got {
		if n/100 != i {
			t.Errorf("number %d is %d", i, n)
		}
	}
	if again := slices.Collect(Spread(1000, 10)); !slices.Equal(got, again) {
		t.Errorf("got %v, and then %v", got, again)
	}
	if all := slices.Collect(Spread(3, 10)); !slices.Equal(all, []int{0, 1, 2}) {
		t.Errorf("of three numbers, got %v", all)
	}
}

func TestWindowsReachFromStartToEnd(t *testing.T) {
	const sample = 333
	data := numberedLines(200_000)
	text := open(t, data)
	plan, found := text.Plan(sample, 100, 100*lineSize)
	if !found {
		t.Fatal("a large plain file has no plan")
	}
	var end int64
	wanted := 0
	err := text.Windows(plan, func(w Window) error {
		if w.Offset < end || wanted == 0 && w.Offset != 0 || !bytes.HasPrefix(data[w.Offset:], w.Text) {
			t.Errorf("the window at %d is out of place, after one that ends at %d", w.Offset, end)
		}
		end = w.Offset + int64(len(w.Text))
		if w.Last != (end == int64(len(data))) {
			t.Errorf("the window that ends at %d has Last = %t", end, w.Last)
		}
		wanted += w.Want
		return nil
	})
	if err != nil || wanted != sample || end != int64(len(data)) {
		t.Errorf("the windows want %d records and end at %d: %v", wanted, end, err)
	}
}

func TestThereIsNoPlanWhenReadingInOrderIsBest(t *testing.T) {
	for name, data := range map[string][]byte{
		"small":      numberedLines(150),
		"compressed": gzipped(numberedLines(20_000)),
	} {
		if _, found := open(t, data).Plan(100, 100, 100*lineSize); found {
			t.Errorf("a %s file has a plan", name)
		}
	}
}
