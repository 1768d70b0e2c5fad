package plugin

import (
	"context"
	"time"

	"zerorow/pkg/internal/ingest"
	"zerorow/pkg/internal/store"
)

func (d *DataSource) readingRoutes() []route {
	return []route{
		{"POST /readings", toWrite, d.postReadings},
		{"GET /readings", toRead, d.getReadings},
		{"DELETE /readings", toDelete, d.deleteReadings},
	}
}

type writeAnswer struct {
	Stored   int            `json:"stored"`
	Filtered map[string]int `json:"filtered"`
	ingest.Report
	DryRun bool `json:"dryRun,omitempty"`
	*ingest.Preview
}

func (d *DataSource) postReadings(c *call) (any, error) { return d.write(c, ingest.Readings) }

// bodyReader is one protocol's way to turn a request into readings.
type bodyReader func(context.Context, ingest.Request) (*ingest.Body, error)

// write stores the readings of a call. Every protocol ends here.
func (d *DataSource) write(c *call, read bodyReader) (*writeAnswer, error) {
	sent, err := c.body()
	if err != nil {
		return nil, err
	}
	view, err := d.engine.Store.View(c.ctx, c.caller.Clearance)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(c.ctx, c.timeout) // for any wait for more memory
	defer cancel()
	body, err := read(ctx, ingest.Request{Body: sent, ContentType: c.request.Header.Get("Content-Type"), Query: c.params, Now: time.Now(), States: view.StatesOf})
	if err != nil {
		return nil, err
	}
	incoming := make([]store.Incoming, len(body.Series))
	for i, s := range body.Series {
		incoming[i] = store.Incoming{Name: s.Name, Tags: s.Tags, Unit: s.Unit, Readings: s.Readings}
	}
	options := store.WriteOptions{Force: body.Force, DryRun: body.DryRun}
	if body.Lenient() {
		options.Skip = func(in store.Incoming, cause error) { body.Skip("datapoint", in.Readings.Len(), cause) }
	}
	written, err := d.engine.Store.Write(c.ctx, c.caller, incoming, options)
	if err != nil {
		return nil, err
	}
	answer := &writeAnswer{Stored: written.Stored, Filtered: written.Filtered, Report: body.Report, DryRun: body.DryRun}
	if body.DryRun {
		answer.Preview = body.Preview(view.StatesOf)
	} else {
		d.telemetry.stored("readings", written.Stored)
		d.telemetry.skipped(c.ctx, body.Report)
	}
	return answer, nil
}

func (d *DataSource) deleteReadings(c *call) (any, error) {
	if err := c.only("datapoint", "from", "to"); err != nil {
		return nil, err
	}
	for _, end := range []string{"from", "to"} {
		if _, err := c.required(end); err != nil {
			return nil, err
		}
	}
	name, err := c.required("datapoint")
	if err != nil {
		return nil, err
	}
	span, err := c.timeRange()
	if err != nil {
		return nil, err
	}
	return map[string]string{"deleted": name}, d.engine.Store.DeleteReadings(c.ctx, c.caller, name, span)
}
