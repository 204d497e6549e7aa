package decode

import (
	"lakesweep/internal/column"
	"lakesweep/internal/format/parquet/schema"
	"lakesweep/internal/format/variants"
	"lakesweep/internal/profile"
)

// planVariant reads all the members of a variant's group as its fields.
func (r *reader) planVariant(n *node, v *column.Vector, at place) (err error) {
	group := r.variantAt(at.firstLeaf)
	if !variants.IsLayout(group.Members) {
		const format = "its variant %s is not laid out as Parquet specifies: name it in rows.ignore"
		return profile.Unsupported.Errorf(format, schema.Quote(group.Path))
	}
	at.definition = n.definition
	n.members, v.Fields = group.Members, make([]column.Vector, len(group.Members))
	n.fields, err = r.nodes(column.PickAll(group.Members), v.Fields, group.Members, at)
	if err == nil {
		n.leaf = n.fields[0].leaf
	}
	return err
}
