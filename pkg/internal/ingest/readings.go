package ingest

import (
	"errors"
	"fmt"
	"iter"
	"net/url"
	"time"

	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/series"
)

// Series is one datapoint's part of a body.
type Series struct {
	Name string
	Tags map[string]string
	Unit string
	// Readings ascend in whole milliseconds, without repeats, and are finite.
	Readings series.Batch
}

// Body is a checked request to store readings.
type Body struct {
	Series        []Series // sorted by name, each with readings
	Force, DryRun bool
	Report
}

// Report tells the sender what became of a body.
type Report struct {
	Empty    int `json:"empty"`
	Replaced int `json:"replaced"`
	// Skipped counts by reason what was left out without refusing the body.
	Skipped      map[string]int `json:"skipped,omitempty"`
	FirstSkipped string         `json:"firstSkipped,omitempty"`
	// Ignored lists the CSV columns that were not read.
	Ignored []string `json:"ignored,omitempty"`
	// Unfinished counts the rows at the end that lie in an hour that a clock change
	// repeats. Whoever sends a file in parts must keep them with the rows that follow.
	Unfinished int  `json:"unfinished,omitempty"`
	Read       Read `json:"read"`
}

// Skip counts what is left out, and keeps the first cause for the sender to see.
func (r *Report) Skip(reason string, count int, cause error) {
	if r.Skipped == nil {
		r.Skipped = map[string]int{}
	}
	r.Skipped[reason] += count
	if r.FirstSkipped == "" && cause != nil {
		r.FirstSkipped = cause.Error()
	}
}

// Lenient reports whether a fault in one part of the body leaves the rest to be
// stored. Agents that speak line protocol would resend a refused body for ever.
func (b *Body) Lenient() bool { return b.Read.Format == formatInflux }

// Readings reads an unpacked body of POST readings.
func Readings(body []byte, contentType string, query url.Values, now time.Time) (*Body, error) {
	p, err := parseParams(query, contentType)
	if err != nil {
		return nil, err
	}
	in := &intake{params: p, now: now.UnixMilli() * 1e6, byName: map[string]*Series{}}
	in.report.Read = Read{Format: p.Format, Charset: p.Charset}

	toText, read := Text, in.readJSON
	switch p.Format {
	case formatCSV:
		read = in.readCSV
	case formatInflux:
		toText, read = decode, in.readLines
	}
	text, err := toText(body, contentType, p.Charset)
	if err != nil {
		return nil, err
	}
	if err := read(text); err != nil {
		return nil, err
	}
	return in.finish()
}

// checkFuture catches a wrong clock, unit or date order. One such reading would
// stay the latest until its time came.
func (in *intake) checkFuture(t int64) error {
	if t > in.now+int64(24*time.Hour) && !in.allowFuture {
		return fmt.Errorf("%s is more than a day ahead; if that is right, add allowFuture=true", formatTime(t))
	}
	return nil
}

// readTimes reads a column of times, and reports how. It returns the row at fault with an error.
func (in *intake) readTimes(cells iter.Seq[column.Cell], format *column.TimeFormat) (times []int64, row int, err error) {
	format.DateOrder, format.Precision, format.Now = in.DateOrder, in.Precision, in.now/1e6
	times, err = column.Times(cells, format)
	if bad, ok := errors.AsType[*column.Error](err); ok {
		return nil, bad.Row, err
	}
	for row, t := range times {
		if err := in.checkFuture(t); err != nil {
			return nil, row, err
		}
	}
	read := &in.report.Read
	read.DateOrder, read.Precision, in.report.Unfinished = format.DateOrder, format.Precision, format.Unfinished
	if format.Local || format.Zone != nil {
		read.Timezone = format.Zone.String() // which is UTC for nil
	}
	return times, 0, nil
}

func formatTime(t int64) string { return time.Unix(0, t).UTC().Format(time.RFC3339Nano) }

// SeriesPreview shows one series of a dry run.
type SeriesPreview struct {
	Datapoint string           `json:"datapoint"`
	Unit      string           `json:"unit,omitempty"`
	Count     int              `json:"count"`
	From      string           `json:"from"`
	To        string           `json:"to"`
	Readings  []ReadingPreview `json:"readings"` // the first few
}

// ReadingPreview is one reading of a dry run.
type ReadingPreview struct {
	Time  string  `json:"time"`
	Value float64 `json:"value"`
}

// Preview shows the start of the body's first series.
func (b *Body) Preview() []SeriesPreview {
	const mostSeries, mostReadings = 100, 10
	previews := []SeriesPreview{}
	for _, s := range b.Series[:min(len(b.Series), mostSeries)] {
		times := s.Readings.Times
		preview := SeriesPreview{Datapoint: s.Name, Unit: s.Unit, Count: len(times), From: formatTime(times[0]), To: formatTime(times[len(times)-1])}
		for i := range min(len(times), mostReadings) {
			preview.Readings = append(preview.Readings, ReadingPreview{formatTime(times[i]), s.Readings.Values[i]})
		}
		previews = append(previews, preview)
	}
	return previews
}
