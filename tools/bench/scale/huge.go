//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"lakesweep/internal/format/orc/orctest"
)

// hugeFile is a cutover whose one file has an equal copy.
type hugeFile struct {
	name string
	// rows make about 100 MB, before any compression.
	rows  int
	write func(out io.Writer, rows int) error
}

var hugeFiles = []hugeFile{
	{"orc", 3_200_000, writeORC},
	{"avro", 3_200_000, writeAvro},
	{"json", 1_000_000, writeJSON},
	{"json.gz", 1_000_000, writeCompressedJSON},
	{"csv", 1_600_000, writeCSV},
}

// hugeScenarios has a file of each format but Parquet, of so many times 100 MB.
func hugeScenarios(size int) (all []scenario) {
	for _, f := range hugeFiles {
		rows := f.rows * size
		all = append(all, scenario{
			name: fmt.Sprintf("%s-%dmb", f.name, 100*size), files: 1, wantText: oneFileRead,
			flags: "--check rows", hasCachedSource: true,
			onDisk: func(folder string) error { return f.writeBoth(folder, rows) },
		})
	}
	return all
}

func (f hugeFile) writeBoth(folder string, rows int) error {
	source, target := filepath.Join(folder, "source"), filepath.Join(folder, "target")
	if err := errors.Join(os.Mkdir(source, 0o700), os.Mkdir(target, 0o700)); err != nil {
		return err
	}
	name := "huge." + f.name
	file, err := os.Create(filepath.Join(source, name))
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	return errors.Join(f.write(out, rows), out.Flush(), file.Close(), os.Link(file.Name(), filepath.Join(target, name)))
}

const hugeColumns = 8

func cell(row, column int) int64 { return int64(row%million*(column+1) + 2*million) }

func writeORC(out io.Writer, rows int) error {
	const stripeRows = 800_000
	columns := make([]orctest.Column, hugeColumns)
	for c := range columns {
		columns[c] = orctest.Column{Name: fmt.Sprint("c", c), Value: func(row int) int64 { return cell(row, c) }}
	}
	return orctest.Write(out, columns, rows/stripeRows, stripeRows)
}

func writeAvro(out io.Writer, rows int) error {
	type record struct{ C0, C1, C2, C3, C4, C5, C6, C7 int64 }
	schema, err := avro.SchemaFor[record]()
	if err != nil {
		return err
	}
	w, err := ocf.NewWriter(out, schema)
	if err != nil {
		return err
	}
	var r record
	for row := 0; row < rows && err == nil; row++ {
		for c, field := range []*int64{&r.C0, &r.C1, &r.C2, &r.C3, &r.C4, &r.C5, &r.C6, &r.C7} {
			*field = cell(row, c)
		}
		err = w.Encode(&r)
	}
	return errors.Join(err, w.Close())
}

// writeLines writes each row as its cells, with the marks before, between and after them.
func writeLines(out io.Writer, rows int, marks []string) (err error) {
	var line []byte
	for row := 0; row < rows && err == nil; row++ {
		line = append(line[:0], marks[0]...)
		for c, mark := range marks[1:] {
			line = append(strconv.AppendInt(line, cell(row, c), 10), mark...)
		}
		_, err = out.Write(line)
	}
	return err
}

func writeJSON(out io.Writer, rows int) error {
	return writeLines(out, rows, strings.Split(`{"a":?,"b":?,"c":?,"d":?,"e":?,"f":?,"g":?,"note":"?"}`+"\n", "?"))
}

func writeCompressedJSON(out io.Writer, rows int) error {
	compressed, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // the level is valid
	return errors.Join(writeJSON(compressed, rows), compressed.Close())
}

// writeCSV has a line end within quotes in every row.
func writeCSV(out io.Writer, rows int) error {
	_, err := io.WriteString(out, "a,b,c,d,e,f,note\n")
	return errors.Join(err, writeLines(out, rows, strings.Split("?,?,?,?,?,?,\"?\n?\"\n", "?")))
}
