package store

import (
	"context"
	"sync"
)

// background runs the work that belongs to no request, until the store is closed.
type background struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func newBackground() *background {
	ctx, cancel := context.WithCancel(context.Background())
	return &background{ctx: ctx, cancel: cancel}
}

func (b *background) run(work func(context.Context)) { b.running.Go(func() { work(b.ctx) }) }

func (b *background) stop() {
	b.cancel()
	b.running.Wait()
}
