// Package partition reads tables, keys and time out of folder names.
package partition

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// AutoDepth ends a table's name at the first folder that looks like a partition.
const AutoDepth = -1

// hiveNull is how engines spell a null or empty partition value.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// Key is one folder of a partition's path.
type Key struct {
	// Name is "" for a folder that is not key=value.
	Name string
	// Value is percent-decoded.
	Value string
	Null  bool
}

// Split divides a folder's path into its table and its key path, which is the end
// of the folder's path that holds the partition's keys. With a depth other than
// AutoDepth, tables are the folders that many levels down.
func Split(folder string, depth int) (table, keyPath string) {
	end, level := 0, 0
	for name := range strings.SplitSeq(folder, "/") {
		if level == depth || depth == AutoDepth && startsPartition(name) {
			break
		}
		end = min(end+len(name)+1, len(folder))
		level++
	}
	table, keyPath = strings.TrimSuffix(folder[:end], "/"), folder[end:]
	// Iceberg keeps a table's files under data/.
	if depth != AutoDepth {
		if keyPath == "data" {
			return table, ""
		}
		return table, strings.TrimPrefix(keyPath, "data/")
	}
	if table == "data" {
		return "", keyPath
	}
	return strings.TrimSuffix(table, "/data"), keyPath
}

func startsPartition(name string) bool {
	return strings.IndexByte(name, '=') > 0 || allDigits(name) || isDate(unescape(name))
}

// Keys reads the keys of a partition's path within its table.
func Keys(keyPath string) []Key {
	if keyPath == "" {
		return nil
	}
	return appendKeys(make([]Key, 0, strings.Count(keyPath, "/")+1), keyPath)
}

func appendKeys(keys []Key, keyPath string) []Key {
	if keyPath == "" {
		return keys
	}
	for folder := range strings.SplitSeq(keyPath, "/") {
		name, value, keyed := strings.Cut(folder, "=")
		if !keyed || name == "" {
			name, value = "", folder
		}
		keys = append(keys, Key{Name: unescape(name), Value: unescape(value), Null: isNull(value)})
	}
	return keys
}

// Folder spells a key as Hive would name its folder.
func (k Key) Folder() string {
	if k.Null {
		return escape(k.Name) + "=" + hiveNull
	}
	return escape(k.Name) + "=" + escape(k.Value)
}

func escape(text string) string {
	const hex = "0123456789ABCDEF"
	var out strings.Builder
	for _, c := range []byte(text) {
		if c < ' ' || c == 0x7f || strings.IndexByte(`"#%'*/:=?\{[]^`, c) >= 0 {
			out.Write([]byte{'%', hex[c>>4], hex[c&15]})
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

// unescape decodes as Hive does: + is literal and a stray % stays.
func unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if c, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				out = append(out, byte(c))
				i += 2
				continue
			}
		}
		out = append(out, text[i])
	}
	return string(out)
}

// Layout names the keys in order, in lower case, with * for a plain folder.
func Layout(keys []Key) string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = cmp.Or(strings.ToLower(key.Name), "*")
	}
	return strings.Join(names, "/")
}

// Layouts gives the layouts of many partitions without allocating, as long as each
// has the layout of the one before. The zero value is ready to use.
type Layouts struct {
	last, keys []Key
	layout     string
	// beforeValue is the last path up to the value of its last key, or "" if that has no name.
	beforeValue string
}

// Of returns a partition's layout, and its keys, which last until the next call and must not be changed.
func (l *Layouts) Of(keyPath string) (layout string, keys []Key) {
	if l.changeLastValue(keyPath) {
		return l.layout, l.keys
	}
	l.beforeValue = ""
	lastFolder := strings.LastIndexByte(keyPath, '/') + 1
	nameSize := strings.IndexByte(keyPath[lastFolder:], '=')
	if nameSize > 0 {
		l.beforeValue = keyPath[:lastFolder+nameSize+1]
	}
	spare := l.last[:0]
	l.last = l.keys
	l.keys = appendKeys(spare, keyPath)
	if !slices.EqualFunc(l.last, l.keys, func(a, b Key) bool { return a.Name == b.Name }) {
		l.layout = Layout(l.keys)
	}
	return l.layout, l.keys
}

// changeLastValue reports whether a path differs from the last in no more than that, as neighbours mostly do.
func (l *Layouts) changeLastValue(keyPath string) bool {
	value, isNeighbour := strings.CutPrefix(keyPath, l.beforeValue)
	if !isNeighbour || l.beforeValue == "" || strings.Contains(value, "/") {
		return false
	}
	last := &l.keys[len(l.keys)-1]
	last.Value, last.Null = unescape(value), isNull(value)
	return true
}

func isNull(value string) bool { return value == "" || strings.EqualFold(value, hiveNull) }

// Canonical returns a string that is the same for every engine's spelling of one
// partition, such as Month=03 and month=3. It is for use as a key, not for showing.
func Canonical(keys []Key) string {
	var out strings.Builder
	for _, key := range keys {
		value := key.Value
		if key.Null {
			value = "\x01"
		} else if allDigits(value) {
			value = cmp.Or(strings.TrimLeft(value, "0"), "0")
		}
		out.WriteString(strings.ToLower(key.Name) + "=" + value + "\x00")
	}
	return out.String()
}
