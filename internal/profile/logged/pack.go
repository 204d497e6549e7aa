package logged

import "lakesweep/internal/wire"

// Append packs the entry, for profile.DataFile.Logged. These bytes are part of
// the digests in --state, so the packing may only gain optional parts at its end.
func (e *Entry) Append(buffer []byte) []byte {
	w := wire.Writer(buffer)
	w.Bytes(e.Schema[:])
	w.Int(int64(e.Shown))
	w.Int(e.Size)
	w.Int(e.Rows)
	w.Len(len(e.Values))
	for i := range e.Values {
		v := &e.Values[i]
		w.Text(v.Name)
		w.Text(v.Value)
		w.Bool(v.Null)
		w.Text(v.Column)
		w.Bool(v.Unpaired)
	}
	w.Len(len(e.Deletes))
	for i := range e.Deletes {
		e.Deletes[i].pack(&w)
	}
	if e.FirstRow != nil {
		w.Int(e.FirstRow.Write)
		w.Int(e.FirstRow.Bucket)
		w.Int(e.FirstRow.Row)
	}
	return w
}

func (d *Delete) pack(w *wire.Writer) {
	w.Len(int(d.Kind))
	for _, n := range [...]int64{d.Size, d.Rows, d.Offset, d.Length, d.Found.Size} {
		w.Int(n)
	}
	found := &d.Found
	for _, text := range [...]string{d.DataPath, found.Scheme, found.Bucket, found.Path, found.Query, found.Version} {
		w.Text(text)
	}
	w.Bytes(d.Inline)
	w.Len(len(d.Columns))
	for _, id := range d.Columns {
		w.Int(int64(id))
	}
}

// Unpack reads what Append wrote. A delete's Path is left out, since Found says where it is.
func Unpack(packed string) (e Entry, err error) {
	r := wire.Read([]byte(packed))
	copy(e.Schema[:], r.Bytes())
	e.Shown, e.Size, e.Rows = int(r.Int()), r.Int(), r.Int()
	e.Values = make([]Value, r.Len())
	for i := range e.Values {
		v := &e.Values[i]
		v.Name, v.Value, v.Null, v.Column, v.Unpaired = r.Text(), r.Text(), r.Bool(), r.Text(), r.Bool()
	}
	for range r.Len() {
		e.Deletes = append(e.Deletes, unpackDelete(&r))
	}
	if r.More() {
		e.FirstRow = &RowID{Write: r.Int(), Bucket: r.Int(), Row: r.Int()}
	}
	return e, r.Err()
}

func unpackDelete(r *wire.Reader) (d Delete) {
	d.Kind = DeleteKind(r.IntBelow(int(Events) + 1))
	for _, n := range [...]*int64{&d.Size, &d.Rows, &d.Offset, &d.Length, &d.Found.Size} {
		*n = r.Int()
	}
	found := &d.Found
	texts := [...]*string{&d.DataPath, &found.Scheme, &found.Bucket, &found.Path, &found.Query, &found.Version}
	for _, text := range texts {
		*text = r.Text()
	}
	d.Inline = r.Bytes()
	for range r.Len() {
		d.Columns = append(d.Columns, int32(r.Int()))
	}
	return d
}
