package collect

import (
	"context"
	"slices"
	"sync"
	"time"

	"lakesweep/internal/profile"
	"lakesweep/internal/protocol"
	"lakesweep/internal/source"
	"lakesweep/internal/state"
	"lakesweep/internal/sweep/evidence"
	"lakesweep/internal/sweep/spool"
	"lakesweep/internal/verdict"
)

// cancelPatience is how long a cancelled listing gets to return. A call into a hung mount never does.
const cancelPatience = time.Second

// list takes in both lakes at once. With sendAtOnce, files go to workers as they are listed.
func (c *collector) list(ctx context.Context, sendAtOnce bool) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	lakes := c.evidence.Lakes()
	ended := make(chan error, len(lakes))
	for _, lake := range lakes {
		go func() { ended <- c.listLake(ctx, lake, sendAtOnce) }()
	}

	var failure error
	var giveUp <-chan time.Time
	cancelled := ctx.Done()
	for left := len(lakes); left > 0; {
		select {
		case err := <-ended:
			left--
			if failure == nil && err != nil {
				failure = err
				stop(err)
			}
		case <-cancelled:
			cancelled, giveUp = nil, time.After(cancelPatience)
		case <-giveUp:
			return context.Cause(ctx)
		}
	}
	return failure
}

func (c *collector) listLake(ctx context.Context, lake *evidence.Lake, sendAtOnce bool) error {
	survey, err := c.sourceOf(lake).List(ctx, func(piece source.Piece) error {
		if len(piece.Unreadable) > 0 {
			c.takeUnreadable(lake, &piece)
		}
		for _, sorted := range c.sortFiles(piece) {
			if err := c.takeFiles(ctx, lake, &sorted, sendAtOnce); err != nil {
				return err
			}
		}
		return nil
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		lake.EndListing(survey, err == nil)
		for table := range survey.Logs {
			c.previous.ForgetAsFolder(table)
		}
		c.evidence.Counts.Cost.Reads += survey.Reads
		c.evidence.Counts.Cost.Bytes += survey.Bytes
	}
	return err
}

var listingBuffers = sync.Pool{New: func() any { return new(protocol.PackedListing) }}

// takeFiles adds a piece's files to their partition, in segments that each fit a batch.
func (c *collector) takeFiles(ctx context.Context, lake *evidence.Lake, piece *source.Piece, sendAtOnce bool) error {
	packed := listingBuffers.Get().(*protocol.PackedListing)
	defer listingBuffers.Put(packed)
	for files := piece.Files; len(files) > 0; {
		limits := c.limitsFor(piece.At.Scheme)
		listing := listingOf(piece)
		listing.Files = files[:limits.segmentSize(files)]
		files = files[len(listing.Files):]
		// Packing and hashing take time, so they are done before the lock is taken.
		*packed = listing.Pack((*packed)[:0])
		digest := state.DigestOf(listing.Files...)
		unversioned := slices.ContainsFunc(listing.Files, func(f profile.DataFile) bool { return f.Version == "" })

		err := c.pack(ctx, func() *batch {
			p := c.evidence.PartitionFor(lake, piece)
			p.Unversioned = p.Unversioned || unversioned
			c.addSegment(p, c.evidence.Spool.AddListing(listing, *packed), digest)
			added := item{partition: p, index: len(p.Segments) - 1}
			c.packer.limits = limits
			if !sendAtOnce || isHeldBack(added) {
				return nil
			}
			return c.packer.add(added)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func listingOf(piece *source.Piece) protocol.Listing {
	return protocol.Listing{At: protocol.Location(piece.At), Format: piece.Table.Format}
}

// takeUnreadable puts in quarantine what could not even be listed.
func (c *collector) takeUnreadable(lake *evidence.Lake, piece *source.Piece) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return
	}
	counts := &c.evidence.Counts
	listing := listingOf(piece)
	var observations []protocol.Observation
	for _, file := range piece.Unreadable {
		observation := protocol.Observation{Unreadable: file.Unreadable}
		if file.Name != "" {
			listing.Files = append(listing.Files, file.DataFile)
			observations = append(observations, observation)
			continue
		}
		folder := verdict.Folder{Table: piece.Table.Name, Path: piece.Path}
		unlisted := evidence.UnlistedFolder{Folder: folder, Why: file.Unreadable, BrokenLog: piece.BrokenLog}
		lake.AddUnlisted(unlisted)
		counts.Files.Listed++
		counts.Add(&observation, &counts.Files.Read)
	}
	if len(observations) > 0 {
		p := c.evidence.PartitionFor(lake, piece)
		segment := c.evidence.Spool.AddObserved(listing, observations)
		c.addSegment(p, segment, state.DigestOf(listing.Files...))
		c.settle(p, segment, &counts.Files.Read)
	}
}

func (c *collector) addSegment(p *evidence.Partition, segment spool.Segment, digest state.Digest) {
	p.AddSegment(segment, digest)
	c.evidence.Counts.Files.Listed += int64(segment.Files)
	c.fleet.Progress.Listed.Add(int64(segment.Files))
}

// settle accounts for a segment that has its observations. Its readable files add to one count.
func (c *collector) settle(p *evidence.Partition, segment spool.Segment, readable *int64) {
	p.Summarise(segment, func(o *protocol.Observation) { c.evidence.Counts.Add(o, readable) })
	c.fleet.Progress.Done.Add(int64(segment.Files))
}
