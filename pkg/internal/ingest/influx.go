package ingest

import (
	"context"
	"fmt"
)

// InfluxWrite reads a request to InfluxDB 1's write or InfluxDB 2's api/v2/write, as Readings does.
func InfluxWrite(ctx context.Context, r Request) (*Body, error) {
	p := &params{Read: Read{Format: formatInflux, Precision: "ns"}}
	known := p.writeSetters()
	known["precision"] = p.setInfluxPrecision
	// The data source has chosen the store, and Grafana has checked the login.
	for _, name := range []string{"db", "rp", "consistency", "u", "p", "org", "orgID", "bucket"} {
		known[name] = ignore
	}
	if err := known.apply(r.Query); err != nil {
		return nil, err
	}
	return newIntake(ctx, r, p).readText(r)
}

// setInfluxPrecision takes the units of both versions. Neither guesses one.
func (p *params) setInfluxPrecision(unit string) error {
	switch unit {
	case "", "n", "ns":
	case "u", "us", "µ":
		p.Precision = "us"
	case "ms", "s":
		p.Precision = unit
	case "m":
		p.Precision, p.tick = "s", 60
	case "h":
		p.Precision, p.tick = "s", 3600
	default:
		return fmt.Errorf("%.40q is not one of ns, us, ms, s, m, h", unit)
	}
	return nil
}
