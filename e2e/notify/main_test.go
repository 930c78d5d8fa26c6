// Package notify tests Notifiers. They are cluster-scoped, so each test has a control plane of its own.
package notify

import (
	"testing"

	"rollcall.dev/rollcall/e2e/framework"
)

func TestMain(m *testing.M) { framework.Main(m) }
