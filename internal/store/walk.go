package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"lakesweep/internal/profile"
)

// WalkFilter narrows a walk.
type WalkFilter struct {
	// Below is the folder to start in, relative to the lake. Folders are still
	// named from the lake's root.
	Below   string
	Exclude Globs
	// Enter, if set, says whether to look below a folder. It is called concurrently.
	Enter func(folder string) bool
	// Unhide, if set, picks files to list although their names are hidden.
	Unhide func(name string) bool
	// Tables, if set, takes the tables that have a log out of the walk.
	Tables Tables
}

// Tables finds tables by the folders that mark them. Calls are concurrent.
type Tables interface {
	// Starts returns ListRequest.Markers.
	Starts() []string
	// See is shown each folder that the walk comes to, hidden ones too, perhaps repeatedly.
	See(folder string)
	// Claims reports whether a folder is a table that has been found, or lies in one.
	// The walk neither visits nor counts what is in such a folder.
	Claims(folder string) bool
}

// noTables is Tables for a walk of plain files.
type noTables struct{}

func (noTables) Starts() []string   { return nil }
func (noTables) See(string)         {}
func (noTables) Claims(string) bool { return false }

// WalkSummary is what a walk noticed beside the files.
type WalkSummary struct {
	// Ignored counts files, and folders as one each.
	Ignored  int64
	Requests int64
	// Formats names the table format of each folder that has one.
	Formats map[string]string
	// Loops are the links that lead back to their own ancestors.
	Loops []string
	// Hidden holds, for each name that engines skip and no known writer makes, one folder that has it.
	Hidden []string
}

// Visit takes some of the files of the folder at a location. Calls are concurrent.
type Visit func(at Location, listing Listing) error

// Walk lists a lake, without the files that query engines ignore. A lake that is one file is
// listed as the only file of its folder. The survey is valid even after an error.
func (s *Stores) Walk(ctx context.Context, root Location, filter WalkFilter, visit Visit) (WalkSummary, error) {
	driver, err := s.driver(ctx, root)
	if err != nil {
		return WalkSummary{}, err
	}
	if filter.Tables == nil {
		filter.Tables = noTables{}
	}
	w := &walk{
		root:           root,
		filter:         filter,
		visit:          visit,
		survey:         WalkSummary{Formats: map[string]string{}},
		ignoredFolders: map[string]bool{},
		ignoredFiles:   map[string]int64{},
		heldBack:       map[string][]profile.DataFile{},
	}
	start := root.Join(filter.Below)
	err = driver.List(ctx, ListRequest{
		Root:      start.Path,
		Enter:     w.enter,
		Markers:   filter.Tables.Starts(),
		Keep:      w.keep,
		Emit:      w.emitButDltMarker,
		Requested: func() { w.requests.Add(1) },
	})
	if errors.Is(err, ErrNotFound) && filter.Below == "" {
		err = w.visitSingleFile(ctx, driver, err)
	} else if err == nil {
		err = w.visitHeldBack()
	}
	w.countIgnored()
	w.survey.Requests = w.requests.Load()
	slices.Sort(w.survey.Loops)
	if err != nil {
		err = fmt.Errorf("listing %s: %w", start, err)
	}
	return w.survey, err
}

// walk is one Walk in progress. Its methods are the functions of the driver's Query.
type walk struct {
	root     Location
	filter   WalkFilter
	visit    Visit
	requests atomic.Int64

	mu             sync.Mutex
	survey         WalkSummary
	ignoredFolders map[string]bool
	// ignoredFiles counts by folder until the folder is emitted, since until then it may prove to be a table's.
	ignoredFiles map[string]int64
	// heldBack holds, by folder, the files that may be Iceberg's metadata. Only the whole folder can tell.
	heldBack map[string][]profile.DataFile
	// dltMarkers holds the files that are named as dlt's marker is.
	dltMarkers []Listing
}

func (w *walk) enter(folder string) bool {
	folder = JoinPath(w.filter.Below, folder)
	parent, name := SplitPath(folder)
	w.filter.Tables.See(folder)
	if w.filter.Tables.Claims(parent) {
		return false
	}
	if name != "" && Hidden(name) || w.filter.Exclude.match(parent, name) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.ignoredFolders[folder] = true
		if format, known := tableFormats[name]; known {
			w.survey.Formats[parent] = format
		}
		return false
	}
	return w.filter.Enter == nil || w.filter.Enter(folder)
}

func (w *walk) keep(folder, name string) bool {
	folder = JoinPath(w.filter.Below, folder)
	if w.filter.Tables.Claims(folder) {
		return false
	}
	hidden := Hidden(name) && (w.filter.Unhide == nil || !w.filter.Unhide(name))
	if !hidden && !w.filter.Exclude.match(folder, name) {
		return true
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ignoredFiles[folder]++
	return false
}

func (w *walk) emit(listing Listing) error {
	listing.Folder = JoinPath(w.filter.Below, listing.Folder)
	if w.filter.Tables.Claims(listing.Folder) {
		return nil
	}
	w.note(&listing)
	if len(listing.Files)+len(listing.Unreadable) == 0 {
		return nil
	}
	return w.visit(w.root.Join(listing.Folder), listing)
}

// note adds a listing to the survey, and holds back those of its files that may be Iceberg's metadata.
func (w *walk) note(listing *Listing) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.survey.Ignored += w.ignoredFiles[listing.Folder]
	delete(w.ignoredFiles, listing.Folder)
	if listing.Loop {
		w.survey.Loops = append(w.survey.Loops, listing.Folder)
	}
	if _, name := SplitPath(listing.Folder); name != icebergFolder {
		return
	}
	listing.Files = slices.DeleteFunc(listing.Files, func(file profile.DataFile) bool {
		hold := mayBeIcebergMetadata(file.Name)
		if hold {
			w.heldBack[listing.Folder] = append(w.heldBack[listing.Folder], file)
		}
		return hold
	})
}

// countIgnored ends the survey's count, and leaves out what was noted of a table before it was found.
func (w *walk) countIgnored() {
	claims := w.filter.Tables.Claims
	for folder, files := range w.ignoredFiles {
		if !claims(folder) {
			w.survey.Ignored += files
		}
	}
	named := map[string]bool{}
	for _, folder := range slices.Sorted(maps.Keys(w.ignoredFolders)) {
		if claims(folder) {
			continue
		}
		w.survey.Ignored++
		parent, name := SplitPath(folder)
		if mayHideData(name) && !named[name] && !w.filter.Exclude.match(parent, name) {
			named[name], w.survey.Hidden = true, append(w.survey.Hidden, folder)
		}
	}
	maps.DeleteFunc(w.survey.Formats, func(folder, _ string) bool { return claims(folder) })
}

// visitHeldBack ignores the held files of each folder that proved to be Iceberg's, and visits the others.
func (w *walk) visitHeldBack() error {
	if err := w.settleDltMarkers(); err != nil {
		return err
	}
	provesIceberg := func(file profile.DataFile) bool { return isIcebergTableMetadata(file.Name) }
	for folder, files := range w.heldBack {
		if slices.ContainsFunc(files, provesIceberg) {
			table, _ := SplitPath(folder)
			w.survey.Formats[table] = iceberg
			w.survey.Ignored += int64(len(files))
		} else if err := w.visit(w.root.Join(folder), Listing{Folder: folder, Files: files}); err != nil {
			return err
		}
	}
	return nil
}

// visitSingleFile handles a root that is not a folder, and so may be a file.
func (w *walk) visitSingleFile(ctx context.Context, driver Driver, notFolder error) error {
	folder, name := w.root.Split()
	if name == "" {
		return notFolder
	}
	w.requests.Add(1)
	file, err := driver.Stat(ctx, w.root.Path)
	if errors.Is(err, ErrNotFound) {
		return notFolder // only the listing can tell a missing bucket from a missing folder
	}
	if err != nil {
		return err
	}
	return w.visit(folder, Listing{Files: []profile.DataFile{file}})
}
