package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Hidden reports whether query engines such as Spark and Hive skip a file or folder of this name.
func Hidden(name string) bool {
	return name == "" || name[0] == '.' || name[0] == '_' && !strings.Contains(name, "=") ||
		strings.HasSuffix(name, "_$folder$") || strings.HasSuffix(name, "._COPYING_") ||
		// Delta keeps these beside its data.
		strings.HasPrefix(name, "deletion_vector_") && strings.HasSuffix(name, ".bin")
}

// writersFolders start the names of the hidden folders that engines keep for themselves.
var writersFolders = []string{
	"_temporary", "_tmp", "_task_tmp", "_scratchdir", "_impala_insert_staging", "_logs", "_metadata", "_checkpoint",
	"_delta_", "_change_data", "_symlink_format_manifest", "_spark_metadata", "_dlt_", "__magic", "__MACOSX",
	"__pycache__", "_$",
}

// mayHideData reports whether a folder is hidden by a name that a person may have given to a table.
func mayHideData(name string) bool {
	isWriters := func(start string) bool { return strings.HasPrefix(name, start) }
	return strings.HasPrefix(name, "_") && Hidden(name) && !slices.ContainsFunc(writersFolders, isWriters)
}

// Globs are the patterns of --exclude. A pattern without a slash matches a file or folder
// of that name at any depth. Any other pattern matches a path from the lake's root.
type Globs []string

// Check refuses a malformed pattern.
func (g Globs) Check() error {
	for _, pattern := range g {
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("%q is no valid pattern: close its brackets, or put \\ before them", pattern)
		}
	}
	return nil
}

func (g Globs) match(folder, name string) bool {
	return slices.ContainsFunc(g, func(pattern string) bool {
		pattern = strings.TrimSuffix(pattern, "/")
		if !strings.Contains(pattern, "/") {
			return doublestar.MatchUnvalidated(pattern, name)
		}
		pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
		return doublestar.MatchUnvalidated(pattern, JoinPath(folder, name))
	})
}

// Ignores reports whether a walk would skip the file at this relative path.
func (g Globs) Ignores(relative string) bool {
	for name := range strings.SplitSeq(relative, "/") {
		if name != "" && Hidden(name) {
			return true
		}
	}
	return len(g) > 0 && g.Match(relative)
}

// Match reports whether a pattern matches the file at this relative path, or a folder above it.
func (g Globs) Match(relative string) bool {
	folder := ""
	for name := range strings.SplitSeq(relative, "/") {
		if g.match(folder, name) {
			return true
		}
		folder = JoinPath(folder, name)
	}
	return false
}
