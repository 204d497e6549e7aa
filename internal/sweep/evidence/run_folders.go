package evidence

import (
	"maps"
	"slices"
	"strings"

	"lakesweep/internal/partition"
	"lakesweep/internal/profile"
	"lakesweep/internal/store"
)

// FoldRunFolders takes run folders out of the names of some lakes' tables and partitions. Only
// the whole listing can tell which folders those are. Each keeps a Partition of its own, with
// its real Path, and those that now have one table and one KeyPath are judged together.
func (e *Evidence) FoldRunFolders(lakes []*Lake, depth int) {
	runs := map[*Lake]map[string]bool{}
	for _, lake := range lakes {
		runs[lake] = lake.runFolders(depth)
	}
	for _, lake := range lakes {
		other := e.Source
		if lake.IsSource {
			other = e.Target
		}
		kept := lake.foldersOfTheirOwn(len(runs[lake]) > 0)
		lake.fold(depth, func(run string) bool { return kept[run] || runs[other][spelling(run)] })
	}
}

// spelling is the same for a folder on either side of a cutover.
func spelling(folder string) string {
	return strings.ToLower(partition.Canonical(partition.Keys(folder)))
}

func (l *Lake) runFolders(depth int) map[string]bool {
	runs := map[string]bool{}
	for p := range l.All {
		for run := range partition.RunFolders(p.Path, depth) {
			runs[spelling(run)] = true
		}
	}
	return runs
}

// foldersOfTheirOwn returns the folders that are no run folders whatever they are called:
// those that hold a table's log, and UUIDs that hold other folders.
func (l *Lake) foldersOfTheirOwn(needed bool) map[string]bool {
	own := map[string]bool{}
	if !needed {
		return own
	}
	for folder := range l.Survey.Formats {
		for ; folder != ""; folder, _ = store.SplitPath(folder) {
			own[folder] = true
		}
	}
	for p := range l.All {
		for folder, _ := store.SplitPath(p.Path); folder != ""; {
			parent, name := store.SplitPath(folder)
			if partition.IsUUID(name) {
				own[folder] = true
			}
			folder = parent
		}
	}
	return own
}

func (l *Lake) fold(depth int, keep func(runFolder string) bool) {
	left := map[*Table]bool{}
	for p := range l.All {
		folded := partition.Fold(p.Path, depth, keep)
		if folded.Runs == 0 || p.Table.Log != nil {
			continue
		}
		name, keyPath := partition.Split(folded.Path, depth)
		// A table with a log has the files that its log names, and no others.
		into := l.Tables[name]
		if into != nil && into.Log != nil {
			continue
		}
		p.InRunFolder, p.KeyPath = new(folded), keyPath
		if name == p.Table.Name {
			continue
		}
		left[p.Table] = true
		p.Table = l.table(name)
		p.Table.Partitions = append(p.Table.Partitions, &p.Partition)
	}
	for table := range left {
		moved := func(p *profile.Partition) bool { return Of(p).Table != table }
		table.Partitions = slices.DeleteFunc(table.Partitions, moved)
		if len(table.Partitions) == 0 {
			delete(l.Tables, table.Name)
		}
	}
	l.renameSurvey(depth)
}

// renameSurvey gives what the listing noted of each table the table's new name.
func (l *Lake) renameSurvey(depth int) {
	l.hidden = nil
	for i := range l.Unlisted {
		l.Unlisted[i].Table = l.PresentName(l.Unlisted[i].Table, depth)
		l.hidden.Add(l.Unlisted[i].Folder)
	}
	keys := l.Survey.Keys
	for _, old := range slices.Collect(maps.Keys(keys)) {
		name := l.PresentName(old, depth)
		if name == old {
			continue
		}
		maps.Copy(keys[old], keys[name])
		keys[name] = keys[old]
		delete(keys, old)
	}
}

// PresentName returns what a table is called now, given a name that may hold run folders.
func (l *Lake) PresentName(table string, depth int) string {
	folded := partition.Fold(table, depth, nil)
	if folded.Runs == 0 || l.Tables[table] != nil {
		return table
	}
	name, _ := partition.Split(folded.Path, depth)
	return name
}
