package gate

import (
	"testing"
	"time"
)

func TestStrict(t *testing.T) {
	const clean, warned = "Service/web Current", "Service/web Current, warnings"
	strict, impatient := Options{Strict: true}, Options{Strict: true, FailAfter: 45 * time.Second}
	playAll(t, map[string]timeline{
		"off by default":           {Options: Options{FailAfter: time.Second}, scenes: scenes{0: warned}, want: Ready},
		"no warning":               {Options: strict, scenes: scenes{0: clean}, want: Ready},
		"a warning":                {Options: strict, scenes: scenes{0: warned}, want: Waiting, at: 600},
		"one check":                {Options: strict, scenes: scenes{0: warned}, timeout: new(0), want: Waiting},
		"a warning that ends":      {Options: strict, scenes: scenes{0: warned, 30: clean}, want: Ready, at: 30},
		"a parent that lags":       {Options: strict, scenes: scenes{0: "rg/db Current | name=db," + warned}, want: Waiting, at: 600},
		"while containers prove":   {Options: strict, scenes: scenes{0: "Deployment/web Current @0", 5: warned}, want: Waiting, at: 600},
		"it lasts":                 {Options: impatient, scenes: scenes{0: warned}, want: Failed, at: 45},
		"only Ready time counts":   {Options: impatient, scenes: scenes{0: "Job/migrate InProgress," + warned, 100: warned}, want: Failed, at: 145},
		"a new spec starts afresh": {Options: impatient, scenes: scenes{0: warned, 30: warned + ", respecified"}, want: Failed, at: 75},
		"so does an outage":        {Options: impatient, scenes: scenes{0: warned, 30: warned + ", lost", 40: warned}, want: Failed, at: 85},
	})
}
