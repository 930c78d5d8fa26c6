// Package install tests the manifests, the chart, the image and the release files.
package install

import (
	"testing"

	"rollcall.dev/rollcall/e2e/framework"
)

func TestMain(m *testing.M) { framework.Main(m) }
