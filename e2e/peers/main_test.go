// Package peers runs Rollcall beside Flux's real kustomize-controller and
// helm-controller, and gates their commits with the real plugin. The tests play
// source-controller, and the simulator plays the pods. Run them with `make peers`.
package peers

import (
	"flag"
	"testing"

	"rollcall.dev/rollcall/e2e/framework"
)

var enabled = flag.Bool("peers", false, "build Flux's controllers if need be, and run the tests beside them")

func TestMain(m *testing.M) { framework.Main(m) }
