package jsondoc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON can spell half of a surrogate pair, which is no character. Package json
// reads every such half as U+FFFD, and so would make different strings equal.

// surrogateLead is the first of a half's three bytes.
const surrogateLead = 0xed

// appendCodePoint gives a half the bytes that UTF-8's pattern has for its number, as WTF-8 does.
func appendCodePoint(out []byte, r rune) []byte {
	if utf16.IsSurrogate(r) {
		return append(out, surrogateLead, 0x80|byte(r>>6)&0x3f, 0x80|byte(r)&0x3f)
	}
	return utf8.AppendRune(out, r)
}

// asName spells the halves in a key as escapes, since names are folded and printed as Unicode.
func asName(key []byte) []byte {
	if bytes.IndexByte(key, surrogateLead) < 0 {
		return key
	}
	var name []byte
	for len(key) > 0 {
		if len(key) >= 3 && key[0] == surrogateLead && key[1]&0xe0 == 0xa0 && !utf8.RuneStart(key[2]) {
			name, key = fmt.Appendf(name, `\ud%03x`, int(key[1]&0x3f)<<6|int(key[2]&0x3f)), key[3:]
		} else {
			name, key = append(name, key[0]), key[1:]
		}
	}
	return name
}

// isUnicode reports whether package json can decode a valid value's strings with no loss.
func isUnicode(value []byte) bool {
	if bytes.Contains(value, []byte(`\ud`)) || bytes.Contains(value, []byte(`\uD`)) {
		value = appendUnescaped(nil, value)
	}
	return utf8.Valid(value)
}

// spellExactly is canonical for the value at i, if that is not Unicode. It returns the place after it too.
func (w *walker) spellExactly(i int) (spelled string, end int) {
	first := w.text[i]
	if first == '"' {
		text, end := w.unquote(i)
		return strconv.Quote(string(text)), end
	}
	if first != '{' && first != '[' {
		end = w.skip(i)
		return fmt.Sprint(trimFractions(json.Number(w.text[i:end]))), end
	}
	var entries []string
	for i = w.next(i + 1); w.text[i] != '}' && w.text[i] != ']'; i = w.next(i) {
		var key, value string
		if first == '{' {
			key, i = w.spellExactly(i)
			key, i = key+":", w.next(i)
		}
		value, i = w.spellExactly(i)
		entries = append(entries, key+value)
	}
	if first == '{' {
		slices.Sort(entries)
	}
	return string(first) + strings.Join(entries, ",") + string(w.text[i]), i + 1
}
