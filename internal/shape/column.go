package shape

import (
	"strconv"
	"strings"
)

// Child spells the path of the i-th field of a container: customer.name,
// items[], attributes{key}, attributes{value}, or choice{0} in a union.
func Child(parent string, container Kind, i int, name string) string {
	switch {
	case container == List:
		return parent + "[]"
	case container == Map && i == 0:
		return parent + "{key}"
	case container == Map:
		return parent + "{value}"
	case container == Union:
		return parent + "{" + strconv.Itoa(i) + "}"
	}
	return Member(parent, name)
}

// Member spells the path of a struct's member, quoting a name that would be misread.
func Member(parent, name string) string {
	if name == "" || strings.ContainsAny(name, `.[]{}" `) {
		name = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	if parent == "" {
		return name
	}
	return parent + "." + name
}

// ColumnKey is a column's path without case, spaces or quotes, for matching
// what a user typed with what a file holds.
type ColumnKey string

// partEnd ends each part of a ColumnKey, so that a prefix is always an ancestor.
const partEnd = "\x00"

// KeyOf returns the key of a path.
func KeyOf(path string) ColumnKey {
	var key strings.Builder
	path = Fold(path)
	quoted := false
	for i := 0; i < len(path); i++ {
		c := path[i]
		switch {
		case c == '"' && quoted && strings.HasPrefix(path[i+1:], `"`):
			key.WriteByte(c)
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
			key.WriteByte(c)
		case c == '.':
			key.WriteString(partEnd)
		case c == '[' || c == '{':
			// The mark tells a map's {key} from a member called key.
			key.WriteString(partEnd + "\x01")
		case c != ']' && c != '}':
			key.WriteByte(c)
		}
	}
	return ColumnKey(key.String() + partEnd)
}

// Covers reports whether other is this column or one of its fields.
func (k ColumnKey) Covers(other ColumnKey) bool { return strings.HasPrefix(string(other), string(k)) }

// IsNested reports whether the column lies within another.
func (k ColumnKey) IsNested() bool { return strings.Count(string(k), partEnd) > 1 }

// InMapKey reports whether the column is a map's key, or lies within one.
func (k ColumnKey) InMapKey() bool { return strings.Contains(string(k), partEnd+"\x01key"+partEnd) }

// Last returns the key's last part, which tells a member from its siblings.
func (k ColumnKey) Last() string {
	parts := strings.TrimSuffix(string(k), partEnd)
	return parts[strings.LastIndex(parts, partEnd)+1:]
}
