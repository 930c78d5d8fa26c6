package framework_test

import (
	"log"
	"testing"

	"go.uber.org/goleak"

	"rollcall.dev/rollcall/e2e/framework"
)

func TestMain(m *testing.M) {
	framework.Main(m)
	// client-go keeps its connection to the shared control plane open.
	if err := goleak.Find(goleak.IgnoreAnyFunction("golang.org/x/net/http2.(*ClientConn).readLoop")); err != nil {
		log.Fatal(err)
	}
}
