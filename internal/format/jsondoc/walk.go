package jsondoc

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// walker takes the values out of a document that the scanner has found valid, so it checks nothing.
type walker struct {
	text []byte
	// unescaped holds the last string that had escapes.
	unescaped []byte
	err       error
}

// next passes over white space, commas and colons.
func (w *walker) next(i int) int {
	for w.text[i] <= ' ' || w.text[i] == ',' || w.text[i] == ':' {
		i++
	}
	return i
}

// skip returns the place after the value at i.
func (w *walker) skip(i int) int {
	switch w.text[i] {
	case '"':
		end, _ := w.stringEnd(i)
		return end
	case '{', '[':
		for i = w.next(i + 1); w.text[i] != '}' && w.text[i] != ']'; {
			i = w.next(w.skip(i))
		}
		return i + 1
	}
	for i < len(w.text) && w.text[i] > ' ' && w.text[i] != ',' && w.text[i] != '}' && w.text[i] != ']' {
		i++
	}
	return i
}

func (w *walker) stringEnd(i int) (end int, hasEscapes bool) {
	text := w.text
	for i++; text[i] != '"'; i++ {
		if text[i] == '\\' {
			hasEscapes = true
			i++
		}
	}
	return i + 1, hasEscapes
}

// unquote returns the string at i, which lasts until the next call, and the place after it.
func (w *walker) unquote(i int) (text []byte, end int) {
	end, hasEscapes := w.stringEnd(i)
	text = w.text[i+1 : end-1]
	if hasEscapes {
		w.unescaped = appendUnescaped(w.unescaped[:0], text)
		text = w.unescaped
	}
	return text, end
}

// appendUnescaped stands in for json.Unmarshal, which allocates, and replaces bytes that are not UTF-8.
func appendUnescaped(out, text []byte) []byte {
	for {
		plain, rest, found := bytes.Cut(text, []byte{'\\'})
		out = append(out, plain...)
		switch {
		case !found:
			return out
		case rest[0] != 'u':
			out, text = append(out, "\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, rest[0])]), rest[1:]
			continue
		}
		r := hexRune(rest[1:])
		text = rest[len("u0000"):]
		if bytes.HasPrefix(text, []byte(`\u`)) {
			if both := utf16.DecodeRune(r, hexRune(text[2:])); both != utf8.RuneError {
				r, text = both, text[len(`\u0000`):]
			}
		}
		out = appendCodePoint(out, r)
	}
}

func hexRune(digits []byte) rune {
	code, _ := strconv.ParseUint(string(digits[:4]), 16, 16) // the scanner has checked the digits
	return rune(code)
}

func compact(value []byte) []byte {
	var out bytes.Buffer
	if err := json.Compact(&out, value); err != nil {
		return value
	}
	return out.Bytes()
}

// canonical spells a value with sorted keys, no spaces, and no zeros at the end of a fraction.
func canonical(value []byte) []byte {
	if !isUnicode(value) {
		spelled, _ := (&walker{text: value}).spellExactly(0)
		return []byte(spelled)
	}
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		return value
	}
	text, err := json.Marshal(trimFractions(tree))
	if err != nil {
		return value
	}
	return text
}

func trimFractions(tree any) any {
	switch tree := tree.(type) {
	case json.Number:
		if text := string(tree); strings.Contains(text, ".") && !strings.ContainsAny(text, "eE") {
			return json.Number(strings.TrimSuffix(strings.TrimRight(text, "0"), "."))
		}
	case []any:
		for i := range tree {
			tree[i] = trimFractions(tree[i])
		}
	case map[string]any:
		for key := range tree {
			tree[key] = trimFractions(tree[key])
		}
	}
	return tree
}
