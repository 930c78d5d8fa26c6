package drills

import (
	"errors"
	"slices"
	"testing"
	"time"
)

func TestJudge(t *testing.T) {
	const report, soon, overdue = "12:00:01 waiting\nweb: Liveness probe failed\n", time.Minute, timeout + time.Second
	for name, c := range map[string]struct {
		want   Outcome
		run    run
		faults []fault
	}{
		"a pass":                        {Passes, run{0, soon, ""}, nil},
		"a good deploy fails":           {Passes, run{1, soon, report}, []fault{falseFailure}},
		"a good deploy times out":       {Passes, run{2, overdue, report}, []fault{falseFailure}},
		"a failure":                     {Fails, run{1, soon, report}, nil},
		"a bad deploy passes":           {Fails, run{0, soon, ""}, []fault{falsePass}},
		"a bad deploy times out":        {Fails, run{2, overdue, report}, []fault{late}},
		"exit code 1 at the time-out":   {Fails, run{1, overdue, report}, []fault{late}},
		"a bad deploy is superseded":    {Fails, run{3, soon, report}, []fault{late}},
		"a hang times out":              {Hangs, run{2, overdue, report}, nil},
		"a hang fails":                  {Hangs, run{1, soon, report}, nil},
		"a hang passes":                 {Hangs, run{0, soon, report}, []fault{falsePass}},
		"a hang is superseded":          {Hangs, run{3, soon, report}, []fault{late}},
		"half of the cause":             {Fails, run{1, soon, "liveness"}, []fault{noCause}},
		"the cause only while it waits": {Fails, run{1, soon, "12:00:01 liveness probe failed\nweb is not ready"}, []fault{noCause}},
		"the cause in the namespace":    {Fails, run{1, soon, "liveness-kills/web: a probe failed"}, []fault{noCause}},
		"late and with no cause":        {Fails, run{1, overdue, "deadline exceeded"}, []fault{late, noCause}},
	} {
		drill := Drill{Name: "liveness-kills", Want: c.want, Cause: []string{"liveness", "probe fail"}}
		if got := drill.judge(c.run, nil).faults; !slices.Equal(got, c.faults) {
			t.Errorf("%s: got %q, want %q", name, got, c.faults)
		}
	}
}

func TestADrillThatWasNotPlayedIsWrong(t *testing.T) {
	good := Drill{Name: "healthy", Want: Passes}
	score := Score{"rollcall", []result{good.judge(run{}, nil), good.judge(run{}, errors.New("kubectl apply failed"))}}
	if got, want := score.String(), "rollcall: 1 of 2 right, 1 not played"; got != want || score.Wrong() != 1 {
		t.Errorf("got %q with %d wrong, want %q", got, score.Wrong(), want)
	}
}
