package propose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
)

// A guess is one way in which a column may name buckets.
type guess struct {
	meta.Part
	every, origin string
	scheme        calendar.Scheme
	misfits       int // sampled rows that it would seek in another bucket
}

// A candidate is a key column that may name buckets.
type candidate struct {
	*meta.Column
	ends   []*record // the oldest and newest sampled row of each value
	values int
	sizes  map[string][]string // to try, by encoding
	parts  []meta.Part
}

func (p *proposer) newCandidate(c *meta.Column) candidate {
	s := candidate{Column: c, sizes: map[string][]string{}}
	values := withoutPlaceholders(c, p.valuesOf(c))
	var span time.Duration
	for _, value := range values {
		rows := p.rowsWith(c, value)
		s.ends, span = append(s.ends, slices.MinFunc(rows, byTime), slices.MaxFunc(rows, byTime)), max(span, spanOf(rows))
	}
	s.values, s.parts = len(values), slice.Filter(spellings(c, values), func(p meta.Part) bool { return p.Role < meta.TimeOfDay && !p.IsUUID() })
	if index, err := meta.NewPart(c, "index"); err == nil && len(values) > 0 && c.Codec.IsInteger() {
		s.parts = append(s.parts, index)
	}
	for _, spelled := range s.parts {
		s.sizes[spelled.String()] = slice.Filter(append(slices.Clone(bucket.UsualSizes), p.oddSizes(spelled, s.ends)...), func(every string) bool {
			return suits(spelled, every) && (!spelled.Anchors() || sizeOf(every) >= span/2)
		})
	}
	return s
}

// suits reports whether a writer would name buckets of this size with the part.
func suits(p meta.Part, every string) bool {
	size, finest := sizeOf(every), p.Finest()
	switch {
	case finest <= bucket.Month && !followsCalendar(every):
		return false
	case finest == bucket.Week || finest < bucket.Hour && !p.Anchors():
		return size >= fieldSizes[finest] && size < fieldSizes[finest]*9/8 // one of the field, be it a long month
	}
	return size >= fieldSizes[finest]
}

func followsCalendar(every string) bool {
	return strings.HasSuffix(every, "mo") || strings.HasSuffix(every, "y")
}

// sizeOf returns the length of a scheme's first period.
func sizeOf(every string) time.Duration {
	scheme, err := calendar.ParseScheme(every, "", "")
	if err != nil {
		return 0
	}
	return time.Duration(scheme.At(0).To)
}

// oddSizes returns a size beyond the usual ones if the values themselves point to it.
func (s *sample) oddSizes(p meta.Part, ends []*record) []string {
	var seconds int64
	switch {
	case p.Role == meta.Period:
		seconds = roundestIndexSize(p, ends)
	case p.Anchors() && p.Finest() >= bucket.YearDay:
		starts := s.startsOf(p)
		for _, start := range starts {
			for gap := (start - starts[0]) / int64(time.Second); gap != 0; {
				seconds, gap = gap, seconds%gap
			}
		}
	}
	size := time.Duration(seconds) * time.Second
	if size < time.Second || size > 366*day || slices.ContainsFunc(bucket.UsualSizes, func(every string) bool { return sizeOf(every) == size }) {
		return nil
	}
	return []string{loose.Duration(size).String()}
}

// roundestIndexSize returns the seconds of a bucket, if its number is the time since 1970 divided by them.
func roundestIndexSize(p meta.Part, ends []*record) int64 {
	above, atMost := int64(0), int64(366*day/time.Second)
	for _, r := range ends {
		index, _ := p.Integer(r.cells[p.Column])
		if index < 100 || index > 1<<40 {
			return 0
		}
		second := r.time / int64(time.Second)
		above, atMost = max(above, second/(index+1)), min(atMost, second/index)
	}
	for _, unit := range []int64{86400, 3600, 1000, 60, 1} {
		if size := atMost / unit * unit; size > above {
			return size
		}
	}
	return 0
}

// withoutPlaceholders drops the values that writers put in a bucket column for a zero row.
func withoutPlaceholders(c *meta.Column, values []cassandra.Raw) []cassandra.Raw {
	dated := slice.Filter(values, func(value cassandra.Raw) bool {
		if c.Codec.IsText() {
			return strings.ContainsAny(string(value), "123456789") && !strings.HasPrefix(string(value), "1970")
		}
		n, isNumber := c.Codec.Int(value)
		return n > 0 || !isNumber
	})
	if len(dated) == 0 {
		return values
	}
	return dated
}

// guesses returns the ways in which the column fits the sample in one zone, the best first.
func (s candidate) guesses(zone *time.Location) []guess {
	var all []guess
	for _, p := range s.parts {
		for _, every := range s.sizes[p.String()] {
			for _, origin := range s.origins(p, every, zone) {
				scheme, err := calendar.ParseScheme(every, "", origin)
				if err != nil {
					continue
				}
				g := guess{Part: p, every: every, origin: origin, scheme: scheme.In(zone)}
				if s.fits(&g) {
					all = append(all, g)
					break
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b guess) int { return cmp.Compare(a.flaws(), b.flaws()) })
	return all
}

// flaws ranks guesses: rows that do not fit count most, then periods that start at an odd hour or date.
func (g guess) flaws() int {
	switch {
	case strings.Contains(g.origin, "T"):
		return 4*g.misfits + 2
	case g.origin != "":
		return 4*g.misfits + 1
	}
	return 4 * g.misfits
}

// fits counts a guess's misfits, and allows for a few rows that a writer put in a neighbouring bucket.
func (s candidate) fits(g *guess) bool {
	for _, r := range s.ends {
		if !slices.Equal(g.keyAt(r.time), r.cells[s.Column]) {
			if g.misfits++; g.misfits > len(s.ends)/8 {
				return false
			}
		}
	}
	return true
}

func (g guess) keyAt(t int64) cassandra.Raw {
	value, _ := g.KeyOf(g.Key(g.scheme.At(t)))
	return value.Raw
}

// origins returns the default origin, and the one that a sampled bucket implies.
func (s candidate) origins(p meta.Part, every string, zone *time.Location) []string {
	const layout = "2006-01-02T15:04:05"
	some := s.ends[0]
	scheme, _ := calendar.ParseScheme(every, "", "")
	var origin time.Time
	switch {
	case p.Finest() == bucket.Week:
		return []string{"1970-01-05"}
	case p.Role == meta.Period && s.values > 2: // any two numbers fit some origin
		index, _ := p.Integer(some.cells[s.Column])
		if index > 1<<31 {
			return []string{""}
		}
		origin = scheme.Wall(scheme.In(zone).At(some.time).Index - index)
	case p.Role != meta.Period && p.Anchors():
		start, _ := p.StartOf(some.cells[s.Column])
		if p.Role == meta.Instant {
			start += meta.Offset(zone, start)
		}
		period := scheme.At(start)
		origin = time.Unix(0, start-period.From).UTC()
		if followsCalendar(every) {
			origin = time.Date(1970, 1+time.Unix(0, start).UTC().Month()-period.Start.Month(), 1, 0, 0, 0, 0, time.UTC)
		}
	default:
		return []string{""}
	}
	return []string{"", strings.TrimSuffix(origin.Format(layout), "T00:00:00")}
}

// differs reports whether two guesses would ever read different buckets, in the year around t.
func (g guess) differs(other guess, t int64) bool {
	for at := series.Shift(t, -183*day); at < series.Shift(t, 183*day); at = series.Shift(at, 4*day+time.Hour) {
		period := g.scheme.At(at)
		for _, probe := range []int64{period.From, period.To - 1} {
			if !slices.Equal(g.keyAt(probe), other.keyAt(probe)) {
				return true
			}
		}
	}
	return false
}

func (g guess) describe() string {
	if g.origin == "" {
		return fmt.Sprintf("%s every %s", g.Encoding, g.every)
	}
	return fmt.Sprintf("%s every %s from %s", g.Encoding, g.every, g.origin)
}
