package collect

import (
	"lakesweep/internal/protocol"
	"lakesweep/internal/state"
	"lakesweep/internal/sweep/evidence"
	"lakesweep/internal/sweep/previous"
	"lakesweep/internal/sweep/request"
	"lakesweep/internal/sweep/spool"
	"lakesweep/internal/verdict"
	"lakesweep/internal/words"
)

// carryUnchanged gives each partition whose files are as they were its stored profiles.
func (c *collector) carryUnchanged() {
	digests := previous.NewRequestDigests(c.job)
	for _, p := range c.evidence.Partitions {
		was := c.previous.Partitions[p.Key()]
		if was == nil || was.Segments == nil {
			continue
		}
		// A file that the listing itself put in quarantine is not pending.
		if was.Stored != p.Digest || int64(p.Pending) != p.Files() {
			continue
		}
		if was.Request == digests.Of(p.Source, p.Format()) {
			c.carry(p)
		} else if was.Request == digests.OfFirstRelease(p.Format()) && c.isReadAlike(was) {
			c.fromFirstRelease[p] = true
		}
	}
}

func (c *collector) carry(p *evidence.Partition) {
	p.Segments, p.Carried = c.previous.Partitions[p.Key()].Segments, true
	for _, segment := range p.Segments {
		c.settle(p, segment, &c.evidence.Counts.Files.Carried)
	}
}

// markTrimmed finds the partitions of which --exclude hid a file that the state knows.
func (c *collector) markTrimmed() {
	if c.previous == nil || len(c.request.Scope.Exclude) == 0 {
		return
	}
	for _, p := range c.evidence.Partitions {
		if was := c.previous.Partitions[p.Key()]; was != nil {
			p.Trimmed = was.LeftOutBy(c.request.Scope, c.evidence.Spool) != ""
		}
	}
}

// addBackground completes the tables of a narrowed run from the state, so that
// what it listed is judged against the whole of each table's history.
func (c *collector) addBackground() {
	req, e := c.request, c.evidence
	if c.previous == nil || req.Purpose != request.Judge || req.IsCutover() || !req.Narrowed() {
		return
	}
	lacking := 0
	for _, was := range c.previous.Partitions {
		table, listed := e.Target.Tables[was.Table], e.Target.Find(was.Path)
		switch {
		case table == nil || was.StoredIn == "" || req.Scope.Excludes(was.Path, was.First):
			// It is no part of any history that this run judges.
		case listed == nil && e.WouldHaveListed(req.Scope, &was.PartitionRecord):
			// It is gone, which is for the rules to judge.
		case listed != nil && !listed.Partial:
			// This run saw it afresh.
		case was.Segments == nil:
			lacking++
		default:
			c.addStored(table, was, listed)
		}
	}
	if lacking > 0 {
		const format = "the state lacks the history of %s outside this run's scope: sweep the whole lake once"
		partitions := words.Count(lacking, "partition")
		e.Obstacles = append(e.Obstacles, verdict.Because(verdict.StateUnusable, format, partitions))
	}
}

// addStored adds a stored partition to a table's background, less the files that
// this run listed of it. Listed is nil if there are none.
func (c *collector) addStored(table *evidence.Table, was *previous.Partition, listed *evidence.Partition) {
	p := table.Detached(was.Path, was.KeyPath)
	p.Background = true
	p.InRunFolder = runFoldersOf(was, c.request.Scope.TableDepth)
	if listed == nil {
		for _, segment := range was.Segments {
			p.AddSegment(segment, state.Digest{})
		}
	} else {
		addUnlistedFiles(c.evidence.Spool, p, was, listed)
	}
	for _, segment := range p.Segments {
		p.Summarise(segment, func(*protocol.Observation) {})
	}
	// The table's schema may have changed since, and it is the shape of all of its files.
	for i := 0; table.Log != nil && table.Log.Shape != nil && i < len(p.Groups); i++ {
		p.Groups[i].SetShape(c.evidence.Spool.Shapes.Intern(table.Log.Shape))
	}
	if len(p.Segments) > 0 {
		table.Background = append(table.Background, &p.Partition)
	}
}

func addUnlistedFiles(records *spool.Spool, to *evidence.Partition, was *previous.Partition, now *evidence.Partition) {
	listed := map[string]bool{}
	for _, segment := range now.Segments {
		for _, file := range records.Listing(segment).Files {
			listed[file.Name] = true
		}
	}
	for _, segment := range was.Segments {
		rest := records.Listing(segment)
		rest.Files = nil
		var observations []protocol.Observation
		for file, observation := range records.Each(segment) {
			if !listed[file.Name] {
				rest.Files = append(rest.Files, file)
				observations = append(observations, *observation)
			}
		}
		if len(observations) > 0 {
			to.AddSegment(records.AddObserved(rest, observations), state.DigestOf(rest.Files...))
		}
	}
}
