// Package ingest turns request bodies into readings and features, and readings
// back into CSV. It does no I/O, and checks a body whole before it returns any of it.
package ingest

import (
	"context"
	"net/url"
	"time"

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
	file *File // of CSV
}

// Report tells the sender what became of a body.
type Report struct {
	Empty    int `json:"empty"`
	Replaced int `json:"replaced"`
	// Skipped counts by reason what was left out without refusing the body.
	Skipped      map[string]int `json:"skipped,omitempty"`
	FirstSkipped string         `json:"firstSkipped,omitempty"`
	// Ignored lists the CSV columns, and the JSON members under a wildcard, that were not read.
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
// stored. Agents would resend a refused body for ever, or drop all of it.
func (b *Body) Lenient() bool {
	return b.Read.Format == formatInflux || b.Read.Format == formatPrometheus
}

// Request is an unpacked body of readings, with what is needed to read it.
type Request struct {
	Body        []byte
	ContentType string
	Query       url.Values
	Now         time.Time
	// States, if set, returns the texts that a datapoint takes for 0, 1, 2 and so on.
	States func(datapoint string) []string
}

// Readings reads a request to POST readings. The caller has reserved Memory for
// it with ctx, and a body of very many datapoints reserves more.
func Readings(ctx context.Context, r Request) (*Body, error) {
	p, err := parseParams(r.Query, r.ContentType)
	if err != nil {
		return nil, err
	}
	return newIntake(ctx, r, p).readText(r)
}

func (in *intake) readText(r Request) (*Body, error) {
	toText, read := Text, in.readJSON
	switch {
	case in.otherEvent():
		in.report.Skip("event", 1, nil)
		return in.finish()
	case in.Format == formatCSV:
		read = in.readCSV
	case in.Format == formatInflux:
		toText, read = decode, in.readLines
	case in.namesMembers():
		read = in.readPaths
	}
	text, err := toText(r.Body, r.ContentType, in.Charset)
	if err != nil {
		return nil, err
	}
	if err := read(text); err != nil {
		return nil, err
	}
	return in.finish()
}

func formatTime(t int64) string { return time.Unix(0, t).UTC().Format(time.RFC3339Nano) }
