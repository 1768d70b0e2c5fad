//go:build slow && linux

package production

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// The bodies are those of their routes that take the most memory for their size. Each ends in
// a fault or is a dry run, which spares Cassandra the rows.
func TestManyListsAndRecordsWaitOrAreTurnedAway(t *testing.T) {
	patient := capped(t, 1500)
	caller := patient
	caller.Source = caller.Source.With(map[string]any{"queryTimeout": "2s"}) // how long a write waits for its turn
	for name, c := range map[string]struct {
		request string
		status  int
		body    func() string
	}{
		"empty objects": {"PUT datapoints", 413, func() string { return "[" + filled("{},") + "{}]" }},
		"the longest list": {"PUT datapoints", 400, func() string {
			return "[" + numbered(`{"name":"%d","tags":{"a":"1","b":"1","c":"1","d":"1","e":"1","f":"1","g":"1","h":"1","i":"1","j":"1"}},`, 99_999) + "{}]"
		}},
		"one wide object": {"PUT datapoints", 413, func() string { return "{" + numbered(`"%x":1,`, 1_500_000) + `"name":"a"}` }},
		"tiny records":    {"POST readings?format=json&time=0&dryRun=true", 200, func() string { return "[" + strings.Repeat("[1738366200,1,1,1],", 1_999_999) + "[1738366200,1]]" }},
		"tags for every field": {"POST readings?format=influx&dryRun=true", 200, func() string {
			return "m" + numbered(",t%d=1", 99) + " " + numbered("%x=1,", 16_000) + "v=1\n"
		}},
	} {
		t.Run(name, func(t *testing.T) {
			body := gzipped(t, []byte(c.body()))
			method, target, _ := strings.Cut(c.request, " ")
			var group sync.WaitGroup
			var served atomic.Int64
			for range 24 {
				group.Go(func() {
					_, err := caller.SendWith(t.Context(), method, target, http.Header{"Content-Encoding": {"gzip"}}, body)
					switch status := statusOf(err); {
					case status == c.status || err == nil && c.status == http.StatusOK:
						served.Add(1)
					case status != http.StatusTooManyRequests:
						t.Errorf("got %.200s, want %d or 429", fmt.Sprint(err), c.status)
					}
				})
			}
			group.Wait()
			if served.Load() == 0 {
				t.Error("every request was turned away")
			}
			peak, err := caller.Plugin.PeakMemory()
			must(t, err)
			t.Logf("%d of 24 were served, in at most %d MiB", served.Load(), peak>>20)
		})
	}
	must(t, mainJob(t.Context(), patient))
}
