package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"lakesweep/internal/profile"
	"lakesweep/internal/store/localfs"
)

// Disk is the driver of local folders. It does not use gocloud.dev's fileblob, which loses
// files when one folder's name is a prefix of another's, and hides folders that it cannot read.
type Disk struct{}

// Stat implements Driver.
func (Disk) Stat(_ context.Context, file string) (profile.DataFile, error) {
	found, err := localfs.Stat(file)
	if localfs.IsMissing(err) || err == nil && !found.Mode.IsRegular() {
		return profile.DataFile{}, ErrNotFound
	}
	found.Name = path.Base(file)
	return found.DataFile, err
}

// ReadAt implements Driver.
func (Disk) ReadAt(_ context.Context, file string, listed profile.DataFile, p []byte, offset int64) error {
	return readPinned(localfs.Current, file, listed, p, offset)
}

// heldDisk is a Disk whose ReadAt takes paths from one open folder.
type heldDisk struct {
	Disk
	folder localfs.Folder
}

// ReadAt implements Driver.
func (d heldDisk) ReadAt(_ context.Context, file string, listed profile.DataFile, p []byte, offset int64) error {
	return readPinned(d.folder, strings.TrimLeft(file, "/"), listed, p, offset)
}

func readPinned(from localfs.Folder, file string, listed profile.DataFile, p []byte, offset int64) error {
	unchanged, err := from.ReadPinned(file, listed, p, offset)
	switch {
	case localfs.IsMissing(err):
		return profile.Changed.Errorf("it was deleted after it was listed, or this worker does not mount its folder")
	case err != nil:
		return diskError(err)
	case !unchanged:
		return profile.Changed.Errorf("it was rewritten after it was listed")
	}
	return nil
}

// Write implements Driver. The file is hidden until it is whole, so a reader
// never sees half of it.
func (Disk) Write(_ context.Context, file string, fill func(io.Writer) error) (err error) {
	folder, name := filepath.Split(file)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	removeAbandoned(folder)
	hidden := filepath.Join(folder, fmt.Sprintf(".%s.%x%s", name, rand.Uint32(), unfinishedSuffix))
	out, err := os.OpenFile(hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	err = fill(out)
	if err == nil {
		err = out.Sync()
	}
	err = errors.Join(err, out.Close())
	if err == nil {
		err = os.Rename(hidden, file)
	}
	if err != nil {
		_ = os.Remove(hidden) // the first error is the one that matters
	}
	return err
}

// unfinishedSuffix ends the hidden name that a file has while it is written.
const unfinishedSuffix = ".lakesweep.tmp"

// removeAbandoned clears a folder of the unfinished files of killed runs, as far as it can.
// A file that is still being written has changed within the last day.
func removeAbandoned(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), unfinishedSuffix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}

// Remove implements Driver.
func (Disk) Remove(_ context.Context, file string) error {
	if info, err := os.Lstat(file); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder", file)
	}
	if err := os.Remove(file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// diskError gives a failed system call its quarantine reason.
func diskError(err error) *profile.Unreadable {
	if errors.Is(err, fs.ErrPermission) {
		return &profile.Unreadable{Reason: profile.Denied, Message: "permission denied"}
	}
	return &profile.Unreadable{Reason: profile.Unreachable, Message: err.Error()}
}
