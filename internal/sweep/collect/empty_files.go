package collect

import (
	"context"
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/profile"
	"lakesweep/internal/protocol"
	"lakesweep/internal/shape"
	"lakesweep/internal/sweep/evidence"
)

// A file of no bytes is a failed write, or what a task with no rows leaves in ORC, JSON or CSV.
// Only its folder can tell which, so such files are held back until the others have been read.

// isHeldBack reports whether an item's files all have no bytes.
func isHeldBack(i item) bool { return i.segment().Bytes == 0 }

// releaseEmptyFiles settles the harmless files of no bytes. It sends the others to workers, which quarantine them.
func (c *collector) releaseEmptyFiles(ctx context.Context) error {
	var failed []item
	err := c.pack(ctx, func() *batch {
		for _, p := range c.evidence.Partitions {
			if p.Pending == 0 {
				continue
			}
			items := pendingItems([]*profile.Partition{&p.Partition})
			items = slices.DeleteFunc(items, func(i item) bool { return !isHeldBack(i) })
			if mayHoldEmptyFiles(p) {
				c.settleAsBlank(items)
			} else {
				failed = append(failed, items...)
			}
		}
		return nil
	})
	for i := 0; i < len(failed) && err == nil; i++ {
		err = c.pack(ctx, func() *batch { return c.packer.add(failed[i]) })
	}
	return err
}

// mayHoldEmptyFiles reports whether a partition has rows, and no file of a format that is never empty.
func mayHoldEmptyFiles(p *evidence.Partition) bool {
	for _, g := range p.Groups {
		if g.Shape.Format == shape.Parquet || g.Shape.Format == shape.Avro {
			return false
		}
	}
	return p.Rows() != 0
}

func (c *collector) settleAsBlank(items []item) {
	records := c.evidence.Spool
	blank := profile.Profile{FileKind: profile.FileKind{Shape: records.Shapes.Intern(shape.Blank)}}
	blank.AddFlaw(profile.Flaw{Rule: finding.FileNonconforming, Cause: profile.ZeroBytes})
	observation, err := protocol.Observe(blank)
	if err != nil {
		records.Fail(err)
		return
	}
	for _, one := range items {
		segment := one.segment()
		records.ObserveAll(segment, slices.Repeat([]protocol.Observation{observation}, int(segment.Files)))
		c.settle(one.partition, *segment, &c.evidence.Counts.Files.Read)
	}
}
