//go:build unix

package main

import (
	"regexp"
	"strconv"
	"strings"
)

// strayColumns gives files 10,000 shapes in turn, each with a stray column of its own. It writes the
// column's number into what is read of a model, so that the measured process need not hold 10,000 files.
type strayColumns struct {
	filesInARow int
	numbers     [10_000]string
	// models has one for each count of digits.
	models [5]strayModel
}

type strayModel struct {
	data []byte
	// names holds the start and end of the column's name, wherever the file spells it.
	names [][]int
}

func withStrayColumns(filesInARow int, s scenario) scenario {
	strays := &strayColumns{filesInARow: filesInARow}
	s.contents, s.stamp = strays.prepare, strays.stamp
	return s
}

func (s *strayColumns) prepare(int) fileContents {
	for i := range s.numbers {
		s.numbers[i] = strconv.Itoa(i)
	}
	for digits := range s.models {
		name := "stray_" + strings.Repeat("x", digits)
		data := parquetFile(24, 18, ";"+name+" string")
		s.models[digits] = strayModel{data, regexp.MustCompile(name).FindAllIndex(data, -1)}
	}
	return func(file int) []byte { return s.models[len(s.numberOf(file))].data }
}

func (s *strayColumns) numberOf(file int) string { return s.numbers[file/s.filesInARow%len(s.numbers)] }

// stamp takes the whole of a file, since one read brings that.
func (s *strayColumns) stamp(file int, read []byte) {
	number := s.numberOf(file)
	for _, name := range s.models[len(number)].names {
		copy(read[name[1]-len(number):], number)
	}
}
