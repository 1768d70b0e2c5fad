package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"zerorow/dev/internal/demodata"
	"zerorow/internal/localcassandra"
)

// feed loads the data, prints ready, and keeps writing until ctx ends.
func feed(ctx context.Context, grafanaURL, address, ready string) error {
	cluster, err := localcassandra.Connect(address)
	if err != nil {
		return err
	}
	defer cluster.Close()
	writer := demodata.New(grafanaURL, cluster)
	if err := writer.Load(ctx, time.Now(), os.Stderr); err != nil {
		return err
	}
	fmt.Println(ready)
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(demodata.Pace):
		}
		// The next turn makes up for one that fails.
		if err := writer.Advance(ctx, time.Now()); err != nil && ctx.Err() == nil {
			fmt.Fprintln(os.Stderr, "demo:", err)
		}
	}
}
