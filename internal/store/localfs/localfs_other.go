//go:build !linux

package localfs

import (
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"strings"
	"syscall"

	"lakesweep/internal/profile"
)

type (
	fileID = fs.FileInfo
	// folderHandle is the folder's path, with a slash at its end.
	folderHandle = string
)

// SameFile reports whether both describe one file or folder.
func SameFile(a, b Info) bool { return os.SameFile(a.id, b.id) }

const entriesPerRead = 1000

// ReadFolder yields a folder's entries in any order. An error ends them.
func (f Folder) ReadFolder(path string) iter.Seq2[Entry, error] {
	path = f.prefix + path
	return func(yield func(Entry, error) bool) {
		folder, err := os.Open(path)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		defer folder.Close()
		parent := strings.TrimSuffix(path, "/") + "/"
		for err == nil {
			var entries []fs.DirEntry
			entries, err = folder.ReadDir(entriesPerRead)
			for _, found := range entries {
				entry := Entry{
					Name:     found.Name(),
					IsFile:   found.Type().IsRegular(),
					IsFolder: found.Type() == fs.ModeDir,
					parent:   parent,
				}
				if !yield(entry, nil) {
					return
				}
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(Entry{}, err)
		}
	}
}

// Stat describes what the entry leads to.
func (e Entry) Stat() (Info, error) { return Stat(e.parent + e.Name) }

// Stat describes what a path leads to.
func Stat(path string) (Info, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Info{}, err
	}
	file := profile.DataFile{Name: info.Name(), Size: info.Size(), Version: version(info)}
	return Info{DataFile: file, Mode: info.Mode(), id: info}, nil
}

// Folder is where relative paths start.
type Folder struct{ prefix string }

// Current is the working directory.
var Current Folder

// OpenFolder holds nothing open on this system.
func OpenFolder(path string) (Folder, error) { return Folder{strings.TrimSuffix(path, "/") + "/"}, nil }

// Close has nothing to let go of.
func (Folder) Close() {}

// ReadPinned fills p, and reports whether the file is still the version that was listed.
// It checks the version after reading, so that a write during the read is noticed.
func (f Folder) ReadPinned(path string, listed profile.DataFile, p []byte, offset int64) (unchanged bool, err error) {
	// A pipe put in the file's place must not block the open.
	file, err := os.OpenFile(f.prefix+path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false, err
	}
	defer file.Close()
	_, err = file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) || isNotAFile(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	info, err := file.Stat()
	if err != nil {
		return false, err
	}
	return info.Size() == listed.Size && version(info) == listed.Version, nil
}
