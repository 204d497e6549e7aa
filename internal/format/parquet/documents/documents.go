// Package documents profiles the JSON documents in a Parquet file's columns of strings, for --json-column.
package documents

import (
	"lakesweep/internal/format/input"
	"lakesweep/internal/format/jsondoc"
	"lakesweep/internal/format/parquet/footer"
	"lakesweep/internal/format/parquet/values"
	"lakesweep/internal/profile"
)

// Read adds the paths of each requested column's documents to the profile. A column that cannot be read is a gap.
func Read(f *input.File, ft *footer.Footer, req profile.Request, p *profile.Profile) error {
	groups, err := values.RowGroups(ft)
	if err != nil {
		return err
	}
	for _, column := range req.JSONColumns {
		if err := readColumn(f, groups, column, req.Sample, p); err != nil {
			return err
		}
	}
	return nil
}

func readColumn(f *input.File, groups []values.RowGroup, column string, sample int, p *profile.Profile) error {
	lease := f.Lease()
	defer lease.Release()
	var docs jsondoc.Column
	docs.ChargeTo(lease)
	reading, err := Strings(f, groups, column, sample, docs.Add)
	switch {
	case err != nil || reading.Column == "":
		return err
	case reading.Unread != "":
		p.AddGap(profile.Gap{Check: profile.CheckJSON, Column: reading.Column, Cause: reading.Unread})
		return nil
	}
	count := profile.JSONColumnCount(column)
	// The count is of files, so a column that was named twice adds to it once.
	if p.EnsureContents().Checked[count] == 0 {
		p.AddChecked(count, 1)
	}
	return docs.Store(p, reading.Column, reading.Whole)
}

// Gaps lists what goes unchecked in a file whose columns cannot be read at all.
func Gaps(req profile.Request) (gaps []profile.Gap) {
	for _, column := range req.JSONColumns {
		gaps = append(gaps, profile.Gap{Check: profile.CheckJSON, Column: column})
	}
	return gaps
}
