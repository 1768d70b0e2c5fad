package plugin

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"golang.org/x/sync/errgroup"

	"zerorow/pkg/internal/budget"
	"zerorow/pkg/internal/engine"
)

const (
	queriesSideBySide = 8
	// sendingTime is the longest that an answer's memory stays reserved.
	sendingTime = 10 * time.Second
)

// QueryData answers a panel or an alert rule. One failed query leaves the others alone.
func (d *DataSource) QueryData(ctx context.Context, request *backend.QueryDataRequest) (*backend.QueryDataResponse, error) {
	// GetHTTPHeader does not find this one.
	alert, _ := strconv.ParseBool(request.Headers["FromAlert"])
	common := engine.Request{Clearance: d.settings.access.clearance(request.PluginContext.User), Now: time.Now(), Alert: alert}

	// The SDK encodes the frames after this returns, and then ends the context.
	ctx, account := budget.Process.Open(ctx)
	defer func() {
		sent, cancel := context.WithTimeout(ctx, sendingTime)
		context.AfterFunc(sent, func() { cancel(); account.Close() })
	}()

	answers := make([]backend.DataResponse, len(request.Queries))
	var group errgroup.Group
	group.SetLimit(queriesSideBySide)
	for i, q := range request.Queries {
		one := common
		one.DataQuery = q
		group.Go(func() error {
			answers[i] = d.answer(ctx, one)
			return nil
		})
	}
	response, err := backend.NewQueryDataResponse(), group.Wait()
	for i, q := range request.Queries {
		response.Responses[q.RefID] = answers[i]
	}
	return response, err
}

func (d *DataSource) answer(ctx context.Context, request engine.Request) backend.DataResponse {
	ctx, measured := d.telemetry.start(ctx)
	ctx, release := budget.Scope(ctx)
	var answer engine.Answer
	failed := d.use(ctx, func() (err error) {
		ctx, cancel := context.WithTimeout(ctx, d.settings.connection.Timeout)
		defer cancel()
		answer, err = d.engine.Run(ctx, request)
		return err
	})
	measured.read(answer.Report)
	measured.end(cmp.Or(answer.Type, "unknown"), failed)
	if failed != nil {
		release()
		return failed.dataResponse()
	}
	return backend.DataResponse{Frames: answer.Frames, Status: backend.StatusOK}
}
