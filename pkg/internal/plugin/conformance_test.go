package plugin

// The conformance suite holds every source to the same answers. Each file of
// testdata/conformance is run against each source, and has two commands:
//
//	load
//	a 2025-01-01 1h: 1 2 _ 4              readings an hour apart; _ leaves one out
//	b {"tags": {"room": "lab"}} 2025-01-01T00:30=5 2025-01-02=6
//	zones [{"name": "campus", "attributes": {"area": 10}}]
//	----
//
//	query series=(a,b) from=2025-01-01 to=2025-01-02 [alert] [notice=(text,...)] [quiet] [since=time] [skip=(source,...)]
//	"aggregate": "mean", "while": {"datapoint": "@b", "value": 5}
//	----
//	the frames, as render spells them, or "error: " and a part of the message
//
// A load replaces the one before. A name is of a-z and 0-9, and @name stands for
// it inside JSON. In a notice, _ stands for a space; quiet demands that there is
// none. With since, ages are shown as the whole hours by which they differ from that time's.
// A query is left out on a source that has no place for the settings of its series.

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/series"
)

// loaded is one series of a load.
type loaded struct {
	name     string
	settings object
	points   []series.Point
}

// testSource is one way of keeping a load.
type testSource interface {
	// holds reports whether the source has a place for a datapoint's setting.
	holds(setting string) bool
	load(t *testing.T, all []loaded, zones string)
	// query runs fields on the series of these names.
	query(t *testing.T, chosen []loaded, fields object, from, to string, alert bool) backend.DataResponse
}

func TestConformance(t *testing.T) {
	for name, start := range testSources(t) {
		t.Run(name, func(t *testing.T) {
			s := &conformance{source: start(t), name: name}
			datadriven.Walk(t, "testdata/conformance", func(t *testing.T, path string) { datadriven.RunTest(t, path, s.run) })
			if s.ran < s.skipped {
				t.Errorf("only %d queries ran, and %d were left out", s.ran, s.skipped)
			}
		})
	}
}

type conformance struct {
	source testSource
	name   string

	loads        int
	all          []loaded
	ran, skipped int
}

// prefix keeps the series of different loads and sources apart. It is taken out of every answer.
func (s *conformance) prefix() string { return fmt.Sprintf("zz%s%dzz", s.name, s.loads) }

func (s *conformance) run(t *testing.T, d *datadriven.TestData) string {
	if d.Cmd == "load" {
		s.loads++
		var zones string
		s.all, zones = parseLoad(t, strings.ReplaceAll(d.Input, "@", s.prefix()), s.prefix())
		s.source.load(t, s.all, zones)
		return ""
	}
	var from, to string
	var names, phrases, skip []string
	d.ScanArgs(t, "from", &from)
	d.ScanArgs(t, "to", &to)
	d.ScanArgs(t, "series", &names)
	d.MaybeScanArgs(t, "notice", &phrases)
	d.MaybeScanArgs(t, "skip", &skip)
	var fields object
	if err := json.Unmarshal([]byte("{"+strings.ReplaceAll(d.Input, "@", s.prefix())+"}"), &fields); err != nil {
		d.Fatalf(t, "%v", err)
	}
	chosen, fits := s.choose(names, d.Input)
	if !fits || slices.Contains(skip, s.name) || s.name == "cql" && fields["queryType"] != nil {
		s.skipped++
		return d.Expected
	}
	s.ran++
	answer := s.source.query(t, chosen, fields, from, to, d.HasArg("alert"))
	if answer.Error != nil {
		message := strings.ReplaceAll(answer.Error.Error(), s.prefix(), "")
		if part, expected := strings.CutPrefix(strings.TrimSpace(d.Expected), "error: "); expected && strings.Contains(message, part) {
			return d.Expected
		}
		return "error: " + message
	}
	said := strings.ReplaceAll(notices(answer.Frames), s.prefix(), "")
	for _, phrase := range phrases {
		if !strings.Contains(said, strings.ReplaceAll(phrase, "_", " ")) {
			d.Fatalf(t, "no notice has %q: %s", phrase, said)
		}
	}
	// A table says how far back it searched.
	if d.HasArg("quiet") && said != "none" && !(s.name == "table" && !strings.Contains(said, "\n") && strings.Contains(said, "searched")) {
		d.Fatalf(t, "there are notices: %s", said)
	}
	var since string
	if d.MaybeScanArgs(t, "since", &since) {
		for _, frame := range answer.Frames {
			age := frame.Fields[0]
			age.Set(0, math.Abs(math.Round(age.At(0).(float64)/3600-time.Since(at(since)).Hours())))
		}
	}
	return rounded(strings.ReplaceAll(render(withoutSourceLabels(answer.Frames)), s.prefix(), ""))
}

// choose returns the series of these names, and whether the source can hold them and those that the query names.
func (s *conformance) choose(names []string, fields string) (chosen []loaded, fits bool) {
	fits = true
	for _, l := range s.all {
		name := strings.TrimPrefix(l.name, s.prefix())
		if slices.Contains(names, name) {
			chosen = append(chosen, l)
		} else if !strings.Contains(fields, `"@`+name+`"`) || s.name == "table" || s.name == "cql" { // those find it in the store
			continue
		}
		for setting := range l.settings {
			fits = fits && s.source.holds(setting)
		}
	}
	return chosen, fits
}

var loadLine = regexp.MustCompile(`^(\w+)\s*([{\[].*[}\]])?\s*(?:(\S+) (\S+):(?: |$))?(.*)$`)

func parseLoad(t *testing.T, text, prefix string) (all []loaded, zones string) {
	for line := range strings.Lines(text) {
		parts := loadLine.FindStringSubmatch(strings.TrimSpace(line))
		if parts == nil {
			t.Fatalf("cannot read %q", line)
		}
		if parts[1] == "zones" {
			zones = parts[2]
			continue
		}
		l := loaded{name: prefix + parts[1]}
		if parts[2] != "" {
			if err := json.Unmarshal([]byte(parts[2]), &l.settings); err != nil {
				t.Fatal(line, err)
			}
		}
		for i, word := range strings.Fields(parts[5]) {
			var when time.Time
			if stamp, value, timed := strings.Cut(word, "="); timed {
				when, word = at(stamp), value
			} else if step, err := time.ParseDuration(parts[4]); err == nil {
				when = at(parts[3]).Add(time.Duration(i) * step)
			}
			if value, err := strconv.ParseFloat(word, 64); err == nil && !when.IsZero() {
				l.points = append(l.points, series.Point{Time: when.UnixNano(), Value: value})
			} else if word != "_" {
				t.Fatalf("cannot read %q in %q", word, line)
			}
		}
		all = append(all, l)
	}
	return all, zones
}

// withoutSourceLabels drops what only a table or a statement adds: the column's name, and labels that a series lacks.
func withoutSourceLabels(frames data.Frames) data.Frames {
	for _, frame := range frames {
		frame.Fields = slices.DeleteFunc(frame.Fields, func(f *data.Field) bool { return f.Name == "field" })
		for _, field := range frame.Fields {
			for i := 0; field.Name == "text" && i < field.Len(); i++ {
				field.Set(i, strings.Replace(field.At(i).(string), " value ", " ", 1))
			}
			field.Labels = maps.Clone(field.Labels)
			maps.DeleteFunc(field.Labels, func(name, value string) bool { return name == "field" || value == "" })
		}
	}
	return frames
}

var longNumber = regexp.MustCompile(`\d+\.\d{9,}(e[+-]\d+)?`)

// rounded leaves nine digits, so that a case need not spell the rounding of its sums.
func rounded(text string) string {
	return longNumber.ReplaceAllStringFunc(text, func(number string) string {
		value, _ := strconv.ParseFloat(number, 64)
		return strconv.FormatFloat(value, 'g', 9, 64)
	})
}
