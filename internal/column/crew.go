package column

import (
	"cmp"
	"sync"
	"sync/atomic"
)

// Crew holds a token for each goroutine that is reading, so its free places are those
// that may help with a file. A nil Crew gives no help.
type Crew chan struct{}

// Recruit runs help on another goroutine if a place is free, and reports whether one was. It never
// waits for a place, since whoever holds that may be waiting for the caller's memory.
func (c Crew) Recruit(helpers *sync.WaitGroup, help func()) bool {
	select {
	case c <- struct{}{}:
		helpers.Go(func() {
			defer func() { <-c }()
			help()
		})
		return true
	default:
		return false
	}
}

// Share does n jobs, on the caller's goroutine and on any that it can recruit, and starts none after one fails.
// They start in order, so the error is that of the first to fail, however many goroutines there were.
// It calls idle once the caller has no more to do but wait for the others.
func (c Crew) Share(n int, idle func(), do func(job int) error) error {
	var taken atomic.Int64
	var failed atomic.Bool
	var helpers sync.WaitGroup
	errs := make([]error, n)
	var work func()
	work = func() {
		for !failed.Load() {
			job := int(taken.Add(1)) - 1
			if job >= n {
				return
			}
			if job+1 < n {
				c.Recruit(&helpers, work)
			}
			errs[job] = do(job)
			if errs[job] != nil {
				failed.Store(true)
			}
		}
	}
	work()
	idle()
	helpers.Wait()
	return cmp.Or(errs...)
}
