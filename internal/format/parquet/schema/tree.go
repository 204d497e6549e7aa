package schema

import (
	"encoding/binary"
	"slices"

	"lakesweep/internal/format/parquet/thrift"

	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
	"lakesweep/internal/words"
)

const (
	// maxElements and maxPathBytes bound what a schema can make us allocate.
	maxElements  = 1_000_000
	maxPathBytes = 128 << 20
	// maxLevels allows for lists and maps, which take two levels each.
	maxLevels = 2 * shape.MaxDepth
)

// node is an element in its place in the tree.
type node struct {
	*Element
	children []node
	// definition is the level at which the node has a value.
	definition, repetition int
	// The node's leaves are those from firstLeaf up to endLeaf.
	firstLeaf, endLeaf int
}

func (n *node) repeated() bool { return n.Repetition == "REPEATED" }

// primitive tells a leaf from a group, to which some writers give a type too.
func (n *node) primitive() bool { return n.Children == 0 && n.Physical != "" }

// Leaf is a column that has a chunk in each row group.
type Leaf struct {
	// Path and Type are as in the shape. Inside a variant, the shape has no such column.
	Path string
	Type shape.Type
	// Physical is -1 if it is unknown, and Length is the size of a FixedLenByteArray.
	Physical, Length int
	// EncodedPath is the list path_in_schema, as a chunk spells it in Thrift.
	EncodedPath string
	// Definition and Repetition are the greatest levels.
	Definition, Repetition int
	// SharedLists is how many lists enclose both this leaf and the one before it.
	SharedLists int
}

// treeBuilder needs no more of the elements than their counts of children, so
// that chunks can be checked even against a schema that is not understood.
type treeBuilder struct {
	rest   []Element
	leaves []Leaf
	// names holds the encoded names from the root down to the current node.
	names     []byte
	pathBytes int
	// shared is the least repetition level that the walk has been at since the last leaf.
	shared int
}

func buildTree(elements []Element) (root node, leaves []Leaf, err error) {
	if len(elements) == 0 {
		return node{}, nil, profile.Corrupt.Errorf("the schema is empty")
	}
	if len(elements) > maxElements {
		return node{}, nil, errTooManyColumns
	}
	leafCount := 0
	for i := range elements {
		if elements[i].Children == 0 {
			leafCount++
		}
	}
	b := treeBuilder{rest: elements[1:], leaves: make([]Leaf, 0, leafCount)}
	root = node{Element: &elements[0]}
	if err := b.addChildren(&root, 1); err != nil {
		return node{}, nil, err
	}
	if len(b.rest) > 0 {
		strays := words.Count(len(b.rest), "element")
		return node{}, nil, profile.Corrupt.Errorf("the schema has %s outside its tree", strays)
	}
	return root, b.leaves, nil
}

var (
	errTooDeep        = profile.TooLarge.Errorf("columns nest more than %d levels deep", shape.MaxDepth)
	errTooManyColumns = profile.TooLarge.Errorf("the schema has more than %s fields", words.Number(maxElements))
	errPathsTooLong   = profile.TooLarge.Errorf("the columns' paths take more than %s", words.Bytes(maxPathBytes))
)

func (b *treeBuilder) addChildren(parent *node, level int) error {
	parent.children = make([]node, 0, min(max(parent.Children, 0), len(b.rest), 128))
	// A negative count enters the loop too, and is refused there.
	for range max(parent.Children, -parent.Children) {
		switch {
		case len(b.rest) == 0 || parent.Children < 0:
			return profile.Corrupt.Errorf("the schema's group %s claims %d fields, which the schema does not hold",
				Quote(parent.Name), parent.Children)
		case level > maxLevels:
			return errTooDeep
		}
		n := node{
			Element:    &b.rest[0],
			definition: parent.definition,
			repetition: parent.repetition,
			firstLeaf:  len(b.leaves),
		}
		b.rest = b.rest[1:]
		b.shared = min(b.shared, parent.repetition)
		if n.Repetition != "REQUIRED" {
			n.definition++
		}
		if n.repeated() {
			n.repetition++
		}
		above := len(b.names)
		b.names = append(binary.AppendUvarint(b.names, uint64(len(n.Name))), n.Name...)
		b.pathBytes += len(b.names)
		if b.pathBytes > maxPathBytes {
			return errPathsTooLong
		}
		if n.primitive() {
			b.addLeaf(&n, level)
		} else if err := b.addChildren(&n, level+1); err != nil {
			return err
		}
		b.names = b.names[:above]
		n.endLeaf = len(b.leaves)
		parent.children = append(parent.children, n)
	}
	return nil
}

func (b *treeBuilder) addLeaf(n *node, level int) {
	header := []byte{byte(min(level, 15))<<4 | thrift.Binary}
	if level >= 15 {
		header = binary.AppendUvarint(header, uint64(level))
	}
	b.leaves = append(b.leaves, Leaf{
		Path:        n.Name,
		Physical:    slices.Index(physicalNames, n.Physical),
		Length:      n.Length,
		EncodedPath: string(header) + string(b.names),
		Definition:  n.definition,
		Repetition:  n.repetition,
		SharedLists: b.shared,
	})
	b.shared = n.repetition
}
