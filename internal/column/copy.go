package column

import "unsafe"

// CopyFrom makes the vector a copy of another, with which it shares only the dictionary.
// It returns by how many bytes its memory grew.
func (v *Vector) CopyFrom(other *Vector) (grown int) {
	v.Type, v.Form, v.Len = other.Type, other.Form, other.Len
	v.DecimalComma, v.Dictionary = other.DecimalComma, other.Dictionary
	grown = refill(&v.Slots, other.Slots) + refill(&v.Indexes, other.Indexes) + refill(&v.Lengths, other.Lengths) +
		refill(&v.Ints, other.Ints) + refill(&v.Floats, other.Floats) + refill(&v.Wides, other.Wides) +
		refill(&v.Misfits, other.Misfits) + refill(&v.Spans, other.Spans)

	// Data may be a whole page, of which the values take a little.
	start, end := uint32(len(other.Data)), uint32(0)
	for _, span := range v.Spans {
		start, end = min(start, span.Start), max(end, span.End)
	}
	grown += refill(&v.Data, other.Data[min(start, end):end])
	for i, span := range v.Spans {
		v.Spans[i] = Span{span.Start - start, span.End - start}
	}

	if len(v.Fields) != len(other.Fields) {
		v.Fields = make([]Vector, len(other.Fields))
	}
	for i := range v.Fields {
		grown += v.Fields[i].CopyFrom(&other.Fields[i])
	}
	return grown
}

func refill[T any](items *[]T, with []T) (grown int) {
	before := cap(*items)
	*items = append((*items)[:0], with...)
	return (cap(*items) - before) * int(unsafe.Sizeof(*new(T)))
}
