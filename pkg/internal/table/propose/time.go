package propose

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
)

// A number or text is taken for a time only if all its values lie in these years.
var likelyTimes = series.Range{
	From: series.Time(time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)),
	To:   series.Time(time.Date(2100, time.January, 1, 0, 0, 0, 0, time.UTC)),
}

// spellings returns the ways in which a column may hold a time or some of one, the likelier first.
func spellings(c *meta.Column, values []cassandra.Raw) []meta.Part {
	encodings := []string{"native"}
	if len(values) > 0 && (c.Codec.IsText() || c.Codec.IsInteger()) {
		text := c.Codec.Text(values[0])
		if c.Codec.IsInteger() && len(text) == 1 {
			text = "0" + text // so that April gives MM, as October does
		}
		for _, e := range bucket.GuessPatterns(text) {
			encodings = append(encodings, e.String())
		}
	}
	if len(values) > 0 {
		if unit, isEpoch := calendar.GuessEpochUnit(int64(meta.Number(c.Codec, values[0]))); isEpoch {
			encodings = append(encodings, unit.Name)
		}
	}
	var parts []meta.Part
	for _, encoding := range encodings {
		p, err := meta.NewPart(c, encoding)
		if err == nil && !slices.ContainsFunc(values, func(value cassandra.Raw) bool { return !mayHold(p, value) }) {
			parts = append(parts, p)
		}
	}
	return parts
}

func mayHold(p meta.Part, value cassandra.Raw) bool {
	if p.Form == bucket.Native && p.Type != "uuid" {
		return true
	}
	t, ok := p.StartOf(value)
	return ok && (!p.Anchors() || likelyTimes.Contains(t))
}

// datings returns the ways in which a column may tell a date by itself.
func (s *sample) datings(c *meta.Column) []meta.Part {
	values := s.valuesOf(c)
	if c.Kind == cassandra.PartitionKey {
		values = withoutPlaceholders(c, values)
	}
	return slice.Filter(spellings(c, values), func(p meta.Part) bool {
		// Two digits make a year of almost any number.
		short := p.Role == meta.Fields && !strings.Contains(p.String(), "yyyy") && (!c.Codec.IsText() || p.Finest() < bucket.Day)
		return p.Anchors() && !short && !p.Pattern.Has(bucket.Quarter) && (len(values) > 0 || p.Type != "uuid")
	})
}

// findAnchor picks the column that tells the date: the first clustering column that can, unless
// it only groups the rows of a later one; else a column of the partition key; else any other.
func (p *proposer) findAnchor() (anchor meta.Part, found bool) {
	candidates := func(kind cassandra.ColumnKind) []meta.Part {
		return slices.Concat(slice.Map(p.OfKind(kind), func(c *meta.Column) []meta.Part {
			datings := p.datings(c)
			return datings[:min(len(datings), 1)]
		})...)
	}
	if clustering := candidates(cassandra.Clustering); len(clustering) > 0 {
		for len(clustering) > 1 && p.onlyGroups(clustering[0], clustering[1]) {
			clustering = clustering[1:]
		}
		return clustering[0], true
	}
	// Outside the key, a number that could be a year or some seconds is more likely a reading.
	regular := slice.Filter(candidates(cassandra.Regular), func(c meta.Part) bool { return c.Finest() >= bucket.Day })
	slices.SortStableFunc(regular, func(a, b meta.Part) int { return cmp.Compare(a.Form, b.Form) })
	keyed := candidates(cassandra.PartitionKey)
	if len(keyed) > 0 {
		finest := slices.MaxFunc(keyed, func(a, b meta.Part) int { return cmp.Compare(a.Finest(), b.Finest()) })
		byTimeOfDay := slices.ContainsFunc(p.OfKind(cassandra.Clustering), func(c *meta.Column) bool { return c.Type == "time" })
		if byTimeOfDay || len(regular) == 0 || regular[0].Form != bucket.Native {
			return finest, true
		}
	}
	if len(regular) == 0 {
		return meta.Part{}, false
	}
	if len(regular) > 1 {
		p.doubt("Several columns hold times (%s). Check that %s is the one to draw by.", meta.Names(meta.ColumnsOf(regular)), regular[0].Name)
	}
	return regular[0], true
}

// onlyGroups reports whether a time in the key gathers the rows of a later one, as a period or an id does.
// One that is fine and sometimes shared is the reading's own, and the later one breaks its ties.
func (p *proposer) onlyGroups(first, later meta.Part) bool {
	if first.Finest() < later.Finest() {
		return true
	}
	isFine := !first.IsUUID() && slices.ContainsFunc(p.startsOf(first), func(t int64) bool { return t%int64(time.Minute) != 0 })
	return !isFine && p.repeats(append(p.OfKind(cassandra.PartitionKey), first.Column)...)
}

// findTime sets the time columns, and the time of each sampled row.
func (p *proposer) findTime() bool {
	anchor, found := p.findAnchor()
	if !found {
		p.doubt("No column seems to hold a time. Name it under time, with its encoding.")
		return false
	}
	if others := slice.Filter(p.datings(anchor.Column), func(other meta.Part) bool { return p.disagree(anchor, other) }); len(others) > 0 {
		p.doubt("The sampled values of %s read as %s and also as %s. Check the encoding.", anchor.Name, anchor.Encoding, others[0].Encoding)
	}
	parts := p.addOffset(p.addFields([]meta.Part{anchor}))
	meta.SortParts(parts)
	var err error
	if p.clock, err = meta.NewClock(parts, nil, calendar.Daily); err != nil {
		p.doubt("The time seems to be spread over %s, but not all of it was found. Name its columns under time.", meta.Names(meta.ColumnsOf(parts)))
		return false
	}
	p.spec.Time = encodingsOf(parts)
	if p.clock.Wall && !strings.HasSuffix(anchor.String(), "Z'") {
		p.doubt("The time in %s names no zone, and is read as UTC. Set timezone if the writer used a local clock.", meta.Names(meta.ColumnsOf(parts)))
	}
	p.dropRows(func(r *record) bool {
		r.time, err = p.clock.Read(cellList(slice.Map(parts, func(p meta.Part) cassandra.Raw { return r.cells[p.Column] })))
		return err != nil
	})
	return true
}

type cellList []cassandra.Raw

func (cells cellList) Value(i int) cassandra.Raw { return cells[i] }

func (p *proposer) disagree(a, b meta.Part) bool {
	return slices.ContainsFunc(p.valuesOf(a.Column), func(value cassandra.Raw) bool {
		x, _ := a.StartOf(value)
		y, _ := b.StartOf(value)
		return x != y
	})
}

// calendarFields are what a column of small numbers may add to a time that stops at another field.
var calendarFields = map[bucket.Field]struct {
	name, pattern   string
	least, greatest int64
}{
	bucket.Year: {"month", "MM", 1, 12}, bucket.Month: {"day", "dd", 1, 31}, bucket.Day: {"hour", "HH", 0, 23},
	bucket.YearDay: {"hour", "HH", 0, 23}, bucket.Hour: {"minute", "mm", 0, 59}, bucket.Minute: {"second", "ss", 0, 59},
}

// addFields extends a date, field by field, with the key columns whose values fit.
func (p *proposer) addFields(parts []meta.Part) []meta.Part {
	last := parts[len(parts)-1]
	field, lacking := calendarFields[last.Finest()]
	if !lacking {
		return parts
	}
	free := p.keyAfter(last.Column, parts)
	for _, c := range free {
		for _, spelled := range spellings(c, p.valuesOf(c)) {
			wholeClock := spelled.Role == meta.TimeOfDay || c.Codec.IsText() && strings.HasPrefix(spelled.String(), "HH:mm")
			if wholeClock && field.name == "hour" {
				return append(parts, spelled)
			}
		}
	}
	fitting := slice.Filter(free, func(c *meta.Column) bool {
		least, greatest, ok := p.spread(c)
		return ok && least >= field.least && greatest <= field.greatest
	})
	if len(fitting) == 0 {
		return parts
	}
	// Where the values cannot choose between columns, a name may.
	named := slices.IndexFunc(fitting, func(c *meta.Column) bool { return strings.Contains(strings.ToLower(c.Name), field.name[:3]) })
	next, _ := meta.NewPart(fitting[max(named, 0)], field.pattern)
	if named < 0 {
		p.doubt("Column %s is read as the %s, since its values fit one. If it tells series apart, remove it from time.", next.Name, field.name)
	}
	return p.addFields(append(parts, next))
}

// keyAfter returns the unused key columns that may refine c. Those of the partition key have no order.
func (p *proposer) keyAfter(c *meta.Column, used []meta.Part) []*meta.Column {
	first := slices.Index(p.Columns, c)
	if c.Kind == cassandra.PartitionKey {
		first = 0
	}
	return slice.Filter(p.Columns[first:], func(c *meta.Column) bool { return c.IsKey() && !slices.Contains(meta.ColumnsOf(used), c) })
}

func encodingsOf(parts []meta.Part) map[string]string {
	encodings := map[string]string{}
	for _, p := range parts {
		encodings[p.Name] = p.String()
	}
	return encodings
}
