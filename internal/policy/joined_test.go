package policy

import (
	"strings"
	"testing"
)

func TestFilesThatWereJoinedAreNamedAsTheCause(t *testing.T) {
	const first, second = "\ufeffcritical: [id]\r\n", "---\nwidening: safe\n"
	inUTF16 := func(ascii string) string { return "\xff\xfe" + strings.Join(strings.Split(ascii, ""), "\x00") + "\x00" }
	for text, want := range map[string]string{
		first + "\ufeff\n" + second:                   "line 2: it has an invisible byte-order mark",
		first + "\ufeffwidening: safe\n":              "line 2: it has an invisible byte-order mark",
		inUTF16("\ncritical: []\n") + inUTF16(second): "line 3: it has an invisible byte-order mark",
		first + inUTF16(second):                       "line 2: it has zero bytes",
	} {
		_, err := Parse([]byte(text), now)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "indent") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
