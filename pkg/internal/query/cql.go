package query

import (
	"context"

	"github.com/grafana/grafana-plugin-sdk-go/data"

	"zerorow/pkg/internal/fault"
)

func (r *run) cql(context.Context) (data.Frames, error) {
	return nil, fault.Invalid.Errorf("cql queries are not supported")
}
