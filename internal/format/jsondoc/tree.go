package jsondoc

import (
	"slices"
	"strings"

	"lakesweep/internal/finding"
	"lakesweep/internal/format/input"
	"lakesweep/internal/profile"
	"lakesweep/internal/profile/jsonpaths"
	"lakesweep/internal/shape"
)

const (
	// MaxPaths is how many paths a file may have, once keys that are data are set aside.
	MaxPaths = 100_000
	// maxKeys is how many keys an object may have before it counts as a map;
	// crowdedKeys takes its place once half of MaxPaths are used.
	maxKeys, crowdedKeys = 10_000, 256
	// maxKeySize bounds the memory of a path. A longer key is taken for a map's key, not a field's name.
	maxKeySize = 1 << 10
	// sparePaths is how many paths may be added before the tree is searched for maps.
	sparePaths = 4096
	// maxDuplicates is how many of a file's duplicate keys are named.
	maxDuplicates = 20
	// pathBytes is what a path takes, less its key: as a node, in the profile, and on its way from one to the other.
	pathBytes = 600
	// unchargedBytes is how much a tree may take without asking, since the number of readers bounds that.
	unchargedBytes = 64 << 10
)

// node is a path while it is counted.
type node struct {
	// key is as the documents write it, with its quotes and escapes.
	key string
	// first is the member that came first last time, and next the sibling that followed this one.
	first, next *node
	// lastDocument and lastObject are the numbers of those in which the path was last seen.
	lastDocument, lastObject uint64
	documents                int64
	counts                   jsonpaths.Counts
	// repeats counts the times that one object had this key again.
	repeats int64

	// element counts an array's items, and rest the values of keys that are data, as in a map.
	element, rest *node
	members       []*node
	byKey         map[string]*node
}

// tree counts paths in nodes, and from time to time moves the counts to a profile.
type tree struct {
	root node
	// paths counts the nodes, and settled those that the last flush left.
	paths, settled int
	flushes        int
	// frozen refuses any new path.
	frozen bool
	// bytes is about what the nodes and the profile take. The lease, if there is one, covers so many as charged.
	bytes, charged int64
	lease          *input.Lease
	docs           jsonpaths.Docs
	// column is what the paths are named under.
	column     string
	duplicates []profile.Flaw
}

// disableCounting makes the tree one node that stands for every path, for a scan that only checks the syntax.
func (t *tree) disableCounting() { t.root.element, t.root.rest = &t.root, &t.root }

func (t *tree) grow(key []byte) *node {
	t.paths++
	t.charge(bytesOf(len(key)))
	return &node{key: string(key)}
}

// bytesOf is what a path takes. Its key is kept as it is written, without escapes, and in lower case.
func bytesOf(keySize int) int64 { return pathBytes + 3*int64(keySize) }

// charge waits until the worker can afford n more bytes.
func (t *tree) charge(n int64) {
	t.bytes += n
	if t.lease != nil && t.bytes > max(t.charged, unchargedBytes) {
		t.charged = t.bytes + t.bytes/4
		_ = t.lease.Insist(t.charged) // it fails only if the work is given up, and then so does the next read
	}
}

// member returns the node of a key, or nil if there are too many paths.
func (t *tree) member(n *node, key []byte) *node {
	if member := n.byKey[string(key)]; member != nil {
		return member
	}
	switch {
	case n.rest != nil:
		return n.rest
	case t.paths >= MaxPaths || t.frozen:
		return nil
	case len(key) > maxKeySize, len(n.members) >= maxKeys, len(n.members) >= crowdedKeys && t.paths >= MaxPaths/2:
		n.rest = t.grow(nil)
		return n.rest
	case n.byKey == nil:
		n.byKey = map[string]*node{}
	}
	member := t.grow(key)
	n.members = append(n.members, member)
	n.byKey[member.key] = member
	return member
}

// flushIfLarge keeps the tree small. Call it between documents.
func (t *tree) flushIfLarge() {
	if t.isLarge() {
		t.flush()
	}
}

func (t *tree) isLarge() bool { return t.paths > 2*t.settled+sparePaths }

// flush moves the counts to the profile, and drops the nodes of keys that proved to be data.
func (t *tree) flush() {
	if counted := t.export(&t.root, t.column); counted != nil {
		t.docs.Root.Merge(counted)
		settle(&t.docs.Root)
	}
	t.paths = 0
	t.reset(&t.root, &t.docs.Root)
	t.settled, t.bytes = t.paths, 0
	t.flushes++
	t.charge(weigh(&t.docs.Root))
}

func weigh(p *jsonpaths.Path) int64 {
	if p == nil {
		return 0
	}
	bytes := bytesOf(len(p.Name)) + weigh(p.Element) + weigh(p.MapValues)
	for _, member := range p.Members {
		bytes += weigh(member)
	}
	return bytes
}

func settle(p *jsonpaths.Path) {
	if p == nil {
		return
	}
	p.FoldDataKeys()
	for _, member := range p.Members {
		settle(member)
	}
	settle(p.Element)
	settle(p.MapValues)
}

// reset empties a node, and keeps only what the profile has below it.
func (t *tree) reset(n *node, p *jsonpaths.Path) *node {
	if p == nil {
		return nil
	}
	if n == nil {
		n = &node{}
	}
	t.paths++
	finder := p.Finder()
	members := n.members
	*n = node{key: n.key, element: t.reset(n.element, p.Element), rest: t.reset(n.rest, p.MapValues)}
	for _, member := range members {
		if t.reset(member, finder.Find(member.name())) != nil {
			if n.byKey == nil {
				n.byKey = map[string]*node{}
			}
			n.members = append(n.members, member)
			n.byKey[member.key] = member
		}
	}
	return n
}

func (n *node) name() string {
	name := n.key[1 : len(n.key)-1]
	if strings.Contains(name, `\`) {
		return string(asName(appendUnescaped(nil, []byte(name))))
	}
	return name
}

// export returns a node's counts, or nil if all were taken back. Keys that differ
// in case only become one path, under the first spelling.
func (t *tree) export(n *node, column string) *jsonpaths.Path {
	if n == nil || n.documents == 0 {
		return nil
	}
	p := &jsonpaths.Path{Counts: n.counts, Documents: n.documents}
	if n.element != nil {
		p.Element = t.export(n.element, shape.Child(column, shape.List, 0, ""))
	}
	if n.rest != nil {
		p.MapValues = t.export(n.rest, shape.Child(column, shape.Map, 1, ""))
	}
	firsts := make(map[string]*jsonpaths.Path, len(n.members))
	var duplicates [][2]string
	for _, member := range n.members {
		name := member.name()
		counted := t.export(member, shape.Member(column, name))
		if counted == nil {
			continue
		}
		first := firsts[strings.ToLower(name)]
		if first == nil {
			counted.Name = name
			first = counted
			p.Members = append(p.Members, counted)
			firsts[strings.ToLower(name)] = counted
		} else {
			first.Merge(counted)
		}
		if member.repeats > 0 || first.Name != name {
			duplicates = append(duplicates, [2]string{first.Name, name})
		}
	}
	for _, names := range duplicates[:min(len(duplicates), maxDuplicates)] {
		// A map's keys may well differ in case only.
		if !p.KeysAreData() || p.IsField(firsts[strings.ToLower(names[0])]) {
			t.noteDuplicate(duplicate(column, names[0], names[1]))
		}
	}
	return p
}

func (t *tree) noteDuplicate(flaw profile.Flaw) {
	sameColumn := func(known profile.Flaw) bool { return known.Column == flaw.Column }
	if len(t.duplicates) < maxDuplicates && !slices.ContainsFunc(t.duplicates, sameColumn) {
		t.duplicates = append(t.duplicates, flaw)
	}
}

// duplicate returns the flaw of a key that comes twice, or in two letter cases.
func duplicate(parent, first, second string) profile.Flaw {
	path := shape.Member(parent, first)
	flaw := profile.Flaw{
		Rule:   finding.ColumnDuplicate,
		Column: path,
		Cause:  profile.JSONRepeatedKey,
		Names:  profile.Names{"path": path},
	}
	if first != second {
		flaw.Cause = profile.JSONKeyCase
		flaw.Names["other"] = shape.Member("", second)
	}
	return flaw
}

// store puts the profile and its flaws into a file's.
func (t *tree) store(p *profile.Profile, sampled bool) {
	t.flush()
	contents := p.EnsureContents()
	if contents.Docs == nil {
		contents.Docs = map[string]*jsonpaths.Docs{}
	}
	contents.Docs[t.column] = &jsonpaths.Docs{Root: t.docs.Root, Sampled: sampled}
	if sampled {
		contents.Sampled = max(contents.Sampled, t.docs.Documents(), 1)
	}
	for _, flaw := range t.duplicates {
		p.AddFlaw(flaw)
	}
}
