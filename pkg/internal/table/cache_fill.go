package table

import (
	"context"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
)

// A filler makes an entry of each day of a span, while its readings pass by.
type filler struct {
	view     *cacheView
	loads    []*dayLoad      // of the consecutive days that are still being read
	days     []*entryBuilder // beside them; none once the span has proved too large
	open     map[seriesID]*openDay
	size     int
	reserved int
}

// openDay is a series' readings of the day that it has come to.
type openDay struct {
	columns  series.Labels
	readings series.Batch
}

func newFiller(view *cacheView, loads []*dayLoad) *filler {
	f := &filler{view: view, loads: loads, open: map[seriesID]*openDay{}}
	for range loads {
		f.days = append(f.days, newEntryBuilder(view.now))
	}
	return f
}

func (f *filler) dayAt(t int64) *entryBuilder {
	return f.days[(t-f.loads[0].key.within.From)/int64(day)]
}

func (f *filler) add(id seriesID, columns series.Labels, b series.Batch) {
	if f.days == nil {
		return
	}
	if f.open[id] == nil {
		f.open[id] = &openDay{columns: columns}
	}
	for open := f.open[id]; b.Len() > 0; {
		start := series.Floor(b.Times[0], day)
		if open.readings.Len() > 0 && open.readings.Times[0] < start {
			f.closeDay(id, open)
		}
		count := b.Search(start + int64(day))
		open.readings.Extend(b.Slice(0, count))
		b, f.size = b.Slice(count, b.Len()), f.size+16*count
	}
	if f.size > f.view.largestFill() {
		f.days, f.open = nil, nil
	}
}

func (f *filler) closeDay(id seriesID, open *openDay) {
	builder := f.dayAt(open.readings.Times[0])
	f.size -= builder.size + 16*open.readings.Len()
	builder.add(id, open.columns, open.readings, f.view.source.Texts())
	f.size, open.readings = f.size+builder.size, open.readings.Slice(0, 0)
}

// note takes a page's notes, and accounts for the memory that was used since the last.
func (f *filler) note(ctx context.Context, byDay map[int64]*notes) error {
	if f.days == nil {
		return nil
	}
	for start, n := range byDay {
		f.dayAt(start).notes.merge(n)
	}
	if f.size <= f.reserved {
		return nil
	}
	err := budget.Reserve(ctx, f.size-f.reserved)
	if err == nil {
		f.reserved = f.size
	}
	return err
}

func (f *filler) hasDayBefore(t int64) bool {
	return len(f.loads) > 0 && f.loads[0].key.within.To <= t
}

// keepBefore completes the days that end by t, whose readings have all come. Each repeats what is known of the whole table.
func (f *filler) keepBefore(t int64, ofTable *notes) {
	for id, open := range f.open {
		if dayOf(open.readings.Times[0]).To <= t {
			f.closeDay(id, open)
			delete(f.open, id)
		}
	}
	for f.hasDayBefore(t) {
		var e *entry
		if f.days != nil {
			f.days[0].notes.merge(ofTable)
			e, f.size = f.days[0].finish(), f.size-(f.days[0].size-entryOverhead)
			f.days[0], f.days = nil, f.days[1:]
		}
		f.view.complete(f.loads[0], e)
		f.loads[0], f.loads = nil, f.loads[1:] // so that the cache alone holds the entry
	}
}

// finish completes the rest of the span.
func (f *filler) finish(ctx context.Context, ofTable *notes) {
	f.keepBefore(series.MaxTime, ofTable)
	budget.Release(ctx, f.reserved)
	if f.days == nil {
		report.From(ctx).Plan("settledAfter: these days are too large for cacheSize, and are not kept")
	}
}
