package schema

import (
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/singleflight"

	"lakesweep/internal/format/parquet/meaning"
	"lakesweep/internal/format/parquet/thrift"
	"lakesweep/internal/shape"
)

// Cache recognises a schema, or a writer's name, from its bytes. A lake has few of
// either, so most files cost no parsing and no allocation. It is safe for concurrent use.
type Cache struct {
	shapes *shape.Pool
	// last is tried first, without a lock.
	last atomic.Pointer[Schema]
	// lengths are those of recent schemas. Trying each is quicker than walking to a schema's end.
	lengths [recentLengths]atomic.Int32
	// noted counts the stores into lengths, which is overwritten in turn.
	noted   atomic.Uint32
	schemas boundedMap[*Schema]
	parsing singleflight.Group
	writers boundedMap[*string]
	stated  boundedMap[*statedShape]
}

const recentLengths = 8

// NewCache returns a cache whose shapes come from the pool.
func NewCache(shapes *shape.Pool) *Cache { return &Cache{shapes: shapes} }

// Read returns the schema at the cursor, and passes over it.
func (cache *Cache) Read(c *thrift.Cursor) (*Schema, error) {
	// A Thrift list says where it ends, so bytes that start with a whole list are that list.
	if s := cache.last.Load(); s != nil && c.SkipPrefix(s.encoded) {
		return s, nil
	}
	if s := cache.findByLength(c.Rest()); s != nil {
		c.At += len(s.encoded)
		cache.last.Store(s)
		return s, nil
	}
	start := c.At
	c.SkipStructs(0)
	if c.Broken {
		return nil, errDoesNotParse
	}
	s, known := cache.schemas.find(c.Since(start))
	if !known {
		var err error
		s, known, err = cache.parseOnce(c.Since(start))
		if !known {
			return s, err
		}
	}
	cache.last.Store(s)
	cache.noteLength(len(s.encoded))
	return s, nil
}

// findByLength returns the known schema that some bytes start with, if it is as long as a recent one.
func (cache *Cache) findByLength(data []byte) *Schema {
	newest := cache.noted.Load()
	for age := range min(newest, recentLengths) {
		length := int(cache.lengths[(newest-age)%recentLengths].Load())
		if s, known := cache.schemas.find(data[:min(length, len(data))]); known {
			return s
		}
	}
	return nil
}

func (cache *Cache) noteLength(length int) {
	for i := range cache.lengths {
		if int(cache.lengths[i].Load()) == length {
			return
		}
	}
	cache.lengths[cache.noted.Add(1)%recentLengths].Store(int32(length))
}

// parseOnce parses a schema for all the readers that meet it at once, as those of one folder
// in a bucket do. It reports whether the schema is in the cache now.
func (cache *Cache) parseOnce(encoded []byte) (s *Schema, kept bool, err error) {
	parsed, err, _ := cache.parsing.Do(string(encoded), func() (any, error) {
		if s, known := cache.schemas.find(encoded); known {
			return s, nil
		}
		s, err := parse(encoded, cache.shapes, cache.last.Load())
		if err == nil {
			cache.schemas.keep(s.encoded, s, s.weight())
		}
		return s, err
	})
	s = parsed.(*Schema)
	return s, err == nil && s.weight() <= maxWeight, err
}

// statedShape is a schema's shape with the meanings that some metadata gives it.
type statedShape struct {
	metadata meaning.Fingerprint
	shape    *shape.Shape
}

// statedWeight is far more than a statedShape takes. It keeps their number small
// in a lake where each file has metadata of its own, as those from pandas do.
const statedWeight = 8 << 10

// Shape returns the shape of a file that has this schema and metadata. It decodes each distinct text once.
func (cache *Cache) Shape(s *Schema, metadata meaning.Metadata) *shape.Shape {
	metadata, states := metadata.Within(s.room)
	if !states {
		return s.Shape
	}
	fingerprint := metadata.Fingerprint()
	last := s.lastStated.Load()
	if last != nil && last.metadata == fingerprint {
		return last.shape
	}
	shapeKey := s.Shape.Key()
	key := append(append(make([]byte, 0, 64), shapeKey[:]...), fingerprint[:]...)
	stated, known := cache.stated.find(key)
	if !known {
		stated = &statedShape{fingerprint, metadata.Apply(s.Shape)}
		if stated.shape != s.Shape {
			stated.shape = cache.shapes.Intern(stated.shape)
		}
		cache.stated.keep(string(key), stated, statedWeight)
	}
	s.lastStated.Store(stated)
	return stated.shape
}

// maxWriterLength is several times that of any real created_by.
const maxWriterLength = 512

// Writer returns the created_by of a file that has this schema, as a string that files share.
func (cache *Cache) Writer(s *Schema, createdBy []byte) string {
	createdBy = createdBy[:min(len(createdBy), maxWriterLength)]
	last := s.lastWriter.Load()
	if last != nil && *last == string(createdBy) {
		return *last
	}
	writer, known := cache.writers.find(createdBy)
	if !known {
		key := string(createdBy)
		writer = new(strings.TrimSpace(key))
		cache.writers.keep(key, writer, len(key)+64)
	}
	s.lastWriter.Store(writer)
	return *writer
}

// maxWeight is the most bytes that a boundedMap holds: some 15,000 ordinary schemas.
const maxWeight = 128 << 20

// boundedMap is a map that starts afresh when it is full. The zero value is ready.
type boundedMap[V any] struct {
	mu     sync.RWMutex
	values map[string]V
	weight int
}

func (m *boundedMap[V]) find(key []byte) (V, bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	value, known := m.values[string(key)]
	return value, known
}

// keep adds a value, unless it is too large or the key has one.
func (m *boundedMap[V]) keep(key string, value V, weight int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, known := m.values[key]; known || weight > maxWeight {
		return
	}
	m.weight += weight
	if m.values == nil || m.weight > maxWeight {
		m.values, m.weight = map[string]V{}, weight
	}
	m.values[key] = value
}
