package series

import (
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

// Combiner folds columns in as they are finished, in any order.
type Combiner struct {
	Combination
	inputs int
	cells  []cell
}

type cell struct {
	count int
	value float64
	lost  float64 // to rounding; keeping it makes a sum all but independent of order
}

// Start returns a Combiner for columns of this many windows.
func (c Combination) Start(windows int) *Combiner {
	return &Combiner{Combination: c, cells: make([]cell, windows)}
}

// Add folds in one series.
func (c *Combiner) Add(column []float64) {
	c.inputs++
	for i, value := range column {
		if IsNull(value) {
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
		case cell.count == 0, c.name == "sum" && !c.partial && cell.count < c.inputs:
			column[i] = Null()
		case c.name == "mean":
			column[i] /= float64(cell.count)
		}
	}
	return column
}
