package profile

import (
	"crypto/sha256"
	"fmt"

	"lakesweep/internal/shape"
)

// The names of the optional checks.
const (
	CheckStats     = "stats"
	CheckPages     = "pages"
	CheckQuantiles = "quantiles"
	CheckJSON      = "json"
	CheckDuckDB    = "duckdb"
)

// JSONColumnCount is the key in Contents.Checked that counts the files in which this JSON column was read.
func JSONColumnCount(column string) string { return "json column " + column }

// DecoderVersion is part of every cache key and stored profile. Raise it when a
// reader would give another profile for the same bytes.
const DecoderVersion = 2

// SampleAll is the Sample that reads every document.
const SampleAll = -1

// DefaultSample is the Sample that applies when neither a policy nor a request gives one.
const DefaultSample = 1000

// Request says what to observe beyond shape and rows.
type Request struct {
	Stats     bool `cbor:",omitempty"`
	Pages     bool `cbor:",omitempty"`
	Quantiles bool `cbor:",omitempty"`
	// Columns are those to sketch, as the user typed them; none means every number.
	Columns []string `cbor:",omitempty"`
	// JSONColumns are Parquet columns that hold JSON documents.
	JSONColumns []string `cbor:",omitempty"`
	// Sample is how many documents or lines to read from a text file.
	Sample int `cbor:",omitempty"`
	// Count asks for the rows of Avro, JSON and CSV files to be counted, by reading them whole.
	Count bool `cbor:",omitempty"`
	// Format is what a catalog declares, for files that have no signature.
	Format shape.Format `cbor:",omitempty"`
	// CSV is nil unless a policy settles how CSV is read.
	CSV *CSVSettings `cbor:",omitempty"`
}

// CSVSettings is what a policy says of CSV files. Whatever it leaves empty is told from each file.
type CSVSettings struct {
	// Files are patterns for the files that are CSV whatever their names end in.
	Files []string `cbor:",omitempty"`
	// Encoding is a name that textfile.EncodingNamed knows.
	Encoding  string `cbor:",omitempty"`
	Separator byte   `cbor:",omitempty"`
	Header    Header `cbor:",omitempty"`
	// Units says whether a row of only words, between the header and typed values, is a second header.
	Units Header `cbor:",omitempty"`
}

// Header says whether CSV files have a row that is no data, such as their columns' names.
type Header uint8

// The answers.
const (
	HeaderUnknown Header = iota
	HeaderPresent
	HeaderAbsent
)

// Digest is equal for requests that give equal profiles.
func (r Request) Digest() [sha256.Size]byte { return r.DigestAsOf(DecoderVersion) }

// DigestAsOf is the Digest that an earlier DecoderVersion gave.
func (r Request) DigestAsOf(decoder int) [sha256.Size]byte {
	text := fmt.Appendf(nil, "%d %t %t %t %q %q %d %q",
		decoder, r.Stats, r.Pages, r.Quantiles, r.Columns, r.JSONColumns, r.Sample, r.Format)
	if csv := r.CSV; csv != nil {
		text = fmt.Appendf(text, " csv %q %q %d %d", csv.Files, csv.Encoding, csv.Separator, csv.Header)
		if csv.Units != HeaderUnknown {
			text = fmt.Appendf(text, " units %d", csv.Units)
		}
	}
	if r.Count {
		text = append(text, " count"...)
	}
	return sha256.Sum256(text)
}

// ReadsData reports whether the request goes past a columnar file's footer.
func (r Request) ReadsData() bool { return r.Pages || r.Quantiles || len(r.JSONColumns) > 0 }
