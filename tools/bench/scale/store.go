//go:build unix

package main

import (
	"context"
	"fmt"
	"path"
	"strconv"
	"strings"

	"lakesweep/internal/profile"
	"lakesweep/internal/store"
)

// generatedBucket is a bucket that stores nothing, and works out its listing and its files when asked.
type generatedBucket struct {
	store.Driver
	scenario
	content fileContents
}

// pageSize is the number of keys on a page of an S3 listing.
const pageSize = 1000

// List implements store.Driver. Names and versions are as long as Spark's on S3.
func (g generatedBucket) List(_ context.Context, q store.ListRequest) error {
	perPartition := g.files / g.partitions
	for p := range g.partitions {
		inTable := p / max(g.tables, 1)
		folder := fmt.Sprintf("day=%05d/bucket=%02d", inTable/20, inTable%20)
		if g.tables > 0 {
			folder = fmt.Sprintf("table_%04d/%s", p%g.tables, folder)
		}
		for first := p * perPartition; first < (p+1)*perPartition; first += pageSize {
			listing := store.Listing{Folder: folder, Files: make([]profile.DataFile, 0, min(perPartition, pageSize))}
			for n := first; n < min(first+pageSize, (p+1)*perPartition); n++ {
				name := "part-" + strconv.Itoa(n) + "-4f6c1d0e-8a57-4b7e-9c1f-2d3e4f5a6b7c-c000.snappy.parquet"
				listing.Files = append(listing.Files, profile.DataFile{
					Name:    name,
					Size:    int64(len(g.content(n))),
					Version: `"0cc175b9c0f1b6a831c399e269772661"`,
				})
			}
			if err := q.Emit(listing); err != nil {
				return err
			}
		}
	}
	return nil
}

// ReadAt implements store.Driver.
func (g generatedBucket) ReadAt(_ context.Context, file string, _ profile.DataFile, p []byte, offset int64) error {
	number, _, _ := strings.Cut(strings.TrimPrefix(path.Base(file), "part-"), "-")
	n, err := strconv.Atoi(number)
	copy(p, g.content(n)[offset:])
	if g.stamp != nil {
		g.stamp(n, p)
	}
	return err
}
