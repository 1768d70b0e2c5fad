package demodata

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
)

const sourceUID = "zerorow"

type object = map[string]any

// grafana calls the provisioned data source. Its URL may hold a login.
type grafana struct{ url string }

func (g grafana) call(ctx context.Context, method, path, contentType string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, g.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", contentType)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s: %s", method, path, response.Status, bytes.TrimSpace(answer))
	}
	return answer, err
}

func (g grafana) callJSON(ctx context.Context, method, path string, value any) ([]byte, error) {
	body, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return g.call(ctx, method, path, "application/json", body)
}

const resources = "/api/datasources/uid/" + sourceUID + "/resources/"

func (g grafana) put(ctx context.Context, route string, value any) error {
	_, err := g.callJSON(ctx, http.MethodPut, resources+route, value)
	return err
}

func (g grafana) postCSV(ctx context.Context, route string, csv []byte) error {
	_, err := g.call(ctx, http.MethodPost, resources+route, "text/csv", csv)
	return err
}

// newest returns the latest time in a query's answer for the last day, if any.
func (g grafana) newest(ctx context.Context, query object) (newest time.Time, err error) {
	query["refId"], query["datasource"] = "A", object{"uid": sourceUID}
	body, err := g.callJSON(ctx, http.MethodPost, "/api/ds/query", object{"from": "now-1d", "to": "now", "queries": []object{query}})
	if err != nil {
		return newest, err
	}
	var answer backend.QueryDataResponse
	if err := json.Unmarshal(body, &answer); err != nil {
		return newest, err
	}
	for _, frame := range answer.Responses["A"].Frames {
		for _, field := range frame.Fields {
			for row := range field.Len() {
				cell, _ := field.ConcreteAt(row)
				if t, isTime := cell.(time.Time); isTime && t.After(newest) {
					newest = t
				}
			}
		}
	}
	return newest, nil
}
