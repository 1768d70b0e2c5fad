package ingest

import (
	"maps"
	"mime"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest/column"
	"zerorow/pkg/internal/loose"
)

// Read says how a body was read. Its keys are parameters, and sending them back
// reads another part of the same file in the same way.
type Read struct {
	Format    string   `json:"format"`
	Charset   string   `json:"charset,omitempty"`
	Delimiter string   `json:"delimiter,omitempty"`
	Header    *int     `json:"header,omitempty"` // its line; 0 if there is none
	Each      string   `json:"each,omitempty"`
	Time      []string `json:"time,omitempty"`
	Value     []string `json:"value,omitempty"`
	Series    []string `json:"series,omitempty"`
	Decimal   string   `json:"decimal,omitempty"`
	Timezone  string   `json:"timezone,omitempty"`
	DateOrder string   `json:"dateOrder,omitempty"`
	Precision string   `json:"precision,omitempty"`
	// TimeFormat is a pattern such as yyyyMMdd:HHmm.
	TimeFormat string `json:"timeFormat,omitempty"`
}

// params is the query string of a write.
type params struct {
	Read
	datapoint, prefix, event   string
	force, allowFuture, dryRun bool
	zone                       *time.Location  // nil unless given
	pattern                    *column.Pattern // likewise
	// tick is the seconds in a unit of line protocol's times, where InfluxDB 1 is told of minutes or hours.
	tick int64
}

const (
	formatJSON   = "json"
	formatCSV    = "csv"
	formatInflux = "influx"
	// formatPrometheus has a route of its own, and is no value of the parameter.
	formatPrometheus = "prometheus"
)

var formatsByType = map[string]string{
	"application/json": formatJSON, "application/x-ndjson": formatJSON, "application/ndjson": formatJSON, "application/jsonl": formatJSON,
	"text/csv": formatCSV, "application/csv": formatCSV, "text/tab-separated-values": formatCSV,
	"application/vnd.ms-excel": formatCSV, // what browsers on Windows call a .csv file
	"text/plain":               formatInflux,
}

// The values of delimiter and decimal are words, as a semicolon or a tab does not survive a URL.
var (
	delimiters = map[string]rune{"comma": ',', "semicolon": ';', "tab": '\t', "pipe": '|'}
	decimals   = map[string]column.Mark{"point": column.Point, "comma": column.Comma}
)

func delimiterName(delimiter rune) string {
	for name, known := range delimiters {
		if known == delimiter {
			return name
		}
	}
	return ""
}

// setters take the value of each parameter, by its name.
type setters map[string]func(string) error

// spellingSetters are for the parameters that say how a file is spelled, whatever it holds.
func (p *params) spellingSetters() setters {
	return setters{
		"charset": setText(&p.Charset), "time": addText(&p.Time), "header": p.setHeader, "timezone": p.setTimezone, "timeFormat": p.setTimeFormat,
		"delimiter": setChoice(&p.Delimiter, slices.Sorted(maps.Keys(delimiters))),
		"decimal":   setChoice(&p.Decimal, slices.Sorted(maps.Keys(decimals))),
		"dateOrder": setChoice(&p.DateOrder, column.DateOrders),
		"precision": setChoice(&p.Precision, column.Precisions),
	}
}

// writeSetters are for the parameters that every way of writing readings takes.
func (p *params) writeSetters() setters {
	return setters{"prefix": setText(&p.prefix), "force": setFlag(&p.force), "allowFuture": setFlag(&p.allowFuture)}
}

func parseParams(query url.Values, contentType string) (*params, error) {
	p := &params{}
	known := p.spellingSetters()
	maps.Copy(known, p.writeSetters())
	maps.Copy(known, setters{
		"datapoint": setText(&p.datapoint), "series": addText(&p.Series), "value": addText(&p.Value), "each": setText(&p.Each),
		"format": setChoice(&p.Format, []string{formatJSON, formatCSV, formatInflux}),
		"dryRun": setFlag(&p.dryRun), "event": setText(&p.event),
	})
	if err := known.apply(query); err != nil {
		return nil, err
	}
	return p, p.settleFormat(contentType)
}

// namesMembers reports whether the parameters say where in a record, or in a row, a reading lies.
func (p *params) namesMembers() bool {
	return len(p.Time)+len(p.Value)+len(p.Series) > 0 || p.Each != ""
}

// otherEvent reports whether ChirpStack, which posts all events to one URL, says that this is no uplink.
func (p *params) otherEvent() bool { return p.event != "" && p.event != "up" }

func (s setters) apply(query url.Values) error {
	for _, name := range slices.Sorted(maps.Keys(query)) {
		set, known := s[name]
		switch {
		case !known:
			return fault.Invalid.Errorf("unknown parameter %.40q; there are %s", name, strings.Join(slices.Sorted(maps.Keys(s)), ", "))
		case len(query[name]) > 1 && name != "time" && name != "value" && name != "series":
			return fault.Invalid.Errorf("%s is given more than once", name)
		}
		for _, value := range query[name] {
			if err := set(value); err != nil {
				return fault.Invalid.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

func (p *params) settleFormat(contentType string) error {
	if p.Format == "" {
		mediaType, _, _ := mime.ParseMediaType(contentType)
		p.Format = formatsByType[mediaType]
	}
	switch {
	case p.Format == "":
		return fault.Unsupported.Errorf("Content-Type %.60q is not text/csv, application/json, application/x-ndjson or text/plain (line protocol); "+
			"send one of these, or add format=csv, json or influx", contentType)
	case p.Format != formatCSV && (p.Header != nil || p.Delimiter != "" || p.Decimal != ""):
		return fault.Invalid.Errorf("header, delimiter and decimal are for CSV, but the body's format is %s", p.Format)
	case p.Format != formatJSON && p.Each != "":
		return fault.Invalid.Errorf("each is for JSON, but the body's format is %s", p.Format)
	case p.Format == formatInflux && (p.namesMembers() || p.pattern != nil):
		return fault.Invalid.Errorf("time, value, series and timeFormat are for CSV and JSON, but the body's format is %s", p.Format)
	}
	return nil
}

func (p *params) setHeader(value string) error {
	if value == "" {
		return nil
	}
	line, err := strconv.Atoi(value)
	if err != nil || line < 0 {
		return fault.Invalid.Errorf("%.40q is not a line's number, or 0 for no header", value)
	}
	p.Header = &line
	return nil
}

func (p *params) setTimezone(value string) (err error) {
	if value != "" {
		// The plus of an offset arrives as a space unless it was escaped.
		p.zone, err = loose.ParseTimezone(strings.ReplaceAll(value, " ", "+"))
	}
	return err
}

func (p *params) setTimeFormat(value string) (err error) {
	if p.TimeFormat = value; value != "" {
		p.pattern, err = column.ParsePattern(value)
	}
	return err
}

func ignore(string) error { return nil }

func setText(into *string) func(string) error {
	return func(value string) error {
		*into = value
		return nil
	}
}

func addText(into *[]string) func(string) error {
	return func(value string) error {
		if value != "" {
			*into = append(*into, value)
		}
		return nil
	}
}

func setChoice(into *string, choices []string) func(string) error {
	return func(value string) error {
		if *into = strings.ToLower(value); value != "" && !slices.Contains(choices, *into) {
			return fault.Invalid.Errorf("%.40q is not one of %s", value, strings.Join(choices, ", "))
		}
		return nil
	}
}

// setFlag takes a bare name, as in ?dryRun, for true.
func setFlag(into *bool) func(string) error {
	return func(value string) (err error) {
		if *into = true; value != "" {
			if *into, err = strconv.ParseBool(value); err != nil {
				return fault.Invalid.Errorf("%.40q is not true or false", value)
			}
		}
		return nil
	}
}
