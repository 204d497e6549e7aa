package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"lakesweep/internal/profile"
	"lakesweep/internal/store/localfs"
)

// Meter counts read requests and the bytes that they returned.
type Meter struct{ Reads, Bytes atomic.Int64 }

// Folder reads the files of one folder. It cannot write.
type Folder struct {
	driver Driver
	path   string
	meter  *Meter
}

// Folder returns a reader of the files at a location, which adds their cost to meter.
func (s *Stores) Folder(ctx context.Context, at Location, meter *Meter) (Folder, error) {
	driver, err := s.driver(ctx, at)
	return Folder{driver: driver, path: at.Path, meter: meter}, err
}

// HoldOpen makes the files of some folders quicker to open, until it is released. It holds open the
// folder that those on a disk have in common. If it cannot, reading their files says what is wrong.
func HoldOpen(folders []*Folder) (release func()) {
	onDisk := slices.DeleteFunc(slices.Clone(folders), func(f *Folder) bool {
		_, isDisk := f.driver.(Disk)
		return !isDisk
	})
	if len(onDisk) == 0 {
		return func() {}
	}
	common := onDisk[0].path
	for _, f := range onDisk {
		for common != "" {
			if _, inside := f.below(common); inside {
				break
			}
			common = common[:max(strings.LastIndexByte(common, '/'), 0)]
		}
	}
	if common == "" {
		return func() {}
	}
	held, err := localfs.OpenFolder(common)
	if err != nil {
		return func() {}
	}
	before := make([]Folder, len(onDisk))
	var driver Driver = heldDisk{folder: held}
	for i, f := range onDisk {
		before[i] = *f
		f.path, _ = f.below(common)
		f.driver = driver
	}
	return func() {
		for i, f := range onDisk {
			*f = before[i]
		}
		held.Close()
	}
}

func (f *Folder) below(folder string) (relative string, inside bool) {
	return Location{Path: folder}.Relative(Location{Path: f.path})
}

// Object is a file pinned to its listed version.
type Object struct {
	Folder
	ctx    context.Context
	listed profile.DataFile
}

// Open returns a reader of a listed file. It makes no request.
func (f Folder) Open(ctx context.Context, listed profile.DataFile) *Object {
	return &Object{Folder: f, ctx: ctx, listed: listed}
}

// ReadAt implements io.ReaderAt for ranges within the file, and retries transient failures.
// Unless the context has ended, its error is a *profile.Unreadable.
func (o *Object) ReadAt(p []byte, offset int64) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	err := Retry(o.ctx, func() error {
		o.meter.Reads.Add(1)
		return o.driver.ReadAt(o.ctx, JoinPath(o.path, o.listed.Name), o.listed, p, offset)
	})
	if err == nil {
		o.meter.Bytes.Add(int64(len(p)))
		return len(p), nil
	}
	if o.ctx.Err() != nil {
		return 0, context.Cause(o.ctx)
	}
	if unreadable, ok := errors.AsType[*profile.Unreadable](err); ok {
		return 0, unreadable
	}
	return 0, &profile.Unreadable{Reason: profile.Unreachable, Message: err.Error()}
}

// OpenFile returns a reader of the one file at a location, or ErrNotFound.
func (s *Stores) OpenFile(ctx context.Context, at Location) (*io.SectionReader, error) {
	file, err := s.Stat(ctx, at)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at, err)
	}
	parent, _ := at.Split()
	folder, err := s.Folder(ctx, parent, &Meter{})
	return io.NewSectionReader(folder.Open(ctx, file), 0, file.Size), err
}
