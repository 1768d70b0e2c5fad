package main

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"zerorow/dev/internal/host"
)

func init() { register("store", measureStore) }

// postYear stores a year of a wandering temperature with two decimals, and returns the number of readings.
func (b *bench) postYear(caller host.Caller, datapoint string, spacing time.Duration) (count int) {
	b.progress("writing a year of %s readings", spacing)
	random, value := rand.New(rand.NewPCG(1, 1)), 21.0
	var body bytes.Buffer
	for t := storeFrom; t.Before(storeTo); {
		body.Reset()
		body.WriteString("time,value\n")
		for ; t.Before(storeTo) && body.Len() < 7<<20; t = t.Add(spacing) {
			value += (21-value)/500 + random.NormFloat64()/20
			fmt.Fprintf(&body, "%d,%v\n", t.UnixMilli(), math.Round(value*100)/100)
			count++
		}
		_, err := caller.Send(b.ctx, http.MethodPost, "readings?datapoint="+datapoint, "text/csv", body.Bytes())
		b.must(err)
	}
	return count
}

func measureStore(b *bench) {
	keyspace := b.keyspace()
	fresh := func() host.Caller {
		return b.plugin(map[string]any{"storeKeyspace": keyspace, "allowWrites": true, "packAfter": "off"})
	}
	writer := fresh()
	pack := func(datapoint string) {
		_, err := writer.Send(b.ctx, http.MethodPost, "pack?datapoint="+datapoint, "", nil)
		b.must(err)
	}
	rows := b.postYear(writer, "rows", 30*time.Second)
	b.postYear(writer, "packed", 30*time.Second)
	b.postYear(writer, "dense", 3*time.Second)
	b.settle(keyspace)

	spiky := fresh()
	b.once(b.draw(spiky, thinned("ten times the rows", "dense", true)))
	b.memory("A thinned graph from ten times the rows", spiky, 150)
	pack("packed")
	pack("dense")
	b.settle(keyspace)

	var months []int
	for month := range 12 {
		months = append(months, 202501+month)
	}
	baseline := b.median(b.baselineRead(rows,
		"SELECT ts, value FROM "+keyspace+".readings WHERE datapoint = 'rows' AND bucket IN ? AND ts >= ? AND ts < ?", months, storeFrom, storeTo))
	for _, work := range []struct {
		panel
		target float64
		denser *panel
	}{
		{means("12-hour means from rows", "rows", "12h", true, 730), 2, nil},
		{means("50-minute means from packs", "packed", "50m", false, 10_512), 100, nil},
		{means("12-hour means from summaries", "packed", "12h", false, 730), 250, new(means("", "dense", "12h", false, 730))},
		{thinned("A thinned graph from summaries", "packed", false), 250, new(thinned("", "dense", false))},
	} {
		caller := fresh()
		draw := b.draw(caller, work.panel)
		b.faster(work.name, b.median(draw), baseline, work.target)
		if work.denser != nil {
			times := b.medians(b.draw(caller, *work.denser), draw)
			b.within("  with ten times the readings", times[0], times[1], 1.5)
		}
		b.memory("  alone", caller, 150)
		var panels errgroup.Group
		for range 20 {
			panels.Go(draw)
		}
		b.must(panels.Wait())
		b.memory("  20 at once", caller, 400)
	}
}
