package table_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"zerorow/internal/localcassandra"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/report"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/tablespec"
)

func (p plant) keeping() plant {
	p.cache = table.NewCache(table.DefaultCacheSize)
	return p
}

// spelledAnswer is an answer with texts in place of their codes, which differ from source to source.
func spelledAnswer(source *table.Source, got answer) map[string][]string {
	spelled := map[string][]string{}
	for labels, points := range got {
		for _, p := range points {
			value := fmt.Sprint(p.Value)
			if texts := source.Texts(); texts != nil && !series.IsNull(p.Value) {
				value = texts[int(p.Value)]
			}
			spelled[labels] = append(spelled[labels], meta.Spell(p.Time)+"="+value)
		}
	}
	return spelled
}

// The rows have nulls, ties, microseconds and an empty day. Their buckets follow
// Vienna through a clock change, and some lie hours or days from where they should.
func TestKeptAnswersEqualFreshOnes(t *testing.T) {
	t.Parallel()
	fresh, all := newPlant(t), between("2025-10-22", "2025-11-04")
	random := rand.New(rand.NewPCG(15, 1))
	var rows []row
	for i := range 1500 {
		when := time.Unix(0, all.From+random.Int64N(all.To-all.From)).Truncate(time.Duration(1+random.IntN(2)*3599) * time.Second)
		written := when.Add([]time.Duration{0, 0, 0, 0, 0, 0, 0, 5 * time.Hour, -20 * time.Hour, 3 * day}[random.IntN(10)])
		if when.Day() == 29 {
			continue
		}
		r := row{"id": i % 2, "b": dateOf(in("Europe/Vienna", written)), "shard": i % 3, "ts": when.UnixMicro() + int64(i%50/49), "n": i, "room": fmt.Sprint("r", i%5/4)}
		if random.IntN(10) > 0 {
			r["v"], r["state"] = float64(random.IntN(4000))/8, fmt.Sprint("state ", random.IntN(4))
		}
		rows = append(rows, r)
	}
	for name, c := range map[string]struct{ key, mapping string }{
		"descending": {"((id, b), ts, n)) WITH CLUSTERING ORDER BY (ts DESC, n DESC)", `"values": "v", "timezone": "Europe/Vienna"`},
		"sharded":    {"((id, b, shard), ts, n))", `"values": ["v", "n"], "shards": {"shard": 3}`},
		"texts":      {"((id, b), room, ts, n))", `"values": "state", "text": true`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fresh.create(t, name, "(id int, b date, shard int, ts bigint, n int, room text, v double, state text, PRIMARY KEY "+c.key, rows...)
			spec := specOf(t, name, c.mapping+`, "time": {"ts": "us"}, "bucket": {"b": "native"}, "every": "1d", "ignore": "n", "where": {"id": [0, 1]}`)
			// The last days have not settled.
			spec.SettledAfter = loose.Duration(time.Since(at("2025-11-02T12:00")))
			kept, random := fresh.keeping(), rand.New(rand.NewPCG(15, 2))
			for range 12 {
				r := series.Range{From: all.From + random.Int64N(all.To-all.From)}
				r.To = r.From + random.Int64N(int64(6*day))
				ask := func(p plant) (answers []map[string][]string) {
					source := p.open(t, spec)
					before, err1 := source.Last(t.Context(), series.Range{From: all.From, To: r.From})
					got, err2 := readAll(t.Context(), source, r)
					last, err3 := source.Last(t.Context(), r)
					after, err4 := source.First(t.Context(), series.Range{From: r.To, To: all.To})
					must(t, errors.Join(err1, err2, err3, err4))
					for _, a := range []answer{answerOf(before), got, answerOf(last), answerOf(after)} {
						answers = append(answers, spelledAnswer(source, a))
					}
					return answers
				}
				want := ask(fresh)
				same(t, fmt.Sprintf("the first view of %s to %s", meta.Spell(r.From), meta.Spell(r.To)), ask(kept), want)
				same(t, fmt.Sprintf("the second view of %s to %s", meta.Spell(r.From), meta.Spell(r.To)), ask(kept), want)
			}
		})
	}
}

func TestWhatIsKeptAndForHowLong(t *testing.T) {
	t.Parallel()
	p, may := newPlant(t), between("2025-05-01", "2025-06-01")
	const definition = `(id int, ts timestamp, v double, m map<text, double>, PRIMARY KEY (id, ts))`
	rows := []row{{"id": 1, "ts": "2025-03-01", "v": 1}}
	for when := at("2025-05-01"); when.Before(at("2025-06-01")); when = when.Add(2 * time.Hour) {
		rows = append(rows, row{"id": 1, "ts": when.UnixMilli(), "v": 2})
	}
	p.create(t, "kept", definition, rows...)
	of := func(name, keys string) tablespec.Spec {
		return specOf(t, name, byTS+`, "values": "v", "where": {"id": 1}, "settledAfter": "1h"`+keys)
	}
	rowsRead := func(t *testing.T, p plant, spec tablespec.Spec) int {
		t.Helper()
		ctx, collector := report.Start(t.Context())
		source := p.open(t, spec)
		_, err := source.Last(ctx, series.Range{From: series.MinTime, To: may.From})
		must(t, err)
		_, err = readAll(ctx, source, may)
		must(t, err)
		return collector.Report().Rows
	}

	t.Run("only on the user's word, and only for its data source", func(t *testing.T) {
		p, other := p, p
		p.cache, other.cache = table.SharedCache(), table.SharedCache()
		silent := of("kept", "")
		silent.SettledAfter = 0
		same(t, "without settledAfter", []int{rowsRead(t, p, silent), rowsRead(t, p, silent)}, []int{373, 373})
		same(t, "with it", []int{rowsRead(t, p, of("kept", "")), rowsRead(t, p, of("kept", ""))}, []int{373, 0})
		same(t, "beside another series", rowsRead(t, p, of("kept", `, "where": {"id": [2, 1]}, "names": {"id": {}}`)), 0)
		same(t, "by another mapping", rowsRead(t, p, of("kept", `, "text": true`)), 373)
		same(t, "by another data source", rowsRead(t, other, of("kept", "")), 373)
		p.cache.Forget()
		same(t, "after forgetting", []int{rowsRead(t, p, of("kept", "")), rowsRead(t, other, of("kept", ""))}, []int{373, 0})
	})
	t.Run("panels share one read", func(t *testing.T) {
		p := p.keeping()
		var panels sync.WaitGroup
		var read atomic.Int64
		for range 8 {
			panels.Go(func() {
				got, report, err := p.tryRead(t, of("kept", ""), may)
				if read.Add(int64(report.Rows)); err != nil || len(got["field=v id=1"]) != 372 {
					t.Errorf("got %d readings and %v", len(got["field=v id=1"]), err)
				}
			})
		}
		panels.Wait()
		same(t, "rows read by all", read.Load(), int64(372))
	})
	t.Run("a panel that leaves does not fail the one that waits for it", func(t *testing.T) {
		p := p.keeping()
		leaving, waiting := p.open(t, of("kept", "")), p.open(t, of("kept", ""))
		var panel sync.WaitGroup
		err := leaving.Read(t.Context(), between("2025-05-10", "2025-05-20"), func(series.Labels) (series.Reader, error) {
			// Its first days are its own, so it has claimed the rest by the time that it opens a series.
			claimed, count := make(chan struct{}), 0
			panel.Go(func() {
				err := waiting.Read(t.Context(), may, func(series.Labels) (series.Reader, error) {
					close(claimed)
					return series.Reader{Sink: series.SinkFunc(func(b series.Batch) error { count += b.Len(); return nil })}, nil
				})
				if err != nil || count != 372 {
					t.Errorf("got %d readings and %v", count, err)
				}
			})
			<-claimed
			return series.Reader{}, context.Canceled
		})
		panel.Wait()
		same(t, "the error of the one that left", errors.Is(err, context.Canceled), true)
	})
	t.Run("a cache that is too small changes no answer", func(t *testing.T) {
		small := p
		small.cache = table.NewCache(1000)
		got, report, err := small.tryRead(t, of("kept", ""), may)
		must(t, err)
		same(t, "readings", got, p.read(t, of("kept", ""), may))
		same(t, "the inspector says so", strings.Contains(report.CQL, "too large for cacheSize"), true)
	})
	t.Run("not where no TTL can be read", func(t *testing.T) {
		p := p.keeping()
		p.create(t, "keys", `(id int, ts timestamp, v double, PRIMARY KEY (id, ts, v))`, rows[:3]...)
		same(t, "rows read twice", []int{rowsRead(t, p, of("keys", "")), rowsRead(t, p, of("keys", ""))}, []int{3, 3})
	})
	t.Run("not beyond a change of the table, or a row's TTL", func(t *testing.T) {
		p, name := p.keeping(), p.scope.Default+".changing"
		count := func(keys string) int {
			got, _, err := p.tryRead(t, of("changing", `, "coalesce": true`+keys), may)
			must(t, err)
			return len(got["id=1"])
		}
		p.create(t, "changing", definition, rows[:3]...)
		same(t, "at first", count(""), 2)
		localcassandra.Exec(t, "DROP TABLE "+name)
		p.create(t, "changing", definition, rows[:4]...)
		same(t, "in a new table of the same name", count(""), 3)

		p.cache.Forget()
		localcassandra.Exec(t, "INSERT INTO "+name+" (id, ts, v, m) VALUES (1, '2025-05-01 01:00Z', 5, {'a': 5}) USING TTL 3")
		written := time.Now()
		count("")
		count(`, "values": "m.a"`)
		time.Sleep(time.Until(written.Add(3 * time.Second)))
		same(t, "once a row has expired", []int{count(""), count(`, "values": "m.a"`)}, []int{3, 3})
	})
}
