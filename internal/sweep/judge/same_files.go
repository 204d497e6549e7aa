package judge

import (
	"fmt"

	"lakesweep/internal/state"
	"lakesweep/internal/sweep/evidence"
	"lakesweep/internal/words"
)

// sameFilesNotes names the tables in which links make some of the target's partitions hold the source's own files.
func (in *inquiry) sameFilesNotes() []string {
	if !in.request.VersionsIdentifyFiles {
		return nil
	}
	var tables []string
	partitions := 0
	for _, table := range in.outcome.Tables {
		ofSource, before := map[state.Digest]bool{}, partitions
		for p := range table.Source.Listed {
			ofSource[evidence.Of(p).Digest] = true
		}
		for p := range table.Target.Listed {
			if collected := evidence.Of(p); ofSource[collected.Digest] && collected.Digest != (state.Digest{}) {
				partitions++
			}
		}
		if partitions > before {
			tables = append(tables, table.Name)
		}
	}
	if partitions == 0 {
		return nil
	}
	const format = "Links give the target the source's own files, which were compared with themselves: %s%s."
	return []string{fmt.Sprintf(format, words.Count(partitions, "partition"), inTables(tables...))}
}
