package jsondoc

import (
	"lakesweep/internal/profile"
	"lakesweep/internal/profile/jsonpaths"
	"lakesweep/internal/shape"
)

// scanner checks documents and counts their values by path, in one pass that
// allocates only for a path that is new. Its methods take the place at which
// something starts, and return the place after it, or failed.
type scanner struct {
	tree
	text []byte
	// step is added to each count. Scanning again with -1 takes a document back.
	step int64
	// documents and objects number each one scanned, to tell one from the next.
	documents, objects uint64
	// multiline means that the last document held a line end.
	multiline bool
	fault     fault
}

// failed is returned in place of an offset. The scanner's fault then says why.
const failed = -1

// fault is why a document could not be scanned.
type fault struct {
	problem problem
	at      int
	// expected is what should have stood there.
	expected profile.JSONToken
}

type problem uint8

const (
	unexpected problem = iota
	cutShort
	tooDeep
	tooManyPaths
)

func (s *scanner) fail(at int, expected profile.JSONToken) int {
	s.fault = fault{unexpected, at, expected}
	if at >= len(s.text) {
		s.fault.problem = cutShort
	}
	return failed
}

// document counts the value at start. If it fails, nothing was counted.
func (s *scanner) document(text []byte, start int) int {
	end := s.pass(text, start, 1)
	if end == failed {
		s.pass(text, start, -1)
	}
	return end
}

// pass scans the value at start, and adds step to the count of each thing in it.
func (s *scanner) pass(text []byte, start int, step int64) int {
	s.text = text
	s.step = step
	s.multiline = false
	s.documents++
	return s.value(&s.root, start, 0)
}

func (s *scanner) value(n *node, i, depth int) int {
	if i >= len(s.text) {
		return s.fail(i, profile.ExpectValue)
	}
	if n.lastDocument != s.documents {
		n.lastDocument = s.documents
		n.documents += s.step
	}
	var class jsonpaths.Class
	switch s.text[i] {
	case '"':
		class, i = jsonpaths.String, s.string(i)
	case '{':
		class, i = jsonpaths.Object, s.object(n, i, depth+1)
	case '[':
		class, i = jsonpaths.Array, s.array(n, i, depth+1)
	case 't':
		class, i = jsonpaths.Boolean, s.word(i, "true")
	case 'f':
		class, i = jsonpaths.Boolean, s.word(i, "false")
	case 'n':
		class, i = jsonpaths.Null, s.word(i, "null")
	default:
		class, i = s.number(i)
	}
	n.counts[class] += s.step
	return i
}

// peek returns the next byte that is not white space, and its place; 0 at the text's end.
func (s *scanner) peek(i int) (byte, int) {
	for ; i < len(s.text); i++ {
		c := s.text[i]
		if c > ' ' {
			return c, i
		}
		if c == '\n' || c == '\r' {
			s.multiline = true
		} else if c != ' ' && c != '\t' {
			break
		}
	}
	return 0, i
}

func (s *scanner) object(n *node, i, depth int) int {
	if depth > shape.MaxDepth {
		s.fault = fault{problem: tooDeep, at: i}
		return failed
	}
	s.objects++
	object := s.objects
	c, i := s.peek(i + 1)
	if c == '}' {
		return i + 1
	}
	// Keys mostly come in the order that they had last time.
	for likely := &n.first; ; {
		member := *likely
		if member != nil && len(s.text)-i >= len(member.key) && string(s.text[i:i+len(member.key)]) == member.key {
			i += len(member.key)
		} else {
			member, i = s.key(n, i)
			if i == failed {
				return failed
			}
		}
		if member != n.rest {
			if member.lastObject == object {
				member.repeats += s.step
			}
			if *likely != member {
				*likely = member
			}
			member.lastObject = object
			likely = &member.next
		}
		c, i = s.peek(i)
		if c != ':' {
			return s.fail(i, profile.ExpectColon)
		}
		_, i = s.peek(i + 1)
		i = s.value(member, i, depth)
		if i == failed {
			return failed
		}
		c, i = s.peek(i)
		if c == '}' {
			return i + 1
		}
		if c != ',' {
			return s.fail(i, profile.ExpectCommaOrBrace)
		}
		_, i = s.peek(i + 1)
	}
}

func (s *scanner) key(n *node, i int) (*node, int) {
	if i >= len(s.text) || s.text[i] != '"' {
		return nil, s.fail(i, profile.ExpectKey)
	}
	end := s.string(i)
	if end == failed {
		return nil, failed
	}
	member := s.member(n, s.text[i:end])
	if member == nil {
		s.fault = fault{problem: tooManyPaths, at: i}
		return nil, failed
	}
	return member, end
}

func (s *scanner) array(n *node, i, depth int) int {
	if depth > shape.MaxDepth {
		s.fault = fault{problem: tooDeep, at: i}
		return failed
	}
	c, i := s.peek(i + 1)
	if c == ']' {
		return i + 1
	}
	if n.element == nil && s.frozen {
		s.fault = fault{problem: tooManyPaths, at: i}
		return failed
	}
	if n.element == nil {
		n.element = s.grow(nil)
	}
	for {
		i = s.value(n.element, i, depth)
		if i == failed {
			return failed
		}
		c, i = s.peek(i)
		if c == ']' {
			return i + 1
		}
		if c != ',' {
			return s.fail(i, profile.ExpectCommaOrBracket)
		}
		_, i = s.peek(i + 1)
	}
}
