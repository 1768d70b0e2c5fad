package ingest

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/ingest/sheet"
	"zerorow/pkg/internal/loose"
)

// A time without an offset is UTC, unless its row says otherwise. Then the
// row's own offset is read if that is beyond doubt, and else the body is refused.

var (
	zoneHeader = regexp.MustCompile(`(?i)^(\w+[_.])?(time[ _-]?zone|zeitzone|tijdzone|fuseau horaire|zona horaria|(utc|gmt|tz)[ _-]?offset|tz_?(cd|id|name))` +
		`([ _]?(id|name|abbreviation|offset|hours|minutes|seconds))*( ?[(\[].*)?$`)
	// These may head readings too: Tz is also a torque, and a zone's temperature.
	maybeZoneHeader = regexp.MustCompile(`(?i)^(tz|(\w+[_.])?(time|zone)[ _-]?offset)$`)

	offsetCell = regexp.MustCompile(`(?i)^([+-]\d\d:\d\d|(utc|gmt) ?[+-]\d[\d:]*)$`)
	zoneCell   = regexp.MustCompile(`^[A-Z][A-Za-z]+(/[A-Z][\w+-]+)+$`)
)

// givesZone reports whether a filled cell, or a property, holds a time zone.
func givesZone(name, text string) bool {
	if zoneCell.MatchString(text) {
		if _, err := loose.ParseTimezone(text); err == nil {
			return true
		}
	}
	return zoneHeader.MatchString(name) || maybeZoneHeader.MatchString(name) || offsetCell.MatchString(text)
}

func errUnreadZone(where any) error {
	return fault.Invalid.Errorf("%s seems to give a time zone that cannot be read with the time; "+
		"add timezone, such as timezone=Europe/Vienna or timezone=UTC, and send rows of other zones apart", where)
}

// findOffset adds a column of offsets to times that lack one. A number without a sign will
// not do: it may count hours, minutes or seconds, and eastwards or westwards.
func (t *readingTable) findOffset() {
	c := first(t.unused(func(c *sheet.Column) bool {
		return zoneHeader.MatchString(c.Header) || maybeZoneHeader.MatchString(c.Header) && t.kind(c) != column.Number
	}))
	if c == nil {
		return
	}
	for cell := range t.timeCells(false) {
		if column.IsOffsetFor(firstCell(c), cell.Text) {
			t.time = append(t.time, c)
		}
		break
	}
}

// checkUTC refuses to take times without an offset for UTC when another column speaks against that.
func (t *readingTable) checkUTC(times []int64) error {
	for i := range t.Columns {
		c := &t.Columns[i]
		if cell := firstFilled(c); cell != "" && !slices.Contains(t.time, c) && givesZone(c.Header, cell) {
			return errUnreadZone(c)
		}
	}
	for _, c := range t.unused(t.isEpoch) {
		const smallestOffset = int64(30 * time.Minute)
		if epoch, err := column.Epoch(strings.TrimSpace(firstCell(c)), ""); err == nil && max(epoch-times[0], times[0]-epoch) >= smallestOffset {
			return t.Errorf(0, c, "this differs from the time in %s, read as UTC; add timezone, or time=%s", t.time[0], t.Name(c))
		}
	}
	return nil
}

func firstFilled(c *sheet.Column) string {
	for _, cell := range c.Cells() {
		if cell = strings.TrimSpace(cell); cell != "" {
			return cell
		}
	}
	return ""
}
