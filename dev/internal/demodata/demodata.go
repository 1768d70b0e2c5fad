// Package demodata invents the demo's data, and writes it as users would: a
// building, an estate and a fleet through Grafana's routes, and tables straight into Cassandra.
//
// Every value follows from its time alone, so writing a stretch again changes nothing.
package demodata

import (
	"context"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/gocql/gocql"
)

const (
	day  = 24 * time.Hour
	year = 365 * day
	// Pace is how often the running demo takes readings and positions.
	Pace = 10 * time.Second
)

// A dataSet is one kind of data.
type dataSet interface {
	// prepare creates what the data needs, and returns the newest time stored, if any.
	prepare(ctx context.Context) (newest time.Time, err error)
	// write stores the data of these times.
	write(ctx context.Context, times iter.Seq[time.Time], step time.Duration) error
}

// feed is a dataSet, and how far it has been written.
type feed struct {
	dataSet
	title   string
	history time.Duration // how far back the data starts
	step    time.Duration // between the times of the history
	live    time.Duration // between those written as they come
	part    time.Duration // of one write
	written time.Time
}

// Writer keeps the demo's data up to date.
type Writer struct{ feeds []*feed }

// New returns a writer to the provisioned data source of the Grafana at url, and to its cluster.
func New(url string, cluster *gocql.Session) *Writer {
	api := grafana{url}
	return &Writer{[]*feed{
		{dataSet: building{api}, title: "a year of a building's sensors", history: year, step: 15 * time.Minute, live: Pace, part: 30 * day},
		{dataSet: weather{cluster}, title: "a year of the table demo.weather", history: year, step: time.Hour, live: time.Hour, part: 7 * day},
		{dataSet: devices{cluster}, title: "a week of devices in ThingsBoard's tables", history: 7 * day, step: 10 * time.Minute, live: time.Minute, part: day},
		{dataSet: fleet{api}, title: "three days of a fleet's positions", history: 3 * day, step: time.Minute, live: Pace, part: 12 * time.Hour},
		{dataSet: estate{api}, title: "an estate's meters", history: estateHistory, step: time.Hour, live: time.Hour, part: 60 * day},
		{dataSet: feeders{cluster}, title: "a week of the table demo.feeders", history: 8 * day, step: 15 * time.Minute, live: 15 * time.Minute, part: 2 * day},
	}}
}

// Load writes what is missing of the history up to now.
func (w *Writer) Load(ctx context.Context, now time.Time, progress io.Writer) error {
	for _, f := range w.feeds {
		newest, err := f.prepare(ctx)
		if err != nil {
			return fmt.Errorf("preparing %s: %w", f.title, err)
		}
		// The last write of an earlier run may have been cut short.
		verb, resume := "Loading", newest.Add(-f.part)
		if f.written = now.Add(-f.history); resume.After(f.written) {
			verb, f.written = "Updating", resume
		}
		fmt.Fprintf(progress, "%s %s ", verb, f.title)
		if err := f.advance(ctx, now, progress); err != nil {
			return err
		}
		fmt.Fprintln(progress, " done")
	}
	return nil
}

// Advance writes what has happened since the last write that succeeded.
func (w *Writer) Advance(ctx context.Context, now time.Time) error {
	for _, f := range w.feeds {
		if err := f.advance(ctx, now, io.Discard); err != nil {
			return err
		}
	}
	return nil
}

func (f *feed) advance(ctx context.Context, now time.Time, progress io.Writer) error {
	const recent = 15 * time.Minute
	for f.written.Before(now) {
		step, end := f.live, now
		if now.Sub(f.written) > recent {
			step, end = f.step, f.written.Add(min(f.part, now.Sub(f.written)-recent))
		}
		if first := f.written.Truncate(step).Add(step); !first.After(end) {
			if err := f.write(ctx, ticks(first, end, step), step); err != nil {
				return fmt.Errorf("writing %s: %w", f.title, err)
			}
		}
		f.written = end
		fmt.Fprint(progress, ".")
	}
	return nil
}

func ticks(first, last time.Time, step time.Duration) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		for t := first.UTC(); !t.After(last) && yield(t); {
			t = t.Add(step)
		}
	}
}

func createTables(ctx context.Context, cluster *gocql.Session, keyspace string, tables []string) error {
	createKeyspace := "CREATE KEYSPACE IF NOT EXISTS " + keyspace + " WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}"
	for _, statement := range append([]string{createKeyspace}, tables...) {
		if err := cluster.Query(statement).WithContext(ctx).Exec(); err != nil {
			return err
		}
	}
	return nil
}
