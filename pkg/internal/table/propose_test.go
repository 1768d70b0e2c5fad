package table_test

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gocql/gocql"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/table/propose"
)

// A proposalCase is a table whose names or data mislead, or whose sample cannot settle its mapping.
type proposalCase struct {
	name, definition string
	sensors          int           // 3 by default
	from, to         string        // the last days of October 2025 by default
	step             time.Duration // an hour by default
	// row returns a reading's columns, or nil for none. Value v and timestamp ts are added where the table has them.
	row     func(sensor int, t time.Time) row
	mapping string   // beside where and values; none if the right one is past finding, and the doubts must say so
	doubts  []string // a word of each doubt
}

const (
	withNumber      = `(id text, b bigint, ts timestamp, v double, PRIMARY KEY ((id, b), ts))`
	withText        = `(id text, b text, ts timestamp, v double, PRIMARY KEY ((id, b), ts))`
	withDate        = `(id text, b date, ts timestamp, v double, PRIMARY KEY ((id, b), ts))`
	withTiebreakers = `(id text, ts timestamp, received timestamp, tenth int, v double, PRIMARY KEY (id, ts, received, tenth))`
	byTS            = `"time": {"ts": "native"}`
)

func inBucket(b func(t time.Time) any) func(int, time.Time) row {
	return func(sensor int, t time.Time) row { return row{"id": fmt.Sprint("s", sensor), "b": b(t)} }
}

var proposalCases = []proposalCase{
	{
		name: "numbered_like_months", definition: `(id int, ts timestamp, v double, PRIMARY KEY (id, ts))`, sensors: 12,
		row:     func(sensor int, _ time.Time) row { return row{"id": sensor + 1} },
		mapping: byTS,
	},
	{
		name: "numbered_like_shards", definition: `(site text, id int, ts timestamp, v double, PRIMARY KEY ((site, id), ts))`, sensors: 4,
		row:     func(sensor int, _ time.Time) row { return row{"site": "a", "id": sensor} },
		mapping: byTS,
	},
	{
		name: "numbered_and_unsynced", definition: `(site text, id int, ts timestamp, v double, PRIMARY KEY ((site, id), ts))`, sensors: 4,
		row: func(sensor int, t time.Time) row {
			return row{"site": "a", "id": sensor, "ts": t.UnixMilli() + int64(sensor)*137}
		},
		mapping: byTS, doubts: []string{"is read as a label"},
	},
	{
		name: "numbered_and_irregular", definition: `(site text, id int, ts timestamp, v double, PRIMARY KEY ((site, id), ts))`, sensors: 4,
		row: func(sensor int, t time.Time) row {
			if crc32.ChecksumIEEE(fmt.Append(nil, sensor, t))%3 > 0 {
				return nil
			}
			return row{"site": "a", "id": sensor, "ts": t.UnixMilli() + int64(sensor)*137, "v": 10*sensor + t.Hour()%3}
		},
		mapping: byTS, doubts: []string{"is read as a label"},
	},
	{
		name: "two_tiebreakers", definition: withTiebreakers, sensors: 1,
		row: func(_ int, t time.Time) row {
			return row{"id": "a", "received": t.UnixMilli() + 700, "tenth": t.Hour() % 10}
		},
		mapping: byTS + `, "ignore": ["received", "tenth"]`, doubts: []string{"only to be unique"},
	},
	{
		name: "two_tiebreakers_with_ties", definition: withTiebreakers, sensors: 10, step: 3607 * time.Second,
		row: func(tenth int, t time.Time) row {
			return row{"id": "a", "received": t.UnixMilli() + 1000 + int64(tenth/5), "tenth": tenth}
		},
		mapping: byTS + `, "ignore": ["received", "tenth"]`, doubts: []string{"only to be unique"},
	},
	{
		name: "column_for_each_type", definition: `(id text, ts timestamp, a text, b bigint, c double, d boolean, PRIMARY KEY (id, ts))`, sensors: 1,
		row: func(_ int, t time.Time) row {
			return row{"id": "a", []string{"a", "b", "b", "c", "c"}[t.Hour()%5]: "7"}
		},
		mapping: byTS + `, "values": ["b", "c", "d", "a"], "coalesce": true`, doubts: []string{"coalesce"},
	},
	{
		name: "site_outside_the_key", definition: `(ts timestamp PRIMARY KEY, site text, v double)`, sensors: 2, step: 3607 * time.Second,
		row: func(site int, t time.Time) row {
			return row{"ts": t.UnixMilli() + int64(site)*137, "site": fmt.Sprint("s", site)}
		},
		mapping: byTS + `, "labels": "site", "allowScan": true`, doubts: []string{"site is read as a label", "allowScan"},
	},
	{
		name: "site_number_outside_the_key", definition: `(b date, ts timestamp, site int, v double, PRIMARY KEY (b, ts))`, sensors: 2,
		row: func(site int, t time.Time) row {
			return row{"b": dateOf(t), "ts": t.UnixMilli() + int64(site)*137, "site": site, "v": 10*site + t.Hour()%3}
		},
		mapping: byTS + `, "bucket": {"b": "native"}, "every": "1d", "labels": "site"`, doubts: []string{"site is read as a label"},
	},
	{
		name: "minutes_in_a_bucket", definition: `(id text, b bigint, step int, v double, PRIMARY KEY ((id, b), step))`, sensors: 1, step: 10 * time.Minute,
		row: func(_ int, t time.Time) row {
			return row{"id": "a", "b": t.Unix() / 120_000 * 120_000_000, "step": t.Unix() / 60 % 2000}
		},
		mapping: `"time": {"step": "+1m"}, "bucket": {"b": "ms"}, "every": "2000m"`, doubts: []string{"+1m"},
	},
	{
		name: "positions", definition: `(id text, ts timestamp, gps_lat double, gps_lng double, PRIMARY KEY (id, ts))`, sensors: 1,
		row:     func(int, time.Time) row { return row{"id": "a", "gps_lat": 48.2, "gps_lng": 16.4} },
		mapping: byTS + `, "values": ["gps_lat", "gps_lng"], "latitude": "gps_lat", "longitude": "gps_lng"`,
	},
	{
		name: "json_payload", definition: `(id text, ts timestamp, payload text, PRIMARY KEY (id, ts))`, sensors: 1,
		row: func(int, time.Time) row {
			return row{"id": "a", "payload": `{"battery": 80, "mode": "eco", "rssi": -70}`}
		},
		mapping: byTS + `, "values": ["payload.battery", "payload.rssi"]`,
	},
	{
		name: "states", definition: `(id text, ts timestamp, state text, PRIMARY KEY (id, ts))`, sensors: 1,
		row:     func(_ int, t time.Time) row { return row{"id": "a", "state": []string{"on", "off"}[t.Hour()%2]} },
		mapping: byTS + `, "values": "state", "text": true`, doubts: []string{"as text"},
	},
	{
		name: "serial_like_seconds", definition: `(id bigint, b date, ts timestamp, v double, PRIMARY KEY ((id, b), ts))`,
		row:     func(sensor int, t time.Time) row { return row{"id": 1700000001 + sensor, "b": dateOf(t)} },
		mapping: `"time": {"ts": "native"}, "bucket": {"b": "native"}, "every": "1d"`, doubts: []string{"Column id seems to depend on time"},
	},
	{
		name: "timeuuid_as_id", definition: `(id timeuuid, ts timestamp, v double, PRIMARY KEY (id, ts))`,
		row:     func(sensor int, _ time.Time) row { return row{"id": uuidAt(at("2024-01-01").AddDate(0, sensor, 0))} },
		mapping: byTS,
	},
	{
		name: "timeuuid_id_before_time", definition: `(b date, id timeuuid, ts timestamp, v double, PRIMARY KEY (b, id, ts))`,
		row: func(sensor int, t time.Time) row {
			return row{"b": dateOf(t), "id": uuidAt(at("2024-01-01").AddDate(0, sensor, 0))}
		},
		mapping: `"time": {"ts": "native"}, "bucket": {"b": "native"}, "every": "1d"`,
	},
	{
		name: "one_day_old", definition: withNumber, from: "2025-10-01", to: "2025-10-02",
		row:     inBucket(func(t time.Time) any { return monthStart(t).UnixMilli() }),
		mapping: `"time": {"ts": "native"}, "bucket": {"b": "ms"}, "every": "1mo"`, doubts: []string{"also fits ms every 1d", "timezone"},
	},
	{
		name: "one_month_old", definition: withDate, from: "2025-10-01", to: "2025-10-20",
		row:     inBucket(func(t time.Time) any { return dateOf(monthStart(t)) }),
		mapping: `"time": {"ts": "native"}, "bucket": {"b": "native"}, "every": "1mo"`, doubts: []string{"also fits native every 3mo", "timezone"},
	},
	{
		name: "noon_only", definition: withText, from: "2025-10-01T12:00", step: day,
		row:    inBucket(spelled(time.DateOnly, "Europe/Paris")),
		doubts: []string{"but also Europe/Paris"},
	},
	{
		name: "london_in_winter", definition: withText, from: "2025-01-10", to: "2025-01-20",
		row:    inBucket(spelled(time.DateOnly, "Europe/London")),
		doubts: []string{"but also Europe/London"},
	},
	{
		name: "sydney_months", definition: withNumber, from: "2025-08-25", step: 30 * time.Minute, sensors: 1,
		row:     inBucket(spelled("200601", "Australia/Sydney")),
		mapping: `"time": {"ts": "native"}, "bucket": {"b": "yyyyMM"}, "every": "1mo", "timezone": "Australia/Sydney"`, doubts: []string{"timezone"},
	},
	{
		name: "years", definition: withNumber, from: "2023-06-01", step: 50 * time.Hour,
		row:     inBucket(func(t time.Time) any { return t.Year() }),
		mapping: `"time": {"ts": "native"}, "bucket": {"b": "yyyy"}, "every": "1y"`, doubts: []string{"timezone"},
	},
	{
		name: "quarters", definition: withText, from: "2024-11-01", step: 23 * time.Hour,
		row:     inBucket(func(t time.Time) any { return fmt.Sprintf("%d-Q%d", t.Year(), (t.Month()+2)/3) }),
		mapping: `"time": {"ts": "native"}, "bucket": {"b": "yyyy-'Q'Q"}, "every": "3mo"`, doubts: []string{"timezone"},
	},
	{
		name: "year_and_week", definition: `(id text, y int, w int, ts timestamp, v double, PRIMARY KEY ((id, y, w), ts))`, from: "2024-12-10", to: "2025-01-25", sensors: 1,
		row: func(_ int, t time.Time) row {
			y, w := t.ISOWeek()
			return row{"id": "a", "y": y, "w": w}
		},
		doubts: []string{"New Year", "timezone", "Column y seems to depend on time"},
	},
	{
		name: "american_weeks", definition: `(id text, y int, w int, ts timestamp, v double, PRIMARY KEY ((id, y, w), ts))`, from: "2025-09-10", sensors: 1,
		row: func(_ int, t time.Time) row {
			_, w := t.Add(day).ISOWeek()
			return row{"id": "a", "y": t.Year(), "w": w}
		},
		doubts: []string{"one value", "timezone", "Column w seems to depend on time"},
	},
	{
		name: "january_is_zero", definition: `(id text, year int, month int, ts timestamp, v double, PRIMARY KEY ((id, year, month), ts))`, from: "2025-06-01", step: 7 * time.Hour,
		row: func(sensor int, t time.Time) row {
			return row{"id": fmt.Sprint("s", sensor), "year": t.Year(), "month": t.Month() - 1}
		},
		doubts: []string{"months from 0 to 11", "timezone"},
	},
	{
		name: "named_by_its_end", definition: withNumber,
		row:    inBucket(func(t time.Time) any { return t.Truncate(day).Add(day).Unix() }),
		doubts: []string{"Column b seems to depend on time"},
	},
	{
		name: "by_count", definition: withNumber,
		row: inBucket(func(t time.Time) any {
			return int(t.Sub(at("2025-10-20")).Hours()*t.Sub(at("2025-10-20")).Hours()) / 9000
		}),
		doubts: []string{"Column b seems to depend on time"},
	},
	{
		name: "size_changed", definition: withDate, from: "2025-08-01", step: 3 * time.Hour, sensors: 1,
		row: inBucket(func(t time.Time) any {
			if t.Before(at("2025-10-01")) {
				t = monthStart(t)
			}
			return dateOf(t)
		}),
		doubts: []string{"Column b seems to depend on time"},
	},
	{
		name: "day_inside_the_id", definition: `(id text, ts timestamp, v double, PRIMARY KEY (id, ts))`,
		row:    func(sensor int, t time.Time) row { return row{"id": fmt.Sprint("pump", sensor, ":", dateOf(t))} },
		doubts: []string{"Column id seems to depend on time"},
	},
	{
		name: "long_month_name", definition: withText, from: "2025-08-01", step: 5 * time.Hour,
		row:    inBucket(spelled("January 2006", "UTC")),
		doubts: []string{"Column b seems to depend on time"},
	},
	{
		name: "timeuuid_bucket", definition: `(id text, b timeuuid, ts timestamp, v double, PRIMARY KEY ((id, b), ts))`,
		row:    inBucket(func(t time.Time) any { return gocql.MinTimeUUID(t.Truncate(day)).String() }),
		doubts: []string{"Column b seems to depend on time"},
	},
	{
		name: "fleet", definition: withDate, sensors: 700, from: "2025-10-30T01:00", step: 11 * time.Hour,
		row:     inBucket(func(t time.Time) any { return dateOf(t) }),
		mapping: `"time": {"ts": "native"}, "bucket": {"b": "native"}, "every": "1d"`, doubts: []string{"timezone"},
	},
	{
		name: "fleet_odd_bucket", definition: withText, sensors: 700, from: "2025-10-30T01:00", step: 11 * time.Hour,
		row:    inBucket(spelled("Monday, 2 January 2006", "UTC")),
		doubts: []string{"Column b seems to depend on time", "Column id seems to depend on time"},
	},
	{
		name: "no_sensor", definition: `(b date, ts timestamp, v double, PRIMARY KEY (b, ts))`, sensors: 1,
		row:     func(_ int, t time.Time) row { return row{"b": dateOf(t)} },
		mapping: `"time": {"ts": "native"}, "bucket": {"b": "native"}, "every": "1d"`,
	},
	{
		name: "iso_text", definition: `(id text, c text, v double, PRIMARY KEY (id, c))`,
		row: func(sensor int, t time.Time) row {
			return row{"id": fmt.Sprint("s", sensor), "c": t.Format(time.RFC3339)}
		},
		mapping: `"time": {"c": "yyyy-MM-dd'T'HH:mm:ss'Z'"}`,
	},
	{
		name: "iso_text_with_offset", definition: `(id text, c text, v double, PRIMARY KEY (id, c))`,
		row: func(sensor int, t time.Time) row {
			return row{"id": fmt.Sprint("s", sensor), "c": in("Europe/Paris", t).Format(time.RFC3339)}
		},
		doubts: []string{"No column seems to hold a time"},
	},
	{
		name: "daily_totals", definition: `(id text, b int, d date, v double, PRIMARY KEY ((id, b), d))`, from: "2024-11-01", step: day,
		row: func(sensor int, t time.Time) row {
			return row{"id": fmt.Sprint("s", sensor), "b": t.Year(), "d": dateOf(t)}
		},
		mapping: `"time": {"d": "native"}, "bucket": {"b": "yyyy"}, "every": "1y"`, doubts: []string{"timezone"},
	},
	{
		name: "channels_after_time", definition: `(id text, ts timestamp, channel int, v double, PRIMARY KEY (id, ts, channel))`,
		row:     func(sensor int, _ time.Time) row { return row{"id": "a", "channel": sensor * 100} },
		mapping: byTS,
	},
	{
		name: "unsynced_after_time", definition: `(b date, ts timestamp, id int, v double, PRIMARY KEY (b, ts, id))`, sensors: 40, step: 6 * time.Hour,
		row: func(sensor int, t time.Time) row {
			return row{"b": dateOf(t), "id": 5000 + sensor, "ts": t.UnixMilli() + int64(sensor)*137}
		},
		mapping: `"time": {"ts": "native"}, "bucket": {"b": "native"}, "every": "1d"`, doubts: []string{"timezone"},
	},
	{
		name: "zones_after_date", definition: `(id text, d date, zone int, v double, PRIMARY KEY (id, d, zone))`, step: day,
		row:    func(sensor int, t time.Time) row { return row{"id": "a", "d": dateOf(t), "zone": sensor + 1} },
		doubts: []string{"zone is read as the hour", "timezone"},
	},
	{
		name: "arrival_and_reading", definition: `(id text, received timestamp, ts timestamp, v double, PRIMARY KEY (id, received))`,
		row: func(sensor int, t time.Time) row {
			return row{"id": fmt.Sprint("s", sensor), "received": t.Add(time.Minute).UnixMilli()}
		},
		doubts: []string{"ts holds an earlier time"},
	},
	{
		name: "timeuuid_that_is_null", definition: `(id text, ts timestamp, job timeuuid, v double, PRIMARY KEY (id, ts))`, sensors: 1,
		row:     func(int, time.Time) row { return row{"id": "a"} },
		mapping: byTS,
	},
	{
		name: "row_per_reading", definition: `(id uuid PRIMARY KEY, sensor text, ts timestamp, v double)`, sensors: 2,
		row: func(sensor int, t time.Time) row {
			return row{"id": fmt.Sprintf("%08x-0000-4000-8000-00000000000%d", t.Unix(), sensor), "sensor": fmt.Sprint("s", sensor)}
		},
		doubts: []string{"allowScan"},
	},
	{
		name: "current_state", definition: `(id text PRIMARY KEY, ts timestamp, v double)`,
		row:     func(sensor int, _ time.Time) row { return row{"id": fmt.Sprint("s", sensor)} },
		mapping: byTS, doubts: []string{"one reading"},
	},
	{
		name: "negated_time", definition: `(id text, c bigint, v double, PRIMARY KEY (id, c))`,
		row:    func(sensor int, t time.Time) row { return row{"id": fmt.Sprint("s", sensor), "c": -t.UnixMilli()} },
		doubts: []string{"No column seems to hold a time"},
	},
	{
		name: "empty", definition: withDate,
		row:    func(int, time.Time) row { return nil },
		doubts: []string{"no rows"},
	},
}

func (c proposalCase) rows() []row {
	var rows []row
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(c.name))), 1))
	for t := at(cmp.Or(c.from, "2025-10-22")); t.Before(at(cmp.Or(c.to, "2025-11-03"))); t = t.Add(cmp.Or(c.step, time.Hour)) {
		for sensor := range cmp.Or(c.sensors, 3) {
			r, own := row{}, c.row(sensor, t)
			if strings.Contains(c.definition, " v double") {
				r["v"] = random.Float64()
			}
			if strings.Contains(c.definition, "ts timestamp") {
				r["ts"] = t.UnixMilli()
			}
			if maps.Copy(r, own); own != nil {
				rows = append(rows, r)
			}
		}
	}
	return rows
}

func TestProposalsAreRightOrDoubtful(t *testing.T) {
	t.Parallel()
	p := newPlant(t)
	for _, c := range proposalCases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p.create(t, c.name, c.definition, c.rows()...)
			got := p.propose(t, c.name)
			wantDoubts(t, got, c.doubts)
			if c.mapping != "" {
				want := specOf(t, c.name, `"values": "v", `+c.mapping)
				want.Keyspace, want.Where = p.scope.Default, got.Table.Where
				same(t, "the proposal", got.Table, want)
				if len(p.read(t, got.Table, between(cmp.Or(c.from, "2025-10-22"), "2025-11-04"))) == 0 {
					t.Error("the proposal draws nothing")
				}
			}
		})
	}
}

func wantDoubts(t *testing.T, got propose.Proposal, phrases []string) {
	t.Helper()
	all := strings.Join(got.Doubts, "\n")
	if len(got.Doubts) != len(phrases) || slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(all, phrase) }) {
		t.Errorf("want a doubt for each of %q, got:\n%s", phrases, all)
	}
}

func TestSettledAfterIsSuggestedFromWriteTimes(t *testing.T) {
	t.Parallel()
	p := newPlant(t)
	p.create(t, "written", `(id int, ts timestamp, v double, PRIMARY KEY (id, ts))`)
	for i, c := range []struct {
		late           time.Duration
		want, evidence string
	}{
		{3200 * time.Millisecond, "1h", "all written within 4s"},
		{5 * time.Hour, "1d", "all written within 5h"},
		{90 * day, "", "written 90d after"},
	} {
		when := at("2025-05-01").Add(time.Duration(i) * time.Hour)
		localcassandra.Exec(t, fmt.Sprintf("INSERT INTO %s.written (id, ts, v) VALUES (1, %d, 1) USING TIMESTAMP %d", p.scope.Default, when.UnixMilli(), when.Add(c.late).UnixMicro()))
		got := p.propose(t, "written")
		if got.Suggested.SettledAfter != c.want || !strings.Contains(got.Suggested.Evidence, c.evidence) || got.Table.SettledAfter != 0 {
			t.Errorf("a row written %s late gave %+v", c.late, got)
		}
	}
}
