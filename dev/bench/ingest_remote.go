package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/klauspost/compress/snappy"

	"zerorow/dev/internal/host"
	"zerorow/internal/remotewrite"
)

const scrapedSeries = 20

// scraped is the same readings in two protocols. As Prometheus does, it repeats the labels with each sample.
type scraped struct {
	rounds        int // each has a reading of every series
	remote, lines []byte
}

func (s *scraped) addRound() {
	t, value := bulkReading(s.rounds)
	for i := range scrapedSeries {
		sensor := fmt.Sprint("temp", i)
		labels := map[string]string{"__name__": "node.celsius", "instance": "plant-room-2.example:9100", "job": "building", "sensor": sensor}
		s.remote = remotewrite.Append(s.remote, labels, remotewrite.Sample{Millis: t.UnixMilli(), Value: value})
		s.lines = fmt.Appendf(s.lines, "node,instance=plant-room-2.example:9100,job=building,sensor=%s celsius=%v %d\n", sensor, value, t.UnixNano())
	}
	s.rounds++
}

// agent posts a body to an agent's route, each time to new datapoints.
type agent struct {
	*bench
	caller          host.Caller
	route, encoding string
	body            []byte
	prefix          string // of the last write
}

func (a *agent) write() error {
	a.prefix = fmt.Sprint(time.Now().UnixNano(), "/")
	_, err := a.caller.SendWith(a.ctx, http.MethodPost, a.route+"?prefix="+a.prefix, http.Header{"Content-Encoding": {a.encoding}}, a.body)
	return err
}

// check reads one series back, since these routes answer with no count.
func (a *agent) check(rounds int) {
	name := a.prefix + "node.celsius,instance=plant-room-2.example:9100,job=building,sensor=temp0"
	csv, err := a.caller.Send(a.ctx, http.MethodGet, "readings?datapoint="+url.QueryEscape(name), "", nil)
	a.must(err)
	if stored := bytes.Count(csv, []byte("\n")) - 1; stored != rounds {
		a.must(fmt.Errorf("%s stored %d readings of %d", a.route, stored, rounds))
	}
}

func measureRemoteWrite(b *bench, fresh func() host.Caller) {
	var s scraped
	for s.rounds*scrapedSeries < bulkRows/5 {
		s.addRound()
	}
	caller := fresh()
	remote := agent{bench: b, caller: caller, route: "api/v1/write", encoding: "snappy", body: snappy.Encode(nil, s.remote)}
	lines := agent{bench: b, caller: caller, route: "api/v2/write", body: s.lines}
	took := b.medians(remote.write, lines.write)
	remote.check(s.rounds)
	lines.check(s.rounds)
	b.faster("Remote write, against line protocol", took[0], took[1], 0.9)

	for round := len(s.remote) / s.rounds; len(s.remote)+2*round < unpackedLimit; {
		s.addRound()
	}
	remote.caller, remote.body = fresh(), snappy.Encode(nil, s.remote)
	b.once(remote.write)
	b.memory("64 MiB of remote write", remote.caller, 500)
	remote.check(s.rounds)
}
