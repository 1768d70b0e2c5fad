package plugin

import "testing"

func TestReadingsComeBack(t *testing.T) {
	c := open(t)
	c.write("a", "2025-01-31T23:30=21.5", "2025-02-01T00:30=22")
	c.send("DELETE readings?datapoint=a&from=2025-02-01T00:30:00Z&to=2025-02-01T00:30:00Z", "").ok()
	if got := c.send("GET readings?datapoint=a", "").ok().body; got != "datapoint,time,value\na,2025-01-31T23:30:00Z,21.5\n" {
		t.Error(got)
	}
}
