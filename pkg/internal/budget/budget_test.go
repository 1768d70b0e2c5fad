package budget

import (
	"context"
	"testing"
	"testing/synctest"

	"zerorow/pkg/internal/fault"
)

func reserve(t *testing.T, ctx context.Context, bytes int) {
	t.Helper()
	if err := Reserve(ctx, bytes); err != nil {
		t.Fatal(err)
	}
}

// start reserves in the background, and returns once that has ended or has to wait.
func start(ctx context.Context, bytes int) chan error {
	result := make(chan error, 1)
	go func() { result <- Reserve(ctx, bytes) }()
	synctest.Wait()
	return result
}

func TestLargeRequestsWaitAndSmallOnesPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(100, 10, 5)
		first, account := b.Open(t.Context())
		second, _ := b.Open(t.Context())
		small, _ := b.Open(t.Context())
		reserve(t, first, 100)
		waiting := start(second, 50)
		if len(waiting) > 0 {
			t.Fatal("it did not wait:", <-waiting)
		}
		reserve(t, small, 5)
		account.Close()
		if err := <-waiting; err != nil {
			t.Error(err)
		}
		if err := Reserve(second, 51); fault.KindOf(err) != fault.Invalid {
			t.Errorf("more than there is gave %v", err)
		}
	})
}

func TestHoldersDoNotWaitForEachOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(100, 0, 0)
		first, _ := b.Open(t.Context())
		second, account := b.Open(t.Context())
		reserve(t, first, 50)
		reserve(t, second, 50)
		waiting := start(first, 10)
		if err := Reserve(second, 10); fault.KindOf(err) != fault.Busy {
			t.Fatalf("got %v", err)
		}
		account.Close()
		if err := <-waiting; err != nil {
			t.Error(err)
		}
	})
}

func TestScopesGiveBackOnlyTheirOwn(t *testing.T) {
	b := New(100, 0, 0)
	ctx, account := b.Open(t.Context())
	reserve(t, ctx, 10)
	outer, outerDone := Scope(ctx)
	inner, innerDone := Scope(outer)
	reserve(t, outer, 20)
	reserve(t, inner, 30)
	Release(inner, 99)
	reserve(t, inner, 70)
	outerDone()
	innerDone()
	if b.largeUsed != 10 {
		t.Errorf("%d are in use, want 10", b.largeUsed)
	}
	account.Close()
	if reserve(t, ctx, 10); b.largeUsed != 0 || b.holders != 0 {
		t.Errorf("%d are in use by %d", b.largeUsed, b.holders)
	}
}

func TestAShareLeavesTheRestToOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const half Share = 0.5
		b := New(100, 10, 5)
		first, account := b.Open(t.Context())
		second, _ := b.Open(t.Context())
		query, queryAccount := b.Open(t.Context())
		if !half.TryReserve(first, 40) || !half.TryReserve(second, 5) || half.TryReserve(second, 6) || b.smallUsed != 0 {
			t.Fatalf("%d and %d are in use", b.largeUsed, b.smallUsed)
		}
		waiting := make(chan error, 1)
		go func() { waiting <- half.Reserve(second, 40) }()
		synctest.Wait()
		reserve(t, query, 55)
		account.Close()
		if synctest.Wait(); len(waiting) > 0 {
			t.Fatal("it did not wait:", <-waiting)
		}
		queryAccount.Close()
		if err := <-waiting; err != nil {
			t.Error(err)
		}
	})
}
