package series

import (
	"slices"

	"zerorow/pkg/internal/fault"
)

// Combination says how several series become one, window by window.
type Combination struct {
	name    string
	partial bool
}

// ParseCombination reads sum, mean, min or max. Unless partial, a sum that
// lacks an input is null, since it would look like a smaller total.
func ParseCombination(name string, partial bool) (Combination, error) {
	switch name {
	case "sum", "mean", "min", "max":
		return Combination{name, partial}, nil
	}
	return Combination{}, fault.Invalid.Errorf("unknown combine %q: use sum, mean, min or max", name)
}

// Total is the sum that needs all its inputs.
var Total = Combination{name: "sum"}

// Name returns sum, mean, min or max.
func (c Combination) Name() string { return c.name }

// NeedsAll reports whether a window is null if any input is.
func (c Combination) NeedsAll() bool { return c == Total }

// CombinerSize is the bytes that a Combiner and its result take for each window.
const CombinerSize = 32

// Combiner folds columns in as they are finished, in any order.
type Combiner struct {
	Combination
	inputs int
	cells  []cell
	gaps   map[string]bitSet // for a total: the windows in which an input is null
}

type bitSet []uint64

type cell struct {
	count int
	value float64
	lost  float64 // to rounding; keeping it makes a sum all but independent of order
}

// Start returns a Combiner for columns of this many windows.
func (c Combination) Start(windows int) *Combiner {
	return &Combiner{Combination: c, cells: make([]cell, windows), gaps: map[string]bitSet{}}
}

// Add folds in one series.
func (c *Combiner) Add(name string, column []float64) {
	c.inputs++
	gaps := c.gaps[name]
	for i, value := range column {
		if IsNull(value) {
			if c.NeedsAll() {
				if gaps == nil {
					gaps = make(bitSet, len(column)/64+1)
					c.gaps[name] = gaps
				}
				gaps[i/64] |= 1 << (i % 64)
			}
			continue
		}
		cell := &c.cells[i]
		switch cell.count++; {
		case cell.count == 1:
			cell.value = value
		case c.name == "min":
			cell.value = min(cell.value, value)
		case c.name == "max":
			cell.value = max(cell.value, value)
		default:
			sum := cell.value + value
			added := sum - cell.value
			if lost := (cell.value - (sum - added)) + (value - added); !IsNull(lost) {
				cell.lost += lost
			}
			cell.value = sum
		}
	}
}

// Finish returns the combined column.
func (c *Combiner) Finish() []float64 {
	column := make([]float64, len(c.cells))
	for i, cell := range c.cells {
		column[i] = cell.value + cell.lost
		switch {
		case cell.count == 0, c.NeedsAll() && cell.count < c.inputs:
			column[i] = Null()
		case c.name == "mean":
			column[i] /= float64(cell.count)
		}
	}
	return column
}

// Lacking names the inputs that make a total null in a window where others have a value.
func (c *Combiner) Lacking() (names []string) {
	for name, gaps := range c.gaps {
		for i, cell := range c.cells {
			if cell.count > 0 && gaps[i/64]>>(i%64)&1 == 1 {
				names = append(names, name)
				break
			}
		}
	}
	slices.Sort(names)
	return names
}
