package store

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/formula"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/visibility"
)

const (
	maxNameLength = 1024
	maxTags       = 100
	maxStates     = 256
)

// Datapoint is one sensor, meter or formula. Those from a View are shared, and never changed.
type Datapoint struct {
	Name        string                  `json:"name"`
	Description loose.String            `json:"description,omitempty"`
	Type        loose.String            `json:"type,omitempty"`
	Unit        loose.String            `json:"unit,omitempty"`
	Zone        loose.String            `json:"zone,omitempty"`
	Tags        map[string]loose.String `json:"tags,omitempty"`
	Visibility  loose.String            `json:"visibility,omitempty"`
	Bucket      string                  `json:"bucket,omitempty"`
	Retention   loose.Duration          `json:"retention,omitempty"`
	Watchdog    *loose.Duration         `json:"watchdog,omitempty"` // 0 turns it off
	Counter     *series.Counter         `json:"counter,omitempty"`
	States      []string                `json:"states,omitempty"` // the texts of the values 0, 1, 2 and so on

	Min            *loose.Float   `json:"min,omitempty"`
	Max            *loose.Float   `json:"max,omitempty"`
	Deadband       *loose.Float   `json:"deadband,omitempty"`
	SampleInterval loose.Duration `json:"sampleInterval,omitempty"`
	MinInterval    loose.Duration `json:"minInterval,omitempty"`

	Formula loose.String     `json:"formula,omitempty"`
	Inputs  map[string]Input `json:"inputs,omitempty"`

	stored
}

// Virtual reports whether d is computed rather than stored.
func (d *Datapoint) Virtual() bool { return d.Formula != "" }

func (d *Datapoint) errVirtual() error {
	return fault.Conflict.Errorf("datapoint %q is computed by a formula, and has no readings of its own", d.Name)
}

// AllowedSilence returns how long d may go without a reading, or series.Forever.
func (d *Datapoint) AllowedSilence() time.Duration {
	limit := min(d.SampleInterval, loose.Duration(series.Forever/2)) / 2 * 3
	if d.Watchdog != nil {
		limit = *d.Watchdog
	}
	if limit == 0 {
		return series.Forever
	}
	return time.Duration(limit)
}

// Labels returns the labels of d's series: its tags and its name.
func (d *Datapoint) Labels() series.Labels {
	labels := make(series.Labels, len(d.Tags)+1)
	for key, value := range d.Tags {
		labels[key] = string(value)
	}
	labels["datapoint"] = d.Name
	return labels
}

// Compile returns a virtual datapoint's formula.
func (d *Datapoint) Compile() (*formula.Formula, error) {
	shapes := formula.Values{}
	for name, input := range d.Inputs {
		shapes[name] = 1.0
		if input.Selector != nil {
			shapes[name] = []float64{1}
		}
	}
	return formula.Compile(string(d.Formula), shapes)
}

// exists is false for a datapoint that a write has yet to create.
func (d *Datapoint) exists() bool { return d.key != "" }

func (d *Datapoint) daily() bool { return d.Bucket == "day" }

// bucketOf returns the partition of a reading taken at t.
func (d *Datapoint) bucketOf(t int64) int {
	if d.daily() {
		return bucket.DayKey(t)
	}
	return bucket.MonthKey(t)
}

func checkName(name string) error {
	if strings.TrimSpace(name) == "" || len(name) > maxNameLength || !utf8.ValidString(name) {
		return fault.Invalid.Errorf("a name is text of 1 to %d bytes, which %.60q is not", maxNameLength, name)
	}
	return nil
}

func checkVisibility(label loose.String) error {
	if err := visibility.Check(string(label)); err != nil {
		return fault.Invalid.Errorf("visibility: %w", err)
	}
	return nil
}

func (d *Datapoint) check() error {
	_, hasEmptyTag := d.Tags[""]
	switch {
	case d.Bucket != "" && d.Bucket != "month" && d.Bucket != "day":
		return fault.Invalid.Errorf("bucket is month or day, not %q", d.Bucket)
	case len(d.Tags) > maxTags || hasEmptyTag:
		return fault.Invalid.Errorf("a datapoint has at most %d tags, each with a name", maxTags)
	case d.Min != nil && d.Max != nil && *d.Min > *d.Max:
		return fault.Invalid.Errorf("min (%v) is above max (%v)", *d.Min, *d.Max)
	case d.Deadband != nil && *d.Deadband < 0:
		return fault.Invalid.Errorf("deadband cannot be negative")
	case d.Counter != nil && (d.Counter.Rollover < 0 || d.Counter.MaxRate < 0):
		return fault.Invalid.Errorf("a counter's rollover and maxRate cannot be negative")
	case d.Virtual() != (len(d.Inputs) > 0):
		return fault.Invalid.Errorf("formula and inputs go together: give both or neither")
	}
	if d.Zone != "" {
		if err := checkZonePath(string(d.Zone)); err != nil {
			return err
		}
	}
	if d.Virtual() {
		if err := d.checkFormula(); err != nil {
			return err
		}
	}
	return cmp.Or(checkStates(d.States), checkVisibility(d.Visibility))
}

func checkStates(states []string) error {
	if len(states) > maxStates {
		return fault.Invalid.Errorf("a datapoint has at most %d states", maxStates)
	}
	for i, state := range states {
		if state == "" || state != strings.TrimSpace(state) {
			return fault.Invalid.Errorf("states: %.40q is empty, or has a space at one end", state)
		}
		if slices.ContainsFunc(states[:i], func(earlier string) bool { return strings.EqualFold(earlier, state) }) {
			return fault.Invalid.Errorf("states: %.40q is in the list twice", state)
		}
	}
	return nil
}

func (d *Datapoint) checkFormula() error {
	for name, input := range d.Inputs {
		if input.Name == "" && (input.Selector == nil || !input.Selector.Given()) {
			return fault.Invalid.Errorf("input %q needs a datapoint's name, or a selector with datapoints, zone, datapointType or tags", name)
		}
	}
	_, err := d.Compile()
	return err
}
