//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"lakesweep/internal/words"
)

// rowLakes is a cutover of one partition, in real files of plain 64-bit columns.
type rowLakes struct {
	files, groups, groupRows, columns int
	// changedRows is how many of the target's first rows have another last column.
	changedRows int
	codec       compress.Compression
}

// rowScenarios has each lake at one size, and at ten times that.
func rowScenarios() (all []scenario) {
	for _, size := range []int{1, 10} {
		add := func(name string, lakes rowLakes) {
			s := scenario{name: name, files: lakes.files, onDisk: lakes.write, wantText: oneFileRead}
			s.flags, s.hasCachedSource = "--check rows --policy LAKES/policy.yaml", lakes.changedRows == 0
			if lakes.changedRows > 0 {
				s.flags += " --source LAKES/source"
				s.wantExit, s.wantText = 1, words.Number(lakes.changedRows)+" changed. Values differ in c1."
			}
			all = append(all, s)
		}
		add(fmt.Sprintf("file-%dgb", size), rowLakes{files: 1, groups: 8 * size, groupRows: 2 * million, columns: 8})
		group := rowLakes{files: 1, groups: 1, groupRows: 1_600_000 * size, columns: 8}
		add(fmt.Sprintf("group-%dmb", 100*size), group)
		// Uncompressed, it would mostly measure the server.
		group.codec = compress.Codecs.Zstd
		add(fmt.Sprintf("s3-group-%dmb", 100*size), group)
		all[len(all)-1].inBucket = true
		all = append(all, hugeScenarios(size)...)
		partition := rowLakes{files: 10 * size, groups: 1, groupRows: million, columns: 2, changedRows: 1}
		add(fmt.Sprintf("one-of-%dm", 10*size), partition)
		partition.files, partition.changedRows = 3*size, 3*size*million
		add(fmt.Sprintf("all-of-%dm", 3*size), partition)
	}
	return all
}

func (l rowLakes) write(folder string) error {
	err := errors.Join(
		os.WriteFile(filepath.Join(folder, "policy.yaml"), []byte("rows: {key: [c0]}"), 0o600),
		os.Mkdir(filepath.Join(folder, "source"), 0o700),
		os.Mkdir(filepath.Join(folder, "target"), 0o700),
	)
	for n := 0; n < l.files && err == nil; n++ {
		source, target := filepath.Join(folder, "source", fmt.Sprint(n)), filepath.Join(folder, "target", fmt.Sprint(n))
		first := n * l.groups * l.groupRows
		err = l.writeFile(source, first, 0)
		if first < l.changedRows {
			err = errors.Join(err, l.writeFile(target, first, l.changedRows))
		} else {
			err = errors.Join(err, os.Link(source, target))
		}
	}
	return err
}

func (l rowLakes) writeFile(path string, first, changedRows int) error {
	var fields schema.FieldList
	for c := range l.columns {
		fields = append(fields, schema.NewInt64Node(fmt.Sprint("c", c), parquet.Repetitions.Required, -1))
	}
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	root := schema.MustGroup(schema.NewGroupNode("root", parquet.Repetitions.Required, fields, -1))
	properties := parquet.NewWriterProperties(
		parquet.WithDictionaryDefault(false), parquet.WithStats(false), parquet.WithCompression(l.codec))
	w := file.NewParquetWriter(out, root, file.WithWriterProps(properties))
	for g := 0; g < l.groups && err == nil; g++ {
		var group file.SerialRowGroupWriter
		group, err = w.AppendRowGroupChecked()
		for c := 0; c < l.columns && err == nil; c++ {
			err = l.writeColumn(group, first+g*l.groupRows, func(row int) int64 {
				if c == l.columns-1 && row < changedRows {
					return -1
				}
				return int64(row * (c + 1))
			})
		}
		err = errors.Join(err, group.Close())
	}
	return errors.Join(err, w.Close())
}

func (l rowLakes) writeColumn(group file.SerialRowGroupWriter, first int, value func(row int) int64) error {
	column, err := group.NextColumn()
	values := make([]int64, 10_000)
	for row := first; row < first+l.groupRows && err == nil; row += len(values) {
		for i := range values {
			values[i] = value(row + i)
		}
		_, err = column.(*file.Int64ColumnChunkWriter).WriteBatch(values, nil, nil)
	}
	return err
}
