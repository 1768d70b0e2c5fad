package ingest

import (
	"regexp"
	"strings"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/ingest/sheet"
)

var (
	zoneTitle = regexp.MustCompile(`(?i)time[ _]?zone|zeitzone|utc[ _]?offset|(utc|gmt) ?[+-] ?0?[1-9]|local time`)
	utcTitle  = regexp.MustCompile(`(?i)zone\W+(utc|gmt)(\+0+:?0*)?\W*$`)
)

// notes are the rows above the data, other than the header.
type notes struct {
	titles []sheet.Row // above the header
	units  []sheet.Row // below it
}

// notesIn takes the lines of the header, 0 if there is none, and of the first row of data.
func notesIn(rows []sheet.Row, header, first int) (n notes) {
	for _, row := range rows {
		if row.Line < header || header == 0 && row.Line < first {
			n.titles = append(n.titles, row)
		} else if header < row.Line && row.Line < first {
			n.units = append(n.units, row)
		}
	}
	return n
}

// below returns a column's cells in the rows of units.
func (n notes) below(c *sheet.Column) (cells []string) {
	for _, row := range n.units {
		cells = append(cells, row.Cell(c.Number-1))
	}
	return cells
}

// about returns a column's header, with the cells below it.
func (n notes) about(c *sheet.Column) string {
	return strings.Join(append([]string{c.Header}, n.below(c)...), " ")
}

// zone returns the zone that the time columns state, or nil. It fails if the
// file speaks of a zone without settling it, so that UTC would be a guess.
func (n notes) zone(columns []*sheet.Column) (*time.Location, error) {
	for i, c := range columns {
		if i > 0 && zoneHeader.MatchString(c.Header) {
			continue // its header, such as utc_offset, names no zone
		}
		if zone, err := column.ZoneIn(n.about(c)); err != nil {
			return nil, fault.Invalid.Errorf("%s: %w", c, err)
		} else if zone != nil {
			return zone, nil
		}
	}
	// An offset in a title is often that of the day of the export, and not of every row.
	for _, row := range n.titles {
		if title := strings.Join(row.Cells, " "); zoneTitle.MatchString(title) && !utcTitle.MatchString(title) {
			return nil, fault.Invalid.Errorf("line %d speaks of a time zone, and the times have no offset; add timezone, such as timezone=Europe/Vienna or timezone=UTC", row.Line)
		}
	}
	return nil, nil
}
