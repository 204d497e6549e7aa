package digest

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"lakesweep/internal/column"
	"lakesweep/internal/shape"
)

func randomHashes(r *rand.Rand, n int) []Hash {
	edges := []uint64{0, 1, prime - 1, 1 << 32, 1<<32 - 1, 1 << 63}
	hashes := make([]Hash, n)
	for i := range hashes {
		hashes[i] = Hash{r.Uint64N(prime), edges[r.IntN(len(edges))]}
	}
	return hashes
}

func TestArithmeticIsThatOfTheField(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	p, number := new(big.Int).SetUint64(prime), func(x uint64) *big.Int { return new(big.Int).SetUint64(x) }
	inverse := new(big.Int).ModInverse(new(big.Int).Lsh(big.NewInt(1), 64), p)
	as, bs := randomHashes(r, 1003), randomHashes(r, 1003)
	products := slices.Clone(as)
	Multiply(products, bs)
	for _, lane := range []func(Hash) uint64{func(h Hash) uint64 { return h.A }, func(h Hash) uint64 { return h.B }} {
		sum := new(big.Int)
		for i := range as {
			want := number(lane(as[i]))
			sum.Add(sum, want)
			want.Mul(want, number(lane(bs[i]))).Mul(want, inverse).Mod(want, p)
			if lane(products[i]) != want.Uint64() || as[i].Times(bs[i]) != products[i] || as[i].Times(One) != as[i] {
				t.Fatalf("%x times %x gave %x", as[i], bs[i], products[i])
			}
		}
		if got := lane(Sum(as)); got != sum.Mod(sum, p).Uint64() {
			t.Errorf("the sum is %x, not %x", got, sum)
		}
	}
}

func TestVectorAndPortableMixingAgree(t *testing.T) {
	codes := randomHashes(rand.New(rand.NewPCG(2, 2)), 1003)
	portable, s := slices.Clone(codes), salt{}.child("x")
	mix(codes, &s)
	mixPortably(portable, &s)
	if !slices.Equal(codes, portable) {
		t.Error("they differ")
	}
}

func typeOf(t *testing.T, name string) shape.Type {
	t.Helper()
	parsed, err := shape.ParseType(name)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// text is a cell of CSV or JSON.
type text string

type cell struct {
	typ   string
	value any
}

func (c cell) hash(t *testing.T, cut shape.Unit) Hash {
	v := column.Vector{Type: typeOf(t, c.typ), Len: 1}
	switch value := c.value.(type) {
	case int:
		v.Form, v.Ints = column.Ints, []int64{int64(value)}
	case float64:
		v.Form, v.Floats = column.Floats, []float64{value}
	case column.Int128:
		v.Form, v.Wides = column.Wides, []column.Int128{value}
	case string:
		v.Form = column.Bytes
		v.AppendBytes([]byte(value))
	case text:
		v.Form = column.Text
		v.AppendBytes([]byte(value))
	case nil:
		v.Form, v.Slots = column.Ints, []column.Slot{column.Null}
	}
	hasher := NewHasher([]column.Pick{{Type: v.Type, Common: "x", Cut: cut}})
	return hasher.Rows(&column.Batch{Rows: 1, Columns: []column.Vector{v}})[0]
}

func wide(digits string) column.Int128 {
	n, _ := new(big.Int).SetString(digits, 10)
	return column.BigEndian128(n.FillBytes(make([]byte, 16)))
}

func bigBytes(digits string) string {
	n, _ := new(big.Int).SetString(digits, 10)
	return string(n.FillBytes(make([]byte, 32)))
}

func checkGroups(t *testing.T, cut shape.Unit, groups [][]cell) {
	seen := map[Hash]cell{}
	for _, group := range groups {
		first := group[0].hash(t, cut)
		for _, c := range group[1:] {
			if c.hash(t, cut) != first {
				t.Errorf("%v is not %v", c, group[0])
			}
		}
		if other, taken := seen[first]; taken {
			t.Errorf("%v is %v", group[0], other)
		}
		seen[first] = group[0]
	}
}

func TestValuesHashByWhatTheyMean(t *testing.T) {
	const us, ms, ns = "timestamp(us,utc)", "timestamp(ms,local)", "timestamp(ns,utc)"
	const uuid, forty = "00112233-4455-6677-8899-aabbccddeeff", "1234567890123456789012345678901234567891"
	checkGroups(t, 0, [][]cell{
		{{"int64", nil}, {"string", nil}},
		{{"int8", 0}, {"decimal(38,38)", wide("0")}, {"float64", math.Copysign(0, -1)}, {"int64", text("-0.00")}},
		{{"int32", 1000}, {"decimal(9,2)", 100000}, {"int64", text("1e3")}, {"float32", 1000.0},
			{"int8", text(" +1000.")}},
		{{"int64", -1}, {"decimal(38,30)", wide("1000000000000000000000000000000").Neg()}, {"decimal(2,1)", "\xf6"}},
		{{"uint64", -1}, {"decimal(38,1)", wide("184467440737095516150")}, {"uint64", text("18446744073709551615")}},
		{{"int64", math.MinInt64}, {"decimal(38,2)", wide("922337203685477580800").Neg()}},
		{{"decimal(9,2)", 1234}, {"decimal(18,6)", 12340000}, {"decimal(76,3)", bigBytes("12340")},
			{"int8", text("012.340")}},
		{{"decimal(9,3)", 1234}},
		{{"decimal(76,2)", bigBytes(forty + "00")}, {"decimal(76,0)", text(forty)}},
		{{"decimal(76,0)", text("-" + forty)}},
		{{"float64", 0.1}, {"float64", text(".1")}},
		{{"float32", float64(float32(0.1))}, {"float32", text("0.1")}, {"float32", text("0.1000000000000")},
			{"float32", text("0.100000001")}, {"float32", text("1.0000000149011612e-1")}},
		// A float does not equal text whose last digits it has lost.
		{{"float32", text("0.100000002")}},
		{{"float32", 20_000_000.0}, {"float32", text("20000000.00")}},
		{{"float32", text("20000000.99")}, {"decimal(10,2)", 20_000_000_99}},
		{{"float32", float64(float32(300_000.03))}, {"float32", text("300000.03")}},
		{{"float32", text("300000.04")}},
		{{"float32", text("1e-50")}},
		{{"float64", float64(1 << 53)}, {"float64", text("9007199254740992")}},
		{{"float64", text("9007199254740993")}, {"float64", text("9007199254740993.0")}},
		{{"float64", 1e23}, {"float64", text("1e23")}, {"float64", text("9.9999999999999992E22")}},
		{{"float64", 5e-324}, {"float64", text("4.9E-324")}, {"float64", text("5e-324")}},
		{{"float64", math.NaN()}, {"float32", -math.NaN()}, {"float64", text("nan")}},
		{{"float64", math.Inf(1)}, {"float64", text("Infinity")}},
		{{"int64", text("12x")}},
		{{"int64", text("")}},
		{{"boolean", 1}, {"boolean", text("True")}, {"boolean", text("t")}, {"boolean", text("1")}},
		{{"boolean", 0}, {"boolean", text("FALSE")}},
		{{"string", ""}, {"binary", ""}},
		{{"string", "a"}, {"fixed(1)", "a"}, {"string", text("a")}},
		{{"string", text("a ")}},
		{{"string", uuid}, {"uuid", "\x00\x11\x22\x33\x44\x55\x66\x77\x88\x99\xaa\xbb\xcc\xdd\xee\xff"},
			{"uuid", text("00112233-4455-6677-8899-AABBCCDDEEFF")}},
		{{"date", 1}, {ms, 86_400_000}, {us, 86_400_000_000}, {ns, 86_400_000_000_000},
			{"int96", wide("86400000000000")},
			{"date", text("1970-01-02")}, {us, text("1970-01-02T01:30+01:30")}, {ms, text("86400000")},
			{us, text("1970-01-01 19:00:00.000 -05")}, {us, text("1970-01-02 00:00:00 UTC")}},
		{{ns, 86_400_000_000_001}, {us, text("1970-01-02T00:00:00.0000000010Z")}},
		{{"date", text("1970-03-02")}},
		{{"date", text("1970-02-30")}},
		{{ms, math.MaxInt64}, {"int96", wide("9223372036854775807000000")}},
		{{"time(ms)", 1500}, {"time(ns)", 1_500_000_000}, {"time(us)", text("00:00:01,5")}},
	})
}

func TestACutRoundsDown(t *testing.T) {
	const us, ms = "timestamp(us,utc)", "timestamp(ms,utc)"
	checkGroups(t, shape.Millis, [][]cell{
		{{ms, 1}, {us, 1999}, {"int96", wide("1000001")}},
		{{ms, 0}, {us, 999}},
		{{ms, -1}, {us, -1}, {us, -1000}},
	})
}

// Stored digests outlive a release, so a change that moves this value must raise Version.
func TestHashesAreStable(t *testing.T) {
	got := cell{"string", "a"}.hash(t, 0).Times(cell{"decimal(9,2)", 1234}.hash(t, 0))
	if want := (Hash{0xff5ef899faf747c9, 0x50e3072553c04e1a}); got != want || Version != 3 {
		t.Errorf("got %#x, want %#x", got, want)
	}
}

func TestAFolderValueIsACommonFactor(t *testing.T) {
	id := column.Pick{Type: typeOf(t, "int64"), Common: "id"}
	day := column.Pick{Type: typeOf(t, "date"), Common: "dt"}
	ids := column.Vector{Type: id.Type, Form: column.Ints, Len: 3, Ints: []int64{1, 2, 2}}
	days := column.Vector{Type: day.Type, Form: column.Ints, Len: 3, Ints: []int64{1, 1, 1}}
	var inFiles, bare, inFolder Digest
	inFiles.Add(NewHasher([]column.Pick{day, id}).Rows(&column.Batch{Rows: 3, Columns: []column.Vector{days, ids}}))
	bare.Add(NewHasher([]column.Pick{id}).Rows(&column.Batch{Rows: 3, Columns: []column.Vector{ids}}))
	inFolder.Merge(bare, OfText(day, "1970-01-02"))
	if inFolder != inFiles || bare == inFiles {
		t.Errorf("in files %v, in a folder %v, without it %v", inFiles, inFolder, bare)
	}
}

// Weak mixing would show here: each sum of two consecutive numbers' hashes must be unlike every other.
func TestSumsOfSmallNumbersDoNotCollideInHalfALane(t *testing.T) {
	const n = 300
	v := column.Vector{Form: column.Ints, Len: n}
	for i := range int64(n) {
		v.Ints = append(v.Ints, i)
	}
	hasher := NewHasher([]column.Pick{{Type: typeOf(t, "int64")}})
	hashes := hasher.Rows(&column.Batch{Rows: n, Columns: []column.Vector{v}})
	sums := map[uint32]bool{}
	for i := range hashes {
		for k := range i {
			sums[uint32(hashes[i].Plus(hashes[k]).A)] = true
		}
	}
	if collisions := n*(n-1)/2 - len(sums); collisions > 3 {
		t.Errorf("%d collisions, where chance gives 0.2", collisions)
	}
}
