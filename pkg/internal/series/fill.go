package series

import (
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

// Fill says what a window without a value gets. The zero Fill leaves it null.
type Fill struct {
	mode   fillMode
	number float64
}

type fillMode int

const (
	fillNull fillMode = iota
	fillNone
	fillPrevious
	fillLinear
	fillNumber
)

var fillModes = map[string]fillMode{"null": fillNull, "none": fillNone, "previous": fillPrevious, "linear": fillLinear}

// ParseFill reads null, none, previous, linear or a number.
func ParseFill(text string) (Fill, error) {
	if mode, ok := fillModes[text]; ok {
		return Fill{mode: mode}, nil
	}
	number, err := loose.ParseFloat(text)
	if err != nil {
		return Fill{}, fault.Invalid.Errorf("unknown fill %q: use null, none, previous, linear or a number", text)
	}
	return Fill{fillNumber, number}, nil
}

// apply does the fills that need no readings. Previous is Aggregate.of's work.
func (f Fill) apply(starts []int64, values []float64) {
	known := -1
	for i, value := range values {
		if IsNull(value) {
			if f.mode == fillNumber {
				values[i] = f.number
			}
			continue
		}
		if f.mode == fillLinear && known >= 0 {
			slope := (value - values[known]) / Seconds(starts[known], starts[i])
			for j := known + 1; j < i; j++ {
				values[j] = values[known] + slope*Seconds(starts[known], starts[j])
			}
		}
		known = i
	}
}

// Points returns a finished column as a series, without its nulls if the fill is none.
func (p Plan) Points(column []float64) Batch {
	if p.Fill.mode != fillNone {
		return Batch{p.Grid.Starts, column}
	}
	var kept Batch
	for i, value := range column {
		if !IsNull(value) {
			kept.Append(p.Grid.Starts[i], value)
		}
	}
	return kept
}
