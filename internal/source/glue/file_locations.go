package glue

import (
	"context"

	"lakesweep/internal/profile"
	"lakesweep/internal/store"
)

// isSingleFile reports whether a walk found its root to be a file, which it lists in the folder above.
func isSingleFile(root, at store.Location, found store.Listing) bool {
	return found.Folder == "" && at.Path != root.Path && len(found.Files) == 1
}

// isRootFile is isSingleFile for a partitioned table's own location, and notes the fault.
func (t *listing) isRootFile(root, at store.Location, found store.Listing) bool {
	if !isSingleFile(root, at, found) {
		return false
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	t.rootIsFile = found.Files[0].Size > 0
	return true
}

// giveFileLocation emits the file that a member's location names. An empty one only marks a folder.
func (t *listing) giveFileLocation(ctx context.Context, m *member, at store.Location, file profile.DataFile) error {
	if file.Size == 0 {
		return nil
	}
	t.lock.Lock()
	m.isFile = true
	t.lock.Unlock()
	return t.give(ctx, m, at, store.Listing{Files: []profile.DataFile{file}})
}

// takeFileLocations gives away the files that some partition's location names, and returns the others.
func (t *listing) takeFileLocations(
	ctx context.Context, below folders, at store.Location, found store.Listing,
) (store.Listing, error) {
	if !below.above[found.Folder] {
		return found, nil
	}
	files := found.Files
	found.Files = nil
	for _, file := range files {
		owners, named := below.at(store.JoinPath(found.Folder, file.Name))
		if !named {
			found.Files = append(found.Files, file)
		}
		for _, m := range owners {
			if err := t.giveFileLocation(ctx, m, at, file); err != nil {
				return found, err
			}
		}
	}
	return found, nil
}
