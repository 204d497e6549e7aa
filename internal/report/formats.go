// Package report writes the result of a run for people and programs. Each format has a file of its own, and
// a row in the table below.
package report

import (
	"fmt"
	"io"
	"path"
	"strings"

	"lakesweep/internal/outcome"
)

// Format is one kind of file that --out writes.
type Format struct {
	Extension string
	Write     func(io.Writer, *outcome.Run) error
	// Waivers means that the format needs to know which partitions each finding covers.
	Waivers bool
	// Rows means that it holds the rows that differ.
	Rows bool
}

var formats = []Format{
	{Extension: ".json", Write: WriteJSON},
	{Extension: ".csv", Write: writeCSV},
	{Extension: ".yaml", Write: writeWaivers, Waivers: true},
	{Extension: ".yml", Write: writeWaivers, Waivers: true},
	{Extension: ".html", Write: writeHTML},
	{Extension: ".md", Write: writeMarkdown},
	{Extension: ".xml", Write: writeJUnit},
	{Extension: ".sarif", Write: writeSARIF},
	{Extension: ".prom", Write: writeProm},
	{Extension: ".parquet", Write: writeRows, Rows: true},
}

// FormatOf picks a format by a file's name.
func FormatOf(name string) (Format, error) {
	var known []string
	for _, format := range formats {
		if strings.EqualFold(path.Ext(name), format.Extension) {
			return format, nil
		}
		known = append(known, format.Extension)
	}
	return Format{}, fmt.Errorf("the name %q should end in one of %s", name, strings.Join(known, " "))
}
