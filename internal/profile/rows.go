package profile

import (
	"slices"

	"lakesweep/internal/digest"
)

// CheckRows names the check that compares every row.
const CheckRows = "rows"

// RecipeKey identifies a way of hashing a file's rows.
type RecipeKey [16]byte

// RowDigest stands for all of a file's rows. It is stored under these field names.
type RowDigest struct {
	Recipe RecipeKey
	Digest digest.Digest
}

// DigestBy returns the file's digest, if it has one by this recipe.
func (p *Profile) DigestBy(recipe RecipeKey) (_ digest.Digest, found bool) {
	if p.Contents == nil || p.Contents.Rows == nil || p.Contents.Rows.Recipe != recipe {
		return digest.Digest{}, false
	}
	return p.Contents.Rows.Digest, true
}

// Withdraw counts as unread a file that was added, and whose rows then proved unreadable.
func (p *Partition) Withdraw(kind FileKind, rows int64) {
	group := p.find(groupKey{kind, rows == 0})
	if group == nil {
		return
	}
	group.Files--
	if group.Rows > 0 {
		group.Rows -= rows
	}
	p.Unread++
	p.Groups = slices.DeleteFunc(p.Groups, func(g Group) bool { return g.Files == 0 })
	p.ownRareParts().places = nil
}
