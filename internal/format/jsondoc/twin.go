package jsondoc

import "lakesweep/internal/profile/jsonpaths"

// twin is a copy of a tree's paths, in which another goroutine can count. It cannot grow, so
// adding its counts leaves the original just as if that had done the counting.
type twin struct {
	// pairs holds each copy and its original.
	pairs [][2]*node
	// paths and flushes are the original's when it was copied.
	paths, flushes int
}

// copyInto makes an empty tree the twin of this one.
func (t *tree) copyInto(empty *tree) twin {
	w := twin{paths: t.paths, flushes: t.flushes}
	empty.frozen = true
	if t.root.rest == &t.root {
		empty.disableCounting()
	} else {
		w.copy(&empty.root, &t.root)
	}
	return w
}

func (w *twin) copy(into, original *node) *node {
	if original == nil {
		return nil
	}
	if into == nil {
		into = &node{key: original.key}
	}
	w.pairs = append(w.pairs, [2]*node{into, original})
	into.element, into.rest = w.copy(nil, original.element), w.copy(nil, original.rest)
	if len(original.members) > 0 {
		into.byKey = make(map[string]*node, len(original.members))
	}
	for _, member := range original.members {
		into.byKey[member.key] = w.copy(nil, member)
	}
	return into
}

// isCurrent reports whether it has every path of the original.
func (w *twin) isCurrent(t *tree) bool { return w.flushes == t.flushes && w.paths == t.paths }

// standsFor reports whether its counts can be added. Newer paths are no obstacle, but a flush replaces nodes.
func (w *twin) standsFor(t *tree) bool { return w.flushes == t.flushes && !t.isLarge() }

func (w *twin) clear() {
	for _, pair := range w.pairs {
		n := pair[0]
		n.counts, n.documents, n.repeats = jsonpaths.Counts{}, 0, 0
	}
}

func (w *twin) addToOriginal() {
	for _, pair := range w.pairs {
		n, original := pair[0], pair[1]
		for class, count := range n.counts {
			original.counts[class] += count
		}
		original.documents += n.documents
		original.repeats += n.repeats
	}
}
