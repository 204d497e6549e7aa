package policy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"lakesweep/internal/finding"
	"lakesweep/internal/partition"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
	"lakesweep/internal/textfile"
	"lakesweep/internal/words"
)

// Parse reads a policy file. Waivers expire, and "today" resolves, as of now.
func Parse(data []byte, now time.Time) (*Policy, error) {
	data = textfile.Clean(data)
	p := parser{Policy: Default(), now: now}
	p.Digest = digest(data)
	// Several documents add up, so that generated waivers can be appended to a policy.
	data = quoteTypes(replaceNoBreakSpaces(data))
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	p.Blank = true
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return p.finish()
		} else if err != nil {
			return nil, fmt.Errorf("not valid YAML: %s", yamlProblem(data, err))
		}
		root := document.Content[0]
		if err := p.document(root); err != nil {
			// YAML takes a byte-order mark for a part of the key that follows it.
			if joined := textfile.JoinProblem(data); joined != "" {
				return nil, fmt.Errorf("%w (%s)", err, joined)
			}
			return nil, err
		}
		p.Blank = p.Blank && len(root.Content) == 0
	}
}

func yamlProblem(text []byte, err error) string {
	if joined := textfile.JoinProblem(text); joined != "" {
		return joined
	}
	return fmt.Sprintf("%s (%s)", textfile.YAMLProblem(text, err), yamlHint(text))
}

func yamlHint(text []byte) string {
	if bytes.Contains(text, []byte("```")) {
		return "remove the Markdown code fence"
	}
	return "indent with spaces, and quote a name that holds brackets or braces, or starts with *"
}

type parser struct {
	*Policy
	now time.Time
}

// finish checks what only all the documents together can show.
func (p *parser) finish() (*Policy, error) {
	if err := p.Mapping.Check(); err != nil {
		return nil, err
	}
	return p.Policy, nil
}

func (p *parser) document(root *yaml.Node) error {
	return fields("the policy", map[string]setter{
		"critical":  listOf(appendColumn("a critical column", &p.Critical)),
		"widening":  scalar(p.widening),
		"tolerate":  listOf(p.tolerate),
		"rules":     p.rules,
		"waivers":   listOf(p.waiver),
		"quantiles": p.quantiles,
		"json":      p.json,
		"csv":       p.csv,
		"rows":      p.rows,
		"mapping":   p.mapping,
	})(root)
}

// appendColumn reads a column's name, or its table and name.
func appendColumn(what string, into *[]Column) setter {
	return func(node *yaml.Node) error {
		var column Column
		read := setString(&column.Name)
		if node.Kind == yaml.MappingNode {
			read = fields(what, map[string]setter{"table": setOptionalString(&column.Table), "column": read})
		}
		if err := read(node); err != nil {
			return err
		}
		if column.Name == "" {
			return errorAt(node, "%s needs a name", what)
		}
		*into = append(*into, column)
		return nil
	}
}

func (p *parser) widening(value string) error {
	p.Widening.List = shape.Fold(value)
	if !slices.Contains(shape.WideningLists, p.Widening.List) {
		return fmt.Errorf("unknown widening %q: use %s", value, strings.Join(shape.WideningLists, ", "))
	}
	return nil
}

func (p *parser) tolerate(node *yaml.Node) error {
	var from, to string
	read := fields("a tolerated pair", map[string]setter{"from": setString(&from), "to": setString(&to)})
	if err := read(node); err != nil {
		return err
	}
	var pair [2]shape.Type
	for i, spelling := range []string{from, to} {
		if spelling == "" {
			return errorAt(node, "a tolerated pair needs both `from` and `to`")
		}
		parsed, err := shape.ParseType(spelling)
		if err != nil {
			return errorAt(node, "%w", err)
		}
		pair[i] = parsed
	}
	if shape.Narrows(pair[0], pair[1]) {
		return errorAt(node, "%s to %s narrows, so it cannot be tolerated: values may be lost. "+
			"Waive type.narrowed for that column instead", pair[0], pair[1])
	}
	p.Widening.Also = append(p.Widening.Also, pair)
	return nil
}

// ParseRule reads a rule's id in any letter case.
func ParseRule(id string) (finding.Rule, error) {
	rule := finding.Rule(shape.Fold(id))
	if _, known := rule.Spec(); known {
		return rule, nil
	}
	var ids []string
	for _, spec := range finding.Rules {
		ids = append(ids, string(spec.Rule))
	}
	return "", fmt.Errorf("unknown rule %q%s; `coordinator rules` lists them", id, words.Suggest(id, ids))
}

func (p *parser) rules(node *yaml.Node) error {
	return eachPair(node, "rules", func(key, value *yaml.Node) error {
		rule, err := ParseRule(key.Value)
		if err != nil {
			return errorAt(key, "%w", err)
		}
		return scalar(func(name string) error {
			var severity finding.Severity
			err := severity.UnmarshalText([]byte(name))
			p.Rules[rule] = severity
			return err
		})(value)
	})
}

func (p *parser) waiver(node *yaml.Node) error {
	var w Waiver
	err := fields("a waiver", map[string]setter{
		"rule": scalar(func(id string) (err error) {
			w.Rule, err = ParseRule(id)
			return err
		}),
		"table":  setOptionalString(&w.Table),
		"column": setOptionalString(&w.Column),
		"from":   setString(&w.From),
		"to":     setString(&w.To),
		"reason": setString(&w.Reason),
		"where":  p.where(&w.Where),
		"expires": scalar(func(date string) error {
			day, _, _ := strings.Cut(strings.NewReplacer("T", " ", "/", "-").Replace(date), " ")
			last, err := time.Parse("2006-1-2", day)
			if err != nil {
				return fmt.Errorf("expires is %q, but should be a date such as 2030-01-31", date)
			}
			w.Expires = last.Format(time.DateOnly)
			w.Expired = !p.now.Before(last.AddDate(0, 0, 1))
			return nil
		}),
	})(node)
	if err != nil {
		return err
	}
	if w.Rule == "" {
		return errorAt(node, "a waiver needs a rule")
	}
	p.Waivers = append(p.Waivers, w)
	return nil
}

// where refuses a blank, which a template leaves when a variable is unset, and which would waive every partition.
func (p *parser) where(into *[]partition.Condition) setter {
	return func(node *yaml.Node) error {
		err := listOf(scalar(func(where string) error {
			conditions, err := partition.ParseWhere(where, p.now)
			*into = append(*into, conditions...)
			return err
		}))(node)
		if err == nil && len(*into) == 0 {
			return errorAt(node, "`where` has no condition: give it one, or leave it out to waive every partition")
		}
		return err
	}
}

func (p *parser) quantiles(node *yaml.Node) error {
	var points []float64
	err := fields("quantiles", map[string]setter{
		"points":    listOf(share("a quantile point", 1, func(n float64) { points = append(points, n) })),
		"threshold": share("the threshold", 1000, func(n float64) { p.Quantiles.Threshold = n }),
		"window": scalar(func(value string) (err error) {
			p.Quantiles.Window, err = parseCount("the window", value)
			return err
		}),
	})(node)
	if points != nil {
		slices.Sort(points)
		p.Quantiles.Points = slices.Compact(points)
	}
	return err
}

func (p *parser) json(node *yaml.Node) error {
	err := fields("json", map[string]setter{
		"rarest": share("rarest", 1, func(n float64) { p.Sample = SampleFor(max(n, 1e-9)) }),
		"sample": scalar(func(value string) (err error) {
			if strings.EqualFold(value, "all") {
				p.Sample = profile.SampleAll
				return nil
			}
			p.Sample, err = parseCount("the sample (or `all`)", value)
			return err
		}),
	})(node)
	// A mapping's content is its keys and values in turn.
	if err == nil && len(node.Content) > 2 {
		return errorAt(node, "json takes either `sample` or `rarest`, but not both")
	}
	return err
}
