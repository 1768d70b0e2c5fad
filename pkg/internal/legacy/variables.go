package legacy

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"zerorow/pkg/internal/cassandra"
	"zerorow/pkg/internal/cql"
	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/loose"
)

// A pasting puts variables into CQL as text, as Grafana did for the other
// plugin. What that made a syntax error of is left for package cql to bind or escape.
type pasting struct {
	variables map[string]loose.Strings
	timezone  string
	from, to  time.Time
}

func (p *pasting) statement(source string) (string, error) { return cql.Rewrite(source, p.replace) }

var (
	// The other plugin replaced these even inside a longer word, as in $__timeFrom000.
	macroAndDigits = regexp.MustCompile(`^(__timeFrom|__timeTo|__unixEpochFrom|__unixEpochTo)(\d+)$`)
	// A list of strings, numbers, UUIDs, blobs and booleans, or the start of a function, a tuple or a collection.
	literal = `\s*('([^']|'')*'|-?\d[\d.]*(e[+-]?\d+)?|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|0x[\da-f]*|true|false)\s*`
	spelled = regexp.MustCompile(`(?i)^(` + literal + `(,` + literal + `)*$|\w*\(|[\[{])`)
)

func (p *pasting) replace(r cql.Reference) (string, error) {
	if parts := macroAndDigits.FindStringSubmatch(r.Name); parts != nil {
		return "${" + parts[1] + "}" + parts[2], nil
	}
	if layout, isDate := strings.CutPrefix(r.Format, "date"); isDate && (r.Name == "__from" || r.Name == "__to") {
		return p.date(r.Name, strings.TrimPrefix(layout, ":"))
	}
	values, known := p.variables[r.Name]
	if !known || cql.IsMacro(r.Name) {
		return r.Source, nil
	}
	plain, pasted := "${"+r.Name+"}", strings.Join(values, ",")
	switch r.Format {
	case "", "csv", "raw":
		if r.Quote != "" || r.Bindable && !spelled.MatchString(pasted) {
			return plain, nil
		}
		return pasted, nil
	case "singlequote", "sqlstring":
		return "'" + plain + "'", nil
	case "doublequote":
		names := make([]string, len(values))
		for i, value := range values {
			names[i] = cassandra.Quote(value)
		}
		return strings.Join(names, ","), nil
	}
	return "", fault.Invalid.Errorf("%s: the formats are csv, raw, singlequote, sqlstring, doublequote, and date for $__from and $__to", r.Source)
}

// ids splits valueId at its commas, though not at those in a variable's value.
func (p *pasting) ids(valueID string) (loose.Strings, error) {
	ids := loose.Strings{}
	for item := range strings.SplitSeq(valueID, ",") {
		texts, err := cql.Interpolate(listFormat.ReplaceAllString(strings.TrimSpace(item), "}"), p.variables)
		if err != nil {
			return nil, err
		}
		for _, text := range texts {
			if text != "" {
				ids = append(ids, text)
			}
		}
	}
	return ids, nil
}

var listFormat = regexp.MustCompile(`:csv}`)

// The parts of a Moment.js pattern, and Go's layouts for those that spell a partition key or a timestamp.
var (
	datePart    = regexp.MustCompile(`\[[^\]]*\]|Y+|M+|D+|H+|m+|s+|S+|Z+|[A-Za-z]`)
	dateLayouts = map[string]string{
		"YYYY": "2006", "YY": "06", "MM": "01", "M": "1", "DD": "02", "D": "2", "DDDD": "002",
		"HH": "15", "mm": "04", "ss": "05", "SSS": ".000", "Z": "-07:00", "ZZ": "-0700", "T": "T",
	}
)

// date spells ${__from:date:pattern} or ${__to:date:pattern}.
func (p *pasting) date(name, pattern string) (string, error) {
	t := p.from
	if name == "__to" {
		t = p.to
	}
	switch pattern {
	case "", "iso":
		return t.UTC().Format("2006-01-02T15:04:05.000Z"), nil
	case "seconds":
		return strconv.FormatInt(t.Unix(), 10), nil
	case "ms":
		return strconv.FormatInt(t.UnixMilli(), 10), nil
	}
	zone, err := loose.ParseTimezone(p.timezone)
	if err != nil {
		return "", err
	}
	text := datePart.ReplaceAllStringFunc(pattern, func(part string) string {
		if part[0] == '[' {
			return part[1 : len(part)-1]
		}
		layout, known := dateLayouts[part]
		if !known {
			err = fault.Invalid.Errorf("${%s:date:%s}: %s is not one of YYYY, YY, MM, M, DD, D, DDDD, HH, mm, ss, SSS, Z and ZZ", name, pattern, part)
		}
		return strings.TrimPrefix(t.In(zone).Format(layout), ".")
	})
	return text, err
}
