package sheet

import (
	"slices"
	"strconv"
	"strings"

	"zerorow/pkg/internal/fault"
)

// Find returns the column that a parameter names, by its header or by its number.
func (t *Table) Find(parameter, name string) (*Column, error) {
	name = oneLine(name)
	found := t.headed(func(header string) bool { return header == name })
	if number, err := strconv.Atoi(name); len(found) != 1 && err == nil && 1 <= number && number <= len(t.Columns) {
		return &t.Columns[number-1], nil
	}
	if len(found) == 0 {
		found = t.headed(func(header string) bool { return strings.EqualFold(header, name) })
	}
	switch len(found) {
	case 0:
		var names []string
		for i := range t.Columns[:min(len(t.Columns), 30)] {
			names = append(names, strings.TrimPrefix(t.Columns[i].String(), "column "))
		}
		return nil, fault.Invalid.Errorf("%s=%.60s names no column; the columns are %s", parameter, name, strings.Join(names, ", "))
	case 1:
		return found[0], nil
	}
	return nil, fault.Invalid.Errorf("%s=%.60s fits both %s and %s; give the column's number", parameter, name, found[0], found[1])
}

// FindAll is Find for a parameter that may be repeated. It returns each column once.
func (t *Table) FindAll(parameter string, names []string) (columns []*Column, err error) {
	for _, name := range names {
		c, err := t.Find(parameter, name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(columns, c) {
			columns = append(columns, c)
		}
	}
	return columns, nil
}

func (t *Table) headed(matches func(header string) bool) (found []*Column) {
	for i := range t.Columns {
		if c := &t.Columns[i]; c.Header != "" && matches(c.Header) {
			found = append(found, c)
		}
	}
	return found
}

// Name returns what Find takes to give c again.
func (t *Table) Name(c *Column) string {
	if c.Header != "" && t.headers[c.Header] == 1 {
		return c.Header
	}
	return strconv.Itoa(c.Number)
}
