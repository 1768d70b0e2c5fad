package ingest

import (
	"math"
	"testing"

	"zerorow/internal/publicdata"
)

func TestPublicFiles(t *testing.T) {
	for _, c := range []struct {
		file, query             string
		stored, empty, replaced int
		series, first           string
		value, sum              float64
	}{
		{file: "nab_ambient_temperature", stored: 7267, series: "value", first: "2013-07-04T00:00:00Z", value: 69.88083514},
		{file: "nab_machine_temperature", stored: 22683, replaced: 12, series: "value", first: "2013-12-02T21:15:00Z", value: 73.96732207},
		{file: "hobo_u23_logger", stored: 4000, series: "Temp, °F (LGR S/N: 10173910, SEN S/N: 10173910)", first: "2017-01-13T09:00:00Z", value: 31.44},
		{
			file: "fluvius_electricity_15min", query: "time=Van datum&time=Van tijdstip&series=Register&value=Volume&timezone=Europe/Brussels",
			stored: 1282, empty: 2566, series: "Afname Dag", sum: 18.142,
		},
	} {
		t.Run(c.file, func(t *testing.T) {
			body, err := post(t, "text/csv", c.query, string(publicdata.Read(t, "readings/"+c.file+".csv")))
			if err != nil {
				t.Fatal(err)
			}
			stored, sum, first, value := 0, 0.0, "", 0.0
			for _, s := range body.Series {
				if stored += s.Readings.Len(); s.Name == c.series {
					first, value = formatTime(s.Readings.Times[0]), s.Readings.Values[0]
					for _, v := range s.Readings.Values {
						sum += v
					}
				}
			}
			if stored != c.stored || body.Empty != c.empty || body.Replaced != c.replaced {
				t.Errorf("stored %d, empty %d, replaced %d", stored, body.Empty, body.Replaced)
			}
			if c.first != "" && (first != c.first || value != c.value) || c.sum != 0 && math.Abs(sum-c.sum) > 1e-9 {
				t.Errorf("%s starts with %v at %s, and sums to %v", c.series, value, first, sum)
			}
		})
	}
}
