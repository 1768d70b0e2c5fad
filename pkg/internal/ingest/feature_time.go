package ingest

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"zerorow/pkg/internal/geo/feature"
	"zerorow/pkg/internal/ingest/column"
)

func (ds *drafts) readTimes(now time.Time) error {
	format := column.TimeFormat{
		Zone: ds.zone, DateOrder: ds.DateOrder, StatedOrder: ds.statedOrder, Precision: ds.Precision, Pattern: ds.pattern,
		Now: now.UnixMilli(), Mixed: ds.Format != formatCSV,
	}
	cells, tracked := make([]column.Cell, len(ds.all)), ds.track == noColumn
	for i, d := range ds.all {
		if cells[i].Text = d.time; ds.track != "" {
			cells[i].Series = feature.Text(d.Value(ds.track))
			tracked = tracked || cells[i].Series != ""
		}
	}
	times, err := column.Times(slices.Values(cells), &format)
	if format.Local && format.Zone == nil {
		if err := ds.checkUTC(); err != nil {
			return err
		}
	}
	if bad, ok := errors.AsType[*column.Error](err); ok {
		return ds.errAt(bad.Row, err)
	}
	for i, t := range times {
		if t == column.NoTime {
			continue
		}
		// Row order can place such a time only within one track.
		if !tracked && repeats(cells[i], t, format) {
			return ds.errAt(i, fmt.Errorf("the clocks of %s showed %.40q twice; so that row order can tell which is meant, "+
				"name the property that tells vehicles apart with track, or add track=0 if there is only one", format.Zone, cells[i].Text))
		}
		ds.all[i].Time, ds.all[i].Timed = t, true
	}
	ds.DateOrder, ds.Precision, ds.unfinished = format.DateOrder, format.Precision, format.Unfinished
	if format.Local || format.Zone != nil {
		ds.Timezone = format.Zone.String() // which is UTC for nil
	}
	return err
}

// checkUTC refuses to take times without an offset for UTC when the body speaks against that.
func (ds *drafts) checkUTC() error {
	judged := map[string]bool{}
	for i, d := range ds.all {
		for name, value := range d.Properties.All() {
			if judged[name] || value == nil || value == "" {
				continue
			}
			if judged[name] = true; givesZone(name, feature.Text(value)) {
				return ds.errAt(i, errUnreadZone(fmt.Sprintf("the property %.80q", name)))
			}
		}
	}
	return ds.zoneDoubt
}

// repeats reports whether a cell, which was read as t, lies in an hour that a clock change repeats.
func repeats(cell column.Cell, t int64, format column.TimeFormat) bool {
	if format.Zone == nil || !format.Local {
		return false
	}
	const longestChange = 2 * time.Hour
	if _, change := time.Unix(0, t).Add(-longestChange).In(format.Zone).ZoneBounds(); change.IsZero() || change.Sub(time.Unix(0, t)) > longestChange {
		return false
	}
	_, err := column.Times(slices.Values([]column.Cell{cell}), &format)
	return err == nil && format.Unfinished > 0
}

func (ds *drafts) errAt(i int, err error) error {
	place := map[string]string{formatCSV: "line", formatGeoJSON: "feature", formatJSON: "record"}[ds.Format]
	return fmt.Errorf("%s %d: %w", place, ds.all[i].position, err)
}
