package table_test

import (
	"fmt"
	"time"

	"github.com/gocql/gocql"
)

// A shape is a table as some writer fills it. The keys are worked out here with package time alone.
type shape struct {
	name, definition string
	// row returns the columns of a reading, beside "sensor" and "value".
	row     func(t time.Time) row
	grain   time.Duration // of its times; a millisecond by default
	mapping string        // beside where and values
	where   row           // the other partition columns
	labels  string        // those that are neither in where nor sensor and field
	doubts  []string      // a word of each doubt that its proposal must voice
}

func uuidAt(t time.Time) string { return gocql.MinTimeUUID(t).String() }

// knownShapes are the key structures of public projects.
var knownShapes = []shape{
	{
		name:       "thingsboard",
		definition: `(kind text, sensor text, key text, partition bigint, ts bigint, value double, PRIMARY KEY ((kind, sensor, key, partition), ts))`,
		row:        func(t time.Time) row { return row{"partition": monthStart(t).UnixMilli(), "ts": t.UnixMilli()} },
		mapping:    `"time": {"ts": "ms"}, "bucket": {"partition": "ms"}, "every": "1mo"`,
		where:      row{"kind": "DEVICE", "key": "temp"},
	},
	{
		name: "newts",
		definition: `(context text, partition int, sensor text, collected timestamp, metric text, value double,
			PRIMARY KEY ((context, partition, sensor), collected, metric))`,
		row: func(t time.Time) row {
			return row{"partition": t.Unix() / 604800 * 604800, "collected": t.UnixMilli(), "metric": "load"}
		},
		mapping: `"time": {"collected": "native"}, "bucket": {"partition": "s"}, "every": "7d"`,
		where:   row{"context": "G"}, labels: "metric=load",
	},
	{
		name:       "akka",
		definition: `(sensor text, timebucket bigint, at timeuuid, id text, sequence bigint, value double, PRIMARY KEY ((sensor, timebucket), at, id, sequence))`,
		row: func(t time.Time) row {
			return row{"timebucket": t.Truncate(time.Hour).UnixMilli(), "at": uuidAt(t), "id": fmt.Sprint("cart-", t.Hour()%3), "sequence": t.Unix() % 100000}
		},
		mapping: `"time": {"at": "native"}, "bucket": {"timebucket": "ms"}, "every": "1h", "ignore": ["id", "sequence"]`,
		doubts:  []string{"ignore"},
	},
	{
		name: "reaper",
		definition: `(cluster text, domain text, kind text, bucket text, sensor text, ts timestamp, scope text, name text, value double,
			PRIMARY KEY ((cluster, domain, kind, bucket, sensor), ts, scope, name)) WITH CLUSTERING ORDER BY (ts DESC, scope ASC, name ASC)`,
		row: func(t time.Time) row {
			return row{"bucket": t.Truncate(10 * time.Minute).Format("200601021504"), "ts": t.UnixMilli(), "scope": "Read", "name": "Pending"}
		},
		mapping: `"time": {"ts": "native"}, "bucket": {"bucket": "yyyyMMddHHmm"}, "every": "10m"`,
		where:   row{"cluster": "c", "domain": "metrics", "kind": "ThreadPools"}, labels: "name=Pending scope=Read",
	},
	{
		name:       "by_sensor",
		definition: `(sensor text, date date, ts timestamp, value float, PRIMARY KEY ((sensor, date), ts)) WITH CLUSTERING ORDER BY (ts DESC)`,
		row:        func(t time.Time) row { return row{"date": dateOf(t), "ts": t.UnixMilli()} },
		mapping:    `"time": {"ts": "native"}, "bucket": {"date": "native"}, "every": "1d"`,
	},
	{
		name: "by_network",
		definition: `(network text, week date, hour timestamp, sensor text, value decimal, PRIMARY KEY ((network, week), hour, sensor))
			WITH CLUSTERING ORDER BY (hour DESC, sensor ASC)`,
		row: func(t time.Time) row {
			return row{"week": dateOf(t.AddDate(0, 0, -int(t.Weekday()))), "hour": t.UnixMilli()}
		},
		grain:   time.Hour,
		mapping: `"time": {"hour": "native"}, "bucket": {"week": "native"}, "every": "7d", "origin": "1970-01-04"`,
		where:   row{"network": "forest"},
	},
	{
		name:       "care_pet",
		definition: `(sensor text, ts timestamp, value float, PRIMARY KEY (sensor, ts))`,
		row:        func(t time.Time) row { return row{"ts": t.UnixMilli()} },
		mapping:    `"time": {"ts": "native"}`,
	},
	{
		name:       "care_pet_averages",
		definition: `(sensor text, date date, hour int, value float, PRIMARY KEY (sensor, date, hour))`,
		row:        func(t time.Time) row { return row{"date": dateOf(t), "hour": t.Hour()} },
		grain:      time.Hour,
		mapping:    `"time": {"date": "native", "hour": "HH"}`,
		doubts:     []string{"timezone"},
	},
	{
		name: "killrweather",
		definition: `(sensor text, year int, month int, day int, hour int, value double, sky text, PRIMARY KEY (sensor, year, month, day, hour))
			WITH CLUSTERING ORDER BY (year DESC, month DESC, day DESC, hour DESC)`,
		row: func(t time.Time) row {
			return row{"year": t.Year(), "month": t.Month(), "day": t.Day(), "hour": t.Hour()}
		},
		grain:   time.Hour,
		mapping: `"time": {"year": "yyyy", "month": "MM", "day": "dd", "hour": "HH"}`,
		doubts:  []string{"timezone"},
	},
	{
		name: "hawkular",
		definition: `(tenant text, kind tinyint, sensor text, dpart bigint, time timeuuid, value double,
			PRIMARY KEY ((tenant, kind, sensor, dpart), time)) WITH CLUSTERING ORDER BY (time DESC)`,
		row:     func(t time.Time) row { return row{"time": uuidAt(t)} },
		mapping: `"time": {"time": "native"}`,
		where:   row{"tenant": "t", "kind": 0, "dpart": 0},
	},
	{
		name:       "monasca",
		definition: `(id blob, sensor text, ts timestamp, region text static, weight int static, value double, PRIMARY KEY ((id, sensor), ts))`,
		row:        func(t time.Time) row { return row{"ts": t.UnixMilli(), "region": "eu", "weight": 3} },
		mapping:    `"time": {"ts": "native"}`,
		where:      row{"id": "0x00ff10"},
	},
	{
		name:       "hdb",
		definition: `(sensor text, period text, time timestamp, micros int, value double, PRIMARY KEY ((sensor, period), time, micros))`,
		row: func(t time.Time) row {
			return row{"period": dateOf(in("Europe/Paris", t)), "time": t.Unix() * 1000, "micros": t.Nanosecond() / 1000}
		},
		grain:   time.Microsecond,
		mapping: `"time": {"time": "native", "micros": "+us"}, "bucket": {"period": "yyyy-MM-dd"}, "every": "1d", "timezone": "Europe/Paris"`,
		doubts:  []string{"micros", "timezone"},
	},
	{
		name:       "jaeger",
		definition: `(sensor text, bucket int, start bigint, value bigint, PRIMARY KEY ((sensor, bucket), start)) WITH CLUSTERING ORDER BY (start DESC)`,
		row:        func(t time.Time) row { return row{"bucket": t.UnixMicro() % 10007 % 10, "start": t.UnixMicro()} },
		grain:      time.Microsecond,
		mapping:    `"time": {"start": "us"}, "shards": {"bucket": 10}`,
		doubts:     []string{"shards"},
	},
	{
		name:       "zipkin",
		definition: `(sensor text, span text, bucket int, ts timeuuid, value bigint, PRIMARY KEY ((sensor, span, bucket), ts)) WITH CLUSTERING ORDER BY (ts DESC)`,
		row:        func(t time.Time) row { return row{"bucket": t.Unix() / 86400, "ts": uuidAt(t)} },
		mapping:    `"time": {"ts": "native"}, "bucket": {"bucket": "index"}, "every": "1d"`,
		where:      row{"span": "get"},
	},
	{
		name: "home",
		definition: `(sensor text, year int, month int, day int, ts timestamp, value double, PRIMARY KEY ((sensor, year, month, day), ts))
			WITH CLUSTERING ORDER BY (ts DESC)`,
		row: func(t time.Time) row {
			return row{"year": t.Year(), "month": t.Month(), "day": t.Day(), "ts": t.UnixMilli()}
		},
		mapping: `"time": {"ts": "native"}, "bucket": {"year": "yyyy", "month": "MM", "day": "dd"}, "every": "1d"`,
	},
	{
		name:       "batch_job",
		definition: `(sensor text, day date, offset time, value double, PRIMARY KEY ((sensor, day), offset)) WITH CLUSTERING ORDER BY (offset DESC)`,
		row:        func(t time.Time) row { return row{"day": dateOf(t), "offset": t.Format("15:04:05.000000000")} },
		grain:      time.Nanosecond,
		mapping:    `"time": {"offset": "native"}, "bucket": {"day": "native"}, "every": "1d"`,
		doubts:     []string{"timezone"},
	},
}

// bucketed is the commonest shape, with a bucket column whose name gives nothing away.
func bucketed(name, typ string, bucket func(t time.Time) any, encoding, rest string, doubts ...string) shape {
	return shape{
		name:       name,
		definition: `(sensor text, k ` + typ + `, c timestamp, value double, PRIMARY KEY ((sensor, k), c))`,
		row:        func(t time.Time) row { return row{"k": bucket(t), "c": t.UnixMilli()} },
		mapping:    `"time": {"c": "native"}, "bucket": {"k": "` + encoding + `"}, ` + rest,
		doubts:     doubts,
	}
}

func spelled(layout, zone string) func(time.Time) any {
	return func(t time.Time) any { return in(zone, t).Format(layout) }
}

// otherShapes are made up, to keep reading and proposing general.
var otherShapes = []shape{
	bucketed("month_number", "int", spelled("200601", "UTC"), "yyyyMM", `"every": "1mo"`),
	bucketed("year_number", "smallint", spelled("2006", "UTC"), "yyyy", `"every": "1y"`, "one value", "timezone"),
	bucketed("hour_number", "bigint", spelled("2006010215", "UTC"), "yyyyMMddHH", `"every": "1h"`),
	bucketed("day_first", "text", spelled("02.01.2006", "Asia/Kolkata"), "dd.MM.yyyy", `"every": "1d", "timezone": "Asia/Kolkata"`, "timezone"),
	bucketed("unpadded", "text", spelled("1/2/2006", "UTC"), "M/d/yyyy", `"every": "1d"`),
	bucketed("month_name", "text", spelled("Jan-2006", "UTC"), "MMM-yyyy", `"every": "1mo"`),
	bucketed("local_hour", "text", spelled("2006-01-02T15", "America/New_York"), "yyyy-MM-dd'T'HH", `"every": "1h", "timezone": "America/New_York"`, "timezone"),
	bucketed("day_of_year", "int", spelled("2006002", "UTC"), "yyyyDDD", `"every": "1d"`),
	bucketed("iso_week", "text", func(t time.Time) any {
		year, number := t.ISOWeek()
		return fmt.Sprintf("%d-W%02d", year, number)
	}, "YYYY-'W'ww", `"every": "7d", "origin": "1970-01-05"`, "YYYY-'W'w every", "New Year"),
	bucketed("local_midnight", "timestamp", func(t time.Time) any { return midnight(in("America/Chicago", t)).UnixMilli() },
		"native", `"every": "1d", "timezone": "America/Chicago"`, "timezone"),
	bucketed("six_hours", "timestamp", func(t time.Time) any { return t.Truncate(6 * time.Hour).UnixMilli() }, "native", `"every": "6h"`),
	bucketed("gas_day", "bigint", func(t time.Time) any { return t.Add(-90 * time.Minute).Truncate(day).Add(90 * time.Minute).Unix() },
		"s", `"every": "1d", "origin": "1970-01-01T01:30:00"`, "timezone"),
	bucketed("odd_index", "int", func(t time.Time) any { return t.Unix() / 50000 }, "index", `"every": "50000s"`),
	bucketed("days_since_2000", "smallint", func(t time.Time) any { return int(t.Sub(at("2000-01-01")) / day) }, "index", `"every": "1d", "origin": "2000-01-01"`, "starts again"),
	bucketed("months_since_0", "int", func(t time.Time) any { return t.Year()*12 + int(t.Month()) - 1 }, "index", `"every": "1mo", "origin": "0000-01-01"`, "starts again"),
	bucketed("month_alone", "tinyint", func(t time.Time) any { return t.Month() }, "MM", `"every": "1mo"`, "index"),
	{
		name:       "bucket_in_clustering",
		definition: `(sensor text, a int, b date, c bigint, value double, PRIMARY KEY ((sensor, a), b, c))`,
		row:        func(t time.Time) row { return row{"a": t.Format("200601"), "b": dateOf(t), "c": t.UnixNano()} },
		mapping:    `"time": {"c": "ns"}, "bucket": {"a": "yyyyMM", "b": "native"}, "every": "1d"`,
	},
	{
		name:       "sensor_before_time",
		definition: `(k date, sensor text, c double, value double, PRIMARY KEY (k, sensor, c)) WITH CLUSTERING ORDER BY (sensor ASC, c DESC)`,
		row:        func(t time.Time) row { return row{"k": dateOf(t), "c": float64(t.UnixMilli()) / 1000} },
		mapping:    `"time": {"c": "s"}, "bucket": {"k": "native"}, "every": "1d"`,
	},
	{
		name:       "offset_in_bucket",
		definition: `(sensor text, k bigint, c int, value double, PRIMARY KEY ((sensor, k), c))`,
		row: func(t time.Time) row {
			return row{"k": t.Truncate(day).UnixMilli(), "c": t.Sub(t.Truncate(day)).Milliseconds()}
		},
		mapping: `"time": {"c": "+ms"}, "bucket": {"k": "ms"}, "every": "1d"`,
		doubts:  []string{"+ms"},
	},
	{
		name:       "time_as_text",
		definition: `(sensor text, k text, c text, value text, PRIMARY KEY ((sensor, k), c))`,
		row:        func(t time.Time) row { return row{"k": t.Format("2006-01"), "c": t.Format("2006-01-02 15:04:05.000")} },
		mapping:    `"time": {"c": "yyyy-MM-dd HH:mm:ss.SSS"}, "bucket": {"k": "yyyy-MM"}, "every": "1mo"`,
		doubts:     []string{"timezone"},
	},
	{
		name:       "time_outside_the_key",
		definition: `(sensor text, k date, id uuid, c timestamp, value double, PRIMARY KEY ((sensor, k), id))`,
		row: func(t time.Time) row {
			return row{"k": dateOf(t), "id": fmt.Sprintf("%08x-0000-4000-8000-000000000000", uint32(t.Unix()*2654435761)), "c": t.UnixMilli()}
		},
		mapping: `"time": {"c": "native"}, "bucket": {"k": "native"}, "every": "1d", "ignore": ["id"]`,
		doubts:  []string{"ignore"},
	},
	{
		name:       "bucket_and_shards",
		definition: `(sensor text, k date, s tinyint, c timestamp, value double, PRIMARY KEY ((sensor, k, s), c))`,
		row:        func(t time.Time) row { return row{"k": dateOf(t), "s": t.UnixMilli() % 10007 % 3, "c": t.UnixMilli()} },
		mapping:    `"time": {"c": "native"}, "bucket": {"k": "native"}, "every": "1d", "shards": {"s": 3}`,
		doubts:     []string{"shards"},
	},
}
