package column

import (
	"encoding/json"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"lakesweep/internal/shape"
)

// MaxDocumentDepth is how deeply a value may nest if it has no fixed shape, and so is compared as JSON.
const MaxDocumentDepth = 10_000

// DocumentValue returns the i-th value of a typed scalar vector, for json.Marshal to spell within such
// a document. The spelling is hashed, so it depends on no width, scale, unit or time zone.
func (v *Vector) DocumentValue(i int) any {
	switch {
	case v.Dictionary != nil:
		return v.Dictionary.DocumentValue(int(v.Indexes[i]))
	case v.Form == Floats:
		return documentFloat(v.Floats[i], v.Type.Size)
	case v.Form == Ints && v.Type.Kind == shape.Uint:
		return uint64(v.Ints[i])
	case v.Form == Ints:
		return documentCount(v.Type, Widen(v.Ints[i]), NanosIn(v.Type))
	case v.Form == Wides:
		return documentCount(v.Type, v.Wides[i], 1)
	}
	return documentBytes(v.Type, v.Form, v.BytesAt(i))
}

func documentFloat(x float64, size int) any {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return strconv.FormatFloat(x, 'g', -1, 64)
	case x == 0:
		return 0
	case size == 32:
		return float32(x)
	}
	return x
}

func documentCount(t shape.Type, count Int128, nanosEach uint64) any {
	const secondsInDay = 86_400
	seconds, nanos := count.MulAdd(nanosEach, 0).DivMod(1e9)
	at := time.Unix(int64(seconds.Lo), int64(nanos)).UTC()
	switch {
	case t.Kind == shape.Boolean:
		return count.Lo != 0
	case t.Kind == shape.Date:
		return at.Format(time.DateOnly)
	case t.Kind == shape.Time && seconds.Lo < secondsInDay:
		return at.Format("15:04:05.999999999Z0700")
	case t.Kind == shape.Time || ClassOf(t) == Instants:
		return at.Format("2006-01-02 15:04:05.999999999Z0700")
	case t.Scale == 0 && count.FitsInt64():
		return int64(count.Lo)
	}
	return documentDecimal(count.Big(), t.Scale)
}

func documentDecimal(unscaled *big.Int, scale int) json.Number {
	text := jsonDecimal(unscaled, scale)
	if scale > 0 {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return json.Number(text)
}

func documentBytes(t shape.Type, form Form, value []byte) any {
	switch {
	case t.Kind == shape.Decimal:
		return documentDecimal(BigEndian(value), t.Scale)
	case t.Kind == shape.UUID && form == Bytes && len(value) == 16:
		return string(AppendUUID(nil, value))
	case t.Kind != shape.String && form != Text:
		return append([]byte{}, value...)
	case !utf8.Valid(value):
		// As a string, all its odd bytes would become one character.
		return map[string][]byte{"not UTF-8": append([]byte{}, value...)}
	}
	return string(value)
}
