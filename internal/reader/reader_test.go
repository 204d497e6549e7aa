package reader

import (
	"slices"
	"strings"
	"testing"

	"lakesweep/internal/shape"
	"lakesweep/internal/testenv"
)

func typeOf(text string) shape.Type { return testenv.Must(shape.ParseType(text)) }

func TestNoTwoEntriesAnswerOneQuestion(t *testing.T) {
	for _, r := range All {
		lines := strings.Count(string(testenv.Must(measured.ReadFile("measured/"+r.Name+".tsv"))), "\n")
		own := load(r.Name)
		if len(own.entries) != lines-2 || own.version == "" {
			t.Errorf("%s %s: %d lines give %d entries", r.Name, own.version, lines, len(own.entries))
		}
		for key, e := range own.entries {
			if !slices.Contains([]Outcome{Fine, Nulls, Wrong, Fails}, e.outcome) {
				t.Errorf("%s: %v is %q", r.Name, key, e.outcome)
			}
			if e.outcome == Fails && e.error == "" && e.page == "" {
				t.Errorf("%s: %v fails with no error", r.Name, key)
			}
		}
	}
}

// pyarrow has an entry for every case, since it reads every sample.
func TestEveryReaderAnswersEveryCaseOfItsFormats(t *testing.T) {
	text := strings.TrimSpace(string(testenv.Must(measured.ReadFile("measured/pyarrow.tsv"))))
	for _, line := range strings.Split(text, "\n")[2:] {
		f := strings.Split(line, "\t")
		q := questionOf(shape.Format(f[0]), Place(f[1]), f[2], f[3])
		for _, a := range All.Ask(q) {
			isRead := a.Reader.Name != "duckdb" || q.format == shape.Parquet
			if isRead == (a.Outcome() == Unknown) {
				t.Errorf("%s: %q is %s", a.Reader.Name, f[:4], a.Outcome())
			}
		}
	}
}

func TestAnyTwoDecimalsWereMeasured(t *testing.T) {
	var all []shape.Type
	for _, digits := range []int{1, 5, 9, 10, 18, 19, 28, 38} {
		for _, scale := range []int{0, 1, digits / 2, digits} {
			all = append(all, shape.Type{Kind: shape.Decimal, Size: digits, Scale: scale})
		}
	}
	for _, from := range all {
		for _, to := range all {
			for _, a := range All.Ask(Retyped(shape.Parquet, Nested, from, to)) {
				if from != to && a.Outcome() == Unknown {
					t.Fatalf("%s: %s and %s", a.Reader.Name, from, to)
				}
			}
		}
	}
}

func TestWhatWasNotMeasuredIsUnknown(t *testing.T) {
	for _, q := range []Question{
		{},
		Alone(shape.Avro, Top, typeOf("int64")),
		Alone(shape.Parquet, Top, typeOf("variant")),
		Alone(shape.Parquet, Top, typeOf("int64 @future")),
		Retyped(shape.Parquet, MapKey, typeOf("float32"), typeOf("float64")),
	} {
		notes := All.Ask(q).Notes()
		if !slices.Equal(notes, []string{"It was not measured in Spark, Trino, Athena, DuckDB and pyarrow."}) {
			t.Errorf("%+v: %q", q, notes)
		}
	}
}

func TestAthenaSaysWhatItGoesBy(t *testing.T) {
	for pair, want := range map[[2]string]string{
		{"float32", "float64"}: "Athena (going by Trino " + Named("trino")[0].table().version + ") fails",
		{"int32", "int64"}:     `AWS's "Change a column data type"`,
	} {
		notes := Named("athena").Ask(Retyped(shape.Parquet, Top, typeOf(pair[0]), typeOf(pair[1]))).Notes()
		if !strings.Contains(notes[0], want) {
			t.Errorf("%q: %q", pair, notes)
		}
	}
}

func TestACatalogThatChangesHowColumnsAreFoundLeavesItsReadersUnknown(t *testing.T) {
	q := Edited(shape.ORC, Top, Reordered)
	q.ByCatalog = true
	got := Named("trino", "athena", "pyarrow").Ask(q).Outcomes()
	if got["trino"] != "unknown" || got["athena"] != "unknown" || got["pyarrow"] != "fine" {
		t.Error(got)
	}
}

func TestPlaceOf(t *testing.T) {
	places := map[string]Place{
		"a": Top, `"a.b"`: Top, "key": Top,
		"a.key": Nested, "a[]": Nested, "a{value}": Nested,
		"a{key}": MapKey, "a{key}.b": MapKey,
	}
	for column, want := range places {
		if got := PlaceOf(column); got != want {
			t.Errorf("%s is %s", column, got)
		}
	}
}
