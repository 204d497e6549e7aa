package state

import (
	"strings"
	"unique"

	"lakesweep/internal/finding"
	"lakesweep/internal/wire"
)

// A lake may have millions of the records of partitions/ and profiles/, so they
// are packed field by field, without names. Fields may be appended, but never moved.

func encodePartition(p *PartitionRecord) []byte {
	var w wire.Writer
	w.Bool(p.Source)
	w.Text(p.Path)
	w.Text(p.Table)
	w.Text(p.KeyPath)
	w.Text(p.First)
	w.Int(p.Files)
	w.Int(p.Rows)
	w.Len(storeSeverity(p.Worst))
	w.Bytes(p.Listed[:])
	w.Bool(p.Gone)
	w.Bool(p.Rejected)
	w.Text(p.StoredIn)
	w.Bytes(p.Stored[:])
	w.Text(p.Request)
	// Format 1 ends here.
	w.Bool(p.Retired)
	w.Int(p.FirstSeen)
	w.Int(p.LastSeen)
	w.Int(p.MostRows)
	w.Text(string(p.Shapes))
	w.Text(string(p.Findings))
	w.Text(p.LeftOut)
	if p.MostBytes != 0 || p.Backfill != "" {
		w.Int(p.MostBytes)
		w.Text(string(p.Backfill))
	}
	return w
}

func decodePartition(record []byte) (*PartitionRecord, error) {
	r := wire.Read(record)
	digest := func() (d Digest) {
		copied := copy(d[:], r.Bytes())
		if copied != len(d) {
			r.Fail()
		}
		return d
	}
	// Most partitions have the same text in these fields, so they share one copy.
	sharedText := func() string { return unique.Make(r.Text()).Value() }
	p := &PartitionRecord{
		PartitionKey: PartitionKey{Source: r.Bool(), Path: r.Text()},
		Table:        sharedText(),
		KeyPath:      r.Text(),
		First:        r.Text(),
		Files:        r.Int(),
		Rows:         r.Int(),
		Worst:        severities[r.IntBelow(len(severities))],
		Listed:       digest(),
		Gone:         r.Bool(),
		Rejected:     r.Bool(),
		StoredIn:     sharedText(),
		Stored:       digest(),
		Request:      sharedText(),
	}
	if strings.HasSuffix(p.Path, p.KeyPath) {
		p.KeyPath = p.Path[len(p.Path)-len(p.KeyPath):]
	}
	if !r.More() {
		p.MostRows = max(p.Rows, 0)
		return p, r.Err()
	}
	p.Retired = r.Bool()
	p.FirstSeen, p.LastSeen, p.MostRows = r.Int(), r.Int(), r.Int()
	p.Shapes, p.Findings = ShapeSet(sharedText()), finding.Set(sharedText())
	p.LeftOut = r.Text()
	if r.More() {
		p.MostBytes, p.Backfill = r.Int(), ShapeSet(sharedText())
	}
	return p, r.Err()
}

// encodeProfiles stores the files and observations as workers packed them, since
// repacking would cost more than the rest of a commit. Tests here pin those packings.
func encodeProfiles(p *Profiles) []byte {
	var w wire.Writer
	w.Bool(p.Source)
	w.Text(p.Path)
	w.Bytes(p.Folder)
	w.Bytes(p.Observations)
	return w
}

func decodeProfiles(record []byte) (Profiles, error) {
	r := wire.Read(record)
	p := Profiles{
		PartitionKey: PartitionKey{Source: r.Bool(), Path: r.Text()},
		Folder:       r.Bytes(),
		Observations: r.Bytes(),
	}
	return p, r.Err()
}
