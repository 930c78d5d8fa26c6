// Package mirrors tests the groups that mirror Flux, Argo CD and Helm.
package mirrors

import (
	"testing"

	"rollcall.dev/rollcall/e2e/framework"
)

func TestMain(m *testing.M) { framework.Main(m) }
