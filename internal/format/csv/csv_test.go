package csv

import (
	"bytes"
	stdcsv "encoding/csv"
	"errors"
	"fmt"
	"strings"
	"testing"

	"lakesweep/internal/format/input"
	"lakesweep/internal/format/text/stream"
	"lakesweep/internal/profile"
)

// read starts again where a text asks for that, as the reader of all text files does.
func read(text string, sample int) (profile.Profile, error) {
	p, err := readOnce(text, Options{Suggested: ',', Sample: sample})
	if errors.Is(err, ErrLateEscapes) {
		return readOnce(text, Options{Suggested: ',', Sample: sample, LateEscapes: true})
	}
	return p, err
}

func readOnce(text string, options Options) (profile.Profile, error) {
	opened, err := stream.Open(input.FromBytes("a.csv", []byte(text)))
	if err != nil {
		return profile.Profile{}, err
	}
	defer opened.Close()
	return Read(opened, options)
}

// summary spells a file's columns, rows and flaws, or its quarantine reason.
func summary(text string, sample int) string {
	p, err := read(text, sample)
	if unreadable, is := errors.AsType[*profile.Unreadable](err); is {
		return string(unreadable.Reason)
	}
	var parts []string
	for _, f := range p.Shape.Fields {
		parts = append(parts, f.Name+":"+f.Type.String())
	}
	parts = append(parts, fmt.Sprint("rows=", p.Rows))
	for _, flaw := range p.EnsureContents().Flaws {
		parts = append(parts, string(flaw.Rule))
	}
	return strings.Join(parts, " ")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "id:int64 name:string total:float64 rows=2"
	for text, want := range map[string]string{
		"id,name,total\n1,\"Doe, J\",1.5\n2,\"two\nlines\",2":                        clean,
		"\ufeffid;name;total\r\n1;Doe, J;1,5\r\n2;b;2,5\r\n":                         clean,
		"id\tname\ttotal\r1\ta\t1.5\r2\t\t\r":                                        clean,
		"id|name|total\n1|a;b|1e3\n2|c;d|.5\n":                                       clean,
		"\"id\", \"name \", \"total\"\n\"1\", \"a,b\", \"1.5\"\n \n2, 5\" nail, NaN": clean,
		"id,name,total,\n1,a,1.5,\n2,b,\\N,\n":                                       clean,
		"id,name,total\n1,\"say \\\"a, b\\\"\",1.5\n2,b,2\n":                         clean,
		"id,name,total\n1,\"C:\\\",1.5\n2,\"a \"\"b\"\"\",2\n":                       clean,

		"sep=;\nid;name;total\n1;a;1,5\n2;b;2\n":                         clean + " csv.dialect",
		"Sales, March\n\nid,name,total\n1,a,1.5\n2,b,2\n":                clean + " csv.dialect",
		"Sales,,\nExported,2026-03-01,\nid,name,total\n1,a,1.5\n2,b,2\n": clean + " csv.dialect",
		"id,name,total\nno.,,EUR\n1,a,1.5\n2,b,2\n":                      clean + " csv.dialect",
		"id,name,total\n1,a,1.5\n2,b,2\nTotal,,3.5\n":                    clean + " csv.dialect",
		"id,name,total\n1,a,\"1,200.5\"\n2,b,2\n":                        clean + " csv.dialect",
		"id;name;total\n1;a;1.200,5\n2;b;1\u00a0200,5\n":                 clean + " csv.dialect",
		"id,name,total\n1,a,1.5\nid,name,total\n2,b,2\n":                 clean + " file.nonconforming",
		"id,name,total\n1,a,1.5\n2,b\n":                                  clean + " file.nonconforming",

		"1,a,1.5\n2,b,2\n":          "_col0:int64 _col1:string _col2:float64 rows=2",
		"1,,\n2,b,2\n3,c,3\n":       "_col0:int64 _col1:string _col2:int64 rows=3",
		"1;1,5\n2;2,5\n":            "_col0:int64 _col1:float64 rows=2",
		"ann,eu\nbob,eu\n":          "_col0:string _col1:string rows=2",
		"name,region\nbob,eu\n":     "name:string region:string rows=1",
		",a\n0,x\n1,y\n":            "_col0:int64 a:string rows=2",
		"id,2025,2026\n1,1.5,2.5\n": "id:int64 2025:float64 2026:float64 rows=1",
		"id,name\n":                 "id:null name:null rows=0",
		"id\n1\n2\n":                "id:int64 rows=2",
		"caf\xe9,n\nx,1\n":          "café:string n:int64 rows=1 csv.dialect",
		"zip,ok,on\n01000,TRUE,2026-03-01\n69001,false,2026-03-02\n": "zip:string ok:boolean on:date rows=2",
		"at\n2026-03-01\n2026-03-01T10:00:00.5+01:00\n":              "at:timestamp(us, local) rows=2",

		"id,name\n1,a\n2,b,c\n3,d\n":       "corrupt",
		"id,name\n1,a\n2,\"cut":            "truncated",
		"id,name,total\n1,a,1.5\n2,b":      "truncated",
		",,\n,,\n":                         "empty",
		strings.Repeat("a,", MaxColumns+5): "too_large",
	} {
		for _, sample := range []int{10, profile.SampleAll} {
			if got := summary(text, sample); got != want {
				t.Errorf("%.80q with a sample of %d:\n got %s\nwant %s", text, sample, got, want)
			}
		}
	}
}

func TestDialect(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n1,2.5\n":        "{, . UTF-8 false}",
		"a;b\n\xe9;2,5\n":     "{; , Windows-1252 false}",
		"a;b\nx;1,234\n":      "{;  UTF-8 false}",
		"\xff\xfea\x00\n\x00": "{  UTF-16 false}",
	} {
		if p, err := read(text, 10); err != nil || fmt.Sprint(p.Shape.Dialect) != want {
			t.Errorf("%q: got %v, %v; want %s", text, p.Shape, err, want)
		}
	}
}

func rows(n int, cell func(i int) string) string {
	var out strings.Builder
	out.WriteString("id,note,value\n")
	for i := range n {
		fmt.Fprintf(&out, "%d,\"one, line\nx,y,z\nand a third\",%s\n", i, cell(i))
	}
	return out.String()
}

func TestSampling(t *testing.T) {
	for _, n := range []int{3000, 80_000} {
		for want, isText := range map[string]func(int) bool{
			"int64":  func(int) bool { return false },
			"string": func(i int) bool { return i > n*9/10 },
			"null":   func(i int) bool { return i%200 == 0 },
		} {
			text := rows(n, func(i int) string {
				if isText(i) {
					return "x"
				}
				return "7"
			})
			if got := summary(text, 1000); got != "id:int64 note:string value:"+want+" rows=-1" {
				t.Errorf("%d rows: got %s, want a value of %s", n, got, want)
			}
			got := summary(text, profile.SampleAll)
			if strings.Contains(got, "null") || !strings.HasSuffix(got, fmt.Sprint("rows=", n)) {
				t.Errorf("all %d rows: got %s", n, got)
			}
		}
	}
}

// FuzzSplit holds the splitter to what encoding/csv writes.
func FuzzSplit(f *testing.F) {
	f.Add("a \"b\"", "c,\r\nd")
	f.Fuzz(func(t *testing.T, a, b string) {
		var text bytes.Buffer
		if err := stdcsv.NewWriter(&text).WriteAll([][]string{{a, b, "end"}}); err != nil {
			t.Fatal(err)
		}
		s := splitter{syntax: syntax{separator: ','}, text: text.Bytes(), last: true}
		if !s.next() || len(s.row.cells) != 3 || s.row.end != text.Len() {
			t.Fatalf("%q gave %q", text.String(), s.row.cells)
		}
		for i, want := range []string{a, b} {
			if got := strings.ReplaceAll(string(s.row.cells[i]), `""`, `"`); got != strings.TrimSpace(want) {
				t.Errorf("cell %d is %q, not %q", i, got, want)
			}
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"sep=;\nTitle\na;b\nkg;m\n1,5;2026-03-01\nTotal;\n",
		"1,\"a\\\"\",-1.234e5\r\n,,\r\n",
		"a\tb\n1.200,5\t\n",
	} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, all bool) {
		sample := 2
		if all {
			sample = profile.SampleAll
		}
		p, err := read(text, sample)
		_, isUnreadable := errors.AsType[*profile.Unreadable](err)
		if err != nil && !isUnreadable || err == nil && len(p.Shape.Fields) == 0 {
			t.Errorf("neither columns nor a reason: %v", err)
		}
	})
}
