package plugin

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gocql/gocql"

	"zerorow/internal/localcassandra"
	"zerorow/internal/publicdata"
)

type plainFix struct {
	van      string
	time     time.Time
	lon, lat float64
}

// plainZone is a box, which crosses 180° if west is greater than east.
type plainZone struct {
	name                     string
	west, south, east, north float64
}

func (z plainZone) holds(f plainFix) bool {
	if z.west > z.east {
		return (f.lon >= z.west || f.lon <= z.east) && f.lat >= z.south && f.lat <= z.north
	}
	return f.lon >= z.west && f.lon <= z.east && f.lat >= z.south && f.lat <= z.north
}

func (z plainZone) wkt() string {
	ring := func(west, east float64) string {
		return fmt.Sprintf("((%[1]v %[3]v, %[2]v %[3]v, %[2]v %[4]v, %[1]v %[4]v, %[1]v %[3]v))", west, east, z.south, z.north)
	}
	if z.west > z.east {
		return "MULTIPOLYGON(" + ring(z.west, 180) + ", " + ring(-180, z.east) + ")"
	}
	return "POLYGON" + ring(z.west, z.east)
}

func haversine(a, b plainFix) float64 {
	const radian = math.Pi / 180
	h := math.Pow(math.Sin((b.lat-a.lat)*radian/2), 2) + math.Cos(a.lat*radian)*math.Cos(b.lat*radian)*math.Pow(math.Sin((b.lon-a.lon)*radian/2), 2)
	return 2 * 6_371_008.8 * math.Asin(math.Sqrt(h))
}

// storeTwice posts fixes as a layer and inserts them into a table, and returns the two queries' first fields.
func storeTwice(c client, fixes []plainFix, zones []plainZone) []string {
	keyspace, session := localcassandra.CreateKeyspace(c.t), localcassandra.Session(c.t)
	localcassandra.Exec(c.t, "CREATE TABLE "+keyspace+".fixes (van text, day date, at timestamp, lat double, lon double, PRIMARY KEY ((van, day), at)) WITH CLUSTERING ORDER BY (at DESC)")
	var body strings.Builder
	var vans []string
	for some := range slices.Chunk(fixes, 100) {
		batch := session.NewBatch(gocql.UnloggedBatch)
		for _, f := range some {
			batch.Query("INSERT INTO "+keyspace+".fixes (van, day, at, lat, lon) VALUES (?, ?, ?, ?, ?)", f.van, f.time, f.time, f.lat, f.lon)
			fmt.Fprintf(&body, "%s,%d,%v,%v\n", f.van, f.time.Unix(), f.lat, f.lon)
			vans = append(vans, f.van)
		}
		if err := session.ExecuteBatch(batch); err != nil {
			c.t.Fatal(err)
		}
	}
	c.postCSV("layer=fixes&time=at", "van,at,lat,lon\n"+body.String()).ok()
	for _, z := range zones {
		c.postCSV("layer=zones&id=name", fmt.Sprintf("name,wkt\n%s,%q\n", z.name, z.wkt())).ok()
	}
	table := object{
		"keyspace": keyspace, "name": "fixes", "time": object{"at": "native"}, "bucket": object{"day": "native"}, "every": "1d",
		"latitude": "lat", "longitude": "lon", "where": object{"van": slices.Compact(slices.Sorted(slices.Values(vans)))},
	}
	const start = `{"queryType": "features", "track": "van", `
	return []string{start + `"layer": "fixes", `, start + `"table": ` + toJSON(c.t, table) + `, `}
}

// checkAgainstPlainLoops compares hourly distances, with and without a box, and visits. The range may cut the tracks.
func checkAgainstPlainLoops(t *testing.T, fixes []plainFix, zones []plainZone, from, to string) {
	c := open(t)
	queries := storeTwice(c, fixes, zones)
	slices.SortFunc(fixes, func(a, b plainFix) int { return cmp.Or(strings.Compare(a.van, b.van), a.time.Compare(b.time)) })
	for _, query := range queries {
		for _, box := range []plainZone{{"", -180, -90, 180, 90}, zones[0]} {
			wanted := map[string]float64{}
			for i := 1; i < len(fixes); i++ {
				a, b := fixes[i-1], fixes[i]
				for second := a.time; a.van == b.van && box.holds(b) && b.time.Sub(a.time) <= 15*time.Minute && second.Before(b.time); second = second.Add(time.Second) {
					if !second.Before(at(from)) && second.Before(at(to)) {
						wanted[b.van+" "+second.Truncate(time.Hour).Format(time.RFC3339)] += haversine(a, b) / b.time.Sub(a.time).Seconds()
					}
				}
			}
			compared := 0
			for _, frame := range c.query(from, to, query+fmt.Sprintf(`"bbox": "%v,%v,%v,%v", "format": "series", "aggregate": "sum", "property": "step.metres", "by": "van", "window": "1h"}`, box.west, box.south, box.east, box.north)) {
				for row := range frame.Rows() {
					start, _ := frame.ConcreteAt(0, row)
					key := frame.Fields[1].Labels["van"] + " " + start.(time.Time).UTC().Truncate(time.Hour).Format(time.RFC3339)
					got, _ := frame.FloatAt(1, row)
					if metres, known := wanted[key]; known == math.IsNaN(got) || math.Abs(got-metres) > 1e-4 {
						t.Errorf("%s in %v: %s has %v m, want %v", query, box, key, got, metres)
					} else if known {
						compared++
					}
				}
			}
			if compared != len(wanted) || compared < 5 {
				t.Errorf("%s in %v: %d of %d hours were compared", query, box, compared, len(wanted))
			}
		}

		var got, wanted []string
		inRange := slices.DeleteFunc(slices.Clone(fixes), func(f plainFix) bool { return f.time.Before(at(from)) || f.time.After(at(to)) })
		for _, z := range zones {
			for first := 0; first < len(inRange); first++ {
				if f := inRange[first]; z.holds(f) {
					for first+1 < len(inRange) && inRange[first+1].van == f.van && z.holds(inRange[first+1]) {
						first++
					}
					wanted = append(wanted, fmt.Sprint(f.time.Unix(), inRange[first].time.Unix(), inRange[first].time.Sub(f.time).Seconds(), " ", f.van, " ", z.name))
				}
			}
		}
		visits := c.query(from, to, query+`"format": "visits", "within": "zones"}`)[0]
		for row := range visits.Rows() {
			texts := cells(visits, row)
			got = append(got, fmt.Sprint(at(texts[0]).Unix(), at(texts[1]).Unix(), " ", texts[2], " ", texts[3], " ", texts[4]))
		}
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(wanted))) || len(got) < 10 {
			t.Errorf("%s has the visits\n%q, want\n%q", query, got, wanted)
		}
	}
}

func TestRandomTracksAcross180EqualPlainLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	var fixes []plainFix
	for _, van := range []string{"a", "b", "c"} {
		f := plainFix{van, at("2025-03-01T20:00"), 180, -17}
		for range 250 {
			f.time = f.time.Add(time.Duration(1+random.IntN([]int{200, 200, 200, 1100}[random.IntN(4)])) * time.Second)
			f.lon, f.lat = math.Remainder(180+math.Remainder(f.lon-180, 360)*0.9+random.NormFloat64()*0.01, 360), -17+(f.lat+17)*0.9+random.NormFloat64()*0.01
			fixes = append(fixes, f)
		}
	}
	random.Shuffle(len(fixes), func(i, j int) { fixes[i], fixes[j] = fixes[j], fixes[i] })
	zones := []plainZone{{"strait", 179.98, -17.02, -179.99, -16.97}, {"west", 179.9, -17.1, 179.99, -17}}
	checkAgainstPlainLoops(t, fixes, zones, "2025-03-01T21:20", "2025-03-02T05:40")
}

// Liverpool's route 14, from the Bus Open Data Service: Crown copyright, Open Government Licence.
func TestBusesEqualPlainLoops(t *testing.T) {
	rows, err := csv.NewReader(strings.NewReader(string(publicdata.Read(t, "geo/liverpool-bus-route14.csv")))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	const vehicle, timestamp, latitude, longitude = 1, 3, 4, 5
	var fixes []plainFix
	for _, row := range rows[1:] {
		lat, _ := strconv.ParseFloat(row[latitude], 64)
		lon, _ := strconv.ParseFloat(row[longitude], 64)
		fixes = append(fixes, plainFix{row[vehicle], at(strings.Replace(row[timestamp], " ", "T", 1) + "Z"), lon, lat})
	}
	zones := []plainZone{{"midway", -2.96, 53.41, -2.92, 53.45}, {"centre", -2.99, 53.40, -2.97, 53.42}}
	checkAgainstPlainLoops(t, fixes, zones, "2026-01-26", "2026-01-27")
}
