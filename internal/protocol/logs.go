package protocol

import (
	"lakesweep/internal/finding"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/shape"
	"lakesweep/internal/wire"
)

// Logs is what comparing a batch's pairs found: one packed rules.Log for each table.
// Partitions are given by the coordinator's numbers, and shapes by the result's file kinds.
type Logs []byte

// none stands for a fault that has no partition, or no shape.
const none = -1

type packedLog struct {
	// Changes holds each list of changes once, since many faults share one.
	Changes [][]finding.Change
	Faults  []packedFault
	Gaps    []packedGap
	Checked map[string]int64
}

type packedFault struct {
	_         struct{} `cbor:",toarray"`
	Partition int
	// FileKind is an index into the result's file kinds, and Changes into the log's lists.
	FileKind, Changes int
	Files             []rules.Run
}

type packedGap struct {
	finding.Gap
	Count int64
}

// PackLogs returns nil if there is nothing in the logs.
func PackLogs(
	logs map[string]*rules.Log, kinds []profile.FileKind, partitionNumbers map[*profile.Partition]int,
) (Logs, error) {
	kindNumbers := map[*shape.Shape]int{nil: none}
	for i, kind := range kinds {
		kindNumbers[kind.Shape] = i
	}
	packed := map[string]*packedLog{}
	for table, log := range logs {
		if len(log.Faults)+len(log.Gaps)+len(log.Checked) > 0 {
			packed[table] = packLog(log, kindNumbers, partitionNumbers)
		}
	}
	if len(packed) == 0 {
		return nil, nil
	}
	return wire.Marshal(packed)
}

func packLog(log *rules.Log, kindNumbers map[*shape.Shape]int, partitionNumbers map[*profile.Partition]int) *packedLog {
	packed := &packedLog{Checked: log.Checked}
	listNumbers := map[rules.ListID]int{}
	for _, fault := range log.Faults {
		list := fault.List()
		if _, known := listNumbers[list]; !known {
			listNumbers[list] = len(packed.Changes)
			packed.Changes = append(packed.Changes, fault.Changes)
		}
		partition, known := partitionNumbers[fault.Partition]
		if !known {
			partition = none
		}
		packed.Faults = append(packed.Faults, packedFault{
			Partition: partition,
			FileKind:  kindNumbers[fault.Shape],
			Changes:   listNumbers[list],
			Files:     fault.Files.Runs(),
		})
	}
	for gap, count := range log.Gaps {
		packed.Gaps = append(packed.Gaps, packedGap{gap, count})
	}
	return packed
}

// Unpack returns the logs by table. The function must return nil for a number that it does not know.
func (l Logs) Unpack(
	kinds []profile.FileKind, partition func(number int) *profile.Partition,
) (map[string]*rules.Log, error) {
	var packedLogs map[string]packedLog
	if err := wire.Unmarshal(l, &packedLogs); err != nil {
		return nil, err
	}
	logs := map[string]*rules.Log{}
	for table, packed := range packedLogs {
		log := &rules.Log{Checked: packed.Checked}
		for _, gap := range packed.Gaps {
			log.Skip(gap.Gap, gap.Count)
		}
		for _, f := range packed.Faults {
			fault := rules.Fault{Partition: partition(f.Partition), Files: rules.FilesIn(f.Files...)}
			unknownPartition := fault.Partition == nil && f.Partition != none
			unknownChanges := f.Changes < 0 || f.Changes >= len(packed.Changes)
			if unknownPartition || unknownChanges || f.FileKind >= len(kinds) {
				return nil, wire.ErrDamaged
			}
			fault.Changes = packed.Changes[f.Changes]
			if f.FileKind >= 0 {
				fault.Shape = kinds[f.FileKind].Shape
			}
			log.Blame(fault)
		}
		logs[table] = log
	}
	return logs, nil
}
