package collect

import (
	"errors"
	"fmt"
	"slices"

	"lakesweep/internal/profile"
	"lakesweep/internal/protocol"
	"lakesweep/internal/sweep/dispatch"
	"lakesweep/internal/sweep/evidence"
)

// batch is some segments for one worker, from their packing until their result is in.
// It implements dispatch.Batch.
type batch struct {
	collector *collector
	weight
	items []item
	pairs []protocol.Pair
	task  protocol.Task
	// suspect marks half of a batch that crashed its workers.
	suspect bool
}

// Files implements dispatch.Batch.
func (b *batch) Files() int { return b.files }

// Encode implements dispatch.Batch.
func (b *batch) Encode() (key string, message []byte, err error) {
	pieces, err := b.pieces()
	if err != nil {
		return "", nil, err
	}
	encoded := protocol.Batch{Job: b.collector.job, Suspect: b.suspect, Pairs: b.pairs, Pieces: pieces}
	encoded.Task, encoded.Schemas = b.task, b.schemas
	encoded.Divisible, encoded.MayCompress = true, true
	// A mapping may be large, and a batch needs only what concerns its pairs.
	tables := make([]string, len(b.pairs))
	for i, pair := range b.pairs {
		tables[i] = pair.Table
	}
	encoded.Tolerance.Mapping = b.collector.evidence.Mapping.For(slices.Compact(tables))
	message, err = encoded.Encode()
	return b.items[0].partition.Path, message, err
}

func (b *batch) pieces() ([]protocol.Piece, error) {
	c := b.collector
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, errClosed
	}
	pieces := make([]protocol.Piece, len(b.items))
	for i, item := range b.items {
		p := item.partition
		listing := c.evidence.Spool.PackedListing(*item.segment())
		pieces[i] = protocol.Piece{Partition: int(p.Number), Source: p.Source, Folder: listing}
		if len(b.pairs) > 0 {
			pieces[i].Path, pieces[i].KeyPath = p.Path, p.KeyPath
		}
	}
	return pieces, c.evidence.Spool.Err()
}

var errMiscounted = errors.New("a worker's result does not account for every file of its batch")

// A worker of an earlier release would silently skip what it does not know of, such as a file's deletes.
var errOtherRelease = errors.New("a worker reads files otherwise than this coordinator: run one release on all")

// refusalOf returns why a result cannot be used at all, or nil.
func refusalOf(result *protocol.Result) error {
	switch {
	case result.Decoder != profile.DecoderVersion:
		return errOtherRelease
	case result.Refusal != "":
		return fmt.Errorf("a worker could not do a batch: %s", result.Refusal)
	}
	return nil
}

// Accept implements dispatch.Batch.
func (b *batch) Accept(message []byte) ([]dispatch.Batch, error) {
	c := b.collector
	records := c.evidence.Spool
	result, err := protocol.DecodeResult(message, &records.Shapes)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := refusalOf(result); err != nil {
		return nil, err
	}
	switch {
	case result.Fits > 0 && b.files > 1:
		c.evidence.Counts.Cost.Reads += result.Reads
		c.evidence.Counts.Cost.Bytes += result.Bytes
		return b.divide(result.Fits), records.Err()
	case result.Crashed && b.files > 1:
		return b.halves(), records.Err()
	case result.Crashed:
		b.pairs = nil
		result.Pieces = []protocol.Observations{crashedFile()}
	default:
		c.noteCache(result)
	}
	if !b.isAccountedFor(result) {
		return nil, errMiscounted
	}
	b.addToEvidence(result)
	return nil, records.Err()
}

var crashed = &profile.Unreadable{
	Reason:  profile.Unsupported,
	Message: "every worker that tried it crashed or stopped answering, as one does that runs out of memory",
}

func crashedFile() (packed protocol.Observations) {
	packed.Append(&protocol.Observation{Unreadable: crashed}, nil)
	return packed
}

func (b *batch) isAccountedFor(result *protocol.Result) bool {
	if len(result.Pieces) != len(b.items) {
		return false
	}
	for i, item := range b.items {
		var observed int32
		for _, err := range result.Pieces[i].Each(result.FileKinds) {
			if err != nil {
				return false
			}
			observed++
		}
		if observed != item.segment().Files {
			return false
		}
	}
	return true
}

func (b *batch) addToEvidence(result *protocol.Result) {
	e := b.collector.evidence
	// A follow-up looks at files that the first round has counted.
	firstRound := b.task == protocol.Read || b.task == protocol.Warm
	for i, item := range b.items {
		e.Spool.Observe(item.segment(), result.Pieces[i], result.FileKinds)
		if firstRound {
			b.collector.settle(item.partition, *item.segment(), &e.Counts.Files.Read)
		}
	}
	for _, pair := range b.pairs {
		b.items[pair.First].partition.ComparedByWorker = true
	}
	if len(result.Logs) > 0 {
		kinds := e.Spool.AddKinds(result.FileKinds)
		e.WorkerLogs = append(e.WorkerLogs, evidence.WorkerLog{Logs: e.Spool.Add(result.Logs), Kinds: kinds})
	}
	e.Counts.Files.Read -= result.Cached
	e.Counts.Files.Cached += result.Cached
	e.Counts.Cost.Reads += result.Reads
	e.Counts.Cost.Bytes += result.Bytes
}
