package fault

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestKindSurvivesWrapping(t *testing.T) {
	err := fmt.Errorf("reading: %w", Unavailable.Errorf("lost: %w", io.EOF))
	if KindOf(err) != Unavailable || !errors.Is(err, io.EOF) || KindOf(io.EOF) != Internal {
		t.Errorf("got kind %s for %v", KindOf(err), err)
	}
}

func TestEachReturnsAPanicAndStopsTheOthers(t *testing.T) {
	for _, items := range [][]bool{{true}, {false, true, false}} {
		err := Each(t.Context(), 3, items, func(ctx context.Context, _ int, panics bool) error {
			if panics {
				panic("boom")
			}
			<-ctx.Done()
			return ctx.Err()
		})
		if panicked, ok := errors.AsType[*PanicError](err); !ok || panicked.Value != "boom" {
			t.Errorf("got %v, want the panic", err)
		}
	}
}
