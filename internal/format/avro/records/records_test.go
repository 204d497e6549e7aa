package records

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"lakesweep/internal/profile"
	"lakesweep/internal/shape/avroschema"
	"lakesweep/internal/testenv"
)

const everyType = `{"type": "record", "name": "r", "fields": [
	{"name": "skipped", "type": {"type": "map", "values": {"type": "array", "items": [
		"null", "boolean", "float", "double", "string", {"type": "fixed", "name": "f", "size": 3},
		{"type": "enum", "name": "e", "symbols": ["x"]}]}}},
	{"name": "text", "type": ["null", "string"]}, {"name": "n", "type": "long"}]}`

func encode(texts []string, options ...ocf.WriterOpt) []byte {
	var out bytes.Buffer
	w := testenv.Must(ocf.NewWriter(&out, avro.MustParse(everyType), append(options, ocf.WithBlockCount(2))...))
	skipped := map[string]any{"k": []any{nil, true, float32(1), 2.5, "s", [3]byte{}}}
	for _, text := range texts {
		testenv.Must(0, w.Encode(map[string]any{"skipped": skipped, "text": text, "n": -len(text)}))
	}
	testenv.Must(0, w.Close())
	return out.Bytes()
}

func decode(data []byte) (texts []string, err error) {
	file, err := Open(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	err = file.Each(func(d *Decoder) error {
		d.Fields(file.Schema, func(f *avroschema.Field) {
			switch f.Name {
			case "text":
				texts = append(texts, string(d.Bytes(f.Schema)))
			case "n":
				texts = append(texts, fmt.Sprint(d.Scalar(f.Schema)))
			default:
				d.Skip(f.Schema)
			}
		})
		return nil
	})
	return texts, err
}

func TestEveryCodecGivesTheRecords(t *testing.T) {
	long := strings.Repeat("long", usualBlock)
	for _, options := range [][]ocf.WriterOpt{
		nil, {ocf.WithCodec(ocf.DeflateCodec(1))}, {ocf.WithCodec(ocf.SnappyCodec())},
		{ocf.WithCodec(ocf.MustZstdCodec(nil, nil))},
	} {
		// The spare buffers would hide one that fails to grow.
		spareBuffers = sync.Pool{New: spareBuffers.New}
		got, err := decode(encode([]string{"a", "", long}, options...))
		if err != nil || !slices.Equal(got, []string{"a", "-1", "", "0", long, fmt.Sprint(-len(long))}) {
			t.Errorf("%v: got %d values, %v", options, len(got), err)
		}
	}
}

// container returns a file of one block, which says that it holds one record.
func container(schema, codec string, block []byte) []byte {
	data := append([]byte(Magic), 4)
	for _, text := range []string{"avro.schema", schema, "avro.codec", codec} {
		data = append(binary.AppendVarint(data, int64(len(text))), text...)
	}
	marker := make([]byte, 16)
	data = binary.AppendVarint(slices.Concat(data, []byte{0}, marker), 1)
	return slices.Concat(binary.AppendVarint(data, int64(len(block))), block, marker)
}

func TestDamageEndsTheReadingQuickly(t *testing.T) {
	record := func(typ string) string {
		return `{"type": "record", "name": "r", "fields": [{"name": "a", "type": ` + typ + `}]}`
	}
	const nulls = `{"type": "array", "items": "null"}`
	whole, endless := encode([]string{"a"}), binary.AppendVarint(nil, 1<<60)
	for name, c := range map[string]struct {
		data []byte
		want profile.Reason
	}{
		"cut header":     {whole[:20], profile.Truncated},
		"cut block":      {whole[:len(whole)-17], profile.Truncated},
		"wrong marker":   {slices.Concat(whole[:len(whole)-16], make([]byte, 16)), profile.Corrupt},
		"huge block":     {slices.Concat(whole, []byte{2}, endless), profile.TooLarge},
		"unknown codec":  {container(record(`"int"`), "rot13", []byte{0}), profile.Unsupported},
		"wrong checksum": {container(record(`"int"`), "snappy", []byte{1, 0, 0, 0, 0, 0, 0}), profile.Corrupt},
		"spare bytes":    {container(record(`"int"`), "null", []byte{0, 0}), profile.Corrupt},
		"holds itself":   {container(record(`"r"`), "null", make([]byte, 1000)), profile.TooLarge},
		"endless nulls":  {container(record(nulls), "null", endless), profile.Corrupt},
		"no such branch": {container(record(`["null"]`), "null", []byte{2}), profile.Corrupt},
	} {
		_, err := decode(c.data)
		if got, _ := errors.AsType[*profile.Unreadable](err); got == nil || got.Reason != c.want {
			t.Errorf("%s: got %v, want %s", name, err, c.want)
		}
	}
}

func FuzzFile(f *testing.F) {
	f.Add(encode([]string{"a", "b", "c"}))
	f.Add(encode([]string{"a"}, ocf.WithCodec(ocf.DeflateCodec(1))))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, err := decode(data)
		if _, hasReason := errors.AsType[*profile.Unreadable](err); err != nil && !hasReason {
			t.Errorf("%v has no reason", err)
		}
	})
}
