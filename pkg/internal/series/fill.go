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

// Apply does the fills that need no readings. Previous is Aggregate.of's work.
func (f Fill) Apply(starts []int64, values []float64) {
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

// Trim returns windows without their nulls if the fill is none.
func (f Fill) Trim(windows Batch) Batch {
	if f.mode != fillNone {
		return windows
	}
	var kept Batch
	for i, value := range windows.Values {
		if !IsNull(value) {
			kept.Append(windows.Times[i], value)
		}
	}
	return kept
}

// Invents reports whether the fill gives empty windows a value.
func (f Fill) Invents() bool { return f.mode != fillNull && f.mode != fillNone }

// Computes reports whether that value may be one that no reading has.
func (f Fill) Computes() bool { return f.mode == fillLinear || f.mode == fillNumber }
