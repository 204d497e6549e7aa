package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"lakesweep/internal/badrequest"
	"lakesweep/internal/reader"
)

// readerFlag is --reader, as it was typed.
type readerFlag []string

func (f *readerFlag) register(command *cobra.Command) {
	command.Flags().StringArrayVar((*[]string)(f), "reader", nil,
		"say what each change does to these `ENGINES`: "+strings.Join(reader.All.Names(), ", "))
	completeWith(command, "reader", reader.All.Names()...)
}

func (f *readerFlag) parse() (reader.Set, error) {
	var names []string
	for _, text := range splitCommas(*f) {
		name, err := oneOf("reader", text, reader.All.Names()...)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	// An unset shell variable must not quietly drop the question.
	if len(*f) > 0 && len(names) == 0 {
		return nil, badrequest.Errorf("--reader is empty: name any of %s", strings.Join(reader.All.Names(), ", "))
	}
	return reader.Named(names...), nil
}
