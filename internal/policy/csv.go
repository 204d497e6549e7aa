package policy

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"lakesweep/internal/profile"
	"lakesweep/internal/textfile"
)

func (p *parser) csv(node *yaml.Node) error {
	if len(node.Content) > 0 && p.CSV == nil {
		p.CSV = &profile.CSVSettings{}
	}
	return fields("csv", map[string]setter{
		"files": listOf(scalar(func(pattern string) error {
			if pattern == "" {
				return errors.New("a pattern of csv.files is blank")
			}
			p.CSV.Files = append(p.CSV.Files, pattern)
			return nil
		})),
		"encoding": scalar(func(label string) error {
			p.CSV.Encoding = strings.ToLower(label)
			_, err := textfile.EncodingNamed(label)
			return err
		}),
		"separator": p.separator,
		"header":    presence("header", func() *profile.Header { return &p.CSV.Header }),
		"units":     presence("units", func() *profile.Header { return &p.CSV.Units }),
	})(node)
}

// separatorNames are for the separators that are hard to type, or that YAML leaves as typed outside double quotes.
var separatorNames = map[string]string{"tab": "\t", `\t`: "\t", `\x01`: "\x01", `\001`: "\x01", `\u0001`: "\x01"}

// separator does not go through scalar, which would trim a tab away.
func (p *parser) separator(node *yaml.Node) error {
	mark := cmp.Or(separatorNames[strings.ToLower(node.Value)], node.Value)
	if len(mark) != 1 || mark[0] >= utf8.RuneSelf || strings.ContainsAny(mark, "\"\r\n\x00") {
		return errorAt(node, `the separator is %q, but should be one ASCII character in quotes, such as "|" or "\t"`,
			node.Value)
	}
	p.CSV.Separator = mark[0]
	return nil
}

// presence reads whether files have some row. The settings are looked up late, since a blank `csv:` has none.
func presence(key string, setting func() *profile.Header) setter {
	return scalar(func(value string) error {
		switch strings.ToLower(value) {
		case "true", "yes":
			*setting() = profile.HeaderPresent
		case "false", "no":
			*setting() = profile.HeaderAbsent
		default:
			return fmt.Errorf("%s is %q, but should be true or false", key, value)
		}
		return nil
	})
}
