package protocol

import (
	"slices"
	"sync"
	"unique"

	"github.com/klauspost/compress/s2"

	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
	"lakesweep/internal/wire"
)

// FileKinds numbers distinct kinds of file, so that each is packed only once.
// Their shapes must come from one pool.
type FileKinds struct {
	List    []profile.FileKind
	numbers map[profile.FileKind]int
	// last is the number given last, since files of one kind tend to come together.
	last int
}

// NewFileKinds returns a list with room for so many kinds.
func NewFileKinds(room int) *FileKinds {
	return &FileKinds{List: make([]profile.FileKind, 0, room), numbers: make(map[profile.FileKind]int, room)}
}

// Number returns the kind's place in List, adding it if need be.
func (f *FileKinds) Number(kind profile.FileKind) int {
	if f.last < len(f.List) && f.List[f.last] == kind {
		return f.last
	}
	number, known := f.numbers[kind]
	if !known {
		if f.numbers == nil {
			f.numbers = map[profile.FileKind]int{}
		}
		number = len(f.List)
		f.numbers[kind] = number
		f.List = append(f.List, kind)
	}
	f.last = number
	return number
}

// PackFileKinds writes each distinct shape once, and refers to it by number after that.
// The result is stored in --state, so the packing cannot change.
func PackFileKinds(kinds []profile.FileKind) []byte { return appendFileKinds(nil, kinds) }

func appendFileKinds(w wire.Writer, kinds []profile.FileKind) []byte {
	numbers := make(map[*shape.Shape]int, len(kinds))
	for _, kind := range kinds {
		number, known := numbers[kind.Shape]
		if known {
			w.Len(number)
		} else {
			w.Len(len(numbers))
			w.Bytes(kind.Shape.Encoded())
			numbers[kind.Shape] = len(numbers)
		}
		w.Text(kind.Writer)
		w.Len(int(kind.Tier))
	}
	return w
}

// UnpackFileKinds reads what PackFileKinds wrote, taking the shapes from a pool.
func UnpackFileKinds(data []byte, pool *shape.Pool) (kinds []profile.FileKind, err error) {
	var shapes []*shape.Shape
	var writer string
	r := wire.Read(data)
	for r.More() {
		number := r.IntBelow(len(shapes) + 1)
		if number == len(shapes) {
			s, err := pool.Decode(r.Bytes())
			if err != nil {
				return nil, err
			}
			shapes = append(shapes, s)
		}
		if name := r.Bytes(); string(name) != writer {
			writer = unique.Make(string(name)).Value()
		}
		kinds = append(kinds, profile.FileKind{
			Shape:  shapes[number],
			Writer: writer,
			Tier:   profile.Tier(r.IntBelow(int(profile.Arrow) + 1)),
		})
	}
	return kinds, r.Err()
}

// A batch of many shapes would be mostly their bytes, which are much alike. So a result compresses them.

var kindsBuffers = sync.Pool{New: func() any { return new([]byte) }}

// mostKindsBytes is far more than a worker's memory lets one result hold.
const mostKindsBytes = 1 << 30

func compressFileKinds(kinds []profile.FileKind) []byte {
	buffer := kindsBuffers.Get().(*[]byte)
	defer kindsBuffers.Put(buffer)
	packed := appendFileKinds((*buffer)[:0], kinds)
	*buffer = slices.Grow(packed, s2.MaxEncodedLen(len(packed)))
	return slices.Clone(s2.Encode((*buffer)[len(packed):], packed))
}

func decompressFileKinds(data []byte, pool *shape.Pool) ([]profile.FileKind, error) {
	if size, err := s2.DecodedLen(data); err != nil || size > mostKindsBytes {
		return nil, wire.ErrDamaged
	}
	buffer := kindsBuffers.Get().(*[]byte)
	defer kindsBuffers.Put(buffer)
	packed, err := s2.Decode(*buffer, data)
	if err != nil {
		return nil, wire.ErrDamaged
	}
	*buffer = packed
	return UnpackFileKinds(packed, pool)
}
