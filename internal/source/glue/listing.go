package glue

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"

	"lakesweep/internal/rules/catalog"
	"lakesweep/internal/source"
	"lakesweep/internal/store"
)

// straysAtOnce is how many partitions outside their table's location are listed together.
const straysAtOnce = 16

// listing finds one table's files. One walk of its location serves every partition
// below it, and shows the folders that no partition points to.
type listing struct {
	*Lister
	table *catalog.Table
	emit  func(source.Piece) error
	// judge is set by Declarations.
	judge *catalog.Judge

	// members are the partitions in scope, and registered counts them all.
	members    []*member
	registered int64
	// outdated means that the newest partitions are out of scope.
	outdated bool

	// lock guards what follows, and each member's hasFiles and isFile.
	lock sync.Mutex
	// unclaimed are the folders of data, below the table's location, that no query reads.
	unclaimed map[string]bool
	// unsure means that some folder could not be listed, so a partition may only seem empty.
	unsure bool
	// rootIsFile means that the table's own location names a file.
	rootIsFile bool
}

// member is a partition, or the whole of a table that has none.
type member struct {
	catalog.RegisteredPartition
	hasFiles bool
	// isFile means that its location names a file. That is compared all the same, in case the finding is waived.
	isFile bool
}

// unregistered returns a partition that has a folder, and no entry in the catalog.
func unregistered(keyPath string) *member {
	return &member{RegisteredPartition: catalog.RegisteredPartition{Path: keyPath}}
}

// halt is an error that ends the whole listing, not just one table's.
type halt struct{ error }

// list returns only an error of emit, or of the user's settings.
func (t *listing) list(ctx context.Context) (err error) {
	t.unclaimed = map[string]bool{}
	kind := t.table.Kind()
	switch {
	case t.logKind(t.table) != nil:
		err = t.listLogged(ctx, t.logKind(t.table))
	case kind == catalog.Projected:
		err = t.listProjected(ctx)
	case kind != catalog.Plain:
	case t.table.Partitioned():
		err = t.listPartitioned(ctx)
	default:
		t.members = []*member{{RegisteredPartition: catalog.RegisteredPartition{Storage: t.table.Storage}}}
		t.filter.Admits(t.table.Name, "")
		err = t.listAlone(ctx, t.members[0], t.table.Location)
	}
	if stop, is := errors.AsType[halt](err); is {
		return stop.error
	}
	if errors.Is(err, store.ErrBadSetting) {
		return err
	}
	t.unsure = !t.succeeded(t.table.Name, err) || t.unsure
	return nil
}

func (t *listing) admits(keyPath string) bool {
	return t.filter.Admits(t.table.Name, keyPath) && !t.excludes(t.pathOf(t.table, keyPath))
}

func (t *listing) listPartitioned(ctx context.Context) error {
	root, rootErr := t.client.Locate(t.table.Location)
	below := newFolders()
	var strays []*member
	var leftOut []string
	err := t.client.Partitions(ctx, t.table, func(p catalog.RegisteredPartition) {
		t.registered++
		folder, inside := p.Path, rootErr == nil
		if p.Elsewhere != "" {
			at, err := t.client.Locate(p.Elsewhere)
			folder, inside = root.Relative(at)
			inside = inside && err == nil && rootErr == nil
		}
		// A walk from the table's location would not enter a hidden folder, but a query does.
		inside = inside && !looksHidden(folder)
		if !t.admits(p.Path) {
			leftOut = append(leftOut, p.Path)
			if inside {
				below.leaveOut(folder)
			}
			return
		}
		m := &member{RegisteredPartition: p}
		t.members = append(t.members, m)
		if inside {
			below.add(folder, m)
		} else {
			strays = append(strays, m)
		}
	})
	if err != nil {
		// Without every partition, nobody can say which folders have none.
		t.members = nil
		return err
	}
	t.outdated = outdated(t.members, leftOut)
	// A table may leave its location blank, or point it at a store of no use, if its partitions have their own.
	useless := rootErr != nil
	if !useless {
		rootErr = t.listBelow(ctx, root, below)
		useless = errors.Is(rootErr, store.ErrNoBucket)
	}
	if useless && len(strays) > 0 && len(strays) == len(t.members) {
		rootErr = nil
	}
	if errors.As(rootErr, new(halt)) {
		return rootErr
	}
	return errors.Join(rootErr, t.listStrays(ctx, strays))
}

func (t *listing) listBelow(ctx context.Context, root store.Location, below folders) error {
	enter := func(folder string) bool {
		owners, claimed := below.ownersOf(folder)
		return len(owners) > 0 || below.above[folder] || !claimed && t.filter.Enters(t.table.Name, folder)
	}
	err := t.walk(ctx, root, enter, func(at store.Location, found store.Listing) error {
		if t.isRootFile(root, at, found) {
			return nil
		}
		found, err := t.takeFileLocations(ctx, below, at, found)
		if err != nil {
			return err
		}
		owners, claimed := below.ownersOf(found.Folder)
		if !claimed {
			return t.disown(at, found)
		}
		for _, m := range owners {
			if err := t.give(ctx, m, at, found); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil || errors.As(err, new(halt)) {
		return err
	}
	for folder := range below.owners {
		owners, _ := below.at(folder)
		for _, m := range owners {
			if err := t.cutShort(ctx, m, root, err); err != nil {
				return err
			}
		}
	}
	return err
}

// listStrays returns a halt, or else the first error.
func (t *listing) listStrays(ctx context.Context, strays []*member) error {
	var first error
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(straysAtOnce)
	for _, m := range strays {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			err := t.listAlone(ctx, m, t.table.LocationOf(m.RegisteredPartition))
			if errors.As(err, new(halt)) {
				return err
			}
			t.lock.Lock()
			defer t.lock.Unlock()
			first = cmp.Or(first, err)
			return nil
		})
	}
	err := group.Wait()
	return cmp.Or(err, first)
}

func (t *listing) listAlone(ctx context.Context, m *member, location string) error {
	root, err := t.client.Locate(location)
	if err != nil {
		return err
	}
	err = t.walk(ctx, root, nil, func(at store.Location, found store.Listing) error {
		if isSingleFile(root, at, found) {
			return t.giveFileLocation(ctx, m, at, found.Files[0])
		}
		return t.give(ctx, m, at, found)
	})
	if err == nil || errors.As(err, new(halt)) {
		return err
	}
	return cmp.Or(t.cutShort(ctx, m, root, err), err)
}

func (t *listing) listProjected(ctx context.Context) error {
	projection := t.table.Projection()
	root, err := t.client.Locate(projection.Root)
	if err != nil {
		return err
	}
	t.outdated = t.scope.MayHideNewer()
	enter := func(folder string) bool {
		keyPath, matches := projection.PartitionOf(folder)
		return !matches || t.filter.Enters(t.table.Name, keyPath)
	}
	return t.walk(ctx, root, enter, func(at store.Location, found store.Listing) error {
		if t.isRootFile(root, at, found) {
			return nil
		}
		keyPath, matches := projection.PartitionOf(found.Folder)
		if !matches {
			return t.disown(at, found)
		}
		if !t.admits(keyPath) {
			return nil
		}
		return t.give(ctx, unregistered(keyPath), at, found)
	})
}

// walk takes a folder that does not exist for an empty one, as a query does. A missing bucket fails a query.
func (t *listing) walk(ctx context.Context, root store.Location, enter func(string) bool, visit store.Visit) error {
	walked, err := t.stores.Walk(ctx, root, store.WalkFilter{Enter: enter}, visit)
	t.count(walked)
	if errors.Is(err, store.ErrNotFound) && !errors.Is(err, store.ErrNoBucket) {
		return nil
	}
	return err
}
