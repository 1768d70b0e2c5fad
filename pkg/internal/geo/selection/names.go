package selection

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/report"
)

// The properties that a selection adds.
const (
	StepMetres  = stepPrefix + "metres"
	StepSeconds = stepPrefix + "seconds"
	StepKMH     = stepPrefix + "kmh"
	// Seconds is how long a stay lasted.
	Seconds = "seconds"

	stepPrefix   = "step."
	withinPrefix = "within."
)

var errNoTime = fault.Invalid.Errorf("has no time, so its place in the track is unknown: post the features again with time, and delete those without (filter: time IS NULL)")

func isStep(name string) bool { return name == StepMetres || name == StepSeconds || name == StepKMH }

// IsAdded reports whether a name is of the sort that a selection adds, and no source has.
func IsAdded(name string) bool { return isStep(name) || strings.HasPrefix(name, withinPrefix) }

// isAdded is IsAdded for this selection.
func (s *Selection) isAdded(name string) bool {
	return isStep(name) || s.Within != nil && strings.HasPrefix(name, withinPrefix)
}

func (s *Selection) yieldsStays() bool { return s.Kind == Visits || s.Kind == Stops }

func (s *Selection) needsSteps() bool {
	return s.Steps || slices.ContainsFunc(s.uses, isStep) || slices.ContainsFunc(s.Filter.Names(), isStep)
}

// Unit returns Grafana's unit for a property, if it is one of the selection's own.
func (s *Selection) Unit(property string) string {
	if property == Seconds && s.yieldsStays() {
		return "s"
	}
	return map[string]string{StepMetres: "lengthm", StepSeconds: "s", StepKMH: "velocitykmh"}[property]
}

// prepare checks the names of a run, and starts its counts.
func (s *Selection) prepare(uses []string) error {
	s.uses, s.filterLate, s.met = uses, slices.ContainsFunc(s.Filter.Names(), s.isAdded), counts{}
	for i, name := range slices.Concat(uses, s.Filter.Names()) {
		switch ofStay := s.yieldsStays() && i < len(uses); {
		case isStep(name) && s.Track == "":
			return fault.Invalid.Errorf("%s needs track: the property that tells one vehicle from another", name)
		case ofStay && !s.stayHas(name):
			return fault.Invalid.Errorf("a stop or a visit has no %.60q: it has %s, %s and, with within, the polygon's properties, such as within.name", name, s.Track, Seconds)
		case s.Within != nil && strings.HasPrefix(name, withinPrefix):
			if err := s.Within.check(name); err != nil {
				return err
			}
		case !ofStay && !isStep(name):
			s.met.unmet = append(s.met.unmet, name)
		}
	}
	return nil
}

// counts are what a run met, for its notices.
type counts struct {
	features, untracked int
	unmet               []string // names that no feature had
	gaps                int
	firstGap            string
}

func (c *counts) meet(f *feature.Feature) {
	if c.features++; len(c.unmet) > 0 {
		c.unmet = slices.DeleteFunc(c.unmet, f.Has)
	}
}

func (c *counts) gap(track string, from int64) {
	if c.gaps++; c.gaps == 1 {
		c.firstGap = fmt.Sprintf("%.60s after %s", track, time.Unix(0, from).UTC().Format(time.RFC3339))
	}
}

// missing reports whether there were features, and none had a name.
func (c *counts) missing(name string) bool { return c.features > 0 && slices.Contains(c.unmet, name) }

func (s *Selection) report(ctx context.Context) {
	notices := report.From(ctx)
	for _, name := range s.Filter.Names() {
		if s.met.missing(name) {
			notices.Note(NoValue(name))
		}
	}
	if s.met.untracked > 0 {
		notices.Warn(fmt.Sprintf("Features without a value for %q belong to no track, and are left out: %d of %d.", s.Track, s.met.untracked, s.met.features))
	}
	if s.met.gaps > 0 {
		notices.Note(fmt.Sprintf("Steps longer than maxGap (%s) have no metres, seconds or speed. There are %d, such as that of %s.",
			loose.Duration(s.MaxGap), s.met.gaps, s.met.firstGap))
	}
}

// NoValue is the notice for a name that may be misspelt.
func NoValue(name string) string {
	advice := "Names are case-sensitive, and in a filter a text takes 'single quotes'."
	if strings.HasPrefix(name, stepPrefix) {
		advice = fmt.Sprintf("A step has %s, %s and %s.", StepMetres, StepSeconds, StepKMH)
	} else if strings.HasPrefix(name, withinPrefix) {
		advice = "It takes within, a layer of polygons."
	}
	return fmt.Sprintf("No feature here has a value for %q. %s", name, advice)
}
