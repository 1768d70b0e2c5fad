package plugin

import (
	"bytes"
	"net/http"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/store"
)

func (d *DataSource) getReadings(c *call) (any, error) {
	if err := c.only("datapoint", "from", "to"); err != nil {
		return nil, err
	}
	span, err := c.timeRange()
	if err != nil {
		return nil, err
	}
	datapoints, err := d.exported(c)
	if err != nil {
		return nil, err
	}
	stream := &csvStream{call: c}
	export := ingest.NewExport(stream)
	for _, datapoint := range datapoints {
		if err := d.engine.Store.Read(c.ctx, datapoint, span, series.Reader{Sink: export.Series(datapoint.Name)}); err != nil {
			if !stream.begun {
				return nil, err
			}
			// The status has gone out, so only the file itself can tell that it is not whole.
			export.Abort(failureOf(c.ctx, err).message)
			break
		}
	}
	_ = export.Close() // fails only if the caller has left
	stream.flush()
	return nil, nil
}

// exported returns the datapoints that an export names.
func (d *DataSource) exported(c *call) ([]*store.Datapoint, error) {
	names := c.params["datapoint"]
	if len(names) == 0 {
		return nil, fault.Invalid.Errorf("give the parameter datapoint, once for each")
	}
	view, err := d.engine.Store.View(c.ctx, c.caller.Clearance)
	if err != nil {
		return nil, err
	}
	datapoints := make([]*store.Datapoint, len(names))
	for i, name := range names {
		if datapoints[i], err = view.Find(name); err != nil {
			return nil, err
		}
		if datapoints[i].Virtual() {
			return nil, fault.Conflict.Errorf("datapoint %q is computed by a formula, and has no readings to export", name)
		}
	}
	return datapoints, nil
}

// csvStream sends an answer in parts. Until the first has gone, a failure can still set the status.
type csvStream struct {
	call    *call
	pending bytes.Buffer
	begun   bool
}

func (s *csvStream) Write(p []byte) (int, error) {
	const partSize = 256 << 10
	if s.pending.Len() >= partSize {
		s.flush()
	}
	return s.pending.Write(p)
}

func (s *csvStream) flush() {
	w := s.call.writer
	if !s.begun {
		w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		w.Header().Set("Content-Disposition", `attachment; filename="readings.csv"`)
		s.begun = true
	}
	// A caller who has left cancels the context, which ends the read.
	_, _ = s.pending.WriteTo(w)
	_ = http.NewResponseController(w).Flush()
}
