package demodata

import (
	"context"
	"iter"
	"time"

	"github.com/gocql/gocql"
)

var weatherSchema = []string{
	`CREATE TABLE IF NOT EXISTS demo.weather (
		station text, month int, time timestamp, temperature double, humidity double, wind double,
		PRIMARY KEY ((station, month), time)
	) WITH CLUSTERING ORDER BY (time DESC)`,
	`CREATE TABLE IF NOT EXISTS demo.air (site text, day date, metric text, ts timestamp, value double, PRIMARY KEY ((site, day), metric, ts))`,
}

var stations = []struct {
	name           string
	warmth, breeze float64
}{{"airport", -0.5, 5}, {"city", 1.5, 2.5}, {"summit", -9, 9}}

// weather stands for tables that another program writes.
type weather struct{ cluster *gocql.Session }

func monthOf(t time.Time) int { return t.Year()*100 + int(t.Month()) }

func (w weather) prepare(ctx context.Context) (newest time.Time, err error) {
	if err := createTables(ctx, w.cluster, "demo", weatherSchema); err != nil {
		return newest, err
	}
	err = w.cluster.Query(`SELECT max(time) FROM demo.weather`).WithContext(ctx).Scan(&newest)
	return newest, err
}

func (w weather) write(ctx context.Context, times iter.Seq[time.Time], _ time.Duration) error {
	for i, station := range stations {
		seed := uint64(40 + i)
		batch := w.cluster.NewBatch(gocql.UnloggedBatch).WithContext(ctx)
		for t := range times {
			batch.Query(`INSERT INTO demo.weather (station, month, time, temperature, humidity, wind) VALUES (?, ?, ?, ?, ?, ?)`,
				station.name, monthOf(t), t,
				round(outdoors(t)+station.warmth+drift(seed, t, 7*time.Hour), 1),
				round(68-8*summer(t)-10*afternoon(t)+12*drift(seed, t, 2*day), 0),
				round(station.breeze*(1+0.6*drift(43, t, day)+0.3*drift(seed, t, 2*time.Hour)), 1))
		}
		if err := w.cluster.ExecuteBatch(batch); err != nil {
			return err
		}
	}
	return w.writeAir(ctx, times)
}

// writeAir fills the last week of a table whose partitions hold several series.
func (w weather) writeAir(ctx context.Context, times iter.Seq[time.Time]) error {
	for t := range times {
		for i := 0; i < 2 && time.Since(t) < 7*day; i++ {
			seed, batch := uint64(50+i), w.cluster.NewBatch(gocql.UnloggedBatch).WithContext(ctx)
			for metric, usual := range map[string]float64{"no2": 24, "ozone": 60, "pm10": 17} {
				batch.Query(`INSERT INTO demo.air (site, day, metric, ts, value) VALUES (?, ?, ?, ?, ?)`,
					stations[i].name, t, metric, t, round(usual*(1+0.4*drift(seed, t, 5*time.Hour)), 1))
			}
			if err := w.cluster.ExecuteBatch(batch); err != nil {
				return err
			}
		}
	}
	return nil
}
