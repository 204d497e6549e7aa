package contract

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"lakesweep/internal/shape"
	"lakesweep/internal/shape/sqltype"
	"lakesweep/internal/words"
)

// properties reads an object's members, and adds them to the columns that its physicalType gave.
func (e *element) properties(t *Table, parent string, columns []Column, depth int) []Column {
	places := map[string]int{}
	declared := map[string]bool{}
	for i, c := range columns {
		places[strings.ToLower(c.Name)] = i
	}
	for _, node := range e.list("properties") {
		p := e.element(node, "a property")
		if p.values["name"] == nil && p.get("physicalName") == nil {
			p.fail(node, "a property has no name")
		}
		if e.err != nil {
			return nil
		}
		// A column may be named null, which YAML takes for no value.
		name := cmp.Or(p.text("physicalName"), p.text("name"), cmp.Or(p.values["name"], node).Value)
		key := strings.ToLower(name)
		path := shape.Member(parent, name)
		if declared[key] {
			p.fail(node, "%s is declared twice, ignoring case", path)
		}
		if _, known := places[key]; !known {
			places[key] = len(columns)
			columns = append(columns, Column{Name: name})
		}
		declared[key] = true
		p.property(t, path, &columns[places[key]], depth+1)
	}
	return columns
}

var boundedText = regexp.MustCompile(`(?i)(?:char2?|character|varying|string)\s*\(\s*\d`)

func (e *element) property(t *Table, path string, c *Column, depth int) {
	if depth > shape.MaxDepth {
		e.fail(e.node, "properties nest more than %d deep", shape.MaxDepth)
		return
	}
	t.Lines[shape.KeyOf(path)] = e.node.Line
	e.logicalType(path, c)
	understood := e.physicalType(path, c)
	c.Required = e.flag("required") || c.Required
	c.Critical = e.flag("criticalDataElement") || e.flag("primaryKey")
	c.Partitioned = e.flag("partitioned")
	clauses := e.unchecked(propertyKeys)
	if !understood {
		clauses = append(clauses, fmt.Sprintf("physicalType %q, so the column was held to %s",
			words.Clip(e.text("physicalType"), 60), c.TypeName()))
	}
	if e.flag("primaryKey") {
		clauses = append(clauses, "claim that the key is unique")
	}
	if boundedText.MatchString(e.text("physicalType")) {
		clauses = append(clauses, "limit on the string's length")
	}
	// What is inside cannot be checked if the column is, say, JSON in a string.
	if len(e.list("properties")) > 0 {
		c.defaultTo(shape.Struct)
		if c.Kind() == shape.Struct {
			c.Fields = e.properties(t, path, c.Fields, depth)
		} else {
			clauses = append(clauses, "properties within a "+c.TypeName())
		}
	}
	if items := e.get("items"); items != nil {
		c.defaultTo(shape.List)
		if c.Kind() == shape.List {
			if c.Fields == nil {
				c.Fields = make([]Column, 1)
			}
			e.element(items, "items").property(t, shape.Child(path, shape.List, 0, ""), &c.Fields[0], depth+1)
		} else {
			clauses = append(clauses, "items within a "+c.TypeName())
		}
	}
	t.Unchecked = append(t.Unchecked, gaps(path, clauses)...)
}

// defaultTo gives a column that declares no type the logical type of a kind.
func (c *Column) defaultTo(kind shape.Kind) {
	if c.Physical == nil && c.Logical == "" {
		c.Logical = logicalOf(kind)
	}
}

func (e *element) logicalType(path string, c *Column) {
	if name := shape.Fold(e.text("logicalType")); name != "" {
		c.Logical = Logical(name)
		if !slices.Contains(logicalNames, name) {
			name = words.Clip(name, 40)
			e.fail(e.get("logicalType"),
				"%s: %q is no logicalType%s; those are %s, and an exact type goes in physicalType",
				path, name, words.Suggest(name, logicalNames), strings.Join(logicalNames, ", "))
		}
	}
	if options := e.get("logicalTypeOptions"); options != nil && c.Logical == "string" {
		format := shape.Fold(e.element(options, "logicalTypeOptions").text("format"))
		if format == "binary" || format == "byte" {
			c.Logical = binaryString
		}
	}
}

// physicalType reports false if it does not know the spelling, and leaves the logicalType to stand in for it.
func (e *element) physicalType(path string, c *Column) (understood bool) {
	text := strings.TrimSpace(e.text("physicalType"))
	if text == "" {
		if other := cmp.Or(e.get("type"), e.get("dataType")); other != nil && c.Logical == "" {
			e.fail(other, "%s: ODCS gives a type as physicalType or logicalType", path)
		}
		return true
	}
	text = rewrite(text)
	if family := e.dialect.family(text); family != "" {
		// These two words say less than any logicalType beside them.
		if c.Logical == "" || family != "number" && family != "object" {
			c.Logical = family
		}
		return true
	}
	field, err := sqltype.ParseDialect(text, e.dialect.respell)
	if err != nil {
		e.refuseUnlessLogical(path, c, text, err)
		return false
	}
	// A bare struct or array keeps what its parent's physicalType said of it.
	if field.Fields != nil || c.Kind() != field.Type.Kind {
		c.Fields = columnsOf(field.Fields, field.Type.Kind, false)
	}
	c.Physical = &field.Type
	c.Required = c.Required || field.Required
	return true
}

// refuseUnlessLogical refuses a physicalType that was cut short, or for which nothing can stand in.
func (e *element) refuseUnlessLogical(path string, c *Column, text string, why error) {
	opened := strings.Count(text, "(") + strings.Count(text, "<")
	closed := strings.Count(text, ")") + strings.Count(text, ">")
	switch node := e.get("physicalType"); {
	case opened > closed && e.node.Style == yaml.FlowStyle:
		e.fail(node, "%s: %v; within { }, a type that holds a comma needs quotes", path, why)
	case opened != closed:
		e.fail(node, "%s: %v", path, why)
	case c.Logical == "":
		e.fail(node, "%s: %v; if the spelling is right, add a logicalType to stand in for it", path, why)
	}
}
