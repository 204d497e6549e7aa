package orc

import (
	"lakesweep/internal/column"
	"lakesweep/internal/format/input"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
	"lakesweep/internal/words"
)

// valueFile implements column.File. Its parts are its stripes.
type valueFile struct {
	input *input.File
	*footer
	fields    []shape.Field
	codec     compression
	blockSize int
}

// Values opens a file's values.
func Values(f *input.File, _ profile.Request) (column.File, error) {
	ps, foot, err := readTail(f)
	if err != nil {
		return nil, err
	}
	if foot.encrypted {
		return nil, profile.Encrypted.Errorf("some of the ORC file's columns are encrypted")
	}
	layout, err := layoutOf(foot.types)
	if err != nil {
		return nil, err
	}
	file := &valueFile{input: f, footer: foot, fields: layout.Fields}
	file.codec, file.blockSize, err = ps.compression()
	return file, err
}

func (f *valueFile) Parts() []column.Part {
	parts := make([]column.Part, len(f.stripes))
	for i, s := range f.stripes {
		parts[i] = column.Part{Rows: s.rows, Bytes: s.end - s.index}
	}
	return parts
}

func (f *valueFile) Read(part int, picks []column.Pick, _ column.Crew, consume column.Consumer) error {
	r := &stripeReader{file: f, stripe: f.stripes[part], lease: f.input.Lease(), batchRows: firstBatchRows}
	defer r.lease.Release()
	if r.rows > 0 {
		r.open(picks)
	}
	if r.err != nil {
		return r.err
	}
	return consume(func(visit func(*column.Batch) error) error {
		for r.rows > 0 && r.readBatch() {
			r.fail(visit(&r.batch))
		}
		return r.err
	})
}

const (
	// A stripe of up to smallStripe bytes is fetched with one request. A larger one's streams share
	// about as much between them, within these bounds.
	smallStripe             = 8 << 20
	leastWindow, mostWindow = 16 << 10, 1 << 20

	// Nothing tells the size of a row beforehand, so batches start small and grow towards usualBatchBytes.
	firstBatchRows  = 16
	usualBatchBytes = 2 << 20
	// mostEntries bounds a dictionary and the lists of one batch, and mostBytes their strings.
	mostEntries = 32 << 20
	mostBytes   = 1 << 30
)

// The kinds of stream that hold values.
const (
	presentStream    = 0
	dataStream       = 1
	lengthStream     = 2
	dictionaryStream = 3
	secondaryStream  = 5
)

type streamID struct{ column, kind uint64 }

// encoding is a ColumnEncoding message.
type encoding struct{ kind, dictionarySize uint64 }

func (e encoding) hasDictionary() bool { return e.kind&1 != 0 }
func (e encoding) isVersion2() bool    { return e.kind&2 != 0 }

// stripeReader reads one stripe. It keeps its first error, after which its decoders give only zeros.
type stripeReader struct {
	file *valueFile
	stripe
	lease *input.Lease
	err   error

	// The stripe's footer gives these.
	extents   map[streamID][2]int64
	encodings []encoding
	zone      string

	// whole holds all of a small stripe's data. Window is how much of a stream is fetched at once.
	whole   []byte
	window  int64
	streams []*stream

	root       *columnReader
	rootVector column.Vector
	batch      column.Batch
	// batchBytes counts the bytes of the current batch.
	batchRows, batchBytes int
}

func (r *stripeReader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// damaged fails, and returns false.
func (r *stripeReader) damaged() bool {
	if r.err == nil {
		r.err = profile.Corrupt.Errorf("the values of the ORC stripe at byte %d do not decode", r.index)
	}
	return false
}

func (r *stripeReader) tooLarge() {
	r.fail(profile.TooLarge.Errorf("in the ORC stripe at byte %d, a dictionary or a few rows have more than %s or %s",
		r.index, words.Count(mostEntries, "value"), words.Bytes(mostBytes)))
}

func (r *stripeReader) charge(n int) { r.fail(r.lease.Charge(int64(n))) }

func (r *stripeReader) open(picks []column.Pick) {
	size := r.end - r.data
	r.fail(r.lease.Expect(min(3*size, 2*smallStripe) + min(100*size, usualBatchBytes)))
	if size <= smallStripe {
		_, err := r.file.input.ReadAt(extend(r, &r.whole, int(size), 1), r.data)
		r.fail(err)
	}
	r.readFooter()
	if r.err != nil {
		return
	}
	r.root = r.newRoot(picks)
	r.window = min(max(smallStripe/int64(len(r.streams)+1), leastWindow), mostWindow)
}

func (r *stripeReader) streamAt(start, end int64) *stream {
	s := &stream{stripeReader: r, offset: start, end: end}
	if r.whole != nil && start >= r.data {
		s.stored, s.offset = r.whole[start-r.data:end-r.data], end
	}
	return s
}

// stream returns one of a column's streams. Writers leave out those that would be empty.
func (r *stripeReader) stream(id, kind uint64) *stream {
	extent := r.extents[streamID{id, kind}]
	s := r.streamAt(extent[0], extent[1])
	r.streams = append(r.streams, s)
	return s
}

func (r *stripeReader) readFooter() {
	r.window = mostWindow
	s := r.streamAt(r.footer, r.end)
	var footer []byte
	for len(s.peek(1)) > 0 && len(footer) <= maxFooter {
		footer = s.appendTo(footer, len(s.plain))
	}
	r.extents = map[streamID][2]int64{}
	m, offset := message{rest: footer}, r.index
	for m.next() && r.err == nil {
		switch m.tag {
		case 1:
			fields := numberedFields(&m)
			if fields[3] > uint64(r.footer-offset) {
				r.damaged()
			}
			r.extents[streamID{column: fields[2], kind: fields[1]}] = [2]int64{offset, offset + int64(fields[3])}
			offset += int64(fields[3])
		case 2:
			fields := numberedFields(&m)
			r.encodings = append(r.encodings, encoding{kind: fields[1], dictionarySize: fields[2]})
		case 3:
			r.zone = string(m.data)
		}
		m.broken = m.broken || len(r.encodings) > len(r.file.types) || len(r.extents) > 16*len(r.file.types)
		if m.broken {
			break
		}
	}
	if m.broken || len(footer) > maxFooter || len(r.encodings) != len(r.file.types) {
		r.damaged()
	}
}

// numberedFields returns, by their tags, the first three numbers of the message in the current field.
func numberedFields(m *message) (fields [4]uint64) {
	m.each(func(part *message) {
		if int(part.tag) < len(fields) {
			fields[part.tag] = part.number
		}
	})
	return fields
}

// readBatch reports whether it could read the next rows.
func (r *stripeReader) readBatch() bool {
	rows := int(min(r.rows, int64(r.batchRows)))
	r.batchBytes = 0
	r.rootVector.Reset()
	r.root.read(&r.rootVector, rows)
	if r.err != nil {
		return false
	}
	if slots := r.rootVector.Slots; len(slots) > 0 {
		// A row that is null as a whole is null in every column.
		for i := range r.rootVector.Fields {
			spread(&r.rootVector.Fields[i], slots, column.Value)
		}
	}
	r.rows -= int64(rows)
	r.batchRows = min(max(usualBatchBytes/(r.batchBytes/rows+1), 1), 4*rows, column.BatchRows)
	r.batch = column.Batch{First: r.batch.First + int64(r.batch.Rows), Rows: rows, Columns: r.rootVector.Fields}
	return true
}
