package host

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/data"
)

func TestAURLThatDoesNotParseIsNotSaved(t *testing.T) {
	for body, want := range map[string]int{
		`{"url": "a:9042, b:9042"}`:                     http.StatusBadRequest,
		`{"url": "a:9042"}`:                             http.StatusOK,
		`{"jsonData": {"hosts": ["a:9042", "b:9042"]}}`: http.StatusOK,
	} {
		answer := httptest.NewRecorder()
		new(Server).routes().ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "/api/datasources", strings.NewReader(body)))
		if answer.Code != want {
			t.Errorf("%s: got %d %s, want %d", body, answer.Code, answer.Body, want)
		}
	}
}

func TestARuleRunsAsTheSchedulerAndRefusesTimesBesideText(t *testing.T) {
	request := httptest.NewRequest(http.MethodPost, "/api/ds/query", nil)
	request.Header.Set("FromAlert", "true")
	if user := userOf(request); user != Scheduler {
		t.Errorf("the rule runs as %v", user)
	}

	site, value := data.NewField("site", nil, []string{"north"}), data.NewField("value", nil, []float64{1})
	answer := &backend.QueryDataResponse{Responses: backend.Responses{
		"numbers": {Frames: data.Frames{data.NewFrame("", site, value)}},
		"long":    {Frames: data.Frames{data.NewFrame("", data.NewField("time", nil, []time.Time{time.Now()}), site, value)}},
	}}
	judgeAsRule(answer)
	if answer.Responses["numbers"].Error != nil || answer.Responses["long"].Error == nil {
		t.Errorf("got %v", answer.Responses)
	}
}
