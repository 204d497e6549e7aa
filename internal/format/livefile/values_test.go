package livefile_test

import (
	"context"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"lakesweep/internal/column"
	"lakesweep/internal/format"
	"lakesweep/internal/format/input"
	"lakesweep/internal/format/livefile"
	"lakesweep/internal/format/parquet/readtest"
	"lakesweep/internal/partition"
	"lakesweep/internal/profile"
	"lakesweep/internal/profile/logged"
	"lakesweep/internal/shape"
	"lakesweep/internal/shape/projection"
	"lakesweep/internal/testenv"
)

// evolved reads dataFile with its columns in another order, a default, a partition value and a column of nulls.
var evolved = projection.Schema{Columns: []projection.Column{
	{Name: "parts", Type: shape.Type{Kind: shape.List}, Stored: []string{"c2"}, Columns: []projection.Column{
		{Type: int64Type},
	}},
	{Name: "amount", Type: int64Type, Stored: []string{"c1"}, HasID: true, ID: 1},
	{Name: "rate", Type: int64Type, Default: "7"},
	{Name: "region", Type: shape.Type{Kind: shape.String}},
	{Name: "later", Type: int64Type},
}}

func (d *deleteFiles) live(t *testing.T, deletes ...logged.Delete) *livefile.File {
	packed, key, err := evolved.Pack()
	testenv.NoError(t, err)
	shapes := &shape.Pool{}
	open := func(_ context.Context, file logged.Object) (*input.File, error) {
		return input.FromBytes(file.Path, d.data[file.Path]), nil
	}
	batch := testenv.Must(livefile.NewBatch([][]byte{packed}, shapes, format.NewReader(shapes, 1024), open))
	entry := logged.Entry{Size: logged.Unknown, Rows: 10, Deletes: deletes, Schema: key}
	entry.Values = []logged.Value{{Key: partition.Key{Name: "region", Value: "eu"}, Column: "region"}}
	return testenv.Must(batch.Add(string(entry.Append(nil))))
}

func (d *deleteFiles) equality(t *testing.T, id int32, rows string) logged.Delete {
	fields := []arrow.Field{readtest.Column("c1", arrow.PrimitiveTypes.Int32)}
	deletes := d.add(logged.Equality, readtest.Write(t, fields, rows, 2), logged.Unknown)
	deletes.Columns = []int32{id}
	return deletes
}

func TestValuesAreThoseThatAQueryWouldSee(t *testing.T) {
	d := &deleteFiles{data: map[string][]byte{}}
	f := d.live(t,
		d.positions(t, `[{"file_path": "mine", "pos": 0}, {"file_path": "mine", "pos": 9}]`, 2),
		d.equality(t, 1, `[{"c1": 1}, {"c1": 2}, {"c1": 3}, {"c1": null}, {"c1": 99}]`),
		d.equality(t, 1, `[{"c1": 6}, {"c1": 7}, {"c1": 9}]`),
	)
	values := testenv.Must(f.OpenValues(input.FromBytes("f", dataFile(t)), profile.Request{}))
	picks := column.PickAll(evolved.Shape().Fields)
	var got []string
	for part := range values.Parts() {
		testenv.NoError(t, column.Each(values, part, picks, func(batch *column.Batch) error {
			var rows []string
			for row := range batch.Rows {
				rows = append(rows, batch.JSON(picks, row))
			}
			got = append(got, column.KeepLive(batch, rows)...)
			return nil
		}))
	}
	want := []string{
		`{"parts":[5,null,5],"amount":5,"rate":"7","region":"eu","later":null}`,
		`{"parts":[8,null,8],"amount":8,"rate":"7","region":"eu","later":null}`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %s", got)
	}
	read := format.NewReader(&shape.Pool{}, 0).Read
	p, err := f.Read(input.FromBytes("f", dataFile(t)), profile.Request{Count: true}, read)
	if p.Rows != 2 || err != nil {
		t.Errorf("counted %d rows: %v", p.Rows, err)
	}
}

func TestADeleteByAnUnknownColumnIsNotIgnored(t *testing.T) {
	d := &deleteFiles{data: map[string][]byte{}}
	f := d.live(t, d.equality(t, 42, `[{"c1": 1}]`))
	_, err := f.OpenValues(input.FromBytes("f", dataFile(t)), profile.Request{})
	if readtest.Reason(err) != profile.Unsupported {
		t.Errorf("got %v", err)
	}
}
