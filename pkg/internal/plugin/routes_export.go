package plugin

import (
	"bytes"
	"net/http"
	"strings"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/query"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/store"
)

// tagParameter starts the name of a parameter that selects by a tag, as in tags.room=lab.
const tagParameter = "tags."

func (d *DataSource) getReadings(c *call) (any, error) {
	selector, err := exportSelector(c)
	if err != nil {
		return nil, err
	}
	span, err := c.timeRange()
	if err != nil {
		return nil, err
	}
	inputs, err := d.engine.Export(c.ctx, c.caller.Clearance, c.params["datapoint"], selector)
	if err != nil {
		return nil, err
	}
	stream := &csvStream{call: c}
	export := ingest.NewExport(stream)
	for _, in := range inputs {
		var states []string
		if in.Texts != nil {
			states = in.Texts()
		}
		err := in.Read(c.ctx, span, func(series.Labels) (series.Reader, error) {
			return series.Reader{Sink: export.Series(in.Name, states)}, nil
		})
		if err != nil && !stream.begun {
			return nil, err
		}
		if err != nil {
			// The status has gone out, so only the file itself can tell that it is not whole.
			export.Abort(failureOf(c.ctx, err).message)
			break
		}
	}
	_ = export.Close() // fails only if the caller has left
	stream.flush()
	return nil, nil
}

func exportSelector(c *call) (query.Selector, error) {
	selector := query.Selector{Datapoints: c.params["datapoints"], Zone: c.params["zone"], Type: c.params["datapointType"], Tags: map[string]loose.Strings{}}
	known := []string{"datapoint", "datapoints", "zone", "datapointType", tagParameter + "<name>", "from", "to"}
	for name, values := range c.params {
		if tag, isTag := strings.CutPrefix(name, tagParameter); isTag {
			selector.Tags[tag], known = values, append(known, name)
		}
	}
	if err := c.only(known...); err != nil {
		return selector, err
	}
	if c.params["datapoint"] == nil && !new(store.Selector(selector)).Given() {
		return selector, fault.Invalid.Errorf("give the parameter datapoint, once for each, or a selector: datapoints, zone, datapointType or tags.<name>")
	}
	return selector, nil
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
