package plugin

import (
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
	out := newStream(c.writer, http.Header{"Content-Type": {"text/csv; charset=utf-8"}, "Content-Disposition": {`attachment; filename="readings.csv"`}})
	export := ingest.NewExport(out)
	for _, in := range inputs {
		var states []string
		if in.Texts != nil {
			states = in.Texts()
		}
		err := in.Read(c.ctx, span, func(series.Labels) (series.Reader, error) {
			return series.Reader{Sink: export.Series(in.Name, states)}, nil
		})
		if err != nil && !out.begun {
			return nil, err
		}
		if err != nil {
			// The status has gone out, so only the file itself can tell that it is not whole.
			export.Abort(failureOf(c.ctx, err).message)
			break
		}
	}
	_ = export.Close() // a stream does not fail
	out.send()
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
