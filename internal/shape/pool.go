package shape

import (
	"bytes"
	"hash/maphash"
	"sync"
	"sync/atomic"
)

// Pool keeps one copy of each shape, so that equal shapes are equal pointers.
// The zero value is ready, and safe for concurrent use.
type Pool struct {
	mu     sync.RWMutex
	shapes map[Key]*Shape
	// byChecksum spares most calls of Decode a SHA-256.
	byChecksum map[uint64]*Shape
	size       atomic.Int64
}

var checksumSeed = maphash.MakeSeed()

// Size is the bytes that the pool's shapes take when encoded.
func (p *Pool) Size() int64 { return p.size.Load() }

// Intern returns the pool's copy of s.
func (p *Pool) Intern(s *Shape) *Shape {
	if kept := p.Find(s.key); kept != nil {
		return kept
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shapes == nil {
		p.shapes, p.byChecksum = map[Key]*Shape{}, map[uint64]*Shape{}
	}
	if p.shapes[s.key] == nil {
		s = livingCopy(s)
		p.shapes[s.key], p.byChecksum[maphash.Bytes(checksumSeed, s.encoded)] = s, s
		p.size.Add(int64(len(s.encoded)))
	}
	return p.shapes[s.key]
}

// Find returns the shape with this key, or nil.
func (p *Pool) Find(key Key) *Shape {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.shapes[key]
}

// Decode returns the pool's copy of an encoded shape, decoding it only once.
func (p *Pool) Decode(data []byte) (*Shape, error) {
	p.mu.RLock()
	s := p.byChecksum[maphash.Bytes(checksumSeed, data)]
	p.mu.RUnlock()
	if s != nil && bytes.Equal(s.encoded, data) {
		return s, nil
	}
	s, err := Decode(data)
	if err != nil {
		return nil, err
	}
	return p.Intern(s), nil
}
