package csv

import (
	"fmt"

	"lakesweep/internal/format/text/stream"
	"lakesweep/internal/profile"
)

// position is where a row is in the file: at a line, or at a byte if line is 0.
type position struct{ line, offset int64 }

func (p position) String() string {
	if p.line == 0 {
		return fmt.Sprintf("byte %d", p.offset)
	}
	return fmt.Sprintf("line %d", p.line)
}

// facts returns the position as the numbers of a flaw.
func (p position) facts() profile.Numbers {
	if p.line == 0 {
		return profile.Numbers{"byte": p.offset}
	}
	return profile.Numbers{"line": p.line}
}

// locator gives the position of an offset in a piece of text. Counting lines is
// slow, so it is called only when something is wrong.
type locator func(offset int) position

// lineLocator is for a piece of text that comes after so many lines.
func lineLocator(text []byte, before stream.Lines) locator {
	return func(offset int) position { return position{line: before.After(text[:offset]).Next()} }
}
