package jsondoc

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unsafe"

	"lakesweep/internal/column"
	"lakesweep/internal/format/text/stream"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
)

// ReadRows reads each document of a text as a row.
func ReadRows(t *stream.Text, picks []column.Pick, crew column.Crew, consume column.Consumer) error {
	whole := newFramer()
	whole.disableCounting()
	whole.strict = true
	return inPieces(t, crew, whole, func(p *pieceFramer) error {
		p.keepsDocuments = true
		row := &column.Pick{Type: shape.Type{Kind: shape.Struct}, Fields: picks}
		if len(picks) > 0 {
			row.Closed = picks[0].ClosedRow
		}
		r := &rowReader{pieceFramer: p, row: NewValues(row)}
		return consume(func(visit func(*column.Batch) error) error {
			r.builder.Columns, r.builder.Visit = r.row.Vector.Fields, visit
			return p.lane.Run(r)
		})
	})
}

// rowReader makes rows of the documents that its framer finds.
type rowReader struct {
	*pieceFramer
	row     *Values
	builder column.Builder
}

// Decode implements pieces.Decoder.
func (r *rowReader) Decode() error {
	lists, size, longest := [][][]byte{r.early, r.late}, 0, 0
	for _, documents := range lists {
		for _, document := range documents {
			size, longest = size+len(document), max(longest, len(document))
		}
	}
	places := int64(cap(r.early)+cap(r.late)) * int64(unsafe.Sizeof(r.early))
	if err := r.lane.Need(places + column.RowMemory(size, longest)); err != nil {
		return err
	}
	b := &r.builder
	b.First = r.before
	for _, documents := range lists {
		for _, document := range documents {
			if err := r.row.addRow(document, b.First+int64(b.Rows)+1); err != nil {
				return err
			}
			if err := b.EndRow(len(document)); err != nil {
				return err
			}
		}
	}
	return b.Flush()
}

// Values puts JSON values into a vector, in the nesting that a pick asks for.
type Values struct {
	Vector *column.Vector
	root   target
	walker
	checker scanner
}

// target is a pick, and the vector that takes its values.
type target struct {
	*column.Pick
	vector *column.Vector
	fields []target
	// byName holds the places of a struct's fields by their names, and then by those in lower case.
	byName map[string]int
}

// NewValues returns an empty vector for a pick, and what fills it.
func NewValues(pick *column.Pick) *Values { return ValuesIn(&column.Vector{}, pick) }

// ValuesIn is NewValues for a vector that exists already.
func ValuesIn(v *column.Vector, pick *column.Pick) *Values {
	values := &Values{Vector: v, root: newTarget(v, pick)}
	values.checker.disableCounting()
	return values
}

func newTarget(v *column.Vector, pick *column.Pick) target {
	t := target{Pick: pick, vector: v, byName: map[string]int{}}
	if !pick.Type.Nested() {
		v.Form = column.Text
	}
	v.Fields = make([]column.Vector, len(pick.Fields))
	for i := range pick.Fields {
		t.fields = append(t.fields, newTarget(&v.Fields[i], &pick.Fields[i]))
		t.byName[strings.ToLower(pick.Fields[i].Name)] = i
		if pick.Closed != nil {
			t.byName[shape.Fold(pick.Fields[i].Name)] = i
		}
	}
	for i := range pick.Fields {
		t.byName[pick.Fields[i].Name] = i
	}
	return t
}

var errKeyTwice = errors.New("a key stands twice")

func (v *Values) addRow(document []byte, number int64) error {
	if document[0] != '{' {
		return profile.Unsupported.Errorf("its document number %d is no object, so it has no columns", number)
	}
	v.text = document
	if v.hasStrayKey(&v.root, 0) {
		const format = "its document number %d has a value under a key that is no column of the other side; " +
			"copy it, or name it in the policy's rows.ignore"
		return profile.Unsupported.Errorf(format, number)
	}
	v.members(&v.root, 0)
	if v.err != nil {
		return profile.Unsupported.Errorf("in its document number %d, %v, so its value is in doubt", number, v.err)
	}
	return nil
}

// Add adds the value that some text spells, such as a cell of CSV. Text that is not JSON is a misfit.
func (v *Values) Add(text []byte) error {
	value := bytes.Trim(text, space)
	if len(value) == 0 || v.checker.pass(value, 0, 0) != len(value) {
		addMisfit(v.Vector, text)
		return nil
	}
	v.text = value
	v.value(&v.root, 0)
	if v.err != nil {
		return profile.Unsupported.Errorf("in a cell that holds JSON, %v, so its value is in doubt", v.err)
	}
	return nil
}

func addMisfit(v *column.Vector, text []byte) {
	v.AddSlot(column.Misfit)
	v.Misfits = append(v.Misfits, string(text))
}

// value adds the value at i to a target, and returns the place after it.
func (w *walker) value(t *target, i int) int {
	v, first, kind := t.vector, w.text[i], t.Type.Kind
	switch {
	case first == 'n':
		v.AddSlot(column.Null)
		return i + len("null")
	case first == '{' && kind == shape.Struct && !w.hasStrayKey(t, i):
		v.AddSlot(column.Value)
		return w.members(t, i)
	case first == '{' && kind == shape.Map, first == '[' && kind == shape.List:
		v.AddSlot(column.Value)
		return w.entries(t, i)
	case first == '"' && v.Form == column.Text && kind != shape.Variant:
		text, end := w.unquote(i)
		v.AddSlot(column.Value)
		v.AppendBytes(text)
		return end
	}
	end := w.skip(i)
	text := w.text[i:end]
	switch {
	case v.Form != column.Text:
		addMisfit(v, canonical(text))
		return end
	case kind == shape.Variant:
		text = canonical(text)
	case first == '{' || first == '[':
		// Engines read an object or an array into a column of strings as its text.
		text = compact(text)
	}
	v.AddSlot(column.Value)
	v.AppendBytes(text)
	return end
}

// hasStrayKey reports whether the object at i has a value that a closed struct would lose unseen.
func (w *walker) hasStrayKey(t *target, i int) bool {
	if t.Closed == nil {
		return false
	}
	for i = w.next(i + 1); w.text[i] != '}'; i = w.next(w.skip(i)) {
		var key []byte
		key, i = w.unquote(i)
		i = w.next(i)
		if w.text[i] != 'n' && t.placeOf(key, 0) < 0 && !slices.Contains(t.Closed.Folded, foldKey(key)) {
			return true
		}
	}
	return false
}

func foldKey(key []byte) string { return shape.Fold(string(asName(key))) }

// members adds one slot to each of a struct's fields. A key that is absent is null.
func (w *walker) members(t *target, i int) int {
	if len(t.fields) == 0 {
		return w.skip(i)
	}
	before, likely := t.fields[0].vector.Len, 0
	for i = w.next(i + 1); w.text[i] != '}'; i = w.next(i) {
		var key []byte
		key, i = w.unquote(i)
		place := t.placeOf(key, likely)
		i = w.next(i)
		switch {
		case place < 0:
			i = w.skip(i)
		case t.fields[place].vector.Len > before:
			w.err = errKeyTwice
			i = w.skip(i)
		default:
			i, likely = w.value(&t.fields[place], i), place+1
		}
	}
	for k := range t.fields {
		if field := t.fields[k].vector; field.Len == before {
			field.AddSlot(column.Null)
		}
	}
	return i + 1
}

// placeOf finds a key among a struct's fields, or returns -1. Keys mostly come in their order.
func (t *target) placeOf(key []byte, likely int) int {
	if likely < len(t.fields) && t.fields[likely].Name == string(key) {
		return likely
	}
	key = asName(key)
	place, found := t.byName[string(key)]
	if !found {
		place, found = t.byName[string(bytes.ToLower(key))]
	}
	if !found && t.Closed != nil {
		place, found = t.byName[foldKey(key)]
	}
	if !found {
		return -1
	}
	return place
}

// entries adds an array's elements to a list, or an object's members to a map.
func (w *walker) entries(t *target, i int) int {
	var length int32
	for i = w.next(i + 1); w.text[i] != '}' && w.text[i] != ']'; i = w.next(i) {
		part := 0
		if t.Type.Kind == shape.Map {
			i, part = w.next(w.part(t, 0, i)), 1
		}
		i = w.part(t, part, i)
		length++
	}
	t.vector.Lengths = append(t.vector.Lengths, length)
	return i + 1
}

// part adds the value at i as an element, a key or a value, if that part of an entry was picked.
func (w *walker) part(t *target, index, i int) int {
	for k := range t.fields {
		if t.fields[k].Index == index {
			return w.value(&t.fields[k], i)
		}
	}
	return w.skip(i)
}
