// Package syncers tests the controller beside Config Sync and kpt.
package syncers

import (
	"testing"

	"rollcall.dev/rollcall/e2e/framework"
)

func TestMain(m *testing.M) { framework.Main(m) }
