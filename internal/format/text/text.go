// Package text reads the files that have no footer and no schema: JSON, CSV and TSV.
package text

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"lakesweep/internal/column"
	"lakesweep/internal/format/csv"
	"lakesweep/internal/format/input"
	"lakesweep/internal/format/jsondoc"
	"lakesweep/internal/format/text/stream"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
)

// jsonShape is the shape of every JSON file. A file's paths are in its profile's Contents.
var jsonShape = shape.New(shape.Layout{Format: shape.JSON})

// Read profiles a file that is not Parquet, ORC or Avro, or says why it cannot.
func Read(f *input.File, pool *shape.Pool, req profile.Request) (profile.Profile, error) {
	p, err := readOnce(f, pool, req, false)
	if errors.Is(err, csv.ErrLateEscapes) {
		return readOnce(f, pool, req, true)
	}
	return p, err
}

func readOnce(f *input.File, pool *shape.Pool, req profile.Request, lateEscapes bool) (p profile.Profile, err error) {
	t, err := stream.Open(f)
	if err != nil {
		return p, err
	}
	defer t.Close()
	format, options, err := recognise(t, f.Name, req)
	switch {
	case err != nil:
	case format == shape.JSON:
		p, err = jsondoc.Read(t, options.Sample)
		p.Shape = jsonShape
	case format == shape.CSV:
		options.LateEscapes = lateEscapes
		p, err = csv.Read(t, options)
	default:
		p.Shape = shape.Blank
	}
	if err != nil {
		return profile.Profile{}, err
	}
	p.Shape = pool.Intern(p.Shape)
	return p, nil
}

// Values opens the values of such a file.
func Values(f *input.File, req profile.Request) (column.File, error) {
	readAll := func(picks []column.Pick, crew column.Crew, consume column.Consumer) error {
		t, err := stream.Open(f)
		if err != nil {
			return err
		}
		defer t.Close()
		format, options, err := recognise(t, f.Name, req)
		switch {
		case err != nil:
			return err
		case format == "":
			return consume(func(func(*column.Batch) error) error { return nil })
		case format == shape.JSON:
			return jsondoc.ReadRows(t, picks, crew, consume)
		}
		return csv.ReadRows(t, options, picks, crew, consume)
	}
	return column.Rowwise{Size: f.Size, ReadAll: readAll}, nil
}

// recognise tells JSON from CSV, and says how to read it. A text that holds nothing, and is meant to, has no format.
func recognise(t *stream.Text, name string, req profile.Request) (shape.Format, csv.Options, error) {
	named, separator := formatOf(name)
	format := cmp.Or(named, req.Format)
	options := csv.Options{Suggested: separator, Sample: cmp.Or(req.Sample, profile.DefaultSample)}
	if req.Count {
		// A cutover must miss no row, and a company may be called Total.
		options.Sample, options.CountsRows = profile.SampleAll, true
	}
	head, last, err := t.Head()
	isJSON := jsondoc.Sniff(head) || format == shape.JSON && mayBeJSON(head)
	if err == nil && format == shape.CSV && !isJSON && req.CSV != nil {
		if err := options.Settle(t, req.CSV); err != nil {
			return "", options, err
		}
		head, last, err = t.Head()
	}
	switch {
	case err != nil:
		return "", options, err
	case last && len(head) == 0 && t.Codec != "":
		// The stream's end proves that its writer finished, which a file of no bytes cannot.
		return "", options, nil
	case last && len(bytes.TrimSpace(head)) == 0:
		return "", options, profile.Empty.Errorf("%s holds no text", subject(t))
	case isJSON:
		return shape.JSON, options, nil
	case format == shape.CSV && mayBeCSV(head):
		return shape.CSV, options, nil
	}
	return "", options, unsupported(t, head, format)
}

// compressionEndings may stand before or after the ending that names a format.
var compressionEndings = []string{"gz", "gzip", "zst", "zstd", "bz2", "snappy", "sz", "deflate"}

// partNumber matches what unloads put after an ending: .csv000, .csv0000_part_00, .tsv.1 or .csv-00000-of-00003.
var partNumber = regexp.MustCompile(`(\.[ct]sv)[._-]?\d[\d_-]*((part|of)[\d_-]+)?(\.|$)`)

// formatOf returns the format that a name claims, if any, and the separator that it suggests.
func formatOf(name string) (format shape.Format, separator byte) {
	endings := strings.Split(partNumber.ReplaceAllString(strings.ToLower(name), "$1$4"), ".")[1:]
	endings = slices.DeleteFunc(endings, func(e string) bool { return slices.Contains(compressionEndings, e) })
	if len(endings) > 0 {
		switch endings[len(endings)-1] {
		case "csv":
			return shape.CSV, ','
		case "tsv", "tab":
			return shape.CSV, '\t'
		case "psv":
			return shape.CSV, '|'
		case "json", "jsonl", "ndjson":
			return shape.JSON, ','
		}
	}
	return "", ','
}

// mayBeJSON reports whether a file that is named or declared as JSON is worth reading as such.
func mayBeJSON(head []byte) bool {
	return !isBinary(head) && (len(bytes.TrimSpace(head)) == 0 || bytes.ContainsAny(head, "{["))
}

// mayBeCSV reports whether a file that is named or declared as CSV is worth reading as such.
func mayBeCSV(head []byte) bool {
	return !isBinary(head) && !isMarkup(head) && !bytes.HasPrefix(head, []byte(lfsPointer))
}
