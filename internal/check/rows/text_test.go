package rows_test

import (
	"fmt"
	"strings"
	"testing"

	"lakesweep/internal/sweep/sweeptest"
)

func TestALostKeyFailsUnlessThePolicyAcceptsIt(t *testing.T) {
	r := sweeptest.New(t)
	r.Put("source/f.json", []byte(strings.Repeat("{\"id\":1}\n{\"id\":2,\"coupon\":5}\n", 20)))
	r.Put("target/f.json", []byte(strings.Repeat("{\"id\":1}\n{\"id\":2}\n", 20)))
	r.Expect(sweep(r, "rules: {json.optional: off}"), "fail", "fail json.dropped coupon x1")
	for _, policy := range []string{
		"mapping: {dropped: [coupon]}", "rows: {ignore: [coupon]}",
		"waivers: [{rule: json.optional, column: coupon}]", "waivers: [{rule: json.dropped, to: gone}]",
	} {
		if run := sweep(r, policy); gist(run) != "pass without coupon" {
			t.Errorf("%s: %s", policy, gist(run))
		}
	}
	// The rules for JSON find a required key's loss too, and the file is blamed once.
	r.Put("source/f.json", []byte(strings.Repeat("{\"id\":1,\"coupon\":4}\n{\"id\":2,\"coupon\":5}\n", 20)))
	r.Expect(sweep(r, ""), "fail", "fail json.dropped coupon x1")
}

func TestAChangedKeyThatIsDataFailsAndIsNoGap(t *testing.T) {
	r := sweeptest.New(t)
	r.Put("source/f.json", []byte(`{"v":{"a@x.com":1}}`))
	r.Put("target/f.json", []byte(`{"v":{"a@y.com":1}}`))
	if run := sweep(r, ""); gist(run) != "fail without v without v" {
		t.Error(gist(run), run.NotChecked)
	}
}

func TestWhichLinesOfCSVAreRows(t *testing.T) {
	const firms, total = "name,city,v\nBP,x,2\nEni,z,4\n", "Total,,7\n"
	const words = ",b\nc,d\ne,f\n"
	for _, c := range []struct{ name, policy, source, target, want, says string }{
		{"a total is lost", "", firms + total, firms, "fail -1 +0 []", "partition.rows"},
		{"with counts off too", "rules: {partition.rows: off}", firms + total, firms, "fail -1 +0 []", ""},
		{"below a title", "", "Sales\n" + firms + total, firms, "fail -1 +0 [] without ", "partition.rows"},
		{"a total moves up", "", firms + total, "name,city,v\n" + total + "BP,x,2\nEni,z,4\n", "pass", "(3 rows)"},
		{"notes are none", "", firms + "\nSee over\n", firms, "pass without ", "warn csv.dialect"},
		{"a first row may be one", "", "a" + words, "z" + words, "incomplete without ", "csv.header"},
		{"even in other capitals", "", "a" + words, "A" + words, "incomplete without ", "only some of the values"},
		{"it is declared one", "csv: {header: false}", "a" + words, "z" + words, "fail -1 +1 [_col0]", ""},
		{"it is declared none", "csv: {header: true}", "a" + words, "z" + words, "pass", "empty string and null"},
		{"it is mapped", "mapping: {columns: [{from: a, to: z}]}", "a" + words, "z" + words, "pass", ""},
	} {
		r := sweeptest.New(t)
		r.Put("source/f.csv", []byte(c.source))
		r.Put("target/f.csv", []byte(c.target))
		run := sweep(r, c.policy)
		said := fmt.Sprint(sweeptest.Gist(run), run.Checked, run.NotChecked, run.Notes)
		if gist(run) != c.want || !strings.Contains(said, c.says) {
			t.Errorf("%s: got %q, want %q and %q in %s", c.name, gist(run), c.want, c.says, said)
		}
	}
}

func TestAProposedWaiverAcceptsOnlyTheSameDifference(t *testing.T) {
	r := sweeptest.New(t)
	put(r, "source/f", "a:int", "1", "2")
	put(r, "target/f", "a:int", "1", "3")
	proposal := sweep(r, "", sweeptest.ProposingWaivers).Findings[0].Proposals[0]
	policy := fmt.Sprintf("waivers: [{rule: rows.differ, from: %q, to: %q}]", proposal.From, proposal.To)
	put(r, "source/f", "a:int", "1", "2", "9")
	put(r, "target/f", "a:int", "9", "1", "3")
	r.Expect(sweep(r, policy), "pass", "info rows.differ x1")
	put(r, "target/f", "a:int", "9", "1", "4")
	r.Expect(sweep(r, policy), "fail", "fail rows.differ x1")
}

func TestRowsKeepTheirNumbersInFilesThatSeveralCoresRead(t *testing.T) {
	const rows, every = 6000, 1100
	padding := strings.Repeat("x", 1000)
	source, target := []byte("id,amount,note\n"), []byte(nil)
	for id := range rows {
		amount := id
		if id%every == every-1 {
			amount = -1
		}
		source = fmt.Appendf(source, "%d,%[1]d,\"%s\n1,2,3\"\n", id, padding)
		target = fmt.Appendf(target, `{"id": %d, "amount": %d, "note": "%s\n1,2,3"}`+"\n", id, amount, padding)
	}
	r := sweeptest.New(t)
	r.Put("source/f.csv", source)
	r.Put("target/f.json", target)
	run := sweep(r, "rows: {key: [id]}")
	var numbers []int64
	for _, sample := range differenceOf(run).Samples {
		numbers = append(numbers, sample.Row)
	}
	const want = "[1099 2199 3299 4399 5499 1099 2199 3299 4399 5499]"
	if !strings.HasPrefix(gist(run), "fail -5 +5 [amount]") || fmt.Sprint(numbers) != want {
		t.Errorf("%s, in the rows %d", gist(run), numbers)
	}
}

func TestARowOfWordsUnderTheHeaderIsNotLeftOutUnseen(t *testing.T) {
	const header, rows = "name,qty,price\n", "bob,2,3\neve,4,5\n"
	const words, units, rare = "alice,unknown,TBD\n", ",(kg),EUR/m²\n", ",firkins,groats\n"
	const anyType = "waivers: [{rule: type.changed}]\n"
	for _, c := range []struct{ name, policy, source, target, want, says string }{
		{"data is lost", anyType, header + words, header, "fail -1 +0 []", "csv.units"},
		{"data is kept", "", header + words, header + words, "pass", "counted as data"},
		{"it is declared data", "csv: {units: false}", header + units, header, "fail -1 +0 []", "partition.rows"},
		{"known units are none", "", header + units, header, "pass without ", "That is a guess"},
		{"below a title too", "", "Sales\n" + header + units, header, "pass without  without ", "That is a guess"},
		{"others may be data", "", header + rare, header, "fail -1 +0 []", "csv.units"},
		{"they are declared", "csv: {units: true}", header + rare, header, "pass without ", "a second header"},
	} {
		r := sweeptest.New(t)
		r.Put("source/f.csv", []byte(c.source+rows))
		r.Put("target/f.csv", []byte(c.target+rows))
		run := sweep(r, c.policy)
		said := fmt.Sprint(sweeptest.Gist(run), run.NotChecked)
		for _, f := range run.Findings {
			said += f.Message
		}
		warnsRightly := strings.Contains(said, "csv.dialect") != strings.HasPrefix(c.policy, "csv")
		if gist(run) != c.want || !strings.Contains(said, c.says) || !warnsRightly {
			t.Errorf("%s: got %q, want %q and %q in %s", c.name, gist(run), c.want, c.says, said)
		}
	}
}

func TestEscapesCountWhereverTheFirstOneLies(t *testing.T) {
	padding := strings.Repeat("x", 2000)
	for _, c := range []struct {
		name, separator, cell string
		before                int
	}{
		{"f.csv", ",", `say \"hi\", ok`, 1100},
		{"f.csv", ",", `5\", wide`, 110},
		{"f.csv", ",", `5\"`, 1100},
		{"f.tsv", "\t", `say \"hi\"`, 300},
	} {
		source, target := []byte("id"+c.separator+"s\n"), []byte(nil)
		for id := range c.before + 1 {
			cell := `C:\\` + padding
			if id == c.before {
				cell = c.cell
			}
			source = fmt.Appendf(source, "%d%s\"%s\"\n", id, c.separator, cell)
			target = fmt.Appendf(target, `{"id":%d,"s":"%s"}`+"\n", id, cell)
		}
		r := sweeptest.New(t)
		r.Put("source/"+c.name, source)
		r.Put("target/f.json", target)
		if run := sweep(r, ""); gist(run) != "pass" {
			t.Errorf("%s after %d rows of %s: %s", c.cell, c.before, c.name, sweeptest.Gist(run))
		}
	}
}

func TestHalvesOfSurrogatePairsStayApart(t *testing.T) {
	const mixed = "\n" + `{"x":1}`
	for _, c := range []struct{ source, target, want string }{
		{`{"x":"a\ud83d"}`, `{"x":"a\ud83e"}`, "fail"},
		{`{"x":"a\ud83d"}`, `{"x":"a\ufffd"}`, "fail"},
		{`{"x":"a\ud83d"}`, `{"x":"\u0061\uD83D"}`, "pass"},
		{`{"x":"\ud83d\ud83d\ude00"}`, `{"x":"\ud83d😀"}`, "pass"},
		{`{"x":["\ud83d"]}` + mixed, `{"x":["\ud83e"]}` + mixed, "fail"},
		{`{"x":{"a":"\ud83d","b":[1.50,null]}}` + mixed, `{"x":{"b":[1.5, null], "a":"\uD83D"}}` + mixed, "pass"},
		{`{"i":1,"\ud83d":1}`, `{"i":1,"\ud83e":1}`, "fail"},
		{`{"i":1,"\ud83d":1}`, `{"i":1,"\ud83d":2}`, "fail"},
		{`{"i":1,"\ud83d":1}`, `{"i":1,"\uD83D":1}`, "pass"},
	} {
		r := sweeptest.New(t)
		r.Put("source/f.json", []byte(c.source))
		r.Put("target/f.json", []byte(c.target))
		if run := sweep(r, ""); run.Verdict.String() != c.want {
			t.Errorf("%s against %s: got %s, want %s", c.source, c.target, sweeptest.Gist(run), c.want)
		}
	}
}
