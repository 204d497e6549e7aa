// Package pagecheck walks a Parquet file's pages, for --check pages. It holds each page's
// header, checksum and repetition levels to the footer and the offset index, and decodes no value.
package pagecheck

import (
	"cmp"
	"slices"

	"lakesweep/internal/finding"
	"lakesweep/internal/format/codec"
	"lakesweep/internal/format/input"
	"lakesweep/internal/format/parquet/footer"
	"lakesweep/internal/profile"
)

// indexReadAhead is how far to read ahead among offset indexes, which lie together and are small.
const indexReadAhead = 256 << 10

// fileWalk checks one file's pages.
type fileWalk struct {
	writer        string
	contents      *profile.Contents
	data, indexes window
	prefix        codec.Prefix
	// unclaimed is the bytes that no chunk or index has claimed yet. It bounds
	// the work when a footer points many chunks at the same pages.
	unclaimed    int64
	pagesChecked int64
	reported     map[report]bool
}

// report is a flaw or a gap, which is recorded only once for a column.
type report struct {
	column string
	rule   finding.Rule
	gap    profile.Cause
	codec  string
}

// Read adds to the profile the flaws of the file's pages, and the chunks that could not be checked.
func Read(f *input.File, ft *footer.Footer, _ profile.Request, p *profile.Profile) error {
	need, err := memoryFor(ft)
	if err != nil {
		return err
	}
	release, err := f.Reserve(need)
	if err != nil {
		return err
	}
	defer release()
	w := fileWalk{
		writer:    ft.Writer,
		contents:  p.EnsureContents(),
		data:      window{file: f, limit: ft.DataEnd, readAhead: windowSize},
		indexes:   window{file: f, limit: ft.DataEnd, readAhead: indexReadAhead},
		unclaimed: ft.DataEnd,
	}
	defer w.data.close()
	defer w.indexes.close()
	defer w.prefix.Close()

	err = w.walk(ft)
	if w.pagesChecked > 0 {
		p.AddChecked(profile.CheckPages, w.pagesChecked)
	}
	return err
}

// memoryFor is what the windows need, and the levels of the largest chunk, which only lists have expanded.
func memoryFor(ft *footer.Footer) (need int64, err error) {
	err = ft.EachGroup(func(g *footer.Group) error {
		for i := range g.Chunks {
			if chunk := &g.Chunks[i]; ft.Schema.Leaves[i].Repetition > 0 {
				need = max(need, footer.Codecs[chunk.Codec].PrefixMemory(chunk.Uncompressed))
			}
		}
		return nil
	})
	return need + min(ft.DataEnd, windowSize) + min(ft.DataEnd, indexReadAhead), err
}

func (w *fileWalk) walk(ft *footer.Footer) error {
	walks := make([]chunkWalk, len(ft.Schema.Leaves))
	inFileOrder := make([]*chunkWalk, len(walks))
	for i := range walks {
		leaf := ft.Schema.Leaves[i]
		walks[i] = chunkWalk{fileWalk: w, leaf: leaf, counts: make(levelCounts, leaf.Repetition+1)}
		inFileOrder[i] = &walks[i]
	}
	byOffset := func(a, b *chunkWalk) int { return cmp.Compare(a.chunk.Pages.Offset, b.chunk.Pages.Offset) }
	return ft.EachGroup(func(g *footer.Group) error {
		for i := range walks {
			walks[i].reset(g, &g.Chunks[i])
		}
		slices.SortStableFunc(inFileOrder, byOffset)
		for _, walk := range inFileOrder {
			walk.run()
			if err := w.err(); err != nil {
				return err
			}
		}
		for i := 1; i < len(walks); i++ {
			walks[i].compareWith(&walks[i-1])
		}
		return nil
	})
}

// err is the store's or the context's. Flaws that were found after it are not to be trusted.
func (w *fileWalk) err() error {
	return cmp.Or(w.data.err, w.indexes.err, w.data.file.Context().Err())
}

// isNew reports whether this is the first time that it is asked about a report.
func (w *fileWalk) isNew(r report) bool {
	if w.reported[r] {
		return false
	}
	if w.reported == nil {
		w.reported = map[report]bool{}
	}
	w.reported[r] = true
	return true
}
