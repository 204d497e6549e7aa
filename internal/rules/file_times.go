package rules

import (
	"fmt"
	"maps"
	"slices"

	"lakesweep/internal/partition"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
)

// JudgeByFileTimes calls judge with a table's timeline. If the table has no time key, and each of its
// files has a time in its name, judge gets a timeline of those times instead. That is only for the rules
// about shapes, since a file is no partition: it cannot be late, short or gone.
func JudgeByFileTimes(log *Log, settings Settings, t Timeline, judge func(Timeline)) {
	var dated *datedFiles
	if mayNeedFileTimes(settings, t) {
		dated = readFileTimes(t.Times[0].Partitions)
	}
	if dated == nil {
		judge(t)
		return
	}
	t.Times = dated.times
	before := len(log.Faults)
	judge(t)
	log.Faults = append(log.Faults[:before], dated.restore(log.Faults[before:])...)
}

// mayNeedFileTimes spares the work, and the memory for each file, where the order of files cannot matter.
func mayNeedFileTimes(settings Settings, t Timeline) bool {
	if len(t.Times) != 1 || len(t.Times[0].Time) > 0 {
		return false
	}
	shapes := map[*shape.Shape]bool{}
	for _, p := range t.Times[0].Partitions {
		for _, g := range p.Groups {
			if _, dated := partition.FileTime(p.FirstOf(&g)); !dated {
				return false
			}
			shapes[g.Shape] = true
		}
	}
	return len(shapes) > 1 || HoldsJSON(t.Times[0].Partitions) || len(settings.Request.JSONColumns) > 0
}

// datedFiles is a table cut into slices, each of which stands in for a partition.
type datedFiles struct {
	times  []Moment
	slices map[*profile.Partition]*timeSlice
}

// timeSlice is one partition's files of one time.
type timeSlice struct {
	of    *profile.Partition
	files profile.Files
	// places are the files' places in the real partition.
	places []int
}

// readFileTimes returns nil if some file has no time.
func readFileTimes(partitions []*profile.Partition) *datedFiles {
	byTime := map[int64][]*timeSlice{}
	for _, p := range partitions {
		for place, file := range p.Readable() {
			at, dated := partition.FileTime(file.Name)
			if !dated {
				return nil
			}
			all := byTime[at]
			if len(all) == 0 || all[len(all)-1].of != p {
				all = append(all, &timeSlice{of: p})
				byTime[at] = all
			}
			all[len(all)-1].add(place, *file)
		}
	}
	d := &datedFiles{slices: map[*profile.Partition]*timeSlice{}}
	for _, at := range slices.Sorted(maps.Keys(byTime)) {
		moment := Moment{Time: partition.Time{at}}
		for _, s := range byTime[at] {
			standIn := profile.NewPartition(s.of.Path, s.files)
			standIn.KeyPath, standIn.InRunFolder, standIn.Rank = s.of.KeyPath, s.of.InRunFolder, int32(len(d.slices))
			d.slices[standIn] = s
			moment.Partitions = append(moment.Partitions, standIn)
		}
		d.times = append(d.times, moment)
	}
	return d
}

func (s *timeSlice) add(place int, file profile.File) {
	if file.Contents != nil {
		// Sketches are large, and no rule about shapes reads them.
		file.Contents = new(*file.Contents)
		file.Contents.Sketches = nil
	}
	s.files, s.places = append(s.files, file), append(s.places, place)
}

// blamed appends the places, in the real partition, of the files that a fault names.
func (s *timeSlice) blamed(places []int, fault Fault) []int {
	wholeSlice := fault.Shape == nil && fault.Files.IsEmpty()
	for i := range s.files {
		if wholeSlice || s.files[i].Shape == fault.Shape || fault.Files.Has(i) {
			places = append(places, s.places[i])
		}
	}
	return places
}

// restore ties faults to the real partitions, as one for each partition and list of changes.
func (d *datedFiles) restore(faults []Fault) (restored []Fault) {
	type key struct {
		partition *profile.Partition
		changes   string
	}
	indexOf := map[key]int{}
	placesOf := map[int][]int{}
	for _, fault := range faults {
		s := d.slices[fault.Partition]
		if s == nil {
			restored = append(restored, fault)
			continue
		}
		k := key{partition: s.of}
		for _, change := range fault.Changes {
			k.changes += fmt.Sprintf("%#v %d", change.Identity(""), change.Default)
		}
		if _, known := indexOf[k]; !known {
			indexOf[k] = len(restored)
			restored = append(restored, Fault{Partition: s.of, Changes: fault.Changes})
		}
		placesOf[indexOf[k]] = s.blamed(placesOf[indexOf[k]], fault)
	}
	for i, places := range placesOf {
		slices.Sort(places)
		for _, place := range slices.Compact(places) {
			restored[i].Files.Add(place)
		}
	}
	return restored
}
