package spool

import (
	"bytes"
	"encoding/binary"
	"sync"

	"lakesweep/internal/profile"
)

// A name is kept as its length in four bytes, and then its text.
const nameHeader = 4

// AddName keeps a file's name.
func (s *Spool) AddName(name []byte) profile.NameRef {
	s.packing = append(binary.LittleEndian.AppendUint32(s.packing[:0], uint32(len(name))), name...)
	return profile.NameRef(s.Add(s.packing).at())
}

// NameAt returns a name that was kept, or "" if it cannot be read.
func (s *Spool) NameAt(name profile.NameRef) string {
	s.pages.Lock()
	defer s.pages.Unlock()
	return string(s.glanceAtName(name))
}

// CompareNames orders two names that were kept.
func (s *Spool) CompareNames(a, b profile.NameRef) int {
	s.pages.Lock()
	defer s.pages.Unlock()
	s.pages.held = append(s.pages.held[:0], s.glanceAtName(a)...)
	return bytes.Compare(s.pages.held, s.glanceAtName(b))
}

func (s *Spool) glanceAtName(name profile.NameRef) []byte {
	header := s.glance(int64(name), nameHeader)
	if header == nil {
		return nil
	}
	return s.glance(int64(name)+nameHeader, int64(binary.LittleEndian.Uint32(header)))
}

const pageSize = 4 << 10

// pageCache holds some pages of the scratch file, since names are mostly asked for beside their neighbours.
type pageCache struct {
	sync.Mutex
	pages [64]page
	// held is a copy of one name while another is read.
	held []byte
}

type page struct {
	number int64
	data   []byte
}

// glance is Read for a few bytes, which last only until the next call.
func (s *Spool) glance(at, size int64) []byte {
	number, offset := at/pageSize, at%pageSize
	if offset+size > pageSize || (number+1)*pageSize > s.flushed {
		return s.Read(spanOf(at, size))
	}
	p := &s.pages.pages[number%int64(len(s.pages.pages))]
	if p.data == nil || p.number != number {
		p.number, p.data = number, s.readInto(p.data, spanOf(number*pageSize, pageSize))
	}
	if p.data == nil {
		return nil
	}
	return p.data[offset : offset+size]
}
