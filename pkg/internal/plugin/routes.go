package plugin

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"

	"github.com/grafana/grafana-plugin-sdk-go/backend"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/fault"
)

// route is one resource. Its handler returns what to answer as JSON, or nil
// once it has written an answer itself.
type route struct {
	pattern string
	needs   right
	handle  func(*call) (any, error)
}

// CallResource serves the routes.
func (d *DataSource) CallResource(ctx context.Context, request *backend.CallResourceRequest, sender backend.CallResourceResponseSender) error {
	// The adapter passes header names on as they come.
	canonical := *request
	canonical.Headers = make(map[string][]string, len(request.Headers))
	for name, values := range request.Headers {
		canonical.Headers[http.CanonicalHeaderKey(name)] = values
	}
	return d.resources.CallResource(ctx, &canonical, sender)
}

func (d *DataSource) routes() []route {
	unknown := route{"/", toRead, func(c *call) (any, error) {
		return nil, fault.NotFound.Errorf("there is no route %s %.60s", c.request.Method, c.request.URL.Path[1:])
	}}
	return slices.Concat([]route{unknown}, d.setupRoutes(), d.catalogRoutes(), d.readingRoutes(), d.agentRoutes(), d.tableRoutes(), d.featureRoutes())
}

func (d *DataSource) router() http.Handler {
	mux := http.NewServeMux()
	for _, r := range d.routes() {
		mux.HandleFunc(r.pattern, func(w http.ResponseWriter, request *http.Request) { d.serve(r, w, request) })
	}
	return mux
}

func (d *DataSource) serve(r route, w http.ResponseWriter, request *http.Request) {
	ctx, cancel := context.WithCancel(request.Context())
	defer cancel()
	ctx, account := budget.Process.Open(ctx)
	defer account.Close()
	ctx, measured := d.telemetry.start(ctx)
	user := backend.UserFromContext(ctx)
	c := &call{ctx: ctx, request: request, writer: w, user: user, caller: d.settings.access.caller(user), timeout: d.settings.connection.Timeout}

	var answer any
	failed := d.use(ctx, func() error {
		err := d.settings.access.check(user, r.needs)
		if err != nil {
			return err
		}
		// URL.Query would drop what it cannot read, and so widen a delete.
		if c.params, err = url.ParseQuery(request.URL.RawQuery); err != nil {
			return fault.Invalid.Errorf("the query string needs percent-encoding: %w", err)
		}
		answer, err = r.handle(c)
		return err
	})
	measured.end(r.pattern, failed)
	status := http.StatusOK
	if failed != nil {
		status, answer = d.refusal(c, failed)
	}
	if answer == nil {
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer) // fails only if the caller has left
}

// list makes an empty collection a list in JSON too.
func list[T any](items []T) []T { return append([]T{}, items...) }
