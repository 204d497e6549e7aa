// Package orctest writes uncompressed ORC files of 64-bit integers, since no Go library that is kept up does.
package orctest

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Column has a value for each row, or else is a struct of fields.
type Column struct {
	Name   string
	Value  func(row int) int64
	Fields []Column
}

const (
	longKind, structKind = 4, 12
	dataStream           = 1
	longestLiteralRun    = 128
)

// Write writes so many stripes of so many rows each.
func Write(to io.Writer, columns []Column, stripes, stripeRows int) error {
	out := bufio.NewWriter(to) // it keeps its first error for Flush
	offset, _ := out.WriteString("ORC")
	all, footer := flatten(Column{Fields: columns}, nil, nil)
	var data []byte
	for stripe := range stripes {
		var stripeFooter []byte
		data = data[:0]
		for id, c := range all {
			if c.Value != nil {
				start := len(data)
				data = appendLiterals(data, c, stripe*stripeRows, (stripe+1)*stripeRows)
				stripeFooter = appendMessage(stripeFooter, 1, numbers(dataStream, id, len(data)-start))
			}
			stripeFooter = appendMessage(stripeFooter, 2, numbers(0))
		}
		footer = appendMessage(footer, 3, numbers(offset, 0, len(data), len(stripeFooter), stripeRows))
		written, _ := out.Write(append(data, stripeFooter...))
		offset += written
	}
	footer = appendNumber(footer, 6, stripes*stripeRows)
	postscript := appendMessage(numbers(len(footer), 0), 8000, []byte("ORC"))
	_, _ = out.Write(slices.Concat(footer, postscript, []byte{byte(len(postscript))}))
	return out.Flush()
}

// flatten adds a column and its fields to a list in which each one's place is its id, and their types to a footer.
func flatten(c Column, all []Column, footer []byte) ([]Column, []byte) {
	all = append(all, c)
	typ := numbers(longKind)
	if c.Value == nil {
		typ = numbers(structKind)
	}
	var below []byte
	for _, field := range c.Fields {
		typ = appendMessage(appendNumber(typ, 2, len(all)), 3, []byte(field.Name))
		all, below = flatten(field, all, below)
	}
	return all, append(appendMessage(footer, 4, typ), below...)
}

func appendLiterals(data []byte, c Column, first, end int) []byte {
	for row := first; row < end; row++ {
		if (row-first)%longestLiteralRun == 0 {
			data = append(data, byte(-min(end-row, longestLiteralRun)))
		}
		data = binary.AppendVarint(data, c.Value(row))
	}
	return data
}

// numbers returns a message whose first fields have these values.
func numbers(values ...int) (message []byte) {
	for i, value := range values {
		message = appendNumber(message, protowire.Number(i+1), value)
	}
	return message
}

func appendNumber(message []byte, tag protowire.Number, value int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(message, tag, protowire.VarintType), uint64(value))
}

func appendMessage(message []byte, tag protowire.Number, part []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, tag, protowire.BytesType), part)
}
