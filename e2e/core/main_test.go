// Package core tests the controller on a healthy cluster: statuses, subgroups,
// tenants, flags, election and cost.
package core

import (
	"testing"

	"rollcall.dev/rollcall/e2e/framework"
)

func TestMain(m *testing.M) { framework.Main(m) }
