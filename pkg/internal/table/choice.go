package table

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/fault"
)

const maxShards = 1024

// choice is the values that are wanted of one column.
type choice struct {
	*column
	values []key
	wanted map[string]bool // the same, by their bytes
}

func (c choice) has(value cassandra.Raw) bool { return value != nil && c.wanted[string(value)] }

// parseChoices reads where and shards.
func (m *mapping) parseChoices() (map[*column]choice, error) {
	choices := map[*column]choice{}
	add := func(specKey, name string, texts []string) error {
		c, err := m.need(specKey, name)
		if err != nil {
			return err
		}
		_, isBucket := m.spec.Bucket[name]
		if _, taken := choices[c]; taken || isBucket {
			return fault.Invalid.Errorf("column %s is in more than one of bucket, shards and where: keep one", name)
		}
		choices[c], err = c.choose(texts)
		if err != nil {
			return fmt.Errorf("%s: %w", specKey, err)
		}
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(m.spec.Shards)) {
		count := int(m.spec.Shards[name])
		if count < 1 || count > maxShards {
			return nil, fault.Invalid.Errorf("shards: column %s: give a count from 1 to %d", name, maxShards)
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
func (c *column) choose(texts []string) (choice, error) {
	chosen := choice{column: c, wanted: map[string]bool{}}
	for _, text := range texts {
		value, err := c.parse(text)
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

// term is one column with one value.
type term struct {
	*column
	value key
}

// combinations returns every way to pick one value of each choice.
func combinations(choices []choice) [][]term {
	all := [][]term{nil}
	for _, c := range choices {
		longer := make([][]term, 0, len(all)*len(c.values))
		for _, terms := range all {
			for _, value := range c.values {
				longer = append(longer, append(slices.Clip(terms), term{c.column, value}))
			}
		}
		all = longer
	}
	return all
}
