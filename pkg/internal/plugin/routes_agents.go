package plugin

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"zerorow/pkg/internal/fault"
	"zerorow/pkg/internal/ingest"
)

// The routes of other products, for the agents and client libraries that write to them.
const (
	influx1Write    = "POST /write"
	influx2Write    = "POST /api/v2/write"
	prometheusWrite = "POST /api/v1/write"
)

// influxVersion is the release that has both write APIs. Clients choose their dialect by it.
const influxVersion = "1.8.10"

func (d *DataSource) agentRoutes() []route {
	return []route{
		{influx1Write, toWrite, d.postInflux},
		{influx2Write, toWrite, d.postInflux},
		{prometheusWrite, toWrite, d.postPrometheus},
		{"GET /ping", toRead, getInfluxPing},
		{"GET /health", toRead, getInfluxHealth},
		{"GET /ready", toRead, getInfluxReady},
		{"GET /query", toRead, influxQuery},
		{"POST /query", toRead, influxQuery},
	}
}

func (d *DataSource) postInflux(c *call) (any, error) {
	c.stateInfluxVersion()
	return d.agentWrite(c, ingest.InfluxWrite)
}

func (d *DataSource) postPrometheus(c *call) (any, error) {
	c.request.Header.Set("Content-Encoding", cmp.Or(c.request.Header.Get("Content-Encoding"), "snappy"))
	return d.agentWrite(c, ingest.RemoteWrite)
}

// agentWrite stores what it can. If the rest holds a fault, it answers 400, on
// which agents log the message and drop the batch. Text fields, stale markers and
// the like are in every batch and are no fault, so they are only counted.
func (d *DataSource) agentWrite(c *call, read bodyReader) (any, error) {
	answer, err := d.write(c, read)
	switch {
	case err != nil:
		return nil, err
	case answer.FirstSkipped != "":
		return nil, fault.Invalid.Errorf("partial write: %s (%d readings were stored)", answer.FirstSkipped, answer.Stored)
	}
	c.writer.WriteHeader(http.StatusNoContent)
	return nil, nil
}

func (c *call) stateInfluxVersion() { c.writer.Header().Set("X-Influxdb-Version", influxVersion) }

func getInfluxPing(c *call) (any, error) {
	c.stateInfluxVersion()
	if verbose := c.params.Get("verbose"); verbose != "" && verbose != "false" && verbose != "0" {
		return map[string]string{"version": influxVersion}, nil
	}
	c.writer.WriteHeader(http.StatusNoContent)
	return nil, nil
}

// getInfluxHealth, like ping, says only that writes reach the plugin. Save & test checks Cassandra.
func getInfluxHealth(*call) (any, error) {
	return map[string]string{"name": "zerorow", "status": "pass", "version": influxVersion}, nil
}

func getInfluxReady(*call) (any, error) { return map[string]string{"status": "ready"}, nil }

// influxQuery answers the two statements that writers begin with. Any database's name stands for the store.
func influxQuery(c *call) (any, error) {
	c.stateInfluxVersion()
	body, err := c.bodyUpTo(importSize)
	if err != nil {
		return nil, err
	}
	form, _ := url.ParseQuery(string(body)) // what is no form holds no statement
	statement := strings.ToUpper(strings.Join(strings.Fields(cmp.Or(c.params.Get("q"), form.Get("q"))), " "))
	result := map[string]any{"statement_id": 0}
	switch {
	case strings.HasPrefix(statement, "CREATE DATABASE "):
	case strings.TrimSuffix(statement, ";") == "SHOW DATABASES":
		name := cmp.Or(c.params.Get("db"), form.Get("db"), "zerorow")
		result["series"] = []any{map[string]any{"name": "databases", "columns": []string{"name"}, "values": [][]string{{name}}}}
	default:
		return nil, fault.Invalid.Errorf("of InfluxQL, only CREATE DATABASE and SHOW DATABASES are answered; read with a query in Grafana, or export with GET readings")
	}
	return map[string]any{"results": []any{result}}, nil
}
