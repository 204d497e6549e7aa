package spool

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lakesweep/internal/profile"
	"lakesweep/internal/protocol"
	"lakesweep/internal/shape"
	"lakesweep/internal/wire"
)

func TestWhatWasAddedIsReadBackFromMemoryAndFromDisk(t *testing.T) {
	records := New(64)
	defer records.Close()
	var spans []Span
	for n := range 100 {
		spans = append(spans, records.Add(bytes.Repeat([]byte{byte(n)}, n)))
	}
	for n, span := range spans {
		if got := records.Read(span); !bytes.Equal(got, bytes.Repeat([]byte{byte(n)}, n)) {
			t.Fatalf("span %d is %v", n, got)
		}
	}
	if records.Err() != nil || records.flushed == 0 {
		t.Errorf("got %v after flushing %d bytes", records.Err(), records.flushed)
	}
}

func TestAFolderWithNoRoomIsNamed(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	records := New(1)
	records.Add([]byte("ab"))
	second := records.Add([]byte("cd"))
	if err := records.Err(); err == nil || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("got %v", err)
	}
	if got := string(records.Read(second)); got != "cd" {
		t.Errorf("what could not be written became %q", got)
	}
}

func TestFilesComeBackWithTheirObservations(t *testing.T) {
	records := New(DefaultMemory)
	kind := profile.FileKind{Shape: records.Shapes.Intern(shape.New(shape.Layout{Format: shape.Parquet}))}
	listing := protocol.Listing{Files: []profile.DataFile{{Name: "a", Size: 2}, {Name: "b", Size: 3}}}
	observations := []protocol.Observation{
		{FileKind: kind, Rows: 7},
		{Unreadable: &profile.Unreadable{Reason: profile.Corrupt}},
	}
	pending, read := records.AddListing(listing, listing.Pack(nil)), records.AddObserved(listing, observations)
	var got []string
	for place, file := range records.Files([]Segment{pending, read}) {
		got = append(got, fmt.Sprintf("%d %s %d %t", place, file.Name, file.Rows, file.Unreadable != nil))
	}
	if want := []string{"0 a 7 false", "1 b 0 true"}; !slices.Equal(got, want) || read.Bytes != 5 {
		t.Errorf("got %q in %d bytes", got, read.Bytes)
	}

	// One observation too few must not pass for a folder of one file.
	for range records.Each(records.AddObserved(listing, observations[:1])) {
		continue
	}
	if !errors.Is(records.Err(), wire.ErrDamaged) {
		t.Errorf("got %v", records.Err())
	}
}

func TestNamesAreReadBackAndComparedWhereverTheyLie(t *testing.T) {
	records := New(3 * pageSize)
	defer records.Close()
	random := rand.New(rand.NewPCG(1, 2))
	var names []string
	var refs []profile.NameRef
	// There are more pages than the cache holds, and some names are longer than a page.
	for i := range 3000 {
		size := random.IntN(200) + i%500/499*2*pageSize
		names = append(names, strings.Repeat("x", size)+fmt.Sprint(random.IntN(5)))
		refs = append(refs, records.AddName([]byte(names[i])))
	}
	for range 20_000 {
		a, b := random.IntN(len(names)), random.IntN(len(names))
		order := records.CompareNames(refs[a], refs[b])
		if records.NameAt(refs[a]) != names[a] || order != strings.Compare(names[a], names[b]) {
			t.Fatalf("names %d and %d are mistaken", a, b)
		}
	}
	if records.Err() != nil || records.flushed < int64(len(records.pages.pages))*pageSize {
		t.Errorf("got %v after flushing %d bytes", records.Err(), records.flushed)
	}
}
