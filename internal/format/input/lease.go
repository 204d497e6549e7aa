package input

// Lease is what one reader holds of the worker's budget. It grows with the reader's buffers.
type Lease struct {
	file           *File
	used, reserved int64
	// data and spare are what it has taken from those parts of the budget.
	data, spare int64
}

// Lease returns a lease that holds nothing yet. Each goroutine that reads the file needs its own.
func (f *File) Lease() *Lease { return &Lease{file: f} }

// Expect makes the reservation at least n bytes. It lets go first, since waiting for memory while
// holding some could deadlock the worker. So it is for a reader that holds nothing else.
func (l *Lease) Expect(n int64) error {
	if n <= l.reserved {
		return nil
	}
	l.Release()
	held, err := l.file.memory.data.reserve(l.file.ctx, n)
	if err == nil {
		l.reserved, l.data = n, held
	}
	return err
}

// Charge counts n more bytes, or fewer if n is negative, and expects more if they outgrow the reservation.
func (l *Lease) Charge(n int64) error {
	l.used += n
	if l.used <= l.reserved {
		return nil
	}
	return l.Expect(l.used + l.used/4)
}

// Try makes the reservation at least n bytes if that takes no waiting, and reports whether it is.
func (l *Lease) Try(n int64) bool {
	if n > l.reserved && l.file.memory.data.free.TryAcquire(n-l.reserved) {
		l.reserved, l.data = n, l.data+n-l.reserved
	}
	return n <= l.reserved
}

// Insist makes the reservation at least n bytes, for a reader that holds other memory too.
// What it cannot have at once, it waits for as ReserveMore does, and under the same rule.
func (l *Lease) Insist(n int64) error {
	if l.Try(n) {
		return nil
	}
	_, err := l.file.ReserveMore(n - l.reserved)
	if err == nil {
		l.reserved, l.spare = n, l.spare+n-l.reserved
	}
	return err
}

// Release gives the memory back.
func (l *Lease) Release() {
	if l.data > 0 {
		l.file.memory.data.free.Release(l.data)
	}
	if l.spare > 0 {
		l.file.memory.spare.giveBack(l.file, l.spare)
	}
	l.reserved, l.data, l.spare = 0, 0, 0
}
