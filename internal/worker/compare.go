package worker

import (
	"cmp"
	"iter"

	"lakesweep/internal/check"
	"lakesweep/internal/profile"
	"lakesweep/internal/protocol"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/cutover"
)

// comparePairs compares each pair's target with its source, and returns what it found in each table.
func (b *activeBatch) comparePairs(kinds []profile.FileKind) (protocol.Logs, error) {
	if len(b.Pairs) == 0 {
		return nil, nil
	}
	settings := rules.Settings{Tolerance: b.Tolerance, Request: b.Request}
	comparer := cutover.Comparer{Settings: settings, Checks: check.Requested(b.Request)}
	logs := map[string]*rules.Log{}
	partitionNumbers := map[*profile.Partition]int{}
	var unpackErr error
	for _, listed := range b.Pairs {
		pair := rules.Pair{Keys: rules.KeysOf(listed.Keys...), Access: listed.Access}
		pair.Names = b.Tolerance.Mapping.In(listed.Table)
		for piece, files := range b.partitionsOf(listed) {
			partition := newPartition(piece, packedFiles{files: files, err: &unpackErr})
			partitionNumbers[partition] = piece.Partition
			if partition.Source {
				pair.Source = append(pair.Source, partition)
			} else {
				pair.Target = append(pair.Target, partition)
			}
		}
		if logs[listed.Table] == nil {
			logs[listed.Table] = &rules.Log{}
		}
		comparer.Compare(logs[listed.Table], pair)
	}
	if unpackErr != nil {
		return nil, unpackErr
	}
	return protocol.PackLogs(logs, kinds, partitionNumbers)
}

// partitionsOf yields, for each partition of a pair, its first piece and the files of all its pieces.
func (b *activeBatch) partitionsOf(pair protocol.Pair) iter.Seq2[*protocol.Piece, []file] {
	return func(yield func(*protocol.Piece, []file) bool) {
		for first := pair.First; first < pair.End; {
			piece := &b.Pieces[first]
			last := first
			for last+1 < pair.End && b.Pieces[last+1].Partition == piece.Partition {
				last++
			}
			if !yield(piece, b.files[b.folders[first].first:b.folders[last].end]) {
				return
			}
			first = last + 1
		}
	}
}

func newPartition(piece *protocol.Piece, records packedFiles) *profile.Partition {
	partition := &profile.Partition{Path: piece.Path, KeyPath: piece.KeyPath, Source: piece.Source, Records: records}
	for i := range records.files {
		f := &records.files[i]
		if f.Unreadable != nil {
			partition.Unread++
		} else {
			partition.Add(profile.Group{FileKind: &f.FileKind, Files: 1, Rows: f.Rows, First: profile.NameRef(i)})
		}
	}
	return partition
}

// packedFiles unpacks a partition's files one at a time, since their contents may be large.
type packedFiles struct {
	files []file
	// err receives the error of a file that cannot be unpacked.
	err *error
}

// All implements profile.Records.
func (p packedFiles) All() iter.Seq2[int, *profile.File] {
	return func(yield func(int, *profile.File) bool) {
		for i := range p.files {
			unpacked, err := p.files[i].File(*p.files[i].DataFile, true)
			if err != nil {
				*p.err = err
				return
			}
			if !yield(i, unpacked) {
				return
			}
		}
	}
}

// NameAt implements profile.Records.
func (p packedFiles) NameAt(place profile.NameRef) string { return p.files[place].Name }

// CompareNames implements profile.Records.
func (p packedFiles) CompareNames(a, b profile.NameRef) int {
	return cmp.Compare(p.NameAt(a), p.NameAt(b))
}
