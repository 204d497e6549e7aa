package commit

import (
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/profile"
	"lakesweep/internal/protocol"
	"lakesweep/internal/state"
	"lakesweep/internal/sweep/evidence"
	"lakesweep/internal/sweep/judge"
	"lakesweep/internal/sweep/previous"
	"lakesweep/internal/sweep/spool"
)

// mostProfileFiles is how many runs' profiles a pass may have to open before it stores them all anew.
const mostProfileFiles = 30

// partitionWriter yields what the next run should know of each partition.
type partitionWriter struct {
	Run
	digests *previous.RequestDigests
	memory  *partitionMemory
	// remainders holds, by path, the stored files of partitions that were listed only in part.
	remainders map[string]*evidence.Partition
	// compacting means that this run stores the profiles which it would otherwise leave with earlier runs.
	compacting bool
	// kinds numbers the file kinds of the profiles as they are yielded.
	kinds protocol.FileKinds
}

func newPartitionWriter(run Run, sight *judge.Sight) *partitionWriter {
	w := &partitionWriter{
		Run:        run,
		digests:    previous.NewRequestDigests(run.Request.Job()),
		memory:     newPartitionMemory(run, sight),
		remainders: map[string]*evidence.Partition{},
		compacting: run.Previous.ProfileFiles >= mostProfileFiles,
	}
	target := run.Evidence.Target
	for _, table := range target.Tables {
		for _, p := range table.Background {
			if target.Find(p.Path) != nil {
				w.remainders[p.Path] = evidence.Of(p)
			}
		}
	}
	return w
}

// storesProfilesOf reports whether this run writes a listed partition's profiles.
func (w *partitionWriter) storesProfilesOf(p *evidence.Partition) bool {
	return p.Pending == 0 && (!p.Carried || w.compacting)
}

func (w *partitionWriter) records(yield func(state.PartitionRecord) bool) {
	for _, table := range w.Outcome.Tables {
		worst := w.Outcome.Worst(table.Name)
		for _, side := range table.Sides() {
			for p := range side.Listed {
				record := w.recordOf(p, worst[p])
				w.memory.updateListed(&record, table, p)
				if !yield(record) {
					return
				}
			}
		}
	}
	for record := range w.unlisted {
		w.memory.updateUnlisted(&record)
		if !yield(record) {
			return
		}
	}
}

func (w *partitionWriter) recordOf(judged *profile.Partition, worst finding.Severity) state.PartitionRecord {
	p := evidence.Of(judged)
	record := state.PartitionRecord{
		PartitionKey: p.Key(),
		Table:        p.Table.Name,
		KeyPath:      p.KeyPath,
		Files:        p.Files(),
		Rows:         judged.Rows(),
		Worst:        worst,
		Listed:       p.Digest,
		First:        judged.FirstFile(),
	}
	if judged.Unread > 0 {
		record.Rows = profile.UnknownRows
	}

	was := w.Previous.Partitions[record.PartitionKey]
	// What the first run of a lake finds has not just arrived, unless none of it can be read.
	neverPassed := len(w.Previous.Partitions) > 0 || len(judged.Groups) == 0
	if was != nil {
		neverPassed = was.Rejected
	}
	record.Rejected = neverPassed && (worst == finding.Fail || p.Quarantined)

	if w.storesProfilesOf(p) {
		w.noteStoredHere(&record, p, was)
	} else if was != nil {
		record.StoredIn, record.Stored, record.Request = was.StoredIn, was.Stored, was.Request
	}
	return record
}

func (w *partitionWriter) noteStoredHere(r *state.PartitionRecord, p *evidence.Partition, was *previous.Partition) {
	r.StoredIn, r.Stored = w.Outcome.Report.RunID, p.Digest
	if p.Carried {
		r.Request = was.Request
	} else if !p.Quarantined && !p.Unversioned {
		r.Request = w.digests.Of(p.Source, p.Format())
	}
	rest := w.remainders[p.Path]
	if rest == nil {
		return
	}
	r.Stored.Add(rest.Digest)
	r.Files += rest.Files()
	r.Rows = profile.AddRows(r.Rows, rest.Rows())
	if r.Request != was.Request {
		// Files that were observed in two ways cannot be carried together.
		r.Request = ""
	}
}

// unlisted yields the stored partitions that this run did not list and the next should
// still know of, each with the segments that this run stores anew for it.
func (w *partitionWriter) unlisted(yield func(state.PartitionRecord, []spool.Segment) bool) {
	for key, was := range w.Previous.Partitions {
		if w.Evidence.LakeOf(key).Find(key.Path) != nil || w.forgets(was) {
			continue
		}
		record := was.PartitionRecord
		record.Listed = state.Digest{}
		if vanished, gone := w.Outcome.Vanished[key]; gone {
			record.Gone, record.StoredIn, record.Worst = true, "", vanished.Severity
			record.Retired = vanished.Retired
		}
		var stored []spool.Segment
		if w.compacting && !record.Gone && was.Segments != nil {
			record.StoredIn, stored = w.Outcome.Report.RunID, was.Segments
		}
		if !yield(record, stored) {
			return
		}
	}
}

// forgets reports whether a partition that was not listed leaves the state. One that
// vanished stays for as long as that fails, so that the next run fails too.
func (w *partitionWriter) forgets(was *previous.Partition) bool {
	if w.Request.IsCutover() {
		// The other side tells what is missing.
		return w.Evidence.WouldHaveListed(w.Request.Scope, &was.PartitionRecord)
	}
	return w.Outcome.Vanished[was.PartitionKey].Forgotten
}

// profiles yields those that this run is to hold, with their file kinds numbered anew.
func (w *partitionWriter) profiles(yield func(state.Profiles, error) bool) {
	records := w.Evidence.Spool
	var packed protocol.Observations
	write := func(key state.PartitionKey, segments []spool.Segment) (more bool) {
		for _, segment := range segments {
			packed = packed[:0]
			for _, observation := range records.Each(segment) {
				packed.Append(observation, &w.kinds)
			}
			stored := state.Profiles{PartitionKey: key, Folder: records.PackedListing(segment), Observations: packed}
			if !yield(stored, records.Err()) {
				return false
			}
		}
		return true
	}
	for _, p := range w.Evidence.Partitions {
		if !w.storesProfilesOf(p) {
			continue
		}
		segments := p.Segments
		if rest := w.remainders[p.Path]; rest != nil {
			segments = slices.Concat(segments, rest.Segments)
		}
		if !write(p.Key(), segments) {
			return
		}
	}
	for record, segments := range w.unlisted {
		if !write(record.PartitionKey, segments) {
			return
		}
	}
}
