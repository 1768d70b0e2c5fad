package demodata

import (
	"context"
	"iter"
	"time"

	"github.com/gocql/gocql"
)

var feedersSchema = []string{
	`CREATE TABLE IF NOT EXISTS demo.feeders (feeder text, time timestamp, volts double, amps double, PRIMARY KEY (feeder, time))`,
}

// feeders stands for a switchboard's own table, which has no column of power.
type feeders struct{ cluster *gocql.Session }

func (f feeders) prepare(ctx context.Context) (newest time.Time, err error) {
	if err := createTables(ctx, f.cluster, "demo", feedersSchema); err != nil {
		return newest, err
	}
	err = f.cluster.Query(`SELECT max(time) FROM demo.feeders`).WithContext(ctx).Scan(&newest)
	return newest, err
}

func (f feeders) write(ctx context.Context, times iter.Seq[time.Time], _ time.Duration) error {
	for i, name := range []string{"east", "west"} {
		batch := f.cluster.NewBatch(gocql.UnloggedBatch).WithContext(ctx)
		for t := range times {
			amps := 6 + 4*float64(i) + 18*occupancy(t) + 2*drift(uint64(80+i), t, time.Hour)
			batch.Query(`INSERT INTO demo.feeders (feeder, time, volts, amps) VALUES (?, ?, ?, ?)`,
				name, t, round(233-0.15*amps+1.5*drift(82, t, 3*time.Hour), 1), round(amps, 2))
		}
		if err := f.cluster.ExecuteBatch(batch); err != nil {
			return err
		}
	}
	return nil
}
