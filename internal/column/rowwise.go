package column

// BatchBytes is how much of a file that stores whole rows ends a batch early.
const BatchBytes = 256 << 10

// RowMemory is about the most that a batch of such a file takes as values, with their places and
// hashes, if its rows come from so many bytes and none has more than the longest.
func RowMemory(bytes, longest int) int64 { return 16 * int64(min(bytes, BatchBytes+longest)) }

// Builder gathers batches from a format that stores one row after another.
type Builder struct {
	Batch
	// Visit is shown each batch.
	Visit func(*Batch) error
	bytes int
}

// EndRow counts a row of so many bytes, whose values have been added to the columns, and
// hands the batch on if it is full.
func (b *Builder) EndRow(size int) error {
	b.Rows++
	b.bytes += size
	if b.Rows < BatchRows && b.bytes < BatchBytes {
		return nil
	}
	return b.Flush()
}

// Flush hands on the rows that have been added.
func (b *Builder) Flush() error {
	if b.Rows == 0 {
		return nil
	}
	err := b.Visit(&b.Batch)
	b.First, b.Rows, b.bytes = b.First+int64(b.Rows), 0, 0
	for i := range b.Columns {
		b.Columns[i].Reset()
	}
	return err
}

// Rowwise is a File of one part, whose rows are found only by reading it from its start.
type Rowwise struct {
	Size    int64
	ReadAll func(picks []Pick, crew Crew, consume Consumer) error
}

// Parts implements File.
func (r Rowwise) Parts() []Part { return []Part{{Rows: -1, Bytes: r.Size}} }

// Read implements File.
func (r Rowwise) Read(_ int, picks []Pick, crew Crew, consume Consumer) error {
	return r.ReadAll(picks, crew, consume)
}
