package table

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/table/meta"
)

// MaxShards is the most that one column may count.
const MaxShards = 1024

// everyValue in where stands for all of a column's values, as a dashboard variable's All does.
const everyValue = "*"

// choice is the values that are wanted of one column.
type choice struct {
	*meta.Column
	values []meta.Key
	wanted map[string]bool // the same, by their bytes
	all    bool            // every value that the table has
}

func (c choice) has(value cassandra.Raw) bool { return value != nil && c.wanted[string(value)] }

// parseChoices reads where and shards.
func (m *mapping) parseChoices() (map[*meta.Column]choice, error) {
	choices := map[*meta.Column]choice{}
	add := func(specKey, name string, texts []string) error {
		c, err := m.Need(specKey, name)
		if err != nil {
			return err
		}
		_, isBucket := m.spec.Bucket[name]
		if _, taken := choices[c]; taken || isBucket {
			return fault.Invalid.Errorf("column %s is in more than one of bucket, shards and where: keep one", name)
		}
		choices[c], err = choose(c, texts)
		if err != nil {
			return fmt.Errorf("%s: %w", specKey, err)
		}
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(m.spec.Shards)) {
		count := int(m.spec.Shards[name])
		if count < 1 || count > MaxShards {
			return nil, fault.Invalid.Errorf("shards: column %s: give a count from 1 to %d", name, MaxShards)
		}
		texts := make([]string, count)
		for i := range texts {
			texts[i] = strconv.Itoa(i)
		}
		if err := add("shards", name, texts); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.spec.Where)) {
		if texts := m.spec.Where[name]; texts != nil {
			if err := add("where", name, texts); err != nil {
				return nil, err
			}
		}
	}
	return choices, nil
}

// choose reads the wanted values of a column, each once.
func choose(c *meta.Column, texts []string) (choice, error) {
	chosen := choice{Column: c, wanted: map[string]bool{}}
	if chosen.all = slices.Contains(texts, everyValue); chosen.all {
		return chosen, nil
	}
	for _, text := range texts {
		value, err := c.Parse(text)
		if err != nil {
			return choice{}, err
		}
		if !chosen.has(value.Raw) {
			chosen.wanted[string(value.Raw)] = true
			chosen.values = append(chosen.values, value)
		}
	}
	return chosen, nil
}

// combinations returns every way to pick one value of each choice.
func combinations(choices []choice) [][]meta.Term {
	all := [][]meta.Term{nil}
	for _, c := range choices {
		longer := make([][]meta.Term, 0, len(all)*len(c.values))
		for _, terms := range all {
			for _, value := range c.values {
				longer = append(longer, append(slices.Clip(terms), c.With(value.Raw)))
			}
		}
		all = longer
	}
	return all
}
