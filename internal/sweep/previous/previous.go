// Package previous loads from the state what the last run of the same lake left, or the last runs if some overlapped.
package previous

import (
	"context"
	"maps"
	"slices"
	"strings"

	"lakesweep/internal/rules"
	"lakesweep/internal/rules/catalog"
	"lakesweep/internal/shape"
	"lakesweep/internal/source"
	"lakesweep/internal/state"
	"lakesweep/internal/sweep/request"
	"lakesweep/internal/sweep/spool"
)

// Run is what the last run left. It is empty for the first run of a lake.
type Run struct {
	// ID is "" if there was none.
	ID         string
	Tables     state.TablesByName
	Partitions map[state.PartitionKey]*Partition
	// listed is what the last run's --where allowed. It is nil if that run may have missed anything else.
	listed *source.Scope
	// Lineage is what the run that builds on this one is to record.
	Lineage state.Lineage
	// Shapes holds those that the partitions' records refer to.
	Shapes map[state.ShapeRef]*shape.Shape
	// Baselines holds each table as it last passed.
	Baselines map[string]rules.Baseline
	// ProfileFiles counts the runs whose stored profiles had to be opened.
	ProfileFiles int
	// Censuses are the counts of earlier whole runs, oldest first. Only a catalog's rules need them.
	Censuses []catalog.Census

	// Damaged holds the errors of stored profiles that could not be read. Their
	// partitions are read afresh.
	Damaged []error
	// CensusErr is why Censuses could not be read.
	CensusErr error
}

// Partition is a partition as the last run knew it.
type Partition struct {
	state.PartitionRecord
	// Segments is nil unless its profiles were loaded.
	Segments []spool.Segment
}

// Load reads the last run, and as much of its profiles as this request can use.
func Load(ctx context.Context, from *state.Store, req *request.Request, records *spool.Spool) (*Run, error) {
	latest, lineage, err := from.Latest(ctx, &req.Heading)
	if err != nil {
		return nil, err
	}
	run := &Run{
		Lineage:    lineage,
		Tables:     state.TablesByName{},
		Partitions: map[state.PartitionKey]*Partition{},
		Shapes:     map[state.ShapeRef]*shape.Shape{},
		Baselines:  map[string]rules.Baseline{},
	}
	if len(latest) == 0 {
		return run, nil
	}
	run.ID, run.listed = latest[0].RunID, scopeListedBy(&latest[0].Run)
	for i := range latest {
		if err := run.add(ctx, from, latest[i], latest[:i]); err != nil {
			return nil, err
		}
	}
	isFormat1 := latest[0].FormatVersion == 1
	if isFormat1 {
		for _, table := range run.Tables {
			table.KeepBaseline(state.PolicyOf(&latest[0].Run))
		}
	}
	if err := run.unpackTables(&records.Shapes, state.PolicyOf(&req.Heading)); err != nil {
		return nil, err
	}
	if req.Incremental || !req.WholeLake() || isFormat1 {
		run.loadProfiles(ctx, from, records)
	}
	if isFormat1 {
		run.migrateFormat1(records)
	}
	if req.Catalog() != nil {
		run.Censuses, run.CensusErr = loadCensuses(ctx, from, &req.Heading)
	}
	return run, nil
}

func (r *Run) unpackTables(pool *shape.Pool, policy string) (err error) {
	for name, table := range r.Tables {
		for _, encoded := range table.Shapes {
			s, err := pool.Decode(encoded)
			if err != nil {
				return err
			}
			r.Shapes[state.RefOf(s)] = s
		}
		if table.Baseline == nil {
			continue
		}
		r.Baselines[name], err = table.BaselineFor(policy).Unpack(pool)
		if err != nil {
			return err
		}
	}
	return nil
}

// ShapesIn returns the shapes of a stored set.
func (r *Run) ShapesIn(set state.ShapeSet) (shapes []*shape.Shape) {
	for ref := range set.All {
		if s := r.Shapes[ref]; s != nil {
			shapes = append(shapes, s)
		}
	}
	return shapes
}

// LeftOutBy names the partition's known files that a scope excludes, as PartitionRecord.LeftOut does.
func (p *Partition) LeftOutBy(scope source.Scope, records *spool.Spool) string {
	if len(scope.Exclude) == 0 {
		return ""
	}
	known := append(strings.Split(p.LeftOut, "/"), p.First)
	for _, segment := range p.Segments {
		for _, file := range records.Listing(segment).Files {
			known = append(known, file.Name)
		}
	}
	known = slices.DeleteFunc(known, func(name string) bool { return name == "" || !scope.Excludes(p.Path, name) })
	slices.Sort(known)
	return strings.Join(slices.Compact(known), "/")
}

// Baseline returns a table as it last passed. It is empty if the table never did, or the run is nil.
func (r *Run) Baseline(table string) rules.Baseline {
	if r == nil {
		return rules.Baseline{}
	}
	return r.Baselines[table]
}

func (r *Run) loadProfiles(ctx context.Context, from *state.Store, records *spool.Spool) {
	holders := map[string]bool{}
	for _, p := range r.Partitions {
		if p.StoredIn != "" {
			holders[p.StoredIn] = true
		}
	}
	r.ProfileFiles = len(holders)
	for _, holder := range slices.Sorted(maps.Keys(holders)) {
		if err := r.loadProfilesOf(ctx, holder, from, records); err != nil && ctx.Err() == nil {
			r.Damaged = append(r.Damaged, err)
		}
	}
}

// loadProfilesOf takes all of the profiles that one run holds, or none.
func (r *Run) loadProfilesOf(ctx context.Context, holder string, from *state.Store, records *spool.Spool) error {
	number := records.ReserveKinds()
	var loaded []*Partition
	kinds, err := from.Profiles(ctx, holder, &records.Shapes, func(stored state.Profiles) error {
		p := r.Partitions[stored.PartitionKey]
		if p == nil || p.StoredIn != holder {
			return nil
		}
		listing, err := stored.Folder.Unpack()
		if err != nil {
			return err
		}
		segment := records.AddListing(listing, stored.Folder)
		records.ObserveStored(&segment, stored.Observations, number)
		p.Segments = append(p.Segments, segment)
		loaded = append(loaded, p)
		return nil
	})
	if err != nil {
		for _, p := range loaded {
			p.Segments = nil
		}
		return err
	}
	records.SetKinds(number, kinds)
	return nil
}
