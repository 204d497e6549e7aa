package contract

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"lakesweep/internal/finding"
	"lakesweep/internal/shape"
	"lakesweep/internal/textfile"
	"lakesweep/internal/words"
)

// ErrNoContract marks text that was not meant as a contract, and so may be data.
var ErrNoContract = errors.New("it is no ODCS contract, which has apiVersion, kind: DataContract and schema")

// contractMark matches text that was meant as a contract, even if it does not parse.
var contractMark = regexp.MustCompile(
	`(?im)(?:^\s*|[{,]\s*)["']?(?:api_?Version|dataContractSpecification)["']?\s*:|DataContract`)

// Parse reads a contract in YAML or JSON.
func Parse(text []byte) (*Contract, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("a contract may be %s long at most", words.Bytes(MaxSize))
	}
	text = textfile.Clean(text)
	root, err := document(string(text))
	var r reader
	if err == nil {
		top := r.element(root, "the contract")
		if top.get("apiVersion") != nil || top.get("schema") != nil || contractMark.Match(text) {
			c := top.contract()
			return c, r.err
		}
	} else if contractMark.Match(text) {
		return nil, err
	}
	return nil, ErrNoContract
}

// document returns the root of the text's only YAML document.
func document(text string) (root *yaml.Node, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		switch {
		case errors.Is(err, io.EOF):
			return cmp.Or(root, &doc), nil
		case err != nil:
			cause := textfile.YAMLProblem([]byte(text), err) + pastingHint(text)
			return nil, fmt.Errorf("it is not valid YAML: %s", cmp.Or(textfile.JoinProblem([]byte(text)), cause))
		case doc.Content[0].Tag == "!!null":
			// A stray --- makes an empty document.
		case root != nil:
			return nil, fmt.Errorf("line %d: a second document starts here; keep one contract in a file", doc.Line)
		default:
			root = doc.Content[0]
		}
	}
}

var pastingMistakes = []struct {
	mark *regexp.Regexp
	what string
}{
	{regexp.MustCompile("(?m)^```"), "a Markdown code fence"},
	{regexp.MustCompile(`(?m)^ *\t`), "a tab in its indentation"},
	{regexp.MustCompile(`(?m)(?:^ *-?|:)\x{a0}`), "a no-break space in place of a space"},
}

// pastingHint names a mistake that pasting often leaves in YAML, since the parser's errors do not.
func pastingHint(text string) string {
	for _, mistake := range pastingMistakes {
		if at := mistake.mark.FindStringIndex(text); at != nil {
			return fmt.Sprintf("; line %d has %s", strings.Count(text[:at[0]], "\n")+1, mistake.what)
		}
	}
	return ""
}

func (e *element) contract() *Contract {
	version := e.text("apiVersion")
	major, _, _ := strings.Cut(strings.TrimPrefix(shape.Fold(version), "v"), ".")
	if version != "" && major != "3" {
		e.fail(e.get("apiVersion"), "apiVersion is %q, but Lakesweep reads ODCS v3", words.Clip(version, 40))
	} else if other := e.get("dataContractSpecification"); other != nil {
		e.fail(other, "this follows the Data Contract Specification; export it as ODCS v3")
	} else if kind := e.text("kind"); kind != "" && foldKey(kind) != "datacontract" {
		e.fail(e.get("kind"), "kind is %q, not DataContract", words.Clip(kind, 40))
	}
	e.dialect = dialects[e.serverType()]
	c := &Contract{}
	contractGaps := gaps("", e.unchecked(contractKeys))
	paths := map[string]bool{}
	for _, node := range e.list("schema") {
		t := e.element(node, "a table").table(contractGaps)
		if paths[t.path()] {
			e.fail(node, "the table %q is declared twice", t.path())
		}
		c.Tables = append(c.Tables, t)
		paths[t.path()] = true
	}
	if !slices.ContainsFunc(c.Tables, func(t *Table) bool { return t.Columns != nil }) {
		e.fail(e.node, "no table under schema has properties, so there is nothing to hold the files to")
	}
	return c
}

// serverType returns the type that all the contract's servers have, or "". Servers
// are only descriptive, so no mistake in them is an error.
func (e *element) serverType() (common string) {
	node := e.get("servers")
	var servers []struct{ Type string }
	if node == nil || node.Decode(&servers) != nil {
		return ""
	}
	for i, server := range servers {
		if i > 0 && shape.Fold(server.Type) != common {
			return ""
		}
		common = shape.Fold(server.Type)
	}
	return common
}

func gaps(column string, clauses []string) (list []finding.Gap) {
	for _, clause := range clauses {
		reason := "a footer cannot answer the contract's " + clause
		list = append(list, finding.Gap{Check: Check, Column: column, Reason: reason})
	}
	return list
}

func (e *element) table(contractGaps []finding.Gap) *Table {
	t := &Table{Name: strings.TrimSpace(e.text("name")), PhysicalName: strings.TrimSpace(e.text("physicalName"))}
	t.Lines = map[shape.ColumnKey]int{"": e.node.Line}
	t.Unchecked = slices.Concat(contractGaps, gaps("", e.unchecked(tableKeys)))
	if t.Name == "" && t.PhysicalName == "" {
		e.fail(e.node, "a table has no name")
	}
	t.Columns = e.properties(t, "", nil, 0)
	if t.Columns == nil {
		const reason = "the contract lists no properties for this table"
		t.Unchecked = append(t.Unchecked, finding.Gap{Check: Check, Reason: reason})
	}
	return t
}
