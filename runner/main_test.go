package runner

import (
	"testing"

	"go.uber.org/goleak"
)

// OpenCensus starts a worker when it is loaded.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m, goleak.IgnoreCurrent()) }
