package worker

import (
	"context"
	"path"

	"lakesweep/internal/format/input"
	"lakesweep/internal/format/livefile"
	"lakesweep/internal/profile"
	"lakesweep/internal/profile/logged"
	"lakesweep/internal/store"
	"lakesweep/internal/wire"
)

// unpackLogged unpacks the entry of each file that a table's log names.
func (b *activeBatch) unpackLogged() error {
	tables, err := livefile.NewBatch(b.Schemas, b.readers.shapes, b.readers.remote, b.openDelete)
	for i := 0; i < len(b.files) && err == nil; i++ {
		f := &b.files[i]
		if f.Logged == "" {
			continue
		}
		f.live, err = tables.Add(f.Logged)
		if err == nil && (f.live.Shown < 0 || f.live.Shown > len(f.Name)) {
			err = wire.ErrDamaged
		}
	}
	return err
}

// stored returns the file as its store knows it, named by its path from its folder.
func (f *file) stored() profile.DataFile {
	stored := *f.DataFile
	if f.live != nil {
		stored.Name = stored.Name[f.live.Shown:]
	}
	return stored
}

// open returns the file's bytes. The caller closes it.
func (b *activeBatch) open(ctx context.Context, f *file) *input.File {
	return b.openIn(ctx, f, &openFile{})
}

// openFile is room for one file's readers, which one goroutine may use for file after file.
type openFile struct {
	object  store.Object
	content input.File
}

func (b *activeBatch) openIn(ctx context.Context, f *file, room *openFile) *input.File {
	stored := f.stored()
	room.object = *f.folder.opened.Open(ctx, stored)
	room.content = *input.New(ctx, path.Base(stored.Name), f.Size, &room.object, b.processor.memory)
	room.content.Crew = b.processor.coreSlots
	return &room.content
}

func locationOf(file logged.Object) store.Location {
	return store.Location{Scheme: file.Scheme, Bucket: file.Bucket, Path: file.Path, Query: file.Query}
}

func (b *activeBatch) openDelete(ctx context.Context, file logged.Object) (*input.File, error) {
	parent, name := locationOf(file).Split()
	folder, err := b.processor.options.Stores.Folder(ctx, parent, &b.meter)
	if shortage := store.Shortage(err); shortage != nil {
		return nil, shortage
	}
	if err != nil {
		return nil, profile.Unreachable.Errorf("%v", err)
	}
	listed := profile.DataFile{Name: name, Size: file.Size, Version: file.Version}
	return input.New(ctx, name, file.Size, folder.Open(ctx, listed), b.processor.memory), nil
}

// allowance applies --allow to one batch. It resolves each folder's links once.
type allowance struct {
	*Options
	folders map[store.Location]func(name string) bool
}

// refusal says why a file may not be read, or is "". A log may put a file, or its deletes, anywhere.
func (a *allowance) refusal(f *file) string {
	const outside = "lies outside what the worker's --allow names"
	if a.Trusting {
		return ""
	}
	folder, name := store.Location(f.folder.location), f.Name
	if f.live != nil {
		folder, name = folder.Join(f.stored().Name).Split()
	}
	if !a.allows(folder, name) {
		return "it " + outside
	}
	for i := 0; f.live != nil && i < len(f.live.Deletes); i++ {
		at := locationOf(f.live.Deletes[i].Found)
		if at.Path != "" && !a.allows(at.Split()) {
			return "its delete file " + at.String() + " " + outside
		}
	}
	return ""
}

func (a *allowance) allows(folder store.Location, name string) bool {
	if a.folders[folder] == nil {
		a.folders[folder] = a.Allowed.FilesIn(folder)
	}
	return a.folders[folder](name)
}
