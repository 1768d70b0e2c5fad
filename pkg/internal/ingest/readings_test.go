package ingest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/google/go-cmp/cmp"

	"zerorow/pkg/internal/fault"
)

var now = time.Date(2026, time.June, 1, 12, 0, 0, 0, time.UTC)

type failer interface{ Fatal(args ...any) }

func post(t failer, contentType, query, text string) (*Body, error) {
	values, err := url.ParseQuery(query)
	if err != nil {
		t.Fatal(err)
	}
	return Readings(context.Background(), request(contentType, values, text))
}

// Datapoints whose names end in these words have states.
var statesByEnd = map[string][]string{
	"mode": {"off", "heat", "cool"}, "door": {"closed", "open"}, "burner": {"running", "off"}, "stage": {"none", "3 kW", "=max", "1"},
}

func request(contentType string, query url.Values, text string) Request {
	return Request{Body: []byte(text), ContentType: contentType, Query: query, Now: now, States: func(name string) []string {
		name, _, _ = strings.Cut(name, ",")
		return statesByEnd[name[strings.LastIndexAny(name, "./")+1:]]
	}}
}

// In a body of testdata, ¶ is an empty line, and ✂ ends it without a line end.
var unescaper = strings.NewReplacer("¶", "", `\r`, "\r", `\t`, "\t", "✂\n", "")

// TestBodies runs the cases in testdata. Each is a format and a query string, a
// body, and what is read from it.
func TestBodies(t *testing.T) {
	datadriven.Walk(t, "testdata/bodies", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			params := []string{"format=" + d.Cmd}
			for _, arg := range d.CmdArgs {
				params = append(params, arg.Key+"="+strings.Join(arg.Vals, "&"+arg.Key+"="))
			}
			query := strings.Join(params, "&")
			text := unescaper.Replace(d.Input + "\n")
			body, err := post(t, "", query, text)
			if err != nil {
				return fmt.Sprintf("%s: %v", fault.KindOf(err), err)
			}
			checkReplay(t, body, query, text)
			return describe(body)
		})
	})
}

func describe(body *Body) string {
	var out strings.Builder
	for _, s := range body.Series {
		out.WriteString(strconv.Quote(s.Name))
		if s.Unit != "" {
			fmt.Fprintf(&out, " in %s", s.Unit)
		}
		if len(s.Tags) > 0 {
			fmt.Fprintf(&out, " %v", s.Tags)
		}
		for i, t := range s.Readings.Times {
			fmt.Fprintf(&out, " %s=%s", formatTime(t), formatValue(s.Readings.Values[i]))
		}
		out.WriteString("\n")
	}
	counts := body.Report
	counts.Read = Read{}
	report, _ := json.Marshal(counts)
	if rest := strings.NewReplacer(`"empty":0,`, "", `"replaced":0,`, "", `"read":{"format":""}`, "").Replace(string(report)); rest != "{}" {
		out.WriteString(strings.TrimSuffix(rest[1:], ",}") + "\n")
	}
	return out.String()
}

// checkReplay sends the answer's read object back as parameters, and expects the same result.
func checkReplay(t failer, body *Body, query, text string) {
	values, _ := url.ParseQuery(query)
	encoded, _ := json.Marshal(body.Read)
	var read map[string]any
	if err := json.Unmarshal(encoded, &read); err != nil {
		t.Fatal(err)
	}
	for key, value := range read {
		values.Del(key)
		list, isList := value.([]any)
		if !isList {
			list = []any{value}
		}
		for _, item := range list {
			values.Add(key, fmt.Sprint(item))
		}
	}
	again, err := Readings(context.Background(), request("", values, text))
	if err != nil {
		t.Fatal("with ", string(encoded), ": ", err)
	}
	if diff := cmp.Diff(body, again, cmp.AllowUnexported(Body{})); diff != "" {
		t.Fatal("with ", string(encoded), ": ", diff)
	}
}
