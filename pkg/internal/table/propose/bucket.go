package propose

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
	"zerorow/pkg/internal/tablespec"
)

// writerZones has one zone for each way in which clocks run today, the more populous first.
// Go has no list of zones, and hundreds of them would only repeat these.
var writerZones = sync.OnceValue(func() []*time.Location {
	return slice.Map(strings.Fields(`UTC Europe/Paris America/New_York America/Chicago America/Los_Angeles Europe/London
		Asia/Shanghai Asia/Kolkata Asia/Tokyo Europe/Helsinki Europe/Moscow America/Sao_Paulo America/Denver Australia/Sydney
		Asia/Bangkok Asia/Dubai Asia/Karachi Asia/Dhaka Africa/Lagos Africa/Johannesburg America/Bogota America/Mexico_City
		America/Phoenix America/La_Paz Australia/Brisbane Australia/Adelaide Australia/Darwin Pacific/Auckland Asia/Jerusalem
		Africa/Cairo Africa/Casablanca Asia/Tehran Asia/Kabul Asia/Kathmandu Asia/Yangon America/Santiago America/Halifax
		America/St_Johns America/Anchorage Pacific/Honolulu Atlantic/Azores Atlantic/Cape_Verde America/Noronha Pacific/Noumea
		Pacific/Fiji Pacific/Tongatapu Pacific/Kiritimati Pacific/Pago_Pago Pacific/Gambier Pacific/Pitcairn`),
		func(name string) *time.Location {
			zone, _ := loose.ParseTimezone(name)
			return zone
		})
})

// An explanation is the bucket columns that one zone gives. Each has its guesses, the best first.
type explanation struct {
	zone    *time.Location
	columns [][]guess
}

func (e explanation) best() []guess {
	return slice.Map(e.columns, func(guesses []guess) guess { return guesses[0] })
}

func (e explanation) flaws() (sum int) {
	for _, g := range e.best() {
		sum += g.flaws()
	}
	return sum
}

// findBucket looks for the key columns whose values follow from the time of their rows.
func (p *proposer) findBucket() {
	timed := p.clock.Columns()
	last := slices.Index(p.Columns, timed[len(timed)-1])
	candidates := slice.Map(slice.Filter(p.Columns, func(c *meta.Column) bool {
		return c.Kind == cassandra.PartitionKey || c.IsKey() && slices.Index(p.Columns, c) < last && !slices.Contains(timed, c)
	}), p.newCandidate)
	zones := writerZones()
	if p.clock.Wall {
		zones = zones[:1] // the time and the bucket are on the same clock, whichever it is
	}
	all := slice.Map(zones, func(zone *time.Location) explanation { return explain(candidates, zone) })
	// A number that names no year fits by chance in some zone, and must not choose the zone.
	weight := func(e explanation) int {
		return len(slice.Filter(e.best(), func(g guess) bool { return g.datesBucket() || len(p.valuesOf(g.Column)) > 2 }))
	}
	slices.SortStableFunc(all, func(a, b explanation) int { return cmp.Or(weight(b)-weight(a), a.flaws()-b.flaws()) })
	chosen := all[0]
	if len(chosen.columns) == 0 {
		return
	}
	finest := slices.MinFunc(chosen.best(), func(a, b guess) int { return cmp.Compare(sizeOf(a.every), sizeOf(b.every)) })
	p.spec.Bucket = encodingsOf(slice.Map(chosen.best(), func(g guess) meta.Part { return g.Part }))
	p.spec.Every, p.spec.Origin = loose.String(finest.every), loose.String(finest.origin)
	if chosen.zone != time.UTC {
		p.spec.Timezone = chosen.zone.String()
	}
	p.doubtSize(chosen)
	p.doubtZone(chosen, slice.Filter(all[1:], func(e explanation) bool { return weight(e) == weight(chosen) }))
	p.checkBuckets(chosen.best(), finest.scheme)
}

// datesBucket reports whether the column names a bucket without the help of others.
func (g guess) datesBucket() bool {
	return g.Role != meta.Fields || strings.Contains(strings.ToLower(g.String()), "yyyy") || g.Anchors() && g.Finest() > bucket.Year
}

func explain(candidates []candidate, zone *time.Location) explanation {
	type fitted struct {
		candidate
		guesses []guess
	}
	found := slice.Map(candidates, func(s candidate) fitted { return fitted{s, s.guesses(zone)} })
	// Sensor 1 fits January as well as the month does. More values are better evidence, and so is a name.
	slices.SortStableFunc(found, func(a, b fitted) int { return cmp.Or(b.values-a.values, calendarName(b.Name)-calendarName(a.Name)) })
	e := explanation{zone: zone}
	for _, f := range found {
		guesses := slice.Filter(f.guesses, func(g guess) bool {
			if slices.ContainsFunc(e.best(), func(taken guess) bool { return taken.every == g.every }) {
				return false
			}
			weak := !g.datesBucket() || g.Role == meta.Period && sizeOf(g.every) > 7*day
			return !weak || f.values > 2 || calendarName(f.Name) > 0
		})
		if len(guesses) > 0 {
			e.columns = append(e.columns, guesses)
		}
	}
	return e
}

func calendarName(name string) int {
	words := []string{"year", "quarter", "month", "week", "day", "hour", "minute"}
	return len(slice.Filter(words, func(word string) bool { return strings.Contains(strings.ToLower(name), word) }))
}

func (p *proposer) doubtSize(chosen explanation) {
	for _, guesses := range chosen.columns {
		best := guesses[0]
		others := slice.Filter(guesses[1:], func(g guess) bool {
			contrived := g.Role == meta.Period && len(chosen.columns) > 1 // a month beside a year is no count of months
			return !contrived && g.misfits <= best.misfits && best.differs(g, p.rows[0].time)
		})
		switch {
		case len(others) > 0:
			p.doubt("Bucket column %s is read as %s, but the sample also fits %s. Check every and the encoding: a wrong one loses rows.",
				best.Name, best.describe(), some(slice.Map(others, guess.describe)))
		case len(p.valuesOf(best.Column)) == 1 && len(chosen.columns) == 1:
			p.doubt("The sample has one value of bucket column %s, which cannot prove that it is %s. Check every and the encoding.", best.Name, best.describe())
		case best.Role == meta.Period && best.origin != "":
			p.doubt("Bucket column %s is read as a count of periods since %s. Check that the count never starts again, as months from 0 to 11 do.", best.Name, best.origin)
		}
		if best.Pattern.Has(bucket.Week) {
			p.doubt("The weeks in %s are read as those of ISO 8601. Around New Year, check whether the writer puts the week's year (YYYY) or the calendar's (yyyy).", best.Name)
		}
	}
}

func (p *proposer) doubtZone(chosen explanation, others []explanation) {
	rivals := slice.Filter(others, func(e explanation) bool {
		return e.flaws()/2 <= chosen.flaws()/2 && slices.ContainsFunc(e.best(), func(g guess) bool {
			return slices.ContainsFunc(chosen.best(), func(best guess) bool { return best.Column == g.Column && best.differs(g, p.rows[0].time) })
		})
	})
	switch {
	case len(rivals) > 0:
		p.doubt("The buckets fit the timezone %s, but also %s. Set timezone to the writer's: a wrong one loses rows at the ends of a range.",
			chosen.zone, some(slice.Map(rivals, func(e explanation) string { return e.zone.String() })))
	case chosen.zone != time.UTC:
		p.doubt("The buckets follow the clock of %s, which other zones share. Set timezone to the writer's own.", chosen.zone)
	}
}

// checkBuckets tries the columns together, as a query will. What is left over is a zero row or a doubt.
func (p *proposer) checkBuckets(guesses []guess, scheme calendar.Scheme) {
	misfits := slice.Filter(p.rows, func(r *record) bool {
		return slices.ContainsFunc(guesses, func(g guess) bool {
			g.scheme = scheme
			return !slices.Equal(g.keyAt(r.time), r.cells[g.Column])
		})
	})
	c := guesses[0].Column
	dated := withoutPlaceholders(c, p.valuesOf(c))
	undated := slice.Filter(misfits, func(r *record) bool {
		return !slices.ContainsFunc(dated, func(value cassandra.Raw) bool { return slices.Equal(value, r.cells[c]) })
	})
	if len(guesses) == 1 && len(slice.Distinct(undated, func(r *record) string { return r.text(c) })) == 1 {
		p.spec.Latest = &tablespec.Latest{Bucket: loose.String(undated[0].text(c))}
		p.doubt("Bucket %.80q is no period, and is taken for a zero row that holds each series' newest reading. If it is not, remove latest.", p.spec.Latest.Bucket)
		p.dropRows(func(r *record) bool { return slices.Contains(undated, r) })
		misfits = slice.Filter(misfits, func(r *record) bool { return !slices.Contains(undated, r) })
	}
	if len(misfits) > 0 {
		p.doubt("%d of %d sampled rows are not in the bucket that this mapping expects, such as that of %s in %s %.80s. Check every, timezone and origin.",
			len(misfits), len(p.rows), meta.Spell(misfits[0].time), c.Name, misfits[0].text(c))
	}
}

// some lists a few of many.
func some(items []string) string {
	const shown = 3
	if len(items) > shown {
		return strings.Join(items[:shown], ", ") + " and others"
	}
	return strings.Join(items, ", ")
}
