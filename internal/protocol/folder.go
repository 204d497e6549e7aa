package protocol

import (
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
	"lakesweep/internal/wire"
)

// Location has the fields of a store.Location, which this layer may not import.
type Location struct{ Scheme, Bucket, Path, Query string }

// Listing is some files of one folder.
type Listing struct {
	At Location
	// Format is what a catalog declares, if anything.
	Format shape.Format
	Files  []profile.DataFile
}

// PackedListing is a packed Listing. It is stored in --state, so the packing
// may only gain optional parts at its end.
type PackedListing []byte

// headingTexts is how many texts come before the files.
const headingTexts = 5

// Pack appends the listing to a buffer.
func (l Listing) Pack(buffer []byte) PackedListing {
	w := wire.Writer(buffer)
	for _, text := range [headingTexts]string{l.At.Scheme, l.At.Bucket, l.At.Path, l.At.Query, string(l.Format)} {
		w.Text(text)
	}
	w.Len(len(l.Files))
	for i := range l.Files {
		w.Text(l.Files[i].Name)
		w.Int(l.Files[i].Size)
		w.Text(l.Files[i].Version)
	}
	// A listing's files are all in a log, or none is.
	for i := 0; i < len(l.Files) && l.Files[0].Logged != ""; i++ {
		w.Text(l.Files[i].Logged)
	}
	return PackedListing(w)
}

// Unpack returns the listing, whose strings share one allocation.
func (f PackedListing) Unpack() (Listing, error) {
	r := wire.Read(f)
	whole := string(f)
	text := func() string {
		size := len(r.Bytes())
		end := len(whole) - len(r.Rest())
		return whole[end-size : end]
	}
	l := Listing{At: Location{text(), text(), text(), text()}, Format: shape.Format(text())}
	l.Files = make([]profile.DataFile, r.Len())
	for i := range l.Files {
		l.Files[i] = profile.DataFile{Name: text(), Size: r.Int(), Version: text()}
	}
	for i := 0; i < len(l.Files) && r.More(); i++ {
		l.Files[i].Logged = text()
	}
	return l, r.Err()
}

// Names yields the name of each file, which shares the packed bytes. It ends early if they are damaged.
func (f PackedListing) Names(yield func([]byte) bool) {
	r := wire.Read(f)
	for range headingTexts {
		r.Bytes()
	}
	for range r.Len() {
		name := r.Bytes()
		r.Int()
		r.Bytes()
		if r.Err() != nil || !yield(name) {
			return
		}
	}
}
