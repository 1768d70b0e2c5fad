package loose

import (
	"fmt"
	"testing"
	"time"
)

type model struct {
	Text  String   `json:"text"`
	List  Strings  `json:"list"`
	On    Bool     `json:"on"`
	Count Int      `json:"count"`
	Ratio Float    `json:"ratio"`
	Wait  Duration `json:"wait"`
}

func TestDecode(t *testing.T) {
	for text, want := range map[string]string{
		`{"text": "a", "list": ["b,c", 1], "on": true, "count": 3, "ratio": 0.5, "wait": "90s"}`:  "{a [b,c 1] true 3 0.5 90s}",
		`{"text": 1.50, "list": "b", "on": "true", "count": " 3", "ratio": "5e-1", "wait": 3600}`: "{1.50 [b] true 3 0.5 1h}",
		`{"text": null, "list": "", "on": "", "count": null, "ratio": "", "wait": "1.5d"}`:        "{ [] false 0 0 36h}",
		`{"count": "many"}`: `count: expected a whole number, not "many"`,
		`{"ratio": "NaN"}`:  `ratio: expected a number, not "NaN"`,
		`{"on": "yes"}`:     `on: expected true or false, not "yes"`,
		`{"text": {}}`:      `text: expected text, not {}`,
		`{"wait": "-5m"}`:   `wait: expected a duration such as 30s, 15m or 7d, not "-5m"`,
		`{"wait": "999y"}`:  `wait: expected a duration such as 30s, 15m or 7d, not "999y"`,
		`[]`:                `expected an object, not array`,
	} {
		var m model
		var got any
		if err := Decode([]byte(text), &m); err != nil {
			got = err
		} else {
			got = m
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s:\ngot  %v\nwant %s", text, got, want)
		}
	}
}

func TestParseTimezone(t *testing.T) {
	for name, want := range map[string]string{
		"": "+00:00", "utc": "+00:00", "Asia/Kathmandu": "+05:45", "+01:00": "+01:00", "-0330": "-03:30", "GMT-8": "-08:00", "-00:30": "-00:30",
		"Local": "", "Europe/Atlantis": "", "browser": "",
	} {
		got := ""
		if zone, err := ParseTimezone(name); err == nil {
			got = time.Unix(1.7e9, 0).In(zone).Format("-07:00")
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
