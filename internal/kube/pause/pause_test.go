package pause

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyMissedBeatsAreAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := Detect(t.Context())
		if <-time.After(time.Minute); !EndedAt(ctx).IsZero() {
			t.Error("a quiet minute was taken for a pause")
		}
		stop()
		if resumed := <-time.After(22 * time.Second); !EndedAt(ctx).Equal(resumed) {
			t.Errorf("the pause ended at %s, want %s", EndedAt(ctx), resumed)
		}
	})
}
