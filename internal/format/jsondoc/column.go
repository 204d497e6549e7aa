package jsondoc

import (
	"lakesweep/internal/format/input"
	"lakesweep/internal/profile"
)

// Column profiles the documents in one column of a file.
type Column struct {
	scanner scanner
	values  int64
	damage  damage
	err     error
}

// ChargeTo has the column's paths wait for memory from a lease, which the caller releases after Store.
func (c *Column) ChargeTo(lease *input.Lease) { c.scanner.lease = lease }

// Add counts one value, and keeps no part of it. A blank value is null.
func (c *Column) Add(value []byte) {
	c.values++
	s := &c.scanner
	s.text = value
	_, start := s.peek(0)
	if start == len(value) || c.err != nil {
		return
	}
	end := s.document(value, start)
	if end != failed {
		_, end = s.peek(end)
		if end == len(value) {
			s.flushIfLarge()
			return
		}
		// Something follows the document, so its counts are taken back.
		s.pass(value, start, -1)
		s.fail(end, profile.ExpectEndOfValue)
	}
	if s.fault.problem == tooDeep || s.fault.problem == tooManyPaths {
		c.err = profile.TooLarge.Errorf("a document in the column %s", s.fault.limit())
		return
	}
	c.damage.count++
	if c.damage.count == 1 {
		c.damage.line = c.values
		c.damage.cause, c.damage.names = s.fault.cause(value)
	}
}

// Store adds the documents to a file's profile, under the column's name. Whole
// means that every value was added.
func (c *Column) Store(p *profile.Profile, name string, whole bool) error {
	if c.err != nil {
		return c.err
	}
	if c.damage.count > 0 {
		place := profile.Numbers{"sampled_value": c.damage.line}
		if whole {
			place = profile.Numbers{"value": c.damage.line}
		}
		p.AddFlaw(c.damage.flaw(name, place))
	}
	// The name is the file's own spelling, which is known only now.
	for i := range c.scanner.duplicates {
		c.scanner.duplicates[i].Column = joinPath(name, c.scanner.duplicates[i].Column)
	}
	c.scanner.column = name
	c.scanner.store(p, !whole)
	return nil
}

// joinPath puts a column's name before a path within its documents.
func joinPath(column, path string) string {
	if path[0] == '[' || path[0] == '{' {
		return column + path
	}
	return column + "." + path
}
