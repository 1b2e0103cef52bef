package parallel

import (
	"context"
	"errors"
	"runtime"
	"testing"
)

func TestTheErrorIsThatOfTheLowestJobThoughAnotherFailsSooner(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	first, thirdStopped := errors.New("first"), make(chan struct{})
	thirdBegan := make(chan struct{})
	err := Each(t.Context(), 3, nil, func(ctx context.Context, i int) error {
		switch i {
		case 0:
			<-thirdStopped
			return errors.Join(first, ctx.Err())
		case 1:
			<-thirdBegan
			return errors.New("second")
		}
		close(thirdBegan)
		<-ctx.Done()
		close(thirdStopped)
		return ctx.Err()
	})
	if !errors.Is(err, first) || errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
