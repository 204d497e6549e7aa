package shape

import (
	"runtime"
	"sync"
	"weak"
)

// living maps the key of each pooled shape to a weak pointer. Through it, a
// coordinator and a worker in one process hold each shape once between them.
var living sync.Map

// livingCopy returns the equal shape that another pool holds, or else s.
func livingCopy(s *Shape) *Shape {
	if known, found := living.Load(s.key); found {
		if other := known.(weak.Pointer[Shape]).Value(); other != nil {
			return other
		}
	}
	pointer := weak.Make(s)
	living.Store(s.key, pointer)
	runtime.AddCleanup(s, func(key Key) { living.CompareAndDelete(key, pointer) }, s.key)
	return s
}
