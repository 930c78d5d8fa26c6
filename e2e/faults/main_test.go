// Package faults tests the controller while its access, its connection or an API
// is broken.
package faults

import (
	"testing"

	"rollcall.dev/rollcall/e2e/framework"
)

func TestMain(m *testing.M) { framework.Main(m) }
