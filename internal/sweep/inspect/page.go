package inspect

import (
	"slices"
	"strings"

	"github.com/fatih/color"
	"github.com/rivo/uniseg"

	"lakesweep/internal/words"
)

// View says how the text is shown.
type View struct {
	// Width is the terminal's, in cells. Zero stands for a usual one.
	Width  int
	Colour bool
	// Folder is the working folder, which a lake below it is shown relative to.
	Folder string
	// All leaves nothing out, and shortens no name.
	All bool
	// Counted means that the rows were counted as far as they can be.
	Counted bool
}

const (
	usualWidth, leastWidth = 80, 60
	// labelWidth is where the text after a label starts.
	labelWidth = 12
	// mostCharacters keeps one long name or message from filling a screen.
	mostCharacters = 400
)

// page builds text that fits a terminal. It makes every string printable, so that no name can send escape codes.
type page struct {
	View
	text strings.Builder
	// shortened means that something was left out, which --all would show.
	shortened bool
}

func (p *page) paint(text string, attributes ...color.Attribute) string {
	if !p.Colour || len(attributes) == 0 {
		return text
	}
	style := color.New(attributes...)
	style.EnableColor()
	return style.Sprint(text)
}

func (p *page) line(printable string) { p.text.WriteString(strings.TrimRight(printable, " ") + "\n") }

func (p *page) printable(text string) string {
	if !p.All {
		short := words.Clip(text, mostCharacters)
		text, p.shortened = short, p.shortened || short != text
	}
	return words.Printable(text)
}

// field writes a value under a label, over as many lines as it needs. An empty value writes nothing.
func (p *page) field(label, value string, attributes ...color.Attribute) {
	margin := p.paint(label, color.Faint) + strings.Repeat(" ", labelWidth-len(label))
	for rest := p.printable(value); rest != ""; margin = strings.Repeat(" ", labelWidth) {
		var line string
		line, rest = cutLine(rest, p.Width-labelWidth)
		p.line(margin + p.paint(line, attributes...))
	}
}

// cutLine takes a line off some text, at a space if it has one. Spaces that start the text are kept.
func cutLine(text string, width int) (line, rest string) {
	line = fitting(text, width)
	if len(line) == len(text) {
		return line, ""
	}
	space := strings.LastIndexByte(text[:len(line)+1], ' ')
	if space > 0 && strings.TrimSpace(line[:space]) != "" {
		line = line[:space]
	}
	return line, strings.TrimLeft(text[len(line):], " ")
}

// fitting returns as much of the start of some text as takes at most this many cells, and at least one character.
func fitting(text string, width int) string {
	rest, state := text, -1
	for rest != "" {
		_, after, cells, next := uniseg.FirstGraphemeClusterInString(rest, state)
		width -= cells
		if width < 0 && rest != text {
			break
		}
		rest, state = after, next
	}
	return text[:len(text)-len(rest)]
}

// clip shortens printable text to a number of cells, at its middle.
func clip(text string, width int) string {
	for characters := width; uniseg.StringWidth(text) > width; characters-- {
		text = words.Clip(text, characters)
	}
	return text
}

// grid writes rows under a label, with their cells in line. Those at some places are numbers, which go
// to the right. While the rows are too wide, the widest of the other columns is shortened.
func (p *page) grid(label string, indent int, rows [][]string, numbers ...int) {
	const gap = 2
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i := range row {
			row[i] = p.printable(row[i])
			widths[i] = max(widths[i], min(uniseg.StringWidth(row[i]), p.Width))
		}
	}
	excess := indent - gap - p.Width
	for _, width := range widths {
		excess += width + gap
	}
	for ; excess > 0; excess-- {
		widest := 0
		for i, width := range widths {
			if width > widths[widest] && !slices.Contains(numbers, i) {
				widest = i
			}
		}
		widths[widest] = max(widths[widest]-1, 1)
	}
	for _, row := range rows {
		line := p.paint(label, color.Faint) + strings.Repeat(" ", indent-len(label))
		for i, cell := range row {
			if !p.All {
				cell = clip(cell, widths[i])
				p.shortened = p.shortened || cell != row[i]
			}
			padding := strings.Repeat(" ", max(widths[i]-uniseg.StringWidth(cell), 0))
			if slices.Contains(numbers, i) {
				cell, padding = padding+cell, ""
			}
			line += cell + padding + strings.Repeat(" ", gap)
		}
		p.line(line)
		label = ""
	}
}

// first returns as many items as are to be shown, and how many that leaves out.
func first[T any](p *page, items []T, most int) (shown []T, more int) {
	// Saying that one more is left out would take as much room as showing it.
	if p.All || len(items) <= most+1 {
		return items, 0
	}
	p.shortened = true
	return items[:most], len(items) - most
}

// more says how many items were left out, if any were.
func (p *page) more(n int, noun string) {
	if n > 0 {
		p.field("", "… "+words.Count(n, "more "+noun), color.Faint)
	}
}
