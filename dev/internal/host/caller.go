package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/config"
	"github.com/grafana/grafana-plugin-sdk-go/data"
	"github.com/grafana/grafana-plugin-sdk-go/genproto/pluginv2"

	"zerorow/internal/dist"
	"zerorow/internal/framecheck"
)

// Caller calls one data source of a plugin, as one user.
type Caller struct {
	Plugin  *Plugin
	Source  DataSource
	User    *backend.User     // nil for none
	Alert   bool              // queries are marked as an alert rule's
	Grafana map[string]string // the server's configuration, such as its secure SOCKS proxy
}

// Admin returns a caller who may do everything.
func (p *Plugin) Admin(source DataSource) Caller {
	return Caller{Plugin: p, Source: source, User: &backend.User{Login: "admin", Role: "Admin"}}
}

// The identities under which Grafana itself queries.
var (
	Scheduler       = &backend.User{Login: "grafana_scheduler", Role: "Admin"} // evaluates alert rules
	ServiceIdentity = &backend.User{Login: "service", Role: "Admin"}           // serves externally shared dashboards
)

func (c Caller) pluginContext() (backend.PluginContext, error) {
	settings, err := c.Source.settings()
	return backend.PluginContext{
		Namespace: "default", PluginID: dist.PluginID, User: c.User,
		DataSourceInstanceSettings: settings, GrafanaConfig: config.NewGrafanaCfg(c.Grafana),
	}, err
}

// Health is the settings page's Save & test.
func (c Caller) Health(ctx context.Context) (*backend.CheckHealthResult, error) {
	pluginContext, err := c.pluginContext()
	if err != nil {
		return nil, err
	}
	response, err := c.Plugin.diagnostics.CheckHealth(ctx, &pluginv2.CheckHealthRequest{PluginContext: backend.ToProto().PluginContext(pluginContext)})
	if err != nil {
		return nil, err
	}
	return backend.FromProto().CheckHealthResponse(response), nil
}

// QueryData runs queries, each a JSON object as a panel sends it, in one request.
func (c Caller) QueryData(ctx context.Context, from, to time.Time, models ...json.RawMessage) (*backend.QueryDataResponse, error) {
	pluginContext, err := c.pluginContext()
	if err != nil {
		return nil, err
	}
	request := &backend.QueryDataRequest{PluginContext: pluginContext}
	if c.Alert {
		request.Headers = map[string]string{"FromAlert": "true"}
	}
	for _, model := range models {
		common := struct {
			RefID, QueryType          string
			MaxDataPoints, IntervalMs int64
		}{RefID: "A", MaxDataPoints: 1000}
		if err := json.Unmarshal(model, &common); err != nil {
			return nil, fmt.Errorf("query %s: %w", model, err)
		}
		if common.IntervalMs == 0 {
			common.IntervalMs = max(1, (to.UnixMilli()-from.UnixMilli())/max(1, common.MaxDataPoints))
		}
		request.Queries = append(request.Queries, backend.DataQuery{
			RefID: common.RefID, QueryType: common.QueryType, JSON: model, TimeRange: backend.TimeRange{From: from, To: to},
			MaxDataPoints: common.MaxDataPoints, Interval: time.Duration(common.IntervalMs) * time.Millisecond,
		})
	}
	response, err := c.Plugin.data.QueryData(ctx, backend.ToProto().QueryDataRequest(request))
	if err != nil {
		return nil, err
	}
	answer, err := backend.FromProto().ConsumeQueryDataResponse(response)
	if err == nil && c.Alert {
		judgeAsRule(answer)
	}
	return answer, err
}

// judgeAsRule fails the queries whose frames an alert rule cannot evaluate.
func judgeAsRule(answer *backend.QueryDataResponse) {
	for refID, result := range answer.Responses {
		if result.Error != nil {
			continue
		}
		if err := framecheck.Alertable(result.Frames); err != nil {
			answer.Responses[refID] = backend.ErrDataResponse(backend.StatusBadRequest, "an alert rule refuses these frames: "+err.Error())
		}
	}
}

// RefusalError is the plugin's own answer to a query or request that failed.
type RefusalError struct {
	Status     int
	Message    string
	Downstream bool // a query's error is not the plugin's fault
}

func (r *RefusalError) Error() string { return fmt.Sprintf("status %d: %s", r.Status, r.Message) }

// Query runs one query. A panel 1,000 points wide is assumed, unless it gives maxDataPoints or intervalMs.
func (c Caller) Query(ctx context.Context, from, to time.Time, model string) (data.Frames, error) {
	response, err := c.QueryData(ctx, from, to, json.RawMessage(model))
	if err != nil {
		return nil, err
	}
	for _, result := range response.Responses {
		if result.Error != nil {
			return nil, &RefusalError{int(result.Status), result.Error.Error(), result.ErrorSource == backend.ErrorSourceDownstream}
		}
		return result.Frames, nil
	}
	return nil, errors.New("the plugin left the query unanswered")
}

// Send calls a resource, such as "readings?datapoint=a", and returns the body of a successful answer.
func (c Caller) Send(ctx context.Context, method, target, contentType string, body []byte) ([]byte, error) {
	return c.SendWith(ctx, method, target, http.Header{"Content-Type": {contentType}}, body)
}

// SendWith is Send with any headers.
func (c Caller) SendWith(ctx context.Context, method, target string, header http.Header, body []byte) ([]byte, error) {
	var status int
	var answer []byte
	err := c.callResource(ctx, method, target, header, body, func(part *backend.CallResourceResponse) {
		status = cmp.Or(status, part.Status)
		answer = append(answer, part.Body...)
	})
	if err == nil && status >= http.StatusBadRequest {
		return nil, &RefusalError{Status: status, Message: string(answer)}
	}
	return answer, err
}

// callResource passes on each part of the answer. Only the first has a status and headers.
func (c Caller) callResource(ctx context.Context, method, target string, header http.Header, body []byte, receive func(*backend.CallResourceResponse)) error {
	pluginContext, err := c.pluginContext()
	if err != nil {
		return err
	}
	path, _, _ := strings.Cut(target, "?")
	stream, err := c.Plugin.resources.CallResource(ctx, backend.ToProto().CallResourceRequest(&backend.CallResourceRequest{
		PluginContext: pluginContext, Method: method, Path: path, URL: target, Headers: header, Body: body,
	}))
	if err != nil {
		return err
	}
	for {
		part, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		receive(backend.FromProto().CallResourceResponse(part))
	}
}
