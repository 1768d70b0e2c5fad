package plugin

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"zerorow/pkg/internal/calendar"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/series/seriestest"
)

func TestAggregates(t *testing.T) {
	c := open(t)

	t.Run("count a day's hours across both clock changes", func(t *testing.T) {
		c := c.in(t)
		c.writeEvery("ones", "2025-03-28", time.Hour, 220*24, func(int) float64 { return 1 })
		const model = `{"datapoints": "ones", "aggregate": "sum", "window": "1d", "timezone": "Europe/Berlin", "edges": "drop"}`
		for range 2 {
			want(t, c.query("2025-03-29T12:00", "2025-04-01", model), "{datapoint=ones} 2025-03-29T23:00=23 2025-03-30T22:00=24")
			want(t, c.query("2025-10-25T12:00", "2025-10-28", model), "{datapoint=ones} 2025-10-25T22:00=25 2025-10-26T23:00=24")
			c.send("POST pack?datapoint=ones", "").ok()
		}
	})

	t.Run("hold a value from months before", func(t *testing.T) {
		c := c.in(t)
		c.write("valve", "2025-01-05=40")
		const march, third = "2025-03-01", "2025-03-03"
		want(t, c.query(march, third, `{"datapoints": "valve"}`), "no data")
		want(t, c.query(march, third, `{"datapoints": "valve", "carry": true}`), "{datapoint=valve} 2025-03-01=40")
		want(t, c.query(march, third, `{"datapoints": "valve", "carry": true, "maxHold": "30d"}`), "no data")
		want(t, c.query(march, third, `{"datapoints": "valve", "aggregate": "twa", "window": "1d"}`), "{datapoint=valve} 2025-03-01=40 2025-03-02=40")
		c.send("PUT datapoints", `{"name": "valve", "watchdog": "55d12h"}`).fails(400, "watchdog")
		c.send("PUT datapoints", `{"name": "valve", "watchdog": "55.5d"}`).ok()
		want(t, c.query(march, third, `{"datapoints": "valve", "aggregate": "last", "window": "1d", "fill": "previous"}`),
			"{datapoint=valve} 2025-03-01=40 2025-03-02=null")
	})

	t.Run("follow a meter whose readings come out of order", func(t *testing.T) {
		c := c.in(t)
		c.write("meter", "2025-01-01T01:00=100", "2025-01-01T03:00=3", "2025-01-01T04:00=8")
		c.send("POST pack?datapoint=meter", "").ok()
		c.write("meter", "2025-01-01T02:00=110")
		want(t, c.asAlert().query(january, april, `{"datapoints": "meter", "aggregate": ["increase", "delta"]}`),
			"{aggregate=delta, datapoint=meter} 2025-01-01=-92", "{aggregate=increase, datapoint=meter} 2025-01-01=18")
	})

	t.Run("give an alert no data on an empty range", func(t *testing.T) {
		for _, aggregate := range []string{"mean", "count", "p90"} {
			want(t, c.in(t).asAlert().query("2020-01-01", "2020-02-01", `{"datapoints": "meter", "aggregate": "`+aggregate+`"}`), "no data")
		}
	})

	t.Run("combine", func(t *testing.T) {
		c := c.in(t)
		c.send("PUT datapoints", `[{"name": "p1", "unit": "watt", "tags": {"floor": 1}}, {"name": "p2", "unit": "watt", "tags": {"floor": 1}},
			{"name": "p3", "unit": "watt", "tags": {"floor": 2}}]`).ok()
		c.write("p1", "2025-01-01=1", "2025-01-02=2")
		c.write("p2", "2025-01-01=10")
		c.write("p3", "2025-01-01=100", "2025-01-02=200")
		query := func(more string) string {
			return `{"datapoints": "p*", "aggregate": "mean", "window": "1d", "combine": "sum"` + more + `}`
		}
		want(t, c.query(january, "2025-01-03", query(``)), "{} 2025-01-01=111 2025-01-02=null")
		want(t, c.query(january, "2025-01-03", query(`, "partial": true`)), "{} 2025-01-01=111 2025-01-02=202")
		byFloor := c.query(january, "2025-01-03", query(`, "fill": "previous", "by": "floor"`))
		want(t, byFloor, "{floor=1} 2025-01-01=11 2025-01-02=12", "{floor=2} 2025-01-01=100 2025-01-02=200")
		counted := c.query(january, april, `{"datapoints": "p1", "aggregate": "count"}`)
		if byFloor[0].Fields[1].Config.Unit != "watt" || counted[0].Fields[1].Config.Unit != "" {
			t.Error("a sum of watts is in watts, and a count is not")
		}
	})
}

// history makes random changes to a datapoint through two data sources, and keeps a plain copy.
type history struct {
	random  *rand.Rand
	name    string
	clients []client
	copied  map[int64]float64
}

func choose[T any](h history, choices ...T) T { return choices[h.random.IntN(len(choices))] }

// time returns one of the six days round a month's end and a clock change.
func (h history) time() time.Time {
	return at("2025-03-28").Add(time.Duration(h.random.IntN(6*24*12)) * 5 * time.Minute)
}

func (h history) write(times []time.Time) {
	var body []object
	for _, t := range times {
		h.copied[t.UnixNano()] = choose(h, 0, 100+float64(h.random.IntN(100))/10, 100+h.random.Float64())
		body = append(body, object{"datapoint": h.name, "time": t, "value": h.copied[t.UnixNano()]})
	}
	c := choose(h, h.clients...)
	c.send("POST readings", toJSON(c.t, body)).ok()
}

func (h history) change() {
	c, from := choose(h, h.clients...), h.time()
	switch choose(h, "write", "correct", "delete", "pack", "pack") {
	case "write":
		h.write([]time.Time{from, h.time(), h.time()})
	case "correct":
		h.write([]time.Time{time.Unix(0, choose(h, append(slices.Sorted(maps.Keys(h.copied)), from.UnixNano())...))})
	case "delete":
		to := from.Add(choose(h, 0, time.Hour, 20*time.Hour))
		c.send(fmt.Sprintf("DELETE readings?datapoint=%s&from=%d&to=%d", h.name, from.UnixMilli(), to.UnixMilli()), "").ok()
		maps.DeleteFunc(h.copied, func(t int64, _ float64) bool { return from.UnixNano() <= t && t <= to.UnixNano() })
	case "pack":
		c.send("POST pack?datapoint="+h.name, "").ok()
	}
}

// verify asks a random question of every aggregate, and returns whether packs and rows both had a part.
func (h history) verify(t *testing.T) (mixed bool) {
	t.Helper()
	from, to := h.time().Add(-72*time.Hour), h.time().Add(72*time.Hour)
	size, zone := choose(h, "50m", "1h", "12h", "1d", "1mo"), choose(h, "UTC", "Europe/Berlin", "Asia/Kathmandu")
	edges := choose(h, calendar.Clip, calendar.Whole)
	window, _ := calendar.ParseSize(size)
	location, _ := time.LoadLocation(zone)
	reference := seriestest.Reference{
		Grid: calendar.Windows{Size: window, Zone: location, Edges: edges}.Grid(series.Range{From: from.UnixNano(), To: to.UnixNano()}),
		Fill: choose(h, "null", "previous", "linear", "-7"), MaxHold: choose(h, 0, 20*time.Minute), Now: series.MaxTime,
	}
	for _, at := range slices.Sorted(maps.Keys(h.copied)) {
		reference.Readings = append(reference.Readings, series.Point{Time: at, Value: h.copied[at]})
	}
	// Percentiles are asked apart, as they would keep the others from using summaries.
	ranked := slices.Index(seriestest.Aggregates, "median")
	for _, aggregates := range [][]string{seriestest.Aggregates[:ranked], seriestest.Aggregates[ranked:]} {
		model := toJSON(t, object{
			"datapoints": h.name, "aggregate": aggregates, "window": size, "timezone": zone, "edges": edges,
			"fill": reference.Fill, "maxHold": reference.MaxHold.String(),
		})
		frames := choose(h, h.clients...).query(from.Format(time.RFC3339), to.Format(time.RFC3339), model)
		if len(frames) != len(aggregates) {
			t.Fatalf("%s: %d frames", model, len(frames))
		}
		for _, frame := range frames {
			got := slices.Repeat([]float64{math.NaN()}, frame.Rows())
			for i := range got {
				if value, present := frame.ConcreteAt(1, i); present {
					got[i] = value.(float64)
				}
			}
			name := frame.Fields[1].Labels["aggregate"]
			if want := reference.Column(name); !slices.EqualFunc(got, want, seriestest.Close) {
				t.Fatalf("%s of %s:\ngot  %v\nwant %v", name, model, got, want)
			}
		}
		mixed = mixed || stat(frames, "Packs read") > 0 && stat(frames, "Rows read") > 1
	}
	newest := reference.Readings[len(reference.Readings)-1]
	latest := choose(h, h.clients...).query(january, january, `{"queryType": "latest", "datapoints": "`+h.name+`"}`)[0]
	if latest.At(0, 0).(time.Time).UnixNano() != newest.Time || latest.At(1, 0) != newest.Value {
		t.Fatalf("the latest is %v, want %v", latest.RowCopy(0), newest)
	}
	return mixed
}

func TestAnyHistoryGivesThePlainAnswer(t *testing.T) {
	first := open(t)
	second := open(t, object{"storeKeyspace": first.keyspace(), "packAfter": "1ms"})
	mixed := 0
	for seed := range uint64(6) {
		h := history{rand.New(rand.NewPCG(seed, 1)), fmt.Sprint("seed", seed), []client{first, first, second}, map[int64]float64{}}
		first.send("PUT datapoints", toJSON(t, object{"name": h.name, "bucket": choose(h, "month", "day")})).ok()
		times := make([]time.Time, choose(h, 60, 600))
		for i := range times {
			times[i] = h.time()
		}
		h.write(times)
		for range 25 {
			h.change()
			if h.verify(t) {
				mixed++
			}
		}
	}
	if mixed < 10 {
		t.Errorf("only %d answers came from both packs and rows", mixed)
	}
}
