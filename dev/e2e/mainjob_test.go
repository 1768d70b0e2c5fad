package e2e

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/dev/internal/host"
	"zerorow/internal/localcassandra"
	"zerorow/internal/publicdata"
)

// TestMainJob posts a file to the built back end, and reads it as a panel and an alert rule do.
func TestMainJob(t *testing.T) {
	keyspace := localcassandra.Keyspace(t)
	admin := serve(t, keyspace)

	t.Run("Save & test names the server", func(t *testing.T) {
		status, answer := admin.request(t, http.MethodGet, admin.url+"/api/datasources/uid/"+sourceUID+"/health", "", nil)
		if version := fmt.Sprintf("Cassandra %d.", localcassandra.Major(t)); status != http.StatusOK || !bytes.Contains(answer, []byte(version)) {
			t.Errorf("got %d %s, want it to mention %s", status, answer, version)
		}
	})
	t.Run("generated readings", func(t *testing.T) {
		file := []byte("time,value\n")
		for i := range 1500 {
			at := time.Date(2023, time.November, 20, 7*i, 0, 0, 0, time.UTC)
			file = fmt.Appendf(file, "%s,%g\n", at.Format(time.DateTime), float64(i*i%997)/8-40)
		}
		job{admin, keyspace, "cellar", file}.run(t, 1500, 15)
	})
	t.Run("an office's temperature from the Numenta Anomaly Benchmark", func(t *testing.T) {
		job{admin, keyspace, "office", publicdata.Read(t, "readings/nab_ambient_temperature.csv")}.run(t, 7267, 11)
	})
}

// serve runs the built back end with the provisioned data source, and returns an Admin.
func serve(t *testing.T, storeKeyspace string) visitor {
	t.Helper()
	source, err := host.Provisioned(localcassandra.Address(t))
	must(t, err)
	plugin, err := host.Launch(t.Context(), host.Options{})
	must(t, err)
	t.Cleanup(plugin.Close)
	listener, err := host.Listen(0)
	must(t, err)
	server, err := host.Serve(listener, plugin, source.With(object{"storeKeyspace": storeKeyspace}))
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	return visitor{url: server.URL, user: "Admin"}
}

type reading struct {
	Time  time.Time
	Value float64
}

// job is a file of ascending times and values, and where it goes.
type job struct {
	admin               visitor
	keyspace, datapoint string
	file                []byte
}

func (j job) run(t *testing.T, count, months int) {
	want := j.readings(t)
	if len(want) != count {
		t.Fatalf("the file has %d readings, want %d", len(want), count)
	}
	target := "readings?datapoint=" + j.datapoint
	viewer, editor, nobody, rule := j.admin.as("Viewer"), j.admin.as("Editor"), j.admin.as("none"), j.admin.asAlertRule()

	for _, v := range []visitor{viewer, nobody, rule, j.admin.as("Admin:")} {
		v.send(t, http.StatusForbidden, http.MethodPost, target, j.file)
	}
	badLine := fmt.Sprintf("line %d", count+2)
	if answer := editor.send(t, http.StatusBadRequest, http.MethodPost, target, slices.Concat(j.file, []byte("2024-01-01 00:00:00,warm\n"))); !bytes.Contains(answer, []byte(badLine)) {
		t.Errorf("got %s, want it to name %s", answer, badLine)
	}
	j.expect(t, viewer, object{}, nil)

	var answer struct{ Stored int }
	must(t, json.Unmarshal(editor.send(t, http.StatusOK, http.MethodPost, target, j.file), &answer))
	if answer.Stored != count {
		t.Errorf("stored %d readings, want %d", answer.Stored, count)
	}
	j.expectPartitions(t, months, want[count-1])

	var sum float64
	for _, r := range want {
		sum += r.Value
	}
	for _, v := range []visitor{viewer, editor, nobody} {
		j.expect(t, v, object{}, want)
		j.expect(t, v, object{"queryType": "latest"}, want[count-1:])
	}
	j.expect(t, rule, object{}, want)
	j.expectNumber(t, rule, object{"queryType": "latest"}, want[count-1].Value)
	j.expectNumber(t, rule, object{"aggregate": "mean"}, sum/float64(count))

	exported := viewer.send(t, http.StatusOK, http.MethodGet, target+"&from="+longAgo+"&to="+soon(), nil)
	if lines := bytes.Count(exported, []byte("\n")); lines != count+1 {
		t.Errorf("the export has %d lines, want %d", lines, count+1)
	}

	newest := fmt.Sprintf("%s&from=%d&to=%s", target, want[count-1].Time.UnixMilli(), soon())
	editor.send(t, http.StatusForbidden, http.MethodDelete, newest, nil)
	j.admin.send(t, http.StatusOK, http.MethodDelete, newest, nil)
	j.expect(t, viewer, object{"queryType": "latest"}, want[count-2:count-1])
}

const longAgo = "1000000000000"

func soon() string { return fmt.Sprint(time.Now().AddDate(5, 0, 0).UnixMilli()) }

func (j job) readings(t *testing.T) (readings []reading) {
	t.Helper()
	records, err := csv.NewReader(bytes.NewReader(j.file)).ReadAll()
	must(t, err)
	for _, record := range records[1:] {
		at, err := time.Parse(time.DateTime, record[0])
		must(t, err)
		value, err := strconv.ParseFloat(record[1], 64)
		must(t, err)
		readings = append(readings, reading{at, value})
	}
	return readings
}

// expectPartitions looks behind the plugin, for a partition a month and the newest reading alone in partition 0.
func (j job) expectPartitions(t *testing.T, months int, newest reading) {
	t.Helper()
	var bucket int
	var row reading
	partitions := map[int][]reading{}
	rows := localcassandra.Session(t).Query("SELECT bucket, ts, value FROM "+j.keyspace+".readings WHERE datapoint = ? ALLOW FILTERING", j.datapoint).Iter()
	for rows.Scan(&bucket, &row.Time, &row.Value) {
		partitions[bucket] = append(partitions[bucket], row)
	}
	must(t, rows.Close())
	if len(partitions) != months+1 || !cmp.Equal(partitions[0], []reading{newest}) {
		t.Errorf("got %d partitions and the zero row %v, want %d and %v", len(partitions), partitions[0], months+1, newest)
	}
}

func (j job) query(t *testing.T, v visitor, model object) *data.Frame {
	t.Helper()
	model["datapoints"] = []string{j.datapoint}
	frames := v.query(t, longAgo, soon(), model)
	if len(frames) != 1 {
		t.Fatalf("%v: got %d frames, want one", model, len(frames))
	}
	if frame := frames[0]; frame.Rows() > 0 && !strings.Contains(frame.Meta.ExecutedQueryString, "SELECT") {
		t.Errorf("%v: the inspector shows %q, want the CQL", model, frame.Meta.ExecutedQueryString)
	}
	return frames[0]
}

func (j job) expect(t *testing.T, v visitor, model object, want []reading) {
	t.Helper()
	frame := j.query(t, v, model)
	var got []reading
	for row := range frame.Rows() {
		value, err := frame.FloatAt(1, row)
		must(t, err)
		got = append(got, reading{frame.At(0, row).(time.Time), value})
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%v as %q (-want +got):\n%.2000s", model, v.user, diff)
	}
}

func (j job) expectNumber(t *testing.T, v visitor, model object, want float64) {
	t.Helper()
	frame := j.query(t, v, model)
	if frame.Rows() != 1 {
		t.Fatalf("%v: got %d rows, want one", model, frame.Rows())
	}
	field := frame.Fields[len(frame.Fields)-1]
	got, err := field.FloatAt(0)
	must(t, err)
	if !cmp.Equal(got, want, cmpopts.EquateApprox(1e-12, 0)) || field.Labels["datapoint"] != j.datapoint {
		t.Errorf("%v: got %v labelled %v, want %v labelled %s", model, got, field.Labels, want, j.datapoint)
	}
}
