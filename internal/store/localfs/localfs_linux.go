package localfs

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io/fs"
	"iter"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"lakesweep/internal/profile"
)

// A local sweep spends most of its time in system calls, so on Linux they are made directly.
// os.File would add three calls to each open, and the lookup of a full path to each stat.

type (
	fileID struct{ device, inode uint64 }
	// folderHandle is the descriptor of the open folder.
	folderHandle = int
)

// SameFile reports whether both describe one file or folder.
func SameFile(a, b Info) bool { return a.id == b.id }

// uninterrupted repeats a system call that a signal interrupted.
func uninterrupted(call func() error) error {
	for {
		if err := call(); err == nil || !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// Folder is where relative paths start. Holding one open spares all that lies below it the lookup of its path.
type Folder struct{ fd int }

// Current is the working directory, which needs no closing.
var Current = Folder{unix.AT_FDCWD}

// OpenFolder holds a folder open.
func OpenFolder(path string) (Folder, error) {
	fd, err := Current.open(path, unix.O_PATH|unix.O_DIRECTORY)
	return Folder{fd}, err
}

// Close lets go of the folder.
func (f Folder) Close() { _ = unix.Close(f.fd) }

func (f Folder) open(path string, flags int) (fd int, err error) {
	err = uninterrupted(func() (err error) {
		fd, err = unix.Openat(f.fd, path, flags|unix.O_RDONLY|unix.O_CLOEXEC, 0)
		return err
	})
	return fd, err
}

var direntBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// ReadFolder yields a folder's entries in any order. An error ends them.
func (f Folder) ReadFolder(path string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		fd, err := f.open(cmp.Or(path, "."), unix.O_DIRECTORY)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		defer unix.Close(fd)
		buffer := direntBuffers.Get().(*[32 << 10]byte)
		defer direntBuffers.Put(buffer)
		for {
			var n int
			err := uninterrupted(func() (err error) {
				n, err = unix.Getdents(fd, buffer[:])
				return err
			})
			if err != nil {
				yield(Entry{}, err)
				return
			}
			if n == 0 || !yieldDirents(fd, buffer[:n], yield) {
				return
			}
		}
	}
}

// These are the offsets of the fields of a linux_dirent64 record.
const (
	direntLength = 16
	direntType   = 18
	direntName   = 19
)

// yieldDirents decodes linux_dirent64 records, and reports whether the caller wants more.
func yieldDirents(folder int, records []byte, yield func(Entry, error) bool) bool {
	for len(records) > 0 {
		record := records[:binary.NativeEndian.Uint16(records[direntLength:])]
		records = records[len(record):]
		name, _, _ := bytes.Cut(record[direntName:], []byte{0})
		if string(name) == "." || string(name) == ".." {
			continue
		}
		kind := record[direntType]
		entry := Entry{Name: string(name), IsFile: kind == unix.DT_REG, IsFolder: kind == unix.DT_DIR, parent: folder}
		if !yield(entry, nil) {
			return false
		}
	}
	return true
}

// Stat describes what a path leads to.
func Stat(path string) (Info, error) {
	return Entry{Name: path, parent: unix.AT_FDCWD}.Stat()
}

// Stat describes what the entry leads to.
func (e Entry) Stat() (Info, error) {
	var stat unix.Stat_t
	err := uninterrupted(func() error { return unix.Fstatat(e.parent, e.Name, &stat, 0) })
	if err != nil {
		return Info{}, err
	}
	info := Info{id: fileID{uint64(stat.Dev), stat.Ino}} //nolint:unconvert // Dev's type varies
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		info.Mode = fs.ModeDir
	case unix.S_IFREG:
		var scratch [64]byte
		version := string(appendVersion(scratch[:0], &stat))
		info.DataFile = profile.DataFile{Name: e.Name, Size: stat.Size, Version: version}
	default:
		info.Mode = fs.ModeIrregular
	}
	return info, nil
}

// appendVersion includes the change time, which a rewrite cannot set back.
func appendVersion(version []byte, info *unix.Stat_t) []byte {
	version = strconv.AppendUint(version, info.Ino, 16)
	version = strconv.AppendInt(append(version, '-'), info.Mtim.Nano(), 16)
	return strconv.AppendInt(append(version, '-'), info.Ctim.Nano(), 16)
}

// ReadPinned fills p, and reports whether the file is still the version that was listed.
// It checks the version after reading, so that a write during the read is noticed.
func (f Folder) ReadPinned(path string, listed profile.DataFile, p []byte, offset int64) (unchanged bool, err error) {
	// A pipe put in the file's place must not block the open.
	fd, err := f.open(path, unix.O_NONBLOCK)
	if err != nil {
		return false, err
	}
	defer unix.Close(fd)
	for len(p) > 0 {
		var n int
		err := uninterrupted(func() (err error) {
			n, err = unix.Pread(fd, p, offset)
			return err
		})
		if isNotAFile(err) {
			return false, nil
		}
		if err != nil || n == 0 {
			return false, err
		}
		p = p[n:]
		offset += int64(n)
	}
	var info unix.Stat_t
	err = uninterrupted(func() error { return unix.Fstat(fd, &info) })
	if err != nil {
		return false, err
	}
	var scratch [64]byte
	return info.Size == listed.Size && string(appendVersion(scratch[:0], &info)) == listed.Version, nil
}
