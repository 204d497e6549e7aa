// Package engine is --check duckdb: it asks a real engine whether it reads each shape as we do.
package engine

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/files"
	"lakesweep/internal/shape"
)

// Choose picks the first file of each distinct Parquet shape, since files of one
// shape look the same to DuckDB.
func Choose(partitions iter.Seq[*profile.Partition]) []rules.Sample {
	firsts := map[*shape.Shape]rules.Sample{}
	for p := range partitions {
		for _, g := range p.Groups {
			if g.Shape.Format != shape.Parquet {
				continue
			}
			first, seen := firsts[g.Shape]
			name := p.FirstOf(&g)
			if !seen || p.PathOf(name) < first.Partition.PathOf(first.Name) {
				firsts[g.Shape] = rules.Sample{Partition: p, Name: name, Shape: g.Shape}
			}
		}
	}
	return slices.Collect(maps.Values(firsts))
}

// Judge blames every file of a shape for what DuckDB made of one. It returns a log
// for each table, and an error beside them if DuckDB was not shown every sample.
func Judge(answers []rules.Answer, tables map[string][]*profile.Partition) (map[string]*rules.Log, error) {
	disagreements := map[*shape.Shape][]finding.Change{}
	var trouble string
	for _, answer := range answers {
		if answer.File.Unreadable != nil {
			trouble = max(trouble, answer.File.Unreadable.Message)
			continue
		}
		disagreements[answer.Shape] = files.DescribeFlaws(answer.File.EnsureContents().Flaws)
	}

	logs := map[string]*rules.Log{"": {}}
	for name, partitions := range tables {
		logs[name] = &rules.Log{}
		rules.BlameShapes(logs[name], partitions, func(s *shape.Shape) []finding.Change { return disagreements[s] })
		logs[name].Count(rules.FilesCheckedBy(profile.CheckDuckDB), filesOfShapes(partitions, disagreements))
	}
	logs[""].Count(profile.CheckDuckDB, int64(len(disagreements)))
	if trouble != "" {
		return logs, fmt.Errorf("DuckDB could not be shown every shape: %s", trouble)
	}
	return logs, nil
}

// filesOfShapes counts the files with rows whose shape DuckDB was shown, since one file stands for its shape.
func filesOfShapes(partitions []*profile.Partition, shown map[*shape.Shape][]finding.Change) (files int64) {
	for _, p := range partitions {
		for _, g := range p.Groups {
			if _, wasShown := shown[g.Shape]; wasShown && g.Rows != 0 {
				files += g.Files
			}
		}
	}
	return files
}
