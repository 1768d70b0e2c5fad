package propose

import (
	"slices"
	"time"

	"zerorow/pkg/internal/bucket"
	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
)

// addOffset extends a time with a count that follows it in the key, such as the
// microseconds of a second or the seconds since a bucket's start.
func (p *proposer) addOffset(parts []meta.Part) []meta.Part {
	last := parts[len(parts)-1]
	after := slice.Filter(p.keyAfter(last.Column, parts), func(c *meta.Column) bool { return c.Kind == cassandra.Clustering && c.Codec.IsInteger() })
	if len(after) == 0 || last.IsUUID() || last.Role == meta.TimeOfDay {
		return parts
	}
	c, step := after[len(after)-1], p.stepOf(last)
	least, greatest, _ := p.spread(c)
	units := []string{"+s", "+ms", "+us", "+ns"}
	if last.Kind == cassandra.PartitionKey {
		units = append(units, "+1m", "+1h")
		// A count that fills its bucket shows its own size.
		if size := step / time.Duration(max(greatest+1, 1)); size > time.Second && size%time.Second == 0 && size*time.Duration(greatest+1) == step {
			units = slices.Insert(units, 0, "+"+loose.Duration(size).String())
		}
	}
	for _, unit := range units {
		offset, _ := meta.NewPart(c, unit)
		room := int64(step / offset.Unit)
		// An offset fills much of its step, and an id or a version does not.
		if least < 0 || room < 60 || greatest > room+room/24 || greatest < room/20 {
			continue
		}
		if last.Kind == cassandra.Clustering && last.Role == meta.Instant && len(p.valuesOf(c)) < 2*sampledPerEnd && p.repeats(c) {
			break
		}
		p.doubt("Column %s is added to the time as %s, since its values fit. If it tells series apart, remove it from time.", c.Name, unit)
		return append(parts, offset)
	}
	if last.Kind == cassandra.PartitionKey {
		p.doubt("Column %s may count the time within a bucket, but no unit fits its values. If it does, add it to time with its size, such as +ms or +5m.", c.Name)
	}
	return parts
}

// stepOf returns how far apart the values of a part are.
func (p *proposer) stepOf(last meta.Part) time.Duration {
	if last.Role != meta.Instant && !last.Anchors() {
		return fieldSizes[last.Finest()]
	}
	if last.Kind == cassandra.PartitionKey {
		if starts := p.startsOf(last); len(starts) > 1 {
			return shortestGap(starts)
		}
		return day
	}
	if last.Role != meta.Instant {
		return fieldSizes[last.Finest()]
	}
	if slices.ContainsFunc(p.startsOf(last), func(t int64) bool { return t%int64(time.Second) != 0 }) {
		return time.Millisecond
	}
	return time.Second
}

var fieldSizes = map[bucket.Field]time.Duration{
	bucket.Year: 365 * day, bucket.Quarter: 90 * day, bucket.Month: 28 * day, bucket.WeekYear: 364 * day, bucket.Week: 7 * day,
	bucket.YearDay: day, bucket.Day: day, bucket.Hour: time.Hour, bucket.Minute: time.Minute, bucket.Second: time.Second,
}

// startsOf returns the times that a part's sampled values spell, in order.
func (s *sample) startsOf(p meta.Part) []int64 {
	values := s.valuesOf(p.Column)
	if p.Kind == cassandra.PartitionKey {
		values = slice.Map(s.keys, func(r record) cassandra.Raw { return r.cells[p.Column] })
	}
	var starts []int64
	for _, value := range withoutPlaceholders(p.Column, values) {
		if t, ok := p.StartOf(value); ok {
			starts = append(starts, t)
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

func shortestGap(times []int64) time.Duration {
	gap := times[1] - times[0]
	for i := range times[1:] {
		gap = min(gap, times[i+1]-times[i])
	}
	return time.Duration(gap)
}
