package pieces

import (
	"cmp"

	"lakesweep/internal/format/input"
)

// Lane is one goroutine's share of a source.
type Lane struct {
	*reading
	isHelper bool
	// number is that of its latest piece.
	number int64
	// joined holds a piece after a leftover that does not fit before it.
	joined []byte

	// The lease covers what its decoder needs, the buffer of a piece and joined, less what is prepaid.
	lease                 *input.Lease
	need, buffer, prepaid int64
	isOverdrawn           bool
}

// Run hands pieces to a decoder until the lane has no more.
func (l *Lane) Run(d Decoder) error {
	for done := 0; !l.isOverdrawn; done++ {
		p, err := l.take(l)
		if p == nil {
			return err
		}
		// A first piece shows what memory a helper needs.
		if done > 0 && !p.last {
			l.recruit()
		}
		err = l.process(p, d)
		p.free()
		if err != nil {
			return err
		}
	}
	return nil
}

// recruit adds a helper, unless one would only wait, as when decompression is slower than all of them.
func (l *Lane) recruit() {
	if l.idle.Load() > 0 || len(l.crew) == cap(l.crew) || int(l.lanes.Load()) >= cap(l.crew) {
		return
	}
	helper := &Lane{reading: l.reading, isHelper: true, number: l.number, lease: l.file.Lease()}
	helper.buffer = bufferMemory(l.file)
	l.lanes.Add(1)
	hasMemory := helper.lease.Try(l.need + l.need/8 + helper.buffer)
	if !hasMemory || !l.crew.Recruit(&l.helpers, func() { l.run(helper) }) {
		helper.close()
	}
}

func (l *Lane) close() {
	l.lease.Release()
	if l.isOverdrawn {
		l.overdraft.Unlock()
	}
	l.lanes.Add(-1)
}

func (l *Lane) process(p *piece, d Decoder) error {
	if err := p.await(); err != nil {
		return err
	}
	isDue, _ := l.standing(l.number)
	if !isDue {
		d.Prepare(p.bytes, p.last)
	}
	if !l.awaitTurn(l.number) {
		return nil
	}
	// A long record is framed again only when it has doubled, so that its time grows with its size.
	if !p.last && p.broken == nil && len(l.leftover)+len(p.bytes) < l.wanted {
		return l.endTurn(l.keep(p.bytes))
	}
	text, err := l.join(p)
	if err != nil {
		return err
	}
	prepared := len(text) - len(p.bytes)
	if isDue {
		prepared = Unprepared
	}
	used, err := d.Frame(text, p.last, prepared)
	if err == nil && !p.last {
		l.leftover, l.wanted = l.leftover[:0], min(2*(len(text)-used), MaxRecord)
		err = l.keep(text[used:])
	}
	err = l.endTurn(cmp.Or(err, p.broken))
	return cmp.Or(d.Decode(), err)
}

// endTurn passes the turn on, unless there is an error, which it returns.
func (l *Lane) endTurn(err error) error {
	if err == nil {
		l.passTurn()
	}
	return err
}

// join returns the leftover and a piece as one text.
func (l *Lane) join(p *piece) ([]byte, error) {
	if text, fits := p.after(l.leftover); fits {
		return text, nil
	}
	if size := len(l.leftover) + len(p.bytes); size > cap(l.joined) {
		l.joined = make([]byte, 0, size+size/8)
		if err := l.reserve(); err != nil {
			return nil, err
		}
	}
	return append(append(l.joined[:0], l.leftover...), p.bytes...), nil
}

// Need waits until the worker can afford n bytes for the lane's decoder. Call it from Frame or Decode.
func (l *Lane) Need(n int64) error {
	if n <= l.need {
		return nil
	}
	l.need = n
	return l.reserve()
}

// Try is Need for memory that a decoder can do without. It does not wait.
func (l *Lane) Try(n int64) bool {
	if n > l.need && l.lease.Try(l.total()+n-l.need) {
		l.need = n
	}
	return n <= l.need
}

func (l *Lane) total() int64 { return l.need + l.buffer + int64(cap(l.joined)) - l.prepaid }

// reserve lets one helper at a time have more than is free, and that one stops after its piece.
func (l *Lane) reserve() error {
	if l.lease.Try(l.total()) {
		return nil
	}
	if l.isHelper && !l.isOverdrawn {
		l.overdraft.Lock()
		l.isOverdrawn = true
	}
	return l.lease.Insist(l.total())
}
