package decode

import (
	"math/bits"
	"slices"
	"sync"

	"lakesweep/internal/format/input"
)

// memory is what one reader holds of the worker's budget, and the buffers that it spends that on.
// It is safe for concurrent use.
type memory struct {
	mu    sync.Mutex
	lease *input.Lease
	used  int64
	// isShared means that the reader has other leases too, and so cannot let go of this one to wait for more.
	isShared bool
	buffers  []*[]byte
}

// Charge counts n more bytes, or fewer if n is negative.
func (m *memory) Charge(n int64) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.used += n
	if m.isShared {
		return m.lease.Insist(m.used)
	}
	return m.lease.Charge(n)
}

// allow reports whether n more bytes are free, for sharing the reader out, and takes them if so.
func (m *memory) allow(n int64) bool {
	m.isShared = m.lease.Try(m.used + n)
	return m.isShared
}

// pools[n] holds buffers of 2^n bytes. A larger buffer is not worth keeping.
var pools [25]sync.Pool

// resize makes a buffer n bytes long, and may lose what it held.
func (m *memory) resize(buffer *[]byte, n int64) error {
	if n > int64(cap(*buffer)) {
		m.free(*buffer)
		class := bits.Len64(uint64(n - 1))
		size := n
		if class < len(pools) {
			size = 1 << class
		}
		if err := m.Charge(size); err != nil {
			return err
		}
		*buffer = m.take(class, size)
	}
	*buffer = (*buffer)[:n]
	return nil
}

func (m *memory) take(class int, size int64) []byte {
	if class >= len(pools) {
		return make([]byte, size)
	}
	pooled, _ := pools[class].Get().(*[]byte)
	if pooled == nil {
		pooled = new(make([]byte, size))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.buffers = append(m.buffers, pooled)
	return *pooled
}

// free leaves a buffer to the garbage collector, since its bytes may yet be copied.
func (m *memory) free(buffer []byte) {
	if cap(buffer) > 0 {
		_ = m.Charge(-int64(cap(buffer))) // only asking for more can fail
		m.mu.Lock()
		defer m.mu.Unlock()
		m.buffers = slices.DeleteFunc(m.buffers, func(held *[]byte) bool { return &(*held)[0] == &buffer[:1][0] })
	}
}

func (m *memory) close() {
	for _, pooled := range m.buffers {
		pools[bits.Len(uint(len(*pooled)-1))].Put(pooled)
	}
	m.buffers = nil
	m.lease.Release()
}

// extend lengthens a slice by n items, and returns them. They hold whatever was there.
func extend[T any](items *[]T, n int) []T {
	start := len(*items)
	*items = slices.Grow(*items, n)[:start+n]
	return (*items)[start:]
}
