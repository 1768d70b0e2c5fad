package host

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/backend/gtime"
)

func (s *Server) caller(r *http.Request, uid string) (Caller, error) {
	source, err := s.source(uid)
	return Caller{Plugin: s.plugin, Source: source, User: userOf(r), Alert: fromAlert(r)}, err
}

// query sends all of a request's queries to the data source of the first.
func (s *Server) query(w http.ResponseWriter, r *http.Request) error {
	var request struct {
		From, To string
		Queries  []json.RawMessage
	}
	if err := decode(r, &request); err != nil {
		return err
	}
	var first struct{ Datasource struct{ UID string } }
	if len(request.Queries) == 0 || json.Unmarshal(request.Queries[0], &first) != nil {
		return refuse(http.StatusBadRequest, "queries must be a list of objects")
	}
	timeRange := gtime.NewTimeRange(request.From, request.To)
	from, fromErr := timeRange.ParseFrom()
	to, toErr := timeRange.ParseTo()
	if err := errors.Join(fromErr, toErr); err != nil {
		return refuse(http.StatusBadRequest, "from and to must be epoch milliseconds as text, or such as now-6h: %v", err)
	}
	caller, err := s.caller(r, first.Datasource.UID)
	if err != nil {
		return err
	}
	response, err := caller.QueryData(r.Context(), from, to, request.Queries...)
	if err != nil {
		return err
	}
	status := http.StatusOK
	for _, result := range response.Responses {
		if result.Error != nil {
			status = http.StatusBadRequest
		}
	}
	return answer(w, status, response)
}

func (s *Server) resource(w http.ResponseWriter, r *http.Request) error {
	caller, err := s.caller(r, r.PathValue("uid"))
	if err != nil {
		return err
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return refuse(http.StatusRequestEntityTooLarge, "reading the body: %v", err)
	}
	started := false
	target := r.PathValue("path") + "?" + r.URL.RawQuery
	err = caller.callResource(r.Context(), r.Method, target, r.Header, body, func(part *backend.CallResourceResponse) {
		if !started {
			maps.Copy(w.Header(), part.Headers)
			w.WriteHeader(part.Status)
			started = true
		}
		_, _ = w.Write(part.Body) // a client that leaves cancels the call
	})
	if err != nil && started {
		panic(http.ErrAbortHandler) // so that part of an answer cannot pass for the whole
	}
	return err
}

func (s *Server) health(w http.ResponseWriter, r *http.Request) error {
	caller, err := s.caller(r, r.PathValue("uid"))
	if err != nil {
		return err
	}
	result, err := caller.Health(r.Context())
	if err != nil {
		return err
	}
	status := http.StatusOK
	if result.Status != backend.HealthStatusOk {
		status = http.StatusBadRequest
	}
	body := map[string]any{"status": result.Status.String(), "message": result.Message}
	if len(result.JSONDetails) > 0 {
		body["details"] = json.RawMessage(result.JSONDetails)
	}
	return answer(w, status, body)
}

func (s *Server) metrics(w http.ResponseWriter, r *http.Request) error {
	text, err := s.plugin.Metrics(r.Context())
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, text)
	return err
}
