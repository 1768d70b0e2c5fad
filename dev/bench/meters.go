package main

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/dev/internal/host"
)

func init() {
	register("meters", func(b *bench) {
		measureIncrease(b)
		measureTopTen(b)
		measureFormulaTotal(b)
	})
}

// meterStore returns a way to start processes on a new store, and a way to fill it.
func (b *bench) meterStore() (fresh func() host.Caller, load func(csv []byte, pack ...string)) {
	keyspace := b.keyspace()
	fresh = func() host.Caller {
		return b.plugin(map[string]any{"storeKeyspace": keyspace, "allowWrites": true, "packAfter": "off"})
	}
	return fresh, func(csv []byte, pack ...string) {
		writer := fresh()
		for lines := range slices.Chunk(slices.Collect(bytes.Lines(csv)), linesPerWrite) {
			_, err := writer.Send(b.ctx, http.MethodPost, "readings", "text/csv", append([]byte("datapoint,time,value\n"), bytes.Join(lines, nil)...))
			b.must(err)
		}
		for _, datapoint := range pack {
			_, err := writer.Send(b.ctx, http.MethodPost, "pack?datapoint="+datapoint, "", nil)
			b.must(err)
		}
		b.settle(keyspace)
	}
}

// wantTotal returns work that runs a query of one series, whose values must add up to want.
func (b *bench) wantTotal(caller host.Caller, to time.Time, model string, want float64) func() error {
	return func() error {
		frames, err := caller.Query(b.ctx, storeFrom, to, model)
		if err == nil && (len(frames) != 1 || math.Abs(totalOf(frames)-want) > want*1e-9) {
			return fmt.Errorf("%s: %d frames add up to %v, want %v", model, len(frames), totalOf(frames), want)
		}
		return err
	}
}

func measureIncrease(b *bench) {
	const spacing, glitches = 30 * time.Second, 10
	b.progress("writing a year of a meter")
	readings := int(storeTo.Sub(storeFrom) / spacing)
	random, wattHours := rand.New(rand.NewPCG(1, 2)), 40_000_000
	var csv []byte
	var all, nights float64
	for i := range readings {
		t := storeFrom.Add(time.Duration(i) * spacing)
		if i > 0 {
			used := 50 + random.IntN(100)
			wattHours, all = wattHours+used, all+float64(used)/1000
			if hour := t.Add(-spacing).Hour(); hour >= 22 || hour < 6 {
				nights += float64(used) / 1000
			}
		}
		shown := float64(wattHours) / 1000
		if i%(readings/glitches) == readings/21 {
			shown = 0
		}
		csv = fmt.Appendf(csv, "m,%d,%.3f\n", t.Unix(), shown)
	}
	fresh, load := b.meterStore()
	load(csv, "m")

	caller := fresh()
	times := b.medians(
		b.draw(caller, means("the meter's mean", "m", "1mo", false, 12)),
		b.wantTotal(caller, storeTo, `{"datapoints": "m", "aggregate": "increase", "window": "1mo"}`, all),
		b.wantTotal(caller, storeTo, `{"datapoints": "m", "aggregate": "increase", "window": "1mo", "while": {"hours": "22:00-06:00"}}`, nights),
	)
	b.within("Monthly increase with ten glitches, against the mean", times[1], times[0], 2)
	// From packs it would take several times as long.
	b.within("  at night only, against all day", times[2], times[1], 1.5)
}

func measureTopTen(b *bench) {
	const meters, hours = 5000, 48
	b.progress("writing %d meters", meters)
	// The rates are 1 to 5,000 an hour, in an order that has nothing to do with the names.
	rates := rand.New(rand.NewPCG(1, 3)).Perm(meters)
	var csv []byte
	for i, rate := range rates {
		for hour := range hours + 1 {
			csv = fmt.Appendf(csv, "m%d,%d,%d\n", i, storeFrom.Unix()+int64(hour)*3600, 100_000+hour*(rate+1))
		}
	}
	fresh, load := b.meterStore()
	load(csv)

	// Windows of a minute make 115 MB of values, which must not all be kept.
	caller := fresh()
	frames, err := caller.Query(b.ctx, storeFrom, storeFrom.Add(hours*time.Hour),
		`{"datapoints": "m*", "aggregate": "increase", "window": "1m", "then": [{"top": 10, "of": "sum"}]}`)
	b.must(err)
	if len(frames) != 10 {
		b.must(fmt.Errorf("the top ten are %d series", len(frames)))
	}
	for place, frame := range frames {
		if got, want := totalOf(data.Frames{frame}), float64(hours*(meters-place)); math.Abs(got-want) > 1e-3 {
			b.must(fmt.Errorf("number %d of the top ten counted %v, want %v", place+1, got, want))
		}
	}
	b.memory("The top ten of 5,000 meters", caller, 150)
}

func measureFormulaTotal(b *bench) {
	const few, many, hours = 400, 4000, 24
	b.progress("writing %d meters whose clocks differ", many)
	var csv bytes.Buffer
	for i := range many {
		name := fmt.Sprintf("m/%d/%d", i/few, i)
		for hour := -1; hour <= hours; hour++ {
			fmt.Fprintf(&csv, "%s,%d,%d\n", name, storeFrom.UnixMilli()+int64(hour)*3_600_000+int64(i)*800, 1000+hour)
		}
	}
	fresh, load := b.meterStore()
	load(csv.Bytes())
	caller := fresh()
	_, err := caller.Send(b.ctx, http.MethodPut, "datapoints", "application/json", []byte(`[
		{"name": "few", "formula": "sum(m)", "inputs": {"m": {"datapoints": "m/0/*"}}},
		{"name": "many", "formula": "sum(m)", "inputs": {"m": {"datapoints": "m/*"}}}]`))
	b.must(err)

	total := func(formula string, meters float64) func() error {
		model := fmt.Sprintf(`{"datapoints": %q, "aggregate": "increase", "window": "1h"}`, formula)
		return b.wantTotal(caller, storeFrom.Add(hours*time.Hour), model, meters*hours)
	}
	times := b.medians(total("many", many), total("few", few))
	b.within("A formula's total of 4,000 meters, against 400", times[0], times[1], 15)
}
