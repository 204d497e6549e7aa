package shape

// Dialect is how a CSV file is written. An empty part means the file did not show it.
type Dialect struct {
	Separator, DecimalMark, Encoding string
	// LateEscapes means that a backslash escapes a quote, which the file's first rows do not show.
	LateEscapes bool
}

// Differences describes the parts in which two dialects are known to differ, as d has them and as other does.
func (d Dialect) Differences(other Dialect) (from, to string) {
	compare := func(part, mine, theirs string) {
		if mine == "" || theirs == "" || mine == theirs {
			return
		}
		if from != "" {
			from += " and "
			to += " and "
		}
		from += part + " " + spellMark(mine)
		to += part + " " + spellMark(theirs)
	}
	compare("separator", d.Separator, other.Separator)
	compare("decimal mark", d.DecimalMark, other.DecimalMark)
	compare("encoding", d.Encoding, other.Encoding)
	return from, to
}

func spellMark(mark string) string {
	switch {
	case mark == "\t":
		return "tab"
	case len(mark) == 1:
		return "'" + mark + "'"
	}
	return mark
}
