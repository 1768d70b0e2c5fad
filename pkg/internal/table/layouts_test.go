package table_test

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"zerorow/internal/publicdata"
	"zerorow/pkg/internal/loose"
	"zerorow/pkg/internal/series"
	"zerorow/pkg/internal/table"
	"zerorow/pkg/internal/table/meta"
	"zerorow/pkg/internal/table/slice"
	"zerorow/pkg/internal/tablespec"
)

// Each stretch has a month's end, and the clock changes of Europe and most of those of America.
var (
	ownStretches = []series.Range{between("2025-03-26", "2025-04-04"), between("2025-10-24", "2025-11-04")}
	nabStretches = []series.Range{between("2013-10-24", "2013-11-05"), between("2014-03-27", "2014-04-03")}
)

func ownReadings(seed uint64) []series.Point {
	random := rand.New(rand.NewPCG(seed, 1))
	var points []series.Point
	for _, stretch := range ownStretches {
		for t := stretch.From; t < stretch.To; t += int64(time.Hour) {
			points = append(points, series.Point{Time: t + random.Int64N(int64(time.Hour)), Value: float64(random.IntN(4000)) / 4})
		}
	}
	return points
}

func nabReadings(t *testing.T) []series.Point {
	lines, err := csv.NewReader(bytes.NewReader(publicdata.Read(t, "readings/nab_ambient_temperature.csv"))).ReadAll()
	must(t, err)
	all := slice.Map(lines[1:], func(line []string) series.Point {
		value, err := strconv.ParseFloat(line[1], 64)
		must(t, err)
		return point(strings.Replace(line[0], " ", "T", 1)+"Z", value)
	})
	return slices.Concat(within(all, nabStretches[0]), within(all, nabStretches[1]))
}

// write stores a sensor's readings, and returns them as the table's types hold them.
func (s shape) write(t *testing.T, p plant, sensor string, points []series.Point) []series.Point {
	points = slices.Clone(points)
	rows := make([]row, len(points))
	for i := range points {
		reading := &points[i]
		reading.Time = series.Floor(reading.Time, cmp.Or(s.grain, time.Millisecond))
		switch {
		case strings.Contains(s.definition, "value float"):
			reading.Value = math.Round(reading.Value*4) / 4
		case strings.Contains(s.definition, "value bigint"):
			reading.Value = math.Round(reading.Value)
		}
		rows[i] = s.row(time.Unix(0, reading.Time).UTC())
		rows[i]["sensor"], rows[i]["value"] = sensor, fmt.Sprint(reading.Value)
		maps.Copy(rows[i], s.where)
	}
	p.insert(t, s.name, rows...)
	return points
}

func (s shape) spec(t *testing.T, sensors ...string) tablespec.Spec {
	spec := specOf(t, s.name, s.mapping+`, "values": "value"`)
	spec.Where = map[string]loose.Strings{"sensor": sensors}
	for name, value := range s.where {
		spec.Where[name] = loose.Strings{fmt.Sprint(value)}
	}
	return spec
}

func (s shape) labelsOf(sensor string) string {
	labels := append(strings.Fields(s.labels), "field=value", "sensor="+sensor)
	for name, value := range s.where {
		labels = append(labels, fmt.Sprint(name, "=", value))
	}
	slices.Sort(labels)
	return strings.Join(labels, " ")
}

// check reads whole stretches, UTC days, and ranges that start and end on and beside readings.
func (s shape) check(t *testing.T, p plant, stored map[string][]series.Point, stretches []series.Range) {
	sensors := slices.Sorted(maps.Keys(stored))
	spec, points := s.spec(t, sensors...), stored[sensors[0]]
	random := rand.New(rand.NewPCG(5, 5))
	ranges := slices.Clone(stretches)
	if !strings.Contains(s.mapping, `"10m"`) { // which would be 64,000 partitions
		ranges = append(ranges, series.Range{From: stretches[0].From, To: stretches[1].To})
	}
	for _, stretch := range stretches {
		for _, offset := range []time.Duration{2 * day, 3 * day, 4 * day} {
			ranges = append(ranges, series.Range{From: series.Shift(stretch.From, offset), To: series.Shift(stretch.From, offset+day)})
		}
		inside := within(points, stretch)
		for i := range int64(4) {
			first := random.IntN(len(inside) - 60)
			ranges = append(ranges, series.Range{From: inside[first].Time + i%2, To: inside[first+random.IntN(60)].Time + i/2})
		}
	}
	for _, r := range ranges {
		want, oldest, newest := answer{}, answer{}, answer{}
		for sensor, points := range stored {
			if points = within(points, r); len(points) > 0 {
				want[s.labelsOf(sensor)], newest[s.labelsOf(sensor)] = points, points[len(points)-1:]
				oldest[s.labelsOf(sensor)] = points[:1]
			}
		}
		same(t, fmt.Sprintf("%s to %s", meta.Spell(r.From), meta.Spell(r.To)), p.read(t, spec, r), want)
		got, _ := p.latest(t, spec, r)
		same(t, fmt.Sprintf("latest from %s to %s", meta.Spell(r.From), meta.Spell(r.To)), got, newest)
		first, err := p.open(t, spec).First(t.Context(), r)
		must(t, err)
		same(t, fmt.Sprintf("first from %s to %s", meta.Spell(r.From), meta.Spell(r.To)), answerOf(first), oldest)
	}
}

func (s shape) checkScan(t *testing.T, p plant, stored map[string][]series.Point) {
	spec, r := s.spec(t), between("2025-10-25T22:30", "2025-11-01T00:30")
	spec.AllowScan, spec.Where = true, nil
	got := p.read(t, spec, r)
	for sensor, points := range stored {
		same(t, "a scan", got[s.labelsOf(sensor)], within(points, r))
	}
}

func (s shape) checkProposal(t *testing.T, p plant) {
	got := p.propose(t, s.name)
	if len(p.read(t, got.Table, ownStretches[1])) == 0 {
		t.Errorf("the proposal draws nothing: %+v", got)
	}
	want := s.spec(t)
	want.Keyspace, want.Where = p.scope.Default, got.Table.Where
	same(t, "the proposal", got.Table, want)
	wantDoubts(t, got, s.doubts)
}

func TestLayouts(t *testing.T) {
	t.Parallel()
	p := newPlant(t)
	for i, s := range slices.Concat(knownShapes, otherShapes) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			p.create(t, s.name, s.definition)
			stored := map[string][]series.Point{"a,b": s.write(t, p, "a,b", ownReadings(1)), "it's": s.write(t, p, "it's", ownReadings(2))}
			s.write(t, p, "unasked", ownReadings(3))
			s.check(t, p, stored, ownStretches)
			s.checkScan(t, p, stored)
			s.checkProposal(t, p)

			sensors, err := table.Keys(t.Context(), p.client, p.scope, s.spec(t, nil...), "sensor", ownStretches[0])
			must(t, err)
			same(t, "sensors", sensors, []string{"a,b", "it's", "unasked"})

			if i < len(knownShapes) {
				t.Run("NAB", func(t *testing.T) {
					s.check(t, p, map[string][]series.Point{"nab": s.write(t, p, "nab", nabReadings(t))}, nabStretches)
				})
			}
		})
	}
}
