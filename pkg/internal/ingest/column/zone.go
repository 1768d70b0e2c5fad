package column

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/loose"
)

var (
	offsetInHeader = regexp.MustCompile(`(?i)(?:UTC|GMT) ?[+-] ?\d[\d:.]*|[+-]\d\d:\d\d`)
	wordsInHeader  = regexp.MustCompile(`[A-Z][a-z]+(?:/[A-Z][A-Za-z_-]+)+|[A-Za-z]+`)
	localWords     = wordSet(`local localtime lst ortszeit`)
)

// ZoneIn returns the zone that a header such as "Date Time, GMT-08:00" states, or nil.
func ZoneIn(header string) (*time.Location, error) {
	unclear := func(name string) error {
		return fmt.Errorf("%s in the header does not tell the offset; add timezone, such as timezone=Europe/Vienna or timezone=-08:00", name)
	}
	if offset := offsetInHeader.FindString(strings.ReplaceAll(header, "−", "-")); offset != "" {
		zone, err := loose.ParseTimezone(strings.ToUpper(strings.ReplaceAll(offset, " ", "")))
		if err != nil {
			return nil, unclear(offset)
		}
		return zone, nil
	}
	for _, word := range wordsInHeader.FindAllString(header, -1) {
		_, abbreviation := zoneHours[word]
		switch {
		case localWords[strings.ToLower(word)]:
			return nil, unclear(word)
		case strings.EqualFold(word, "UTC") || word == "GMT" || word == "Z":
			return time.UTC, nil
		case abbreviation || word == "CST" || word == "IST" || word == "BST":
			return nil, unclear(word) // people write CET for summer time too
		case strings.Contains(word, "/"):
			if zone, err := loose.ParseTimezone(word); err == nil {
				return zone, nil
			}
		}
	}
	return nil, nil
}

// wallClock turns the wall times of one zone into instants, all in milliseconds.
type wallClock struct {
	zone *time.Location

	// Wall times from steadyFrom to steadyTo are far from any clock change.
	steadyFrom, steadyTo, steadyOffset int64

	trends  map[string]*trend
	repeats map[repeatedHour][]int // the rows of each
	// The last unbroken run of rows in a repeated hour.
	runFrom, runTo int
}

// trend counts whether a series' rows go forward or back in time.
type trend struct {
	last    int64
	forward int // steps forward less steps back
}

type repeatedHour struct {
	series string
	change int64 // when the clocks go back
	length int64 // by how much
}

func newWallClock(zone *time.Location) *wallClock {
	return &wallClock{zone: zone, trends: map[string]*trend{}, repeats: map[repeatedHour][]int{}}
}

// instant returns when the clock showed wall. If it did so twice, the answer is
// the earlier time until settleRepeats has seen all rows.
func (c *wallClock) instant(wall int64, row int, series, text string) (int64, error) {
	if c.zone == nil || c.zone == time.UTC {
		return wall, nil
	}
	c.follow(series, wall)
	if c.steadyFrom <= wall && wall < c.steadyTo {
		return wall - c.steadyOffset, nil
	}
	before, after := c.offset(wall-dayMillis), c.offset(wall+dayMillis)
	fitsBefore, fitsAfter := c.offset(wall-before) == before, c.offset(wall-after) == after
	switch {
	case before == after:
		c.steadyFrom, c.steadyTo, c.steadyOffset = wall-dayMillis/4, wall+dayMillis/4, before
		return wall - before, nil
	case fitsBefore && fitsAfter:
		change, _ := time.UnixMilli(wall - after).In(c.zone).ZoneBounds()
		hour := repeatedHour{series, change.Unix(), before - after}
		c.repeats[hour] = append(c.repeats[hour], row)
		if row != c.runTo {
			c.runFrom = row
		}
		c.runTo = row + 1
		return wall - before, nil
	case fitsBefore:
		return wall - before, nil
	case fitsAfter:
		return wall - after, nil
	}
	return 0, fmt.Errorf("the clocks of %s skipped %.40q; for a logger that keeps no summer time, give timezone as an offset, such as timezone=%s",
		c.zone, text, strings.Replace(time.UnixMilli(wall-dayMillis).In(c.zone).Format("-07:00"), "+", "%2B", 1))
}

func (c *wallClock) offset(ms int64) int64 {
	_, seconds := time.UnixMilli(ms).In(c.zone).Zone()
	return int64(seconds) * 1000
}

func (c *wallClock) follow(series string, wall int64) {
	t := c.trends[series]
	if t == nil {
		t = &trend{last: wall}
		c.trends[series] = t
	}
	t.forward += cmp.Compare(wall, t.last)
	t.last = wall
}

// settleRepeats moves the rows that belong to an hour's second pass, and returns
// how many rows at the end lie in such an hour.
func (c *wallClock) settleRepeats(times []int64) (unfinished int) {
	for hour, rows := range c.repeats {
		if c.trends[hour.series].forward < 0 {
			slices.Reverse(rows)
		}
		// Either the rows go through the hour and start again, or they were
		// sorted by wall time, and each time comes twice in a row.
		restart := len(rows)
		for i := len(rows) - 1; i > 0; i-- {
			if times[rows[i]] < times[rows[i-1]] {
				restart = i
			}
		}
		for i, row := range slices.Backward(rows) {
			if i >= restart || restart == len(rows) && i > 0 && times[row] == times[rows[i-1]] {
				times[row] += hour.length * 1e6
			}
		}
	}
	if c.runTo == len(times) {
		return c.runTo - c.runFrom
	}
	return 0
}
