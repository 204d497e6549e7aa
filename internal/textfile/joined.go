package textfile

import (
	"bytes"
	"fmt"
)

// JoinProblem words the first sign, in a text that Clean returned, that one file was appended to another
// byte for byte. It starts with the line, and is "" if there is no such sign.
func JoinProblem(text []byte) string {
	at := bytes.IndexAny(text, ByteOrderMark+"\x00")
	if at < 0 {
		return ""
	}
	line := 1 + bytes.Count(text[:at], []byte("\n"))
	if text[at] == 0 {
		return fmt.Sprintf("line %d: it has zero bytes, as when a file in UTF-16 is appended to one in another "+
			"encoding; save both as UTF-8 with no byte-order mark, and join them again", line)
	}
	return fmt.Sprintf("line %d: it has an invisible byte-order mark, as when one file is appended to another; "+
		"save both as UTF-8 with no such mark, and join them again", line)
}
