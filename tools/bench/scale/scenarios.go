//go:build unix

package main

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"lakesweep/internal/testenv/laketest"
)

// fileContents returns the bytes of a file, by its number.
type fileContents func(file int) []byte

type scenario struct {
	name                      string
	files, partitions, tables int
	// contents prepares the function that gives each file's bytes.
	contents func(files int) fileContents
	// stamp, if set, completes the bytes that were read of a file.
	stamp func(file int, read []byte)
	// onDisk takes the place of contents. It writes a folder, with the lake in target/, that flags call LAKES.
	onDisk func(folder string) error
	// hasCachedSource makes it a cutover from source/, which was read before. InBucket puts both on an S3 server.
	hasCachedSource, inBucket bool
	// flags may use STATE for a folder that lasts from one scenario to the next.
	flags string
	// wantText must be in the report, and wantExit must be the exit code.
	wantText string
	wantExit int
	// onlyByName marks one that takes too long to run with the others.
	onlyByName bool
}

const million = 1_000_000

var scenarios = []scenario{
	{
		name: "1m", files: million, partitions: million / 10, contents: oneNarrowed(24),
		wantText: "part-666666-", wantExit: 1,
	},
	{
		name: "10m", files: 10 * million, partitions: million, contents: oneNarrowed(24),
		wantText: "part-6666666-", wantExit: 1,
	},
	{
		name: "100m", files: 100 * million, partitions: million, contents: oneNarrowed(24),
		wantText: "part-66666666-", wantExit: 1, onlyByName: true,
	},
	{
		name: "1m-cutover", files: million / 2, partitions: million / 20, contents: oneNarrowed(24),
		flags: "--source s3://old", wantText: "1,000,000 read", wantExit: 0,
	},
	{
		name: "1m-state", files: million, partitions: million / 10, contents: oneNarrowed(24),
		flags: "--state STATE --out STATE/r.html", wantText: "part-666666-", wantExit: 1,
	},
	{
		name: "1m-incremental", files: million, partitions: million / 10, contents: oneNarrowed(24),
		flags: "--state STATE --incremental", wantText: "1,000,000 carried", wantExit: 1,
	},
	{
		name: "one-folder", files: million, partitions: 1, contents: oneNarrowed(24),
		wantText: "part-666666-", wantExit: 1,
	},
	{
		name: "1000-tables", files: million, partitions: million / 10, tables: 1000, contents: oneNarrowed(24),
		wantText: "part-666666-", wantExit: 1,
	},
	withStrayColumns(10, scenario{
		name: "10000-shapes", files: million, partitions: million / 10,
		wantText: "10,000 warnings", wantExit: 0,
	}),
	withStrayColumns(1, scenario{
		name: "shapes-one-folder", files: million, partitions: 1,
		wantText: "10,000 warnings", wantExit: 0,
	}),
	withStrayColumns(1, scenario{
		name: "shapes-scattered", files: million, partitions: million / 10,
		wantText: "10,000 warnings", wantExit: 0,
	}),
	{
		name: "all-at-fault", files: million, partitions: million / 10, contents: narrowedAfterTheFirstDay,
		flags: "--out STATE/faults.csv", wantText: "999,800 files", wantExit: 1,
	},
	{
		name: "all-quarantined", files: million, partitions: million / 10, contents: truncated,
		wantText: "1,000,000 quarantined", wantExit: 3,
	},
	{
		name: "10000-columns", files: 10_000, partitions: 1000, contents: oneNarrowed(10_000),
		wantText: "part-6666-", wantExit: 1,
	},
	{
		name: "50mb-footers", files: 512, partitions: 2, contents: hugeFooters,
		wantText: "512 read", wantExit: 0,
	},
}

// parquetFile returns a file whose last regular column is a decimal of this precision.
func parquetFile(columns, precision int, more string) []byte {
	var text strings.Builder
	for c := range columns - 1 {
		fmt.Fprintf(&text, "column_%04d %s;", c, [...]string{"int64", "float64", "string", "timestamp(us, utc)"}[c%4])
	}
	return laketest.Parquet(fmt.Sprintf("%samount decimal(%d,4)%s", &text, precision, more), 8)
}

func narrowedWhere(columns int, isNarrowed func(file int) bool) fileContents {
	healthy, narrowed := parquetFile(columns, 18, ""), parquetFile(columns, 17, "")
	return func(file int) []byte {
		if isNarrowed(file) {
			return narrowed
		}
		return healthy
	}
}

func oneNarrowed(columns int) func(int) fileContents {
	return func(files int) fileContents {
		return narrowedWhere(columns, func(file int) bool { return file == files*2/3 })
	}
}

func narrowedAfterTheFirstDay(int) fileContents {
	return narrowedWhere(24, func(file int) bool { return file >= 200 })
}

func truncated(int) fileContents {
	data := parquetFile(24, 18, "")[:100]
	return func(int) []byte { return data }
}

// hugeFooters ends each footer with a Thrift field that no reader knows, which holds 50 MB.
func hugeFooters(int) fileContents {
	const (
		thriftBinary = 8
		unknownID    = 100
		size         = 50 * million
	)
	field := binary.AppendVarint([]byte{thriftBinary}, unknownID)
	field = binary.AppendUvarint(field, size)
	field = append(field, make([]byte, size)...)

	// A file ends with the footer's stop byte, the footer's length in four bytes, and "PAR1".
	data := parquetFile(24, 18, "")
	stop := len(data) - 9
	length := binary.LittleEndian.Uint32(data[stop+1:]) + uint32(len(field))
	data = slices.Concat(data[:stop], field, []byte{0}, binary.LittleEndian.AppendUint32(nil, length), []byte("PAR1"))
	return func(int) []byte { return data }
}
