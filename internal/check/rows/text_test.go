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
