package rules

import (
	"sort"
)

// FileSet is a set of files, given as runs of their indexes in a partition's Records. The zero value
// is empty. Copies share their files. It is one word, since few of a million faults have any.
type FileSet struct{ runs *[]Run }

// Run is the indexes from First up to, but not including, End.
type Run struct{ First, End int32 }

// FilesIn returns the set of some runs, which must be in order.
func FilesIn(runs ...Run) FileSet {
	if len(runs) == 0 {
		return FileSet{}
	}
	return FileSet{&runs}
}

// Runs returns the set's runs, in order.
func (s FileSet) Runs() []Run {
	if s.IsEmpty() {
		return nil
	}
	return *s.runs
}

// IsEmpty reports whether the set has no file.
func (s FileSet) IsEmpty() bool { return s.runs == nil }

// Add appends an index, which must be greater than all the others.
func (s *FileSet) Add(place int) {
	if s.IsEmpty() {
		s.runs = new([]Run)
	}
	runs := *s.runs
	if len(runs) > 0 && runs[len(runs)-1].End == int32(place) {
		runs[len(runs)-1].End++
		return
	}
	*s.runs = append(*s.runs, Run{int32(place), int32(place) + 1})
}

// Len counts the files.
func (s FileSet) Len() (n int64) {
	for _, run := range s.Runs() {
		n += int64(run.End - run.First)
	}
	return n
}

// Has reports whether the set holds the file at an index.
func (s FileSet) Has(place int) bool {
	runs := s.Runs()
	i := sort.Search(len(runs), func(i int) bool { return int(runs[i].End) > place })
	return i < len(runs) && int(runs[i].First) <= place
}
