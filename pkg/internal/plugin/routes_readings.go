package plugin

import (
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
	DryRun  bool                   `json:"dryRun,omitempty"`
	Preview []ingest.SeriesPreview `json:"preview,omitzero"`
}

func (d *DataSource) postReadings(c *call) (any, error) {
	sent, err := c.body()
	if err != nil {
		return nil, err
	}
	body, err := ingest.Readings(sent, c.request.Header.Get("Content-Type"), c.params, time.Now())
	if err != nil {
		return nil, err
	}
	incoming := make([]store.Incoming, len(body.Series))
	for i, s := range body.Series {
		incoming[i] = store.Incoming(s)
	}
	options := store.WriteOptions{Force: body.Force, DryRun: body.DryRun}
	if body.Lenient() {
		options.Skip = func(in store.Incoming, cause error) { body.Skip("datapoint", in.Readings.Len(), cause) }
	}
	written, err := d.engine.Store.Write(c.ctx, c.caller, incoming, options)
	answer := writeAnswer{Stored: written.Stored, Filtered: written.Filtered, Report: body.Report, DryRun: body.DryRun}
	if body.DryRun {
		answer.Preview = body.Preview()
	} else if err == nil {
		d.meter.stored("readings", written.Stored)
	}
	return answer, err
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
