package store

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"lakesweep/internal/profile"
	"lakesweep/internal/store/localfs"
)

// filesPerListing bounds a listing, so that work on a huge folder starts while it is still being read.
const filesPerListing = 1000

// List implements Driver.
func (Disk) List(ctx context.Context, q ListRequest) error {
	root, err := localfs.Stat(q.Root)
	if localfs.IsMissing(err) || err == nil && !root.Mode.IsDir() {
		return ErrNotFound
	}
	if err != nil {
		return err
	}
	held, err := localfs.OpenFolder(q.Root)
	if err != nil {
		return err
	}
	defer held.Close()
	group, ctx := errgroup.WithContext(ctx)
	// More goroutines than cores pay off on network file systems.
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	l := diskLister{ctx: ctx, ListRequest: q, group: group, root: held}
	group.Go(func() error { return l.listTree(&diskFolder{}) })
	return group.Wait()
}

// diskLister is one listing in progress.
type diskLister struct {
	ListRequest
	ctx   context.Context
	group *errgroup.Group
	root  localfs.Folder
}

// diskFolder is a folder to list, with the chain of its parents up to the root.
type diskFolder struct {
	// path is relative to the root.
	path   string
	parent *diskFolder
	// viaLink means that the path may pass through a symbolic link.
	viaLink bool
}

// listTree lists a folder and all below it. It hands subfolders to idle goroutines where there are any.
func (l *diskLister) listTree(folder *diskFolder) error {
	// Only a link can make a loop, so other folders are spared the system calls.
	if folder.viaLink && l.isOwnAncestor(folder) {
		return l.Emit(Listing{Folder: folder.path, Loop: true})
	}
	subfolders, err := l.listFiles(folder)
	if err != nil {
		return err
	}
	// In order, partitions are quicker to judge, and their files tend to lie together on the disk.
	slices.SortFunc(subfolders, func(a, b *diskFolder) int { return strings.Compare(a.path, b.path) })
	for _, subfolder := range subfolders {
		handedOver := l.group.TryGo(func() error { return l.listTree(subfolder) })
		if handedOver {
			continue
		}
		if err := l.listTree(subfolder); err != nil {
			return err
		}
	}
	return nil
}

func (l *diskLister) isOwnAncestor(folder *diskFolder) bool {
	own, err := localfs.Stat(JoinPath(l.Root, folder.path))
	if err != nil {
		return false
	}
	for ancestor := folder.parent; ancestor != nil; ancestor = ancestor.parent {
		other, err := localfs.Stat(JoinPath(l.Root, ancestor.path))
		if err == nil && localfs.SameFile(own, other) {
			return true
		}
	}
	return false
}

// listFiles emits a folder's own files, and returns the subfolders that are to be entered.
func (l *diskLister) listFiles(folder *diskFolder) (subfolders []*diskFolder, err error) {
	addSubfolder := func(entry localfs.Entry) {
		path := JoinPath(folder.path, entry.Name)
		if l.Enter(path) {
			viaLink := folder.viaLink || !entry.IsFolder
			subfolders = append(subfolders, &diskFolder{path: path, parent: folder, viaLink: viaLink})
		}
	}
	listing := Listing{Folder: folder.path}
	addUnreadable := func(name string, why *profile.Unreadable) {
		file := profile.File{DataFile: profile.DataFile{Name: name}, Unreadable: why}
		listing.Unreadable = append(listing.Unreadable, file)
	}
	l.Requested()
	// A large folder's files go before all of its names have been read.
	markersShown := false
	for entry, err := range l.root.ReadFolder(folder.path) {
		if shortage := Shortage(err); shortage != nil {
			return nil, shortage
		}
		if err != nil {
			addUnreadable("", diskError(err))
			break
		}
		// Neither a folder nor a file that is ignored by its name needs a system call.
		if entry.IsFolder {
			addSubfolder(entry)
			continue
		}
		if entry.IsFile && !l.Keep(folder.path, entry.Name) {
			continue
		}
		info, err := entry.Stat()
		switch {
		case err == nil && info.Mode.IsDir():
			addSubfolder(entry)
		case !entry.IsFile && !l.Keep(folder.path, entry.Name):
			// It is ignored by its name.
		case localfs.IsMissing(err) && !localfs.Exists(JoinPath(l.Root, JoinPath(folder.path, entry.Name))):
			// It was deleted before it could be listed.
		case localfs.IsMissing(err):
			const message = "it is a link to something that does not exist"
			addUnreadable(entry.Name, &profile.Unreadable{Reason: profile.Unreachable, Message: message})
		case Shortage(err) != nil:
			return nil, Shortage(err)
		case err != nil:
			addUnreadable(entry.Name, diskError(err))
		case !info.Mode.IsRegular():
			const message = "it is a pipe, socket or device, not a file"
			addUnreadable(entry.Name, &profile.Unreadable{Reason: profile.Unsupported, Message: message})
		default:
			listing.Files = append(listing.Files, info.DataFile)
		}
		if len(listing.Files) == filesPerListing {
			if !markersShown {
				l.showMarkers(folder.path)
				markersShown = true
			}
			if err := l.emit(listing); err != nil {
				return nil, err
			}
			listing = Listing{Folder: folder.path}
		}
	}
	return subfolders, l.emit(listing)
}

// showMarkers asks Enter about the markers in a folder. The folder's own listing reports any error.
func (l *diskLister) showMarkers(folder string) {
	if len(l.Markers) == 0 {
		return
	}
	for entry, err := range l.root.ReadFolder(folder) {
		if err != nil || entry.IsFile {
			continue
		}
		isMarker := func(start string) bool { return strings.HasPrefix(entry.Name+"/", start) }
		if !slices.ContainsFunc(l.Markers, isMarker) {
			continue
		}
		if info, err := entry.Stat(); err == nil && info.Mode.IsDir() {
			l.Enter(JoinPath(folder, entry.Name))
		}
	}
}

func (l *diskLister) emit(listing Listing) error {
	if l.ctx.Err() != nil {
		return context.Cause(l.ctx)
	}
	return l.Emit(listing)
}
